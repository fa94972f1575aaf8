"""The GDB stub, in raw packets: what GDB rarely sends, and what it never would."""

import random
import signal
import socket

import pytest

from gdb_sessions import frame, serving
from harness import assemble, halfstep

READ_AND_EXIT = """mov x0, 3; adr x1, prompt; hlt 0xf000
    mov x0, 7; hlt 0xf000
    adr x1, block; str x0, [x1, 8]; mov x0, 0x18; hlt 0xf000
    .balign 8; block: .quad 0x20026, 0; prompt: .byte 10"""

MALFORMED = [
    "m", "m40000000", "m40000000,", "m,4", "m40000000,4,", "m10000000040000000,4", "m0,4", "mffffffffffffffff,8",
    "M40000000,4:00", "M40000000,1:0000", "M40000000,2:00zz", "M40000000,ffffffffffffffff:00", "M0,1:00",
    "X40000000,2:a", "X40000000,1:}", "X40000000,1:ab", "p", "pffff", "p0,", "P0", "P0=", "P0=00", "Pffff=00",
    "P0=000000000000000000", "P21=0f000000", "G", "G00", "G" + "11" * 2000, "gg", "Z", "Z0", "Z0,40000000",
    "Z9,40000000,4", "Z2,40000000,0", "Z2,ffffffffffffffff,8", "z0,", "cz", "s,", "C", "Sxx", "vCont;", "vCont;x",
    "vCont;sx", "bsx", "Dx", "kx", "qRcmd,6", "qRcmd,zz", "qRcmd," + "61" * 999, "qXfer:features:read:other:0,10",
    "qXfer:features:read:target.xml:ffffffffffffffff,10", "m40000000,4" + "0" * 100000, "m40000000\0,4",
]


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    return assemble("a64", tmp_path_factory.mktemp("packets"), "1: add x0, x0, 1; b 1b")


def test_malformed_packets_are_refused_and_change_nothing(counter):
    with serving(counter) as server, server.client() as client:
        before = client.ask("g"), client.ask("m40000000,100")
        for packet in MALFORMED:
            assert client.ask(packet) == "E01", packet[:80]
        for packet in ["", "vMustReplyEmpty", "qUnheardOf", b"\xff\x00"]:
            assert client.ask(packet) == ""
        assert (client.ask("g"), client.ask("m40000000,100")) == before


def test_framing(counter):
    with serving(counter) as server, server.client() as client:
        client.send(b"noise\x03$s#00")
        assert client.byte() == b"-"
        client.send(b"$cut short")
        assert client.ask("p0") == "00" * 8
        client.send(b"-")
        assert client.reply() == "00" * 8
        client.send(frame("s") + frame("p0"))
        assert [client.reply(), client.reply()] == ["T05thread:1;", "01" + "00" * 7]
        assert client.ask(b"X40001000,3:}\x03}\x5d\x03") == "OK"
        assert client.ask("m40001000,3") == "237d03"
        assert len(client.ask("m40000000,ffffffff")) == 0x4000
        assert client.ask("m4ffffffe,8") == "0000"
        registers = "2a" + client.ask("g")[2:]
        assert client.ask("G" + registers) == "OK" and client.ask("g") == registers


def test_noise_and_lost_connections_leave_the_guest_for_the_next(counter):
    generator = random.Random(4)
    with serving(counter) as server:
        with server.client() as client:
            assert [client.ask("Z0,40000004,4") for _ in range(2)] == ["OK", "OK"]
            client.send(generator.randbytes(20000).replace(b"k", b"").replace(b"D", b""))
        server.wait_until_listening()
        with server.client() as client:
            client.send(frame("c") + b"\x03")
            assert client.reply() == "T02thread:1;"
            assert client.ask("vKill;1") == "OK"
        assert server.finish()[0] == 130


def test_interrupt_stops_a_run_either_way(counter):
    with serving(counter) as server, server.client() as client:
        while client.ask("p0") == "00" * 8:
            client.send(frame("c"))
            assert client.byte() == b"+"
            client.send(b"\x03")
            assert client.reply() == "T02thread:1;"
        client.send(frame("bc") + b"\x03")
        assert client.reply() == "T02thread:1;"
        assert client.ask("bc") == "T05replaylog:begin;thread:1;"
        assert client.ask("p0") == "00" * 8


def test_an_interrupted_read_of_the_console_is_repeated(tmp_path):
    with serving(assemble("a64", tmp_path, READ_AND_EXIT)) as server, server.client() as client:
        client.send(frame("c"))
        assert server.process.stdout.readline() == "\n"
        client.send(b"\x03")
        assert client.reply() == "T02thread:1;"
        assert client.ask("p20") == "1000004000000000"
        server.process.stdin.write("A")
        server.process.stdin.flush()
        assert client.ask("c") == "W41"
        assert server.finish()[0] == ord("A")


def test_a_signal_ends_the_wait_and_removes_the_socket(counter, tmp_path):
    with serving(counter, place=tmp_path / "socket") as server:
        assert (tmp_path / "socket").stat().st_mode & 0o077 == 0
        server.process.terminate()
        assert server.finish()[0] == -signal.SIGTERM
    assert not (tmp_path / "socket").exists()


def test_an_existing_file_is_left_alone(counter, tmp_path):
    (tmp_path / "notes").write_text("precious")
    result = halfstep("run", "--gdb", tmp_path / "notes", counter)
    assert result.returncode == 125 and "exists" in result.stderr
    assert (tmp_path / "notes").read_text() == "precious"


def test_a_port_in_use_is_reported(counter):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = halfstep("run", "--gdb", f"localhost:{taken.getsockname()[1]}", counter)
    assert result.returncode == 125 and "in use" in result.stderr


@pytest.mark.parametrize("place, cause", [
    ("not a host:0", "loopback"), ("65536", "65535"), ("", "give a port"), ("localhost:", "give a port"),
    ("x" * 200, "too long"),
])
def test_unusable_places(counter, tmp_path, place, cause):
    result = halfstep("run", "--gdb", place, counter, cwd=tmp_path)
    assert result.returncode == 125 and cause in result.stderr
