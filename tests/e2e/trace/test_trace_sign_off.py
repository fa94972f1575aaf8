"""What a broken device cannot get away with by default, and what more --sign-off asks."""

import re
from xml.etree import ElementTree

import pytest

from harness import halfstep
from short_traces import ADD_X0_1, EXIT, LDR_W0, MOV_X1_DEVICE, NOP, SET_UP, STORED, STR_W0, a64
from traces import DIALECTS, check, first_difference, program, record, record_on_qemu, text_of

X16 = "x" * 16
ONE, THREE = "1e6e1000; R d0 3ff0000000000000", "1e611001; R d1 4008000000000000"
THIRD = "1e611802; R d2 3fd5555555555555"  # fdiv d2, d0, d1, which is inexact
CLEAR_FPSR, MSR_TPIDR, MRS_TPIDR, DC_ZVA = "d51b443f", "d51bd040", "d53bd042", "d50b7421"
MSR_CNTV_CTL, HVC, UNMASK = "d51be320", "d4000002", "d5034fff; R cpsr 00000005"
LDXR, STXR = "885f7c20; MR4 00100000 00000007; R X0 7", "88027c20"
ZEROS = "; ".join(f"MW16 {0x100000 + 16 * i:08x} 0" for i in range(4))

DIFFERENT = {
    "an X in a result": (a64(*SET_UP, f"{ADD_X0_1}; R X0 000000000000000x"), "register", 7),
    "an X in a register that is not written": (a64(*SET_UP, f"{NOP}; R X1 {X16}"), "register", 7),
    "an X in a flag": (a64(*SET_UP, "eb00001f; R cpsr x00003c5"), "register", 7),
    "an X in a floating-point flag": (a64(ONE, THREE, f"{THIRD}; R FPSR 000000x0"), "register", 8),
    "an X in a system register": (a64(*SET_UP, f"{MSR_TPIDR}; R TPIDR_EL0 {X16}"), "register", 7),
    "an X in a store": (a64(*SET_UP, f"{STR_W0}; MW4 00100000 0000xx05"), "store", 7),
    "an X from memory that is known": (a64(*STORED, f"{LDR_W0}; MR4 00100000 xxxxxxxx; R X0 {X16}"), "load", 9),
    "dashes over bytes that change": (a64("92800000; R X0 --------ffffffff", NOP), "register", 2),
    "dashes over a lane that changes": (a64(*SET_UP, "1e6e1000; R q0 0000000000000000_----000000000000"),
                                        "register", 6),
    "dashes over bytes that are stored": (a64(*SET_UP, f"{STR_W0}; MW4 00100000 ----0005"), "store", 6),
    "a read by an instruction that makes none": (a64(*SET_UP, f"{NOP}; MR4 00200000 00000000"), "load", 7),
    "a device that is read twice": (a64(f"{MOV_X1_DEVICE}; R X1 9000000",
                                        f"{LDR_W0}; MR4 09000000 00000041; MR4 09000000 00000041; R X0 41"), "load", 6),
    "a prefetch that reads a device": (a64(*SET_UP, "f9800020; MR4 09000000 00000000"), "load", 7),
    "a store by a read of the counter": (a64(*SET_UP, "d53be040; MW4 00200000 00000000; R X0 9"), "store", 7),
    "a read of the counter with no result": (a64(*SET_UP, "d53be040", NOP), "register", 6),
    "a store-exclusive that succeeds, and stores nothing": (a64(*SET_UP, LDXR, f"{STXR}; R X2 0"), "store", 9),
    "a lost first flag": (a64(ONE, THREE, THIRD, f"{CLEAR_FPSR}; R FPSR 0"), "register", 6),
    "a lost first system register": (a64(*SET_UP, MSR_TPIDR, f"{ADD_X0_1}; R X0 6", f"{MSR_TPIDR}; R TPIDR_EL0 6"),
                                     "register", 6),
    "a lost first DC ZVA": (a64(*SET_UP, DC_ZVA, f"{DC_ZVA}; {ZEROS}"), "store", 6),
    "a lost write of a timer's control": (a64(*SET_UP, f"{MSR_CNTV_CTL}; R CNTV_CTL_EL0 5", "d2800040; R X0 2",
                                              MSR_CNTV_CTL), "register", 10),
    "a timer's control that is wrong": (a64(*SET_UP, f"{MSR_CNTV_CTL}; R CNTV_CTL_EL0 6"), "register", 7),
    "a system register that turns X": (a64(*SET_UP, f"{MSR_TPIDR}; R TPIDR_EL0 5", f"{NOP}; R TPIDR_EL0 {X16}"),
                                       "register", 9),
    "a write to the wrong system register": (a64(*SET_UP, f"{MSR_TPIDR}; R TPIDR_EL0 5", f"{ADD_X0_1}; R X0 6",
                                                 f"{MSR_TPIDR}; R TPIDR_EL1 6"), "register", 10),
    "an HVC that does nothing at EL0": (a64(*SET_UP, HVC, NOP).replace("EL1h", "EL0t").replace("3c5", "3c0"),
                                        "execution", 6),
    "an HVC that does nothing at EL2": (a64(*SET_UP, HVC, NOP).replace("EL1h", "EL2h").replace("3c5", "3c9"),
                                        "execution", 6),
    "an X for a level": (a64(*SET_UP, NOP).replace("1f O EL1h", "1f O ELxx"), "mode", 6),
    "an X for a security state": (a64(*SET_UP, NOP).replace("1f O EL1h_n", "1f O EL1h_x"), "mode", 6),
    "another level": (a64(*SET_UP, NOP).replace("1f O EL1h", "1f O EL2h"), "mode", 6),
    "another stack pointer": (a64(*SET_UP, NOP).replace("1f O EL1h", "1f O EL1t"), "mode", 6),
    "another security state": (a64(*SET_UP, NOP).replace("1f O EL1h_n", "1f O EL1h_s"), "mode", 6),
    "a Non-secure EL3": (a64(*SET_UP).replace("EL1h", "EL3h").replace("3c5", "3cd"), "mode", 2),
    "another level at a firmware call": (a64(*SET_UP, HVC).replace("02 O EL1h", "02 O EL0t"), "mode", 6),
}


@pytest.mark.parametrize("name", DIFFERENT)
def test_a_difference_by_default(name):
    trace, kind, line = DIFFERENT[name]
    found = first_difference(check(trace))
    assert (found["kind"], found["line"]) == (kind, line)
    assert found["text"] == trace.splitlines()[line - 1]


def whole(*steps, initial=""):
    return f"0 clk E 00000000 00000001 CoreEvent_Reset\n{initial}{a64(*steps, *EXIT)}"


def taking(name, before, vector, saved="00000005"):
    """The steps of an exception that follows a NOP, in a trace with `before` steps ahead of that."""
    return (f"{NOP}; E 0 0 CoreEvent_{name}; R cpsr 000003c5; R ELR_EL1 {0x8004 + 4 * before:x}; R SPSR_EL1 {saved}",
            f"@{vector:x} {NOP}")


RIGHT = {
    "an SError": whole(UNMASK, *taking("SError", 1, 0x380)),
    "a digit that is X for another flag's sake": whole(ONE, THREE, f"{THIRD}; R FPSR 000000xx",
                                                       initial="0 clk R FPSR 000000xx\n"),
    "X at reset": whole(*SET_UP, initial=f"0 clk R X7 {X16}\n0 clk R q3 {X16}{X16}\n"),
    "X flags that stay": whole(ONE, THREE, f"{THIRD}; R FPSR x000001x", initial="0 clk R FPSR x00000xx\n"),
    "X in a counter": whole(*SET_UP, f"d53be042; R X2 {X16}"),
    "X from memory that nothing has written": whole(*SET_UP, f"{LDR_W0}; MR4 00100000 xxxxxxxx; R X0 00000000xxxxxxxx"),
    "dashes for bytes that stay": whole(*SET_UP, f"{ADD_X0_1}; R X0 --------------06"),
    "a register in two halves": whole("92800000; R X0<31:0> ffffffff; R X0<63:32> ffffffff"),
    "byte strobes": whole(*SET_UP, "79000020; MW4 00100000 ----0005"),
    "a prefetch": whole(*SET_UP, "f9800020; MR8 00100000 0000000000000000"),
    "a store-exclusive that fails": whole(*SET_UP, LDXR, f"{STXR}; R X2 1"),
    "a disabled timer whose status is X": whole("d2800040; R X0 2", f"{MSR_CNTV_CTL}; R CNTV_CTL_EL0 0000000x"),
    "a word that is no mode": whole(*SET_UP).replace("EL1h_n :", "0x8004:"),
    "a timer that fires": whole(*SET_UP, f"{MSR_CNTV_CTL}; R CNTV_CTL_EL0 1", f"{NOP}; R CNTV_CTL_EL0 5"),
    "an FPCR that keeps Len and Stride": whole("d2a006e0; R X0 370000", "d51b4400; R FPCR 00370000",
                                               "d53b4402; R X2 370000"),
    "a level with no stack pointer": whole(*SET_UP).replace("EL1h_n", "el1"),
    "console text and other records": whole(*SET_UP, f"{NOP}; CACHE cpu.l1 LINE 0001 ALLOC 0x8000; R DC CISW 0:0")
    + "R is for rabbit\nMR4 Smith\nresult: 12345678\n# 9 clk R X0 1\n",
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_device_is_signed_off(name):
    report = check(RIGHT[name], "--sign-off")
    assert (report["divergences"], report["objections"], report["status"]) == ([], [], 0)


IN_DOUBT = {
    "start": a64(*SET_UP, *EXIT),
    "end": whole(*SET_UP).rpartition("4 clk IT")[0],
    "omitted_writes": whole(ONE, THREE, THIRD),
    "omitted_writes of a system register": whole(*SET_UP, MSR_TPIDR),
    "omitted_writes as dashes alone": whole(*SET_UP, f"{ADD_X0_1}; R X0 -------- --------"),
    "omitted_writes of a block": whole(*SET_UP, DC_ZVA),
    "omitted_reads": whole(*STORED, f"{LDR_W0}; R X0 5"),
    "unknown_inputs": whole(f"{ADD_X0_1}; R X0 8"),
    "unknown_inputs that are X": whole(f"{ADD_X0_1}; R X0 {X16}", initial=f"0 clk R X0 {X16}\n"),
    "unknown_inputs through a system register": whole(f"{MSR_TPIDR}; R TPIDR_EL0 {X16}", f"{MRS_TPIDR}; R X2 {X16}"),
    "unknown_inputs in a write that may be extra": whole(*SET_UP, f"{NOP}; R X9 3"),
    "unknown_inputs from FPSR at reset": whole(*SET_UP, "d53b4422; R X2 00000000xx0000xx"),
    "unpredicted_exceptions": whole(*SET_UP, "d53be042; E 0 0 CoreEvent_SYNC", f"@12344 {NOP}"),
    "resets": whole(*SET_UP, f"{NOP}; E 0 1 CoreEvent_Reset"),
    "unknown_registers": whole(*SET_UP, f"{NOP}; R X32 3"),
    "doubtful_lines with a time": whole(*SET_UP, f"{NOP}; Q X0 3"),
    "doubtful_lines after text": whole(*SET_UP) + "done 9 tic R X0 3\n",
    "doubtful_lines before the first record": "> 1 tic MW4 00100000 00000005\n" + whole(*SET_UP),
    "doubtful_lines among vectors": "a64 8b020020 x1=1 -> x0=1\nadd x1=2 gives x0=3\n",
    "untranslated": whole(*SET_UP, f"{LDR_W0}; E 00008008 00000084 CoreEvent_CURRENT_SPx_SYNC; R ESR_EL1 96000005",
                          f"@200 {NOP}"),
}


@pytest.mark.parametrize("name", IN_DOUBT)
def test_what_passes_by_default_but_is_not_signed_off(name):
    assert check(IN_DOUBT[name])["status"] == 0
    report = check(IN_DOUBT[name], "--sign-off")
    assert (report["status"], report["result"], report["signed_off"]) == (1, "fail", False)
    assert [objection["kind"] for objection in report["objections"]] == name.split()[:1]


@pytest.mark.parametrize("trace", [
    pytest.param(whole(*SET_UP, f"{LDR_W0}; MR4 00100000 00000000; R X0 0", f"{LDR_W0}; MR4 00100000 00000001; R X0 1"),
                 id="memory that changes, and is not known to be a device"),
    pytest.param(whole(UNMASK, *taking("SError", 1, 0x12344)), id="an SError that misses its vector"),
    pytest.param(whole(*taking("SError", 0, 0x380, "000003c5")), id="an SError that is masked"),
    pytest.param(whole(*taking("IRQ", 0, 0x280, "000003c5")), id="an IRQ that is masked"),
    pytest.param(whole(*SET_UP, "d53be042; R X2 9; R TTBR0_EL1 1000"), id="a write beside a read of the counter"),
    pytest.param(whole(*STORED, f"29400c22; MR4 00100000 00000005; MR4 00100004 xxxxxxxx; R X2 6; R X3 {X16}"),
                 id="a wrong value beside an X that is loaded"),
    pytest.param(whole(*SET_UP, f"{NOP}; R TPIDR_EL0 5"), id="a system register that changes"),
    pytest.param(whole(f"{MRS_TPIDR}; R X2 4", initial="0 clk R TPIDR_EL0 5\n"), id="a reset value that was given"),
])
def test_what_only_sign_off_finds_different(trace):
    assert (check(trace)["status"], check(trace, "--sign-off")["divergence_count"]) == (0, 1)


def test_an_irq_that_misses_its_vector_differs_by_default():
    assert check(whole(UNMASK, *taking("IRQ", 1, 0x12344)))["divergence_count"] == 1


def test_a_device_with_aarch32_where_its_core_has_none_is_not_signed_off():
    trace = whole("d51e111f; R SCR_EL3 30", initial="0 clk R SCR_EL3 30\n")  # msr scr_el3, xzr
    trace = trace.replace("EL1h_n", "EL3h_s").replace("3c5", "3cd")
    assert [check(trace, "--sign-off", "--cpu", cpu)["status"] for cpu in ("cortex-a55", "cortex-a76")] == [0, 1]


@pytest.mark.parametrize("name, ignored", [
    ("omitted_writes", "ixc"), ("omitted_writes of a system register", "tpidr_el0"), ("omitted_reads", "0x100000:4"),
    ("omitted_writes of a block", "stores"), ("unknown_inputs", "pc=0x8000"), ("unknown_registers", "system"),
    ("untranslated", "mmu")])
def test_what_is_ignored_leaves_no_doubt(name, ignored):
    assert check(IN_DOUBT[name], "--sign-off", "--ignore", ignored)["objections"] == []


def test_a_damaged_record_that_is_skipped_is_not_signed_off():
    report = check(whole(*SET_UP, f"{NOP}; R X9 ??"), "--sign-off", "--skip-damaged")
    assert [(each["kind"], each["line"]) for each in report["objections"]] == [("damaged", 8)]


def test_earlier_omissions_are_all_counted_once_their_kind_is_shown():
    steps = [step for n in range(6, 10) for step in (f"{ADD_X0_1}; R X0 {n}", MSR_TPIDR)]
    report = check(a64(*SET_UP, *steps) + "9 clk R TPIDR_EL0 9\n", "--keep-going")
    assert (report["divergence_count"], report["not_compared"]["omitted_writes"]) == (3, 0)


def test_the_debugger_opens_at_an_omission_that_shows_only_later(tmp_path):
    (tmp_path / "trace").write_text(DIFFERENT["a lost first flag"][0])
    assert "$1 = 0x8008" in halfstep("check", "--debug", tmp_path / "trace", input="print/x pc\n").stdout


def test_a_wrong_level_that_lasts_is_one_difference():
    trace = a64(*SET_UP, NOP, NOP, NOP).replace("1f O EL1h", "1f O EL2h")
    assert check(trace, "--keep-going")["divergence_count"] == 1
    assert check(trace, "--ignore", "mode")["status"] == 0


def test_the_security_state_follows_scr(tmp_path):
    elf = program("a64", tmp_path, """
        mov x0, #1 << 31; msr hcr_el2, x0
        mov x0, #0x400; msr scr_el3, x0; adr x1, vectors; msr vbar_el3, x1; adr x1, 1f; msr elr_el3, x1
        mov x1, #0x3c5; msr spsr_el3, x1; eret; 1: smc #0; nop; b done; .balign 2048
        vectors: .skip 0x400; orr x0, x0, #1; msr scr_el3, x0; eret; done:""")
    trace = text_of(DIALECTS["Fast Models"](record(elf, "--reset", "el3")))
    assert check(trace, elf, "--sign-off")["status"] == 0
    assert first_difference(check(trace.replace("EL1h_n", "EL1h_s"), elf))["what"] == "security state"
    assert first_difference(check(trace.replace("EL1h_s", "EL1h_n"), elf))["what"] == "security state"


def test_an_exception_from_monitor_mode_is_secure(tmp_path):
    elf = program("a32", tmp_path, """
        adr r0, vectors; mcr p15, 0, r0, c12, c0, 0; cps #0x16; mov r0, #1; mcr p15, 0, r0, c1, c1, 0; udf #0
        .balign 32; vectors: nop; nop""")
    trace = record(elf, "--reset", "el3")
    assert "und_s" in trace and "und_n" not in trace
    for text in trace, trace.replace("und_s", "und_n"):
        assert check(text, elf, "--sign-off")["status"] == 0


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return program("a64", tmp_path_factory.mktemp("hang"))


def test_a_trace_that_stops_early_says_so(elf, tmp_path):
    lines = DIALECTS["ES"](record(elf))
    assert check(text_of(lines), elf)["reaches_exit"] is True
    assert check(text_of(lines[:-2]), elf)["reaches_exit"] is False
    result = halfstep("check", "-", elf, input=text_of(lines[:-2]))
    assert result.returncode == 0 and "match, but the trace stops before the program exits\n" in result.stdout
    halfstep("check", "--sign-off", "--junit", tmp_path / "out.xml", "-", elf, input=text_of(lines[:-2]))
    assert "stops before" in ElementTree.parse(tmp_path / "out.xml").find(".//failure").get("message")


@pytest.mark.parametrize("isa, body", [
    ("a64", """adr x0, vectors; msr vbar_el1, x0; mov x1, #0x0b000000; adr x30, 1f; ldr x2, [x1]; 1: blr x1; b done
               .balign 2048; vectors: .skip 0x200; msr elr_el1, x30; eret; done:"""),
    ("a32", """adr r0, vectors; mcr p15, 0, r0, c12, c0, 0; mov r1, #0x0b000000; adr r4, 1f; str r0, [r1]
               1: adr r4, done; bx r1; .balign 32; vectors: .skip 12; nop; movs pc, r4; done:""")], ids=["a64", "a32"])
def test_an_external_abort_must_lead_to_its_vector(tmp_path, isa, body):
    elf = program(isa, tmp_path, body)
    own = record(elf)
    for trace in own, own.partition("\n")[2]:
        report = check(trace, elf, "--sign-off")
        assert (report["divergences"], report["objections"], report["not_compared"]["aborts"]) == ([], [], 2)
        elsewhere = re.sub("(r14_abt |ELR_EL1 0+)4", r"\g<1>5", trace, count=1)
        assert first_difference(check(elsewhere, elf, "--sign-off"))["what"] in ("lr", "elr_el1")


def test_psci_ends_a_program_too(tmp_path):
    elf = program("a64", tmp_path, "mov x2, #1; ldr x0, =0x84000008; hvc #0")
    assert check(record_on_qemu(elf).read_text(), elf)["reaches_exit"] is True


def test_a_suite_fails_a_hung_device_but_not_a_window(elf):
    def verdict(trace, *options):
        elf.with_suffix(".tarmac").write_text(trace)
        return halfstep("test", *options, elf)

    window = record(elf, "--trace-to", "20")
    assert verdict(window).returncode == 0
    assert "stops before the program exits" in verdict(window, "--sign-off").stdout
    assert "entry point" in verdict(record(elf, "--trace-from", "20"), "--sign-off").stdout
    hung = verdict(text_of(DIALECTS["Fast Models"](window)))
    assert hung.returncode == 1 and "stops before the program exits, after 20 instructions" in hung.stdout
    assert verdict(record(elf), "--sign-off").returncode == 0
    elf.with_suffix(".tarmac").unlink()
    assert "no trace to sign off" in halfstep("test", "--sign-off", elf).stdout


@pytest.mark.parametrize("line, status", [
    ("a64,8b020020,x1=a,x2=b,->,x0=16", 1), ("a64;8b020020;x1=a;x2=b;->;x0=16;;", 1),
    ('"a64","8b020020","x1=a x2=b","->","x0=16"', 1), ("| a64 | 8b020020 | x1=a x2=b | -> | x0=16 |", 1),
    ("a64,8b020020,x1=a,x2=b,->,x0=15", 0), ("a64:8b020020:x1=a:x2=b:->:x0=15", 125),
    ("7: a64 8b020020 x1=a x2=b -> x0=15", 125), ("a64/8b020020/x1=a/x2=b/x0=15", 125),
    ("8b020020,x1=a,x2=b,->,x0=15", 125), ("a64 8b020020 x1=a x2=b => x0=15", 125),
])
def test_a_vector_with_other_separators_is_read_or_refused(line, status):
    good = "a64 8b020020 x1=1 -> x0=1"
    for text in f"{good}\n{line}\n", f"{line}\n{good}\n":
        report = check(text, "--keep-going")
        assert (report["status"], report["not_compared"]["other_lines"]) == (status, 0)


@pytest.mark.parametrize("line", ["1,a64,91000400,x0,1,x0,3", '{"isa": "a64", "opcode": "91000400", "x0": 3}'])
def test_a_vector_in_another_layout_is_refused_or_in_doubt(line):
    good = "a64 8b020020 x1=1 -> x0=1"
    assert check(f"{good}\n{line}\n")["status"] == 125
    assert check(f"{line}\n{good}\n", "--sign-off")["objections"][0]["kind"] == "doubtful_lines"


def test_an_es_heading_is_the_exception_that_follows_it():
    trace = """100 ps ES (0000000040000000:d2800a05) O el1h_ns: mov x5, #0x50
                      R X5 (AARCH64) 00000000 00000050
               107 ps ES System Error (Abort)
                      EXC [0x380] SError/vSError Current EL with SP_ELx
                      R CPSR 000003c5
                      R ELR_EL1 (AARCH64) 00000000 40000004
               130 ps ES (0000000040000b80:910004a5) O el1h_ns: add x5, x5, #0x1
                      R X5 (AARCH64) 00000000 00000051
               """
    report = check(trace)
    assert (report["status"], report["not_compared"]["aborts"]) == (0, 1)
    assert check(trace.replace("System Error (Abort)", "(0000"))["status"] == 125


def test_rtl_may_read_the_whole_word_for_a_byte():
    trace = """10 ns IT (00000000:00000000) 00000000 e3a00c01 A : MOV r0,#0x100
               10 ns R r0 00000100
               20 ns IT (00000004:00000001) 00000004 e5d01001 A : LDRB r1,[r0,#1]
               20 ns MNR4____ 00000100 44332211
               20 ns R r1 00000022
               """
    assert check(trace)["status"] == 0
    assert first_difference(check(trace + "20 ns MNR4____ 00000104 00000000\n"))["kind"] == "load"
