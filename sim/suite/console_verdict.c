#include "sim/suite/console_verdict.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A longer line is searched in pieces, each of which starts with the end of the one before. */
enum { LINE_BYTES = 1 << 20, OVERLAP_BYTES = 1 << 16 };
/* An unfinished line is taken for a prompt once the guest has printed nothing for this many steps. Judging it
 * any sooner would let "PASS" in "PASS 3 FAIL 1" decide, and the host's clock would make runs differ. */
enum { QUIET_STEPS = 10000000 };
/* A guest may wait for input after every byte, so only this much is searched each time. */
enum { PROMPT_BYTES = 1024 };
enum { SHOWN_BYTES = 200, ESCAPE = 0x1b, DELETE = 0x7f };

/* The parts of an ECMA-48 escape sequence. A string is a window's title, or the like. */
typedef enum EscapeState {
    IN_TEXT,
    AFTER_ESCAPE,
    IN_INTERMEDIATES,
    IN_CONTROL_SEQUENCE,
    IN_STRING
} EscapeState;

/* A stream's latest line, without control characters and escape sequences. */
typedef struct Line {
    EscapeState state;
    bool is_continued; /* its start has been dropped */
    size_t length;
    char text[LINE_BYTES + 1];
} Line;

struct ConsoleWatch {
    const VerdictPatterns *patterns;
    HalfstepMachine *machine;
    HalfstepConsole console;
    HalfstepWriter write_stderr;
    ConsoleVerdict verdict;
    uint64_t quiet_at; /* when to judge the unfinished lines, or HALFSTEP_FOREVER if that has been done */
    char decisive[SHOWN_BYTES + 4], failure[SHOWN_BYTES + 100];
    Line lines[2]; /* of standard output and error */
};

static void judge(ConsoleWatch *watch, Line *line, size_t most, int flags)
{
    if (watch->verdict || !line->length)
        return;
    size_t skipped = line->length > most ? line->length - most : 0;
    const char *text = line->text + skipped;
    line->text[line->length] = '\0';
    flags |= skipped || line->is_continued ? REG_NOTBOL : 0;
    watch->verdict = pattern_matches(&watch->patterns->fail, text, flags)   ? VERDICT_FAIL
                     : pattern_matches(&watch->patterns->pass, text, flags) ? VERDICT_PASS
                                                                            : VERDICT_NONE;
    if (!watch->verdict)
        return;
    snprintf(watch->decisive, sizeof watch->decisive, "%.*s%s", SHOWN_BYTES, text,
             line->length - skipped > SHOWN_BYTES ? "..." : "");
    halfstep_interrupt(watch->machine);
}

static void judge_unfinished(ConsoleWatch *watch, size_t most)
{
    judge(watch, &watch->lines[0], most, 0);
    judge(watch, &watch->lines[1], most, 0);
}

static EscapeState state_after(EscapeState state, uint8_t byte)
{
    if (byte == ESCAPE)
        return AFTER_ESCAPE;
    if (state == AFTER_ESCAPE && byte == '[')
        return IN_CONTROL_SEQUENCE;
    if (state == AFTER_ESCAPE && byte && strchr("]PX^_", byte))
        return IN_STRING;
    switch (state) {
    case AFTER_ESCAPE:
    case IN_INTERMEDIATES: return byte >= ' ' && byte < '0' ? IN_INTERMEDIATES : IN_TEXT;
    case IN_CONTROL_SEQUENCE: return byte >= ' ' && byte < '@' ? state : IN_TEXT;
    case IN_STRING: return byte == '\a' ? IN_TEXT : state;
    default: return IN_TEXT;
    }
}

static void take_byte(ConsoleWatch *watch, Line *line, uint8_t byte)
{
    if (byte == '\n' || byte == '\r') {
        judge(watch, line, LINE_BYTES, 0);
        line->state = IN_TEXT;
        line->is_continued = false;
        line->length = 0;
        return;
    }
    bool is_text = line->state == IN_TEXT && (byte == '\t' || (byte >= ' ' && byte != DELETE));
    line->state = state_after(line->state, byte);
    if (!is_text)
        return;
    if (line->length == LINE_BYTES) {
        judge(watch, line, LINE_BYTES, REG_NOTEOL);
        memmove(line->text, line->text + LINE_BYTES - OVERLAP_BYTES, OVERLAP_BYTES);
        line->length = OVERLAP_BYTES;
        line->is_continued = true;
    }
    line->text[line->length++] = (char)byte;
}

static void take_bytes(ConsoleWatch *watch, Line *line, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size && !watch->verdict; i++)
        take_byte(watch, line, bytes[i]);
    watch->quiet_at = halfstep_step_count(watch->machine) + QUIET_STEPS;
}

static bool watch_stdout(void *context, const void *bytes, size_t size)
{
    ConsoleWatch *watch = context;
    take_bytes(watch, &watch->lines[0], bytes, size);
    return watch->console.write(watch->console.context, bytes, size);
}

static bool watch_stderr(void *context, const void *bytes, size_t size)
{
    ConsoleWatch *watch = context;
    take_bytes(watch, &watch->lines[1], bytes, size);
    return watch->write_stderr(watch->console.context, bytes, size);
}

/* A guest that waits takes no steps, so its prompt is judged at once. */
static ptrdiff_t watch_input(void *context, void *bytes, size_t size, bool wait)
{
    ConsoleWatch *watch = context;
    if (wait)
        judge_unfinished(watch, PROMPT_BYTES);
    return watch->verdict ? -1 : watch->console.read(watch->console.context, bytes, size, wait);
}

ConsoleWatch *console_watch_start(const VerdictPatterns *patterns, HalfstepMachine *machine,
                                  const HalfstepConsole *console, HalfstepWriter write_stderr)
{
    ConsoleWatch *watch = calloc(1, sizeof *watch);
    if (!watch)
        return NULL;
    watch->patterns = patterns;
    watch->machine = machine;
    watch->console = *console;
    watch->write_stderr = write_stderr;
    watch->quiet_at = HALFSTEP_FOREVER;
    halfstep_set_console(machine, &(HalfstepConsole){watch, watch_stdout, watch_input});
    halfstep_set_stderr(machine, watch_stderr, watch);
    return watch;
}

uint64_t console_watch_poll(ConsoleWatch *watch)
{
    uint64_t now = halfstep_step_count(watch->machine);
    if (now >= watch->quiet_at) {
        judge_unfinished(watch, LINE_BYTES);
        watch->quiet_at = HALFSTEP_FOREVER;
    }
    /* The guest may print in its very next step. */
    return watch->verdict ? 0 : watch->quiet_at - now < QUIET_STEPS ? watch->quiet_at - now : QUIET_STEPS;
}

void console_watch_finish(ConsoleWatch *watch)
{
    judge_unfinished(watch, LINE_BYTES);
}

ConsoleVerdict console_verdict(const ConsoleWatch *watch)
{
    return watch ? watch->verdict : VERDICT_NONE;
}

const char *console_failure(ConsoleWatch *watch, HalfstepStop stop)
{
    if (console_verdict(watch) == VERDICT_FAIL)
        snprintf(watch->failure, sizeof watch->failure,
                 "--fail-on matched after %" PRIu64 " instructions: %s", halfstep_step_count(watch->machine),
                 watch->decisive);
    else if (watch && !watch->verdict && watch->patterns->pass.alternatives && stop == HALFSTEP_EXITED)
        snprintf(watch->failure, sizeof watch->failure,
                 "the guest exited with status %d, and no line matched --pass-on",
                 halfstep_exit_status(watch->machine));
    else
        return NULL;
    return watch->failure;
}
