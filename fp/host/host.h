/* Floating point on the host's AVX2, F16C and FMA units. Include this only from files named *_avx2.c.
 *
 * A kernel computes a whole instruction. It either returns true, with the result and flags that fp/fp.h
 * gives lane by lane, or returns false having changed nothing, and the caller uses fp/fp.h.
 *
 *     fp_host_add, _sub, _mul, _div  (format, lanes, x, y, &result, env)     _mul also serves FMULX
 *     fp_host_sqrt                   (format, lanes, x, &result, env)
 *     fp_host_mul_add                (format, lanes, addend, x, y, mac_flags, &result, env)
 *     fp_host_mul_add_widening       (lanes, addend, x, y, &result, env)
 *     fp_host_bfloat_dot_add         (lanes, addend, x, y, &result)
 *     fp_host_extremum               (format, lanes, x, y, which, &result, env)
 *     fp_host_compare                (format, x, y, &less, &equal, env)      quiet or signalling
 *     fp_host_compare_lanes          (format, lanes, x, y, relation, &masks, env)
 *     fp_host_estimate               (format, lanes, x, root, &result)       FRECPE or FRSQRTE
 *     fp_host_unsigned_estimate      (lanes, x, root, &result)               URECPE or URSQRTE
 *     fp_host_round_to_integral      (format, lanes, x, rounding, exact, &result, env)
 *     fp_host_convert                (to, from, lanes, x, &result, env)      rounds as env says
 *     fp_host_to_fixed               (to, from, lanes, x, rounding, &result, env)
 *     fp_host_from_fixed             (to, from, lanes, x, &result, env)      rounds as env says
 *
 * - Formats (half, single, double) and `lanes` (1, 2, 4, 8) are compile-time constants, and the lanes fit
 *   in 128 bits. Other arguments may vary, at the cost of a branch.
 * - Lanes are packed from bit 0. Above them an operand may hold anything, and a result is zero.
 * - MXCSR has its default modes, and `env` has no hook and no injected faults.
 * - Pass the accumulated flags in `env`. The kernels are quickest once Inexact is set, and single and
 *   double precision arithmetic leaves it to the reference to set it. */
#pragma once

#include "fp/host/arithmetic.h"
#include "fp/host/bfloat.h"
#include "fp/host/compare.h"
#include "fp/host/convert.h"
#include "fp/host/estimate.h"
