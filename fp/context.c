#include "fp/context.h"

void fp_tell_listener(const FpCall *call, const FpEnv *env, FpEvent event)
{
    if (!env->listener)
        return;
    event.lane = env->lane;
    event.call = call;
    event.env = env;
    env->listener->hear(env->listener, &event);
}

uint64_t fp_watch(FpBody *body, const FpCall *call, FpEnv *env)
{
    FpEnv own = *env;
    own.flags = 0;
    FpContext c = {.env = &own, .watched = call, .format = call->format, .wide = true};
    fp_report(c, (FpEvent){.kind = FP_EVENT_BEGIN});
    uint64_t result = body(c, call);
    env->flags |= own.flags;
    fp_report(c, (FpEvent){.kind = FP_EVENT_END, .end = {result, own.flags}});
    return result;
}
