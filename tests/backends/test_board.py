"""Measurements on a virtual board, through the back end that drives a real one."""

import shutil
import signal
import subprocess

import pytest

from nttbench.backends import loader
from nttbench.errors import UsageError
from nttbench.files import shipped
from nttbench.image.build import build_image
from nttbench.measure.measure import measure
from nttbench.results import load_results
from serial_lines import changed_at, tapped, terminal, virtual_port
from support import NTTBENCH, ROOT, job, nttbench, refusal, routine, write

KERNEL = {"kernel": "ml-kem/ref"}


@pytest.fixture(scope="module")
def port():
    """One board that is never switched off, so each test also shows that those before it did no harm."""
    with virtual_port() as port:
        yield port


def figures(measurement):
    return measurement.model_dump(include={"cycles", "cold_cycles", "instret", "stack_bytes", "image_sha256"})


def planted(tmp_path, body, port, **options):
    source = tmp_path / "planted.S"
    source.write_text(f".globl planted\nplanted:\n{body}\nret\n")
    return job(scheme="ml-kem", source=source, symbol="planted", board="icebreaker", port=port, **options)


@pytest.mark.parametrize(
    ("core", "board", "options"),
    [
        ("picorv32-im", "icebreaker", {"kernel": "ml-kem/ref"}),
        ("picorv32-im", "icebreaker", {"kernel": "ml-dsa/ref", "op": "intt"}),
        ("picorv32-im", "icebreaker", {"ring": "16,7681", "kernel": "*/fast", "op": "matvec", "shape": "2x3"}),
        ("picorv32-i", "arty-a7", KERNEL),
        pytest.param("picorv32-im-fast", "ulx3s-25f", KERNEL | {"wait_states": 3}, marks=pytest.mark.slow),
        pytest.param("vexriscv", "ulx3s", KERNEL, marks=pytest.mark.slow),
        pytest.param(str(ROOT / "examples" / "serv"), "icebreaker", KERNEL, marks=pytest.mark.slow),
    ],
)
def test_a_board_counts_exactly_what_the_simulator_counts(core, board, options):
    on_board = measure(job(core, board=board, port="virtual", **options))
    assert figures(on_board) == figures(measure(job(core, **options)))
    assert (on_board.clock, on_board.setup.board) == ("counters", f"virtual {board}")


@pytest.mark.parametrize(
    ("body", "cause", "words"),
    [
        ("nop\nlw t0, 1(a0)", "trap", "misaligned load at PC 0x4"),
        ("nop\nebreak", "trap", "planted+0x4"),
        ("nop\nj .", "cycle-limit", "planted+0x4"),
        ("jr zero", "trap", "(planted); the address is 0x00000000"),
        ("sw zero, 512(a0)", "stray-write", "to a[256]"),
        ("li t0, 0x20000\nadd t0, t0, a0\nsw zero, 0(t0)", "stray-write", "to a[65536]"),
        ("lla t0, 1f\nsw t0, 0(t0)\nret\n1: nop", "stray-write", "planted+0x10"),
        ("li s1, 0", "register", "changed s1"),
        ("nop", "wrong-result", "coefficient"),
    ],
)
def test_a_faulty_kernel_is_refused_and_needs_no_new_bitstream(port, tmp_path, body, cause, words):
    fault = refusal(planted(tmp_path, body, port, max_cycles=1000))
    assert (fault.cause, words in fault.message) == (cause, True), fault.message


def test_the_same_board_then_measures_again(port):
    on_board = measure(job(board="icebreaker", port=port, **KERNEL))
    assert figures(on_board) == figures(measure(job(**KERNEL)))
    assert (on_board.setup.board, on_board.setup.clock_mhz) == ("virtual icebreaker", 12)
    assert on_board.board_family == "ice40"


def test_the_cycle_limit_is_that_of_the_call(port):
    cycles = measure(job(**KERNEL)).cycles
    assert refusal(job(board="icebreaker", port=port, max_cycles=cycles - 1, **KERNEL)).cause == "cycle-limit"
    assert measure(job(board="icebreaker", port=port, max_cycles=cycles, **KERNEL)).cycles == cycles


def test_an_image_larger_than_the_ram_is_refused_by_name_and_size(port, tmp_path):
    fault = refusal(planted(tmp_path, "lla t0, 1f\nret\n.section .rodata\n1: .zero 131072", port))
    assert (fault.cause, "and icebreaker has 131,072" in fault.message) == ("too-large", True)


def test_an_image_that_nearly_fills_the_ram_runs(port, tmp_path):
    fault = refusal(planted(tmp_path, "li s1, 0\nlla t0, 1f\nret\n.section .rodata\n1: .fill 126000, 1, 0x7b", port))
    assert fault.cause == "register", fault.message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"core": "picorv32-i"}, "holds a bitstream of picorv32-im on icebreaker, not of picorv32-i on icebreaker"),
        ({"wait_states": 2}, "with other RTL, ports or wait states"),
    ],
)
def test_a_bitstream_of_other_hardware_is_named(port, options, words):
    assert words in refusal(job(board="icebreaker", port=port, **KERNEL, **options)).message


def test_a_bitstream_of_edited_rtl_is_refused(port, tmp_path):
    folder = shutil.copytree(ROOT / "cores" / "boards" / "icebreaker", tmp_path / "my boards" / "icebreaker")
    top = folder / "board_top.v"
    top.write_bytes(b"\xef\xbb\xbf" + top.read_bytes().replace(b"\n", b"\r\n"))
    assert measure(job(board=str(folder), port=port, **KERNEL)).cycles
    top.write_bytes(top.read_bytes().replace(b"!ready", b"ready"))
    assert refusal(job(board=str(folder), port=port, **KERNEL)).cause == "bitstream"


def test_a_damaged_record_gives_no_figure(port):
    seen = bytearray()

    def change_the_output(offset, byte):
        seen.extend(byte)
        return changed_at(seen.rfind(b"NTTB1") + 500)(offset, byte)

    with tapped(port, to_host=change_the_output) as damaged:
        assert refusal(job(board="icebreaker", port=damaged, **KERNEL)).cause == "serial"


def test_a_silent_board_gives_no_figure(monkeypatch):
    monkeypatch.setattr(loader, "SILENCE_SECONDS", 0.2)
    with terminal() as (_, port):
        assert "is silent" in refusal(job(board="icebreaker", port=port, **KERNEL)).message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"port": "virtual"}, "--port goes with --board"),
        ({"board": "icebreaker"}, "--board needs --port"),
        ({"board": "icebraker", "port": "virtual"}, "did you mean icebreaker"),
        ({"board": "ulx3s", "port": "virtual", "core": "spike-rv32im"}, "has no RTL"),
        ({"board": "ulx3s", "port": "virtual", "wait_states": 0}, "at least 1 wait state"),
        ({"board": "ulx3s", "port": "absent", "wait_states": [1, 2]}, "holds one core"),
    ],
)
def test_wrong_usage_is_found_before_anything_runs(options, words):
    with pytest.raises(UsageError, match=words):
        job(**KERNEL, **options)


def test_users_reach_a_virtual_board_with_emulate_and_jobs_take_turns(tmp_path):
    hardware = ["--core", "picorv32-im", "--board", "icebreaker"]
    with subprocess.Popen([NTTBENCH, "emulate", *hardware], stdout=subprocess.PIPE, text=True) as emulator:
        try:
            port = emulator.stdout.readline().strip()
            jobs = ["--kernel", "ml-kem/ref", "-j", "2"]
            nttbench("bench", *hardware, "--port", port, *jobs, "--out", tmp_path / "board.json")
        finally:
            emulator.send_signal(signal.SIGTERM)
    assert emulator.returncode == 0
    expected = [figures(measure(job(op=op, **KERNEL))) for op in ("ntt", "intt")]
    assert [figures(m) for m in load_results(tmp_path / "board.json").measurements] == expected


def test_a_board_with_no_room_for_a_second_input_is_still_given_one(tmp_path):
    """The arrays take 2 KiB of this board's 8, and the set-up must not run again between the calls."""
    board = shutil.copytree(shipped("cores", "boards", "icebreaker"), tmp_path / "tiny")
    manifest = (board / "board.toml").read_text()
    write(board, {"board.toml": f"ram_bytes = 8192\n{manifest}"})
    options = {"keys": 'setup = "clear"\nstack_limit = 1024', "board": str(board), "port": "virtual"}
    options["ahead"] = ".globl clear\nclear: sw zero, calls, t0\nret\n.bss\ncalls: .zero 4\n.text"
    counting = "lw t1, calls\nsw {}, 0(a0)\naddi t1, t1, 1\nsw t1, calls, t0\nret"
    right, wrong = (
        routine(tmp_path / name, counting.format(name), ring=(512, 12289), **options) for name in ("zero", "t1")
    )
    assert not build_image(right).spares
    assert measure(right).instret == 8
    assert "second call" in refusal(wrong).message
