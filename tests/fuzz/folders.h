/* A private tree of temporary files, deep within which is the root that the guest is given. Links lead out of
 * that root, to things that the guest must never reach. */
#pragma once

#include "tests/fuzz/support.h"

/* Returns the root. The tree is removed when the process exits. */
const char *folders_create(void);
/* The root's parent. */
const char *folders_outside(void);
/* Whether a path would stay in the private tree even if nothing confined it. No other is ever tried. */
bool folders_would_contain(const char *path);
void folders_require_inside(int descriptor);
/* Requires that nothing outside the root has changed, and puts the root back as it was. */
void folders_check_and_reset(void);
