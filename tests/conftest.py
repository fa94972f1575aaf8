import os
import signal

# A shell's background job, or nohup, ignores these. halfstep would inherit that, and the tests of signals would hang.
for inherited in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
    if signal.getsignal(inherited) == signal.SIG_IGN:
        signal.signal(inherited, lambda *_: None)

# The fuzzers exist only in the sanitized build, so their tests belong to `make test-sanitized` alone.
collect_ignore = [] if os.environ.get("HALFSTEP_SANITIZED") else ["fuzz"]


def pytest_unconfigure(config):
    """End with one plain line of totals."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    count = {kind: len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")}
    skipped = f", {count['skipped']} skipped" if count["skipped"] else ""
    print(f"{count['passed']} passed, {count['failed'] + count['error']} failed{skipped}")
