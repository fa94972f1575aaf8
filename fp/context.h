/* Each operation is written once, as an inline body, and compiled for each format and once more as a
 * watched copy. Only the watched copy reports to a listener or makes mistakes. */
#pragma once

#include "fp/format.h"
#include "fp/listener.h"

typedef struct FpContext {
    FpEnv *env;
    const FpCall *watched; /* null in the specialised copies */
    FpFormat format;
    bool wide;       /* significands may need more than 64 bits */
    bool converting; /* FPUnpackCV and FPRoundCV: AHP applies and FZ16 does not */
    bool bfloat_dot; /* BFRound: rounding to odd overflows to infinity */
} FpContext;

typedef uint64_t FpBody(FpContext c, const FpCall *call);

uint64_t fp_run_watched(FpBody *body, FpCall call, FpEnv *env);

/* A macro, because only a direct call is sure to be inlined. */
#define FP_RUN(body, call, environment)                                                                 \
    (UNLIKELY((uintptr_t)(environment)->listener | (environment)->mistakes)                             \
         ? fp_run_watched(body, call, environment)                                                      \
     : (call).format == FP_HALF   ? body((FpContext){.env = environment, .format = FP_HALF}, &(call))   \
     : (call).format == FP_SINGLE ? body((FpContext){.env = environment, .format = FP_SINGLE}, &(call)) \
     : (call).format == FP_DOUBLE ? body((FpContext){.env = environment, .format = FP_DOUBLE}, &(call)) \
                                  : fp_run_watched(body, call, environment))

/* The usual call: one format throughout, and the rounding mode of the environment. */
INLINE FpCall fp_call(FpOperation operation, FpFormat format, unsigned count, uint64_t first, uint64_t second,
                      const FpEnv *env)
{
    return (FpCall){.operation = operation,
                    .format = format,
                    .result_format = format,
                    .rounding = env->rounding,
                    .operand_count = count,
                    .operands = {first, second}};
}

INLINE FpContext fp_in_format(FpContext c, FpFormat format)
{
    c.format = format;
    return c;
}

INLINE bool fp_makes_mistake(FpContext c, unsigned mistake)
{
    return c.watched && c.env->mistakes & mistake;
}

INLINE bool fp_flushes(FpContext c)
{
    return c.format == FP_HALF ? !c.converting && c.env->flush_half : c.env->flush;
}

INLINE bool fp_is_alternative_half(FpContext c)
{
    return c.converting && c.format == FP_HALF && c.env->alternative_half;
}

void fp_tell_listener(const FpCall *call, const FpEnv *env, FpEvent event);

INLINE void fp_report(FpContext c, FpEvent event)
{
    if (c.watched)
        fp_tell_listener(c.watched, c.env, event);
}

INLINE void fp_raise_invalid(FpContext c, FpInvalidReason reason)
{
    c.env->flags |= FP_INVALID;
    fp_report(c, (FpEvent){.kind = FP_EVENT_INVALID, .invalid = reason});
}

INLINE uint64_t fp_invalid_result(FpContext c, FpInvalidReason reason)
{
    fp_raise_invalid(c, reason);
    return fp_default_nan(c.format);
}
