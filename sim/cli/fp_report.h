/* run --fp-report: where floating point raised exceptions, left the finite numbers, or depended on fusing. */
#pragma once

#include <stdio.h>

#include "halfstep/symbols.h"

typedef struct FpReport FpReport;

/* Makes fp_report_observe() the machine's observer. The caller frees it. Null if the host is out of memory.
 */
FpReport *fp_report_start(HalfstepMachine *machine);
bool fp_report_observe(void *report, HalfstepMachine *machine, const HalfstepStep *step);
/* Call once, after the run. `symbols` may be null. */
void fp_report_print(FpReport *report, HalfstepSymbols *symbols, FILE *out);
