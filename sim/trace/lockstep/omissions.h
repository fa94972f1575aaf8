/* Records that a trace lacks. A producer may never write some kind of record, such as FPSR, and that is no
 * fault of the device. But once the trace shows one of a kind, those that it lacks are lost, the earlier ones
 * too. So omissions are held back until their kind appears, and are excused only if it never does. */
#pragma once

#include "sim/trace/lockstep/state.h"

static inline int kind_of_register(int id)
{
    return KIND_FIRST_REGISTER + (id == HALFSTEP_FPSCR ? HALFSTEP_FPSR : id);
}

static inline bool kind_is_shown(const Lockstep *lockstep, int kind)
{
    return lockstep->kinds[kind].is_shown;
}

void reveal_kind(Lockstep *lockstep, int kind);

static inline void note_kind_shown(Lockstep *lockstep, int kind)
{
    if (!kind_is_shown(lockstep, kind))
        reveal_kind(lockstep, kind);
}

/* For a record that the current step lacks, of a kind not yet shown. Returns the divergence to which to add
 * its difference, or null if an earlier one will speak for it. */
Divergence *hold_omission(Lockstep *lockstep, int kind);
/* Files the omissions whose kind has now been shown. Returns whether to go on. */
bool file_revealed_omissions(Lockstep *lockstep);
void free_omissions(Lockstep *lockstep);
