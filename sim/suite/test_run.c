#include "sim/suite/test_run.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/frontend/stop_report.h"
#include "sim/suite/compare_texts.h"
#include "sim/trace/check/check.h"
#include "sim/trace/record/recorder.h"
#include "sim/trace/report/report.h"

enum { MAX_OUTPUT_BYTES = 64 << 20, SHOWN_OUTPUT_BYTES = 2048 };

typedef struct ProgramRun {
    const char *program;
    const SuiteOptions *options;
    HalfstepSymbols *symbols;
    char *message;
    FILE *console;
    char *output;
    size_t output_size, output_total;
} ProgramRun;

static HalfstepMachine *volatile running_machine;

/* A run can stop and say where it was. Anything else, or a run that is slow to stop, dies by the signal. */
static void on_timeout(int number)
{
    if (!running_machine)
        raise(number);
    else
        halfstep_interrupt(running_machine);
    alarm(5);
}

__attribute__((format(printf, 3, 4))) static Outcome conclude(ProgramRun *run, Outcome outcome,
                                                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(run->message, MESSAGE_BYTES, format, arguments);
    va_end(arguments);
    return outcome;
}

/* NAME.elf, or NAME, with another ending. Returns whether there is such a file, or a link to none. */
static bool path_beside(const ProgramRun *run, const char *ending, char path[PATH_MAX])
{
    size_t length = strlen(run->program);
    if (length > 4 && strcasecmp(run->program + length - 4, ".elf") == 0)
        length -= 4;
    snprintf(path, PATH_MAX, "%.*s%s", (int)length, run->program, ending);
    return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool collect_output(void *context, const void *bytes, size_t size)
{
    ProgramRun *run = context;
    run->output_total += size;
    return run->output_total <= MAX_OUTPUT_BYTES && fwrite(bytes, 1, size, run->console) == size;
}

static ptrdiff_t read_nothing(void *context, void *bytes, size_t size, bool wait)
{
    (void)context, (void)bytes, (void)size, (void)wait;
    return 0;
}

static bool note_entry(void *context, HalfstepMachine *machine, const HalfstepStep *step)
{
    (void)machine;
    bool is_refused = step->exception && halfstep_step_exception(step) == HALFSTEP_EXCEPTION_UNDEFINED;
    if (step->entry >= 0 && !is_refused && !step->skipped)
        ((uint8_t *)context)[step->entry] = 1;
    return true;
}

static Outcome check_stop(ProgramRun *run, HalfstepMachine *machine, HalfstepStop stop)
{
    if (stop == HALFSTEP_EXITED && halfstep_exit_status(machine) == 0)
        return OUTCOME_PASSED;
    size_t shown = run->output_size < SHOWN_OUTPUT_BYTES ? run->output_size : SHOWN_OUTPUT_BYTES;
    if (shown) {
        fputs(shown < run->output_size ? "the end of its output:\n" : "its output:\n", stderr);
        fwrite(run->output + run->output_size - shown, 1, shown, stderr);
        fputs(run->output[run->output_size - 1] == '\n' ? "" : "\n", stderr);
    }
    if (run->output_total > MAX_OUTPUT_BYTES)
        return conclude(run, OUTCOME_FAILED, "its output is over the limit of 64 MiB");
    report_stop(machine, stop, run->symbols);
    switch (stop) {
    case HALFSTEP_EXITED:
        return conclude(run, OUTCOME_FAILED, "exit status %d", halfstep_exit_status(machine));
    case HALFSTEP_LIMIT:
        return conclude(run, OUTCOME_FAILED, "reached the limit of %" PRIu64 " instructions",
                        run->options->machine.max_steps);
    case HALFSTEP_INTERRUPTED:
        return conclude(run, OUTCOME_FAILED, "timed out after %" PRIu64 " s", run->options->seconds);
    default:
        return conclude(run, stop == HALFSTEP_STUCK ? OUTCOME_FAILED : OUTCOME_ERROR, "%s",
                        halfstep_error(machine));
    }
}

static HalfstepStop run_recorded(ProgramRun *run, HalfstepMachine *machine, const char *path)
{
    const MachineOptions *options = &run->options->machine;
    char error[RECORDER_ERROR_BYTES];
    HalfstepStop stop = HALFSTEP_LIMIT;
    Recorder *recorder = recorder_open(&(RecorderOptions){path, .cpu = options->cpu, .reset = options->reset},
                                       machine, NULL, error);
    if (recorder)
        stop = recorder_run(recorder, options->max_steps);
    if (!recorder || !recorder_close(recorder, true, error))
        conclude(run, OUTCOME_ERROR, "%s", error);
    return stop;
}

/* Records the run if `trace` is not null. */
static Outcome run_program(ProgramRun *run, const char *trace, uint8_t *executed)
{
    MachineOptions options = run->options->machine;
    options.program = run->program;
    HalfstepMachine *machine = create_machine(&options);
    if (!machine)
        return conclude(run, OUTCOME_ERROR, "cannot be loaded");
    halfstep_set_console(machine, &(HalfstepConsole){run, collect_output, read_nothing});
    if (executed)
        halfstep_set_observer(machine, note_entry, executed);
    running_machine = machine;
    HalfstepStop stop = trace ? run_recorded(run, machine, trace) : halfstep_run(machine, options.max_steps);
    running_machine = NULL;
    fflush(run->console);
    Outcome outcome = *run->message ? OUTCOME_ERROR : check_stop(run, machine, stop);
    halfstep_destroy(machine);
    return outcome;
}

static Outcome compare_output(ProgramRun *run, const char *path)
{
    FILE *file = fopen(path, "rb");
    char *expected = malloc(2 * MAX_OUTPUT_BYTES); /* CRLF can double it; only what is read costs memory */
    size_t size = file && expected ? fread(expected, 1, 2 * MAX_OUTPUT_BYTES, file) : 0, line;
    Outcome outcome = OUTCOME_PASSED;
    if (!file || !expected || ferror(file))
        outcome = conclude(run, OUTCOME_ERROR, "%s: %s", path, strerror(errno));
    else if (size >= 2 && memcmp(expected, "\xff\xfe", 2) == 0 &&
             (run->output_size < 2 || memcmp(expected, run->output, 2) != 0))
        outcome = conclude(run, OUTCOME_ERROR, "%s is UTF-16; save it as UTF-8", path);
    else if ((line = compare_texts(expected, size, run->output, run->output_size)))
        outcome = conclude(run, OUTCOME_FAILED, "the output differs from %s:%zu", path, line);
    if (file)
        fclose(file);
    free(expected);
    return outcome;
}

static Outcome compare_trace(ProgramRun *run, const char *path)
{
    const MachineOptions *machine = &run->options->machine;
    CheckOptions options = {.cpu = machine->cpu,
                            .strict = machine->strict,
                            .reset = machine->reset,
                            .max_steps = HALFSTEP_FOREVER,
                            .core = -1,
                            .program = run->program,
                            .symbols = run->symbols,
                            .ignore = run->options->ignore};
    Check check;
    Verdict verdict = check_file(&check, path, &options);
    Outcome outcome = OUTCOME_PASSED;
    if (verdict == CHECK_UNUSABLE) {
        outcome = conclude(run, OUTCOME_ERROR, "%s", check.lines.error);
    } else if (verdict == CHECK_DIFFERED) {
        const Divergence *first = &check.groups[0]->first;
        report_divergence(stderr, &check, first);
        outcome = conclude(run, OUTCOME_FAILED, "%s differs from %s:%" PRIu64, first->differences[0].what,
                           path, first->differences[0].line);
    }
    check_free(&check);
    return outcome;
}

static const char *const trace_endings[] = {".tarmac", ".tarmac.gz"};

static Outcome run_and_compare(ProgramRun *run, uint8_t *executed)
{
    char path[PATH_MAX];
    Outcome outcome = run_program(run, NULL, executed);
    if (outcome == OUTCOME_PASSED && path_beside(run, ".out", path))
        outcome = compare_output(run, path);
    /* A trace says where a run first went wrong, so it is worth reading after a failure too. */
    for (size_t i = 0; i < 2 && outcome != OUTCOME_ERROR; i++) {
        Outcome traced = path_beside(run, trace_endings[i], path) ? compare_trace(run, path) : OUTCOME_PASSED;
        outcome = traced > outcome ? traced : outcome;
    }
    return outcome;
}

/* A new file takes the old one's place only when it is whole, and its program has passed. */
static Outcome replace(ProgramRun *run, Outcome outcome, const char *draft, const char *path)
{
    if (outcome == OUTCOME_PASSED && rename(draft, path) != 0)
        outcome = conclude(run, OUTCOME_ERROR, "%s: %s", path, strerror(errno));
    if (outcome == OUTCOME_PASSED)
        fprintf(stderr, "updated %s\n", path);
    else
        unlink(draft);
    return outcome;
}

static Outcome update(ProgramRun *run)
{
    char path[PATH_MAX], draft[PATH_MAX];
    bool has_trace = false;
    Outcome outcome = OUTCOME_PASSED;
    for (size_t i = 0; i < 2 && outcome == OUTCOME_PASSED; i++) {
        if (!path_beside(run, trace_endings[i], path))
            continue;
        has_trace = true;
        if (fseek(run->console, 0, SEEK_SET) != 0)
            return conclude(run, OUTCOME_ERROR, "%s", strerror(errno));
        run->output_total = 0;
        path_beside(run, i ? ".draft.tarmac.gz" : ".draft.tarmac", draft);
        outcome = replace(run, run_program(run, draft, NULL), draft, path);
    }
    if (!has_trace)
        outcome = run_program(run, NULL, NULL);
    if (outcome != OUTCOME_PASSED || (!path_beside(run, ".out", path) && has_trace))
        return outcome;
    path_beside(run, ".draft.out", draft);
    FILE *file = fopen(draft, "wb");
    bool is_written = file && fwrite(run->output, 1, run->output_size, file) == run->output_size;
    if ((file && fclose(file) != 0) || !is_written)
        outcome = conclude(run, OUTCOME_ERROR, "%s: %s", draft, strerror(errno));
    return replace(run, outcome, draft, path);
}

Outcome run_test(const char *program, const SuiteOptions *options, uint8_t *executed,
                 char message[MESSAGE_BYTES])
{
    ProgramRun run = {.program = program, .options = options, .message = message};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timeout, .sa_flags = SA_RESETHAND}, NULL);
    alarm((unsigned)options->seconds);
    if (!(run.console = open_memstream(&run.output, &run.output_size)))
        return conclude(&run, OUTCOME_ERROR, "out of memory");
    run.symbols = halfstep_symbols_open(program);
    Outcome outcome = options->update ? update(&run) : run_and_compare(&run, executed);
    halfstep_symbols_close(run.symbols);
    fclose(run.console);
    free(run.output);
    return outcome;
}
