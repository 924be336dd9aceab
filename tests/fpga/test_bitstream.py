import os
import shutil
from pathlib import Path

import pytest

from nttbench.backends import loader
from nttbench.backends.virtual_board import build_virtual_board, switched_on
from nttbench.catalog.boards import find_board
from nttbench.catalog.cores import builtin_cores
from nttbench.catalog.system import System
from nttbench.cli.commands import bitstream
from nttbench.fpga import synthesis, yosys
from nttbench.fpga.bitstream import Bitstream, board_netlist
from nttbench.fpga.netlists import count_cells
from nttbench.measure.measure import measure
from nttbench.rtl.design import RtlDesign
from nttbench.toolchain.fpga_programs import YOSYS
from support import ROOT, job, nttbench

CORE = ["--core", "picorv32-im"]
ICE40_PREAMBLE, ECP5_PREAMBLE = bytes.fromhex("7eaa997e"), bytes.fromhex("ffffbdb3")
PORTS = "module board_top (input i_clk, input i_rx, output reg o_tx, output o_green_n, output o_red_n);"


def stand_in(tmp_path, name, script):
    """The environment in which `name` is this shell script."""
    (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / name).chmod(0o755)
    return {"PATH": f"{tmp_path}:{os.environ['PATH']}"}


def own_board(tmp_path, body, mhz=12):
    """A top level with no SoC in it, which the tools finish quickly."""
    folder = shutil.copytree(ROOT / "cores" / "boards" / "icebreaker", tmp_path / "my board")
    (folder / "board_top.v").write_text(f"{PORTS}\n{body}\nassign {{o_green_n, o_red_n}} = 0;\nendmodule\n")
    (folder / "board.toml").write_text((folder / "board.toml").read_text().replace("= 12", f"= {mhz}"))
    return folder


def test_a_real_bitstream_meets_timing_is_kept_and_goes_to_the_programmer(tmp_path):
    built = nttbench("bitstream", *CORE, "--board", "icebreaker", "--out", tmp_path / "board.bin")
    assert ICE40_PREAMBLE in (tmp_path / "board.bin").read_bytes()[:256]
    for words in ("4 of 4 SPRAMs", "4 of 8 DSPs", "the clock i_clk runs at 12 MHz"):
        assert words in built.stderr

    programmer = stand_in(
        tmp_path, "openFPGALoader", f'echo "$1 $2" && cmp "$3" "{tmp_path}/board.bin" && echo Wait for CDONE DONE'
    )
    flashed = nttbench("flash", *CORE, "--board", "icebreaker", env=programmer)
    assert flashed.stderr.startswith("--board ice40_generic\nWait for CDONE DONE\nicebreaker now holds picorv32-im")

    programmer = stand_in(tmp_path, "openFPGALoader", "echo unable to open ftdi device; exit 1")
    failed = nttbench("flash", *CORE, "--board", "icebreaker", env=programmer, status=1)
    assert "unable to open ftdi device\nnttbench: openFPGALoader could not load icebreaker" in failed.stderr


def test_a_design_that_does_not_fit_names_the_resource(tmp_path):
    body = "".join(f"wire [15:0] x{k}; SB_SPRAM256KA ram{k} (.CLOCK(i_clk), .DATAOUT(x{k}));" for k in range(5))
    body += "always @(posedge i_clk) o_tx <= ^{x0, x1, x2, x3, x4};"
    done = nttbench("bitstream", *CORE, "--board", own_board(tmp_path, body), "--out", tmp_path / "out", status=1)
    assert "does not fit: it needs 5 of 4 SPRAMs" in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_design_that_misses_timing_names_the_clock(tmp_path):
    body = "reg [31:0] sum; always @(posedge i_clk) {o_tx, sum} <= sum + i_rx;"
    done = nttbench("bitstream", *CORE, "--board", own_board(tmp_path, body, mhz=400), status=1)
    assert "misses timing: the clock i_clk reaches" in done.stderr
    assert "must run at 400.00 MHz" in done.stderr
    assert done.stdout == ""


def test_wrong_rtl_gives_yosyss_words(tmp_path):
    done = nttbench("bitstream", *CORE, "--board", own_board(tmp_path, "not verilog"), status=1)
    assert "Yosys cannot synthesise" in done.stderr
    assert "board_top.v" in done.stderr


@pytest.mark.parametrize(("core", "words"), [("rocket", "too large to synthesise"), ("boom", "has no RTL")])
def test_a_core_that_no_board_holds_is_refused_at_once(core, words):
    assert words in nttbench("bitstream", "--core", core, "--board", "ulx3s", status=2).stderr
    assert words in nttbench("synth", *CORE, "--core", core, status=2).stderr


@pytest.mark.skipif(shutil.which("vivado"), reason="Vivado is here")
def test_a_seed_is_refused_where_it_would_do_nothing():
    assert "placed by Vivado" in nttbench("bitstream", *CORE, "--board", "arty-a7", "--seed", "2", status=2).stderr


@pytest.mark.parametrize(
    ("resource", "used", "warns"), [("ICESTORM_DSP", 4, True), ("ICESTORM_DSP", 0, False), ("MULT18X18D", 4, False)]
)
def test_the_clock_of_an_ice40_with_dsps_is_called_an_upper_bound(resource, used, warns, tmp_path, monkeypatch, capsys):
    placement = synthesis.Placement(tmp_path, [synthesis.Usage(resource, used, 8)], [synthesis.Clock("i_clk", 23, 12)])
    monkeypatch.setattr(bitstream, "build_bitstream", lambda *_: Bitstream(tmp_path, placement))
    bitstream.command("icebreaker", "picorv32-im")
    assert ("upper bound" in capsys.readouterr().err) == warns


def test_the_arty_asks_for_vivado():
    assert "not found:\n  vivado" in nttbench("bitstream", *CORE, "--board", "arty-a7", status=1).stderr


@pytest.mark.parametrize(
    ("script", "status", "words"),
    [
        ('cat design.sv vivado.tcl pins.xdc rtl*/soc.v >/dev/null && echo "$@" >bitstream.bit', 0, ""),
        ("echo 'ERROR: [Place 30-640] too many RAMB36'; exit 1", 1, "too many RAMB36"),
        ("true", 1, "wrote no bitstream.bit"),
    ],
)
def test_vivado_is_called_if_it_is_on_the_path(tmp_path, script, status, words):
    environment = stand_in(tmp_path, "vivado", script)
    options = ["--board", "arty-a7-100t", "--build-dir", tmp_path / "build"]
    done = nttbench("bitstream", *CORE, *options, env=environment, status=status)
    assert words in done.stderr
    if status == 0:
        assert "-source vivado.tcl -tclargs xc7a100tcsg324-1 pins.xdc" in Path(done.stdout.strip()).read_text()


@pytest.mark.slow
@pytest.mark.parametrize(("board", "part"), [("ulx3s", b"LFE5U-85F"), ("ulx3s-12f", b"LFE5U-12F")])
def test_the_ulx3s_gets_a_bitstream_for_its_size(board, part):
    start = Path(nttbench("bitstream", *CORE, "--board", board).stdout.strip()).read_bytes()[:256]
    assert part in start
    assert ECP5_PREAMBLE in start


@pytest.mark.slow
def test_ibex_gets_a_ulx3s_bitstream_with_both_ports_on_one_block_ram():
    built = nttbench("bitstream", "--core", "ibex-small", "--board", "ulx3s")
    assert ECP5_PREAMBLE in Path(built.stdout.strip()).read_bytes()[:256]
    for words in ("64 of 208 block RAMs", "the clock i_clk runs at 25 MHz"):
        assert words in built.stderr


@pytest.mark.slow
def test_the_artys_top_level_synthesises_into_its_block_ram():
    cells = count_cells(
        board_netlist(System(builtin_cores()["picorv32-im"]), find_board("arty-a7"), print), "board_top"
    )
    assert (cells["RAMB36E1"], cells["DSP48E1"]) == (32, 4)


@pytest.mark.slow
def test_the_ice40_netlist_counts_what_the_rtl_counts(tmp_path, monkeypatch):
    """The very netlist that nextpnr places, on Yosys's models of the cells, SPRAM and DSP among them."""
    monkeypatch.setattr(loader, "SILENCE_SECONDS", 120)  # A netlist cannot tell that it is simulated.
    core, board = builtin_cores()["picorv32-im"], find_board("icebreaker")
    shutil.copy(board_netlist(System(core), board, print), tmp_path)
    script = f"read_json {yosys.NETLIST}; splitnets; opt_clean -purge; write_verilog -noattr netlist.v"
    yosys.call(YOSYS, ["-q", "-p", f"{script}; write_file cells.v +/ice40/cells_sim.v"], tmp_path, "no netlist")
    design = RtlDesign(
        "board_top", (tmp_path / "netlist.v", tmp_path / "cells.v"), (), {"NO_ICE40_DEFAULT_ASSIGNMENTS": 1}
    )
    options = {"kernel": "ml-kem/ref"}
    with switched_on(build_virtual_board(System(core), board, design), board) as virtual:
        on_netlist = measure(job(board="icebreaker", port=virtual.port, **options))
    simulated = measure(job(**options))
    assert (on_netlist.cycles, on_netlist.instret) == (simulated.cycles, simulated.instret)


def test_a_copied_bitstream_keeps_its_bytes_and_gives_way_to_the_next(tmp_path, monkeypatch):
    built, out = tmp_path / "built.bin", tmp_path / "board.bin"
    monkeypatch.setattr(bitstream, "build_bitstream", lambda *_: Bitstream(built))
    for content in (ICE40_PREAMBLE + b"first", ICE40_PREAMBLE + b"second"):
        built.write_bytes(content)
        bitstream.command("icebreaker", "picorv32-im", out)
        assert out.read_bytes() == content
