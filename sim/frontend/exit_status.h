/* The program's own exit statuses. A guest that exits passes its status on instead. */
#pragma once

enum { EXIT_DIFFERENT = 1, EXIT_LIMIT = 124, EXIT_UNUSABLE = 125, EXIT_STUCK = 126, EXIT_INTERRUPTED = 130 };
