#include "fp/context.h"

#include "fp/skimmer.h"

void fp_tell_listener(const FpCall *call, const FpEnv *env, FpEvent event)
{
    if (!env->listener)
        return;
    event.lane = env->lane;
    event.call = call;
    event.env = env;
    env->listener->hear(env->listener, &event);
}

/* The busiest operations go back to their specialised copies, which are several times faster. */
static uint64_t run_unheard(FpBody *body, const FpCall *call, FpEnv *env)
{
    const uint64_t *x = call->operands;
    switch (call->operation) {
    case FP_OP_ADD: return fp_add(call->format, x[0], x[1], env);
    case FP_OP_MUL: return fp_mul(call->format, x[0], x[1], env);
    case FP_OP_MUL_ADD: return fp_mul_add(call->format, x[0], x[1], x[2], call->how, env);
    default:
        return body((FpContext){.env = env, .watched = call, .format = call->format, .wide = true}, call);
    }
}

uint64_t fp_watch(FpBody *body, const FpCall *call, FpEnv *env)
{
    FpEnv own = *env;
    own.flags = 0;
    if (env->listener && !env->listener->hear) {
        FpSkimmer *skimmer = (FpSkimmer *)env->listener;
        own.listener = NULL;
        uint64_t result = run_unheard(body, call, &own);
        env->flags |= own.flags;
        if (skimmer->skim(skimmer, call, &own, result))
            return result;
        own.flags = 0;
        own.listener = skimmer->reader;
    }
    FpContext c = {.env = &own, .watched = call, .format = call->format, .wide = true};
    fp_report(c, (FpEvent){.kind = FP_EVENT_BEGIN});
    uint64_t result = body(c, call);
    env->flags |= own.flags;
    fp_report(c, (FpEvent){.kind = FP_EVENT_END, .end = {result, own.flags}});
    return result;
}
