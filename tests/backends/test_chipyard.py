"""The Chipyard back end: on a real BOOM simulator's captured output, and with Spike as the HTIF program."""

import json
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import pytest

from nttbench.backends.registry import backend_for
from nttbench.image.build import build_image
from nttbench.measure import measure as measuring
from nttbench.measure.measure import measure
from nttbench.records import Reply
from nttbench.toolchain import needs
from support import SMALL_RING, job, nttbench, refusal, routine, write

CAPTURED = json.loads(Path(__file__).with_name("chipyard_output.json").read_text())
NAME = "simulator-chipyard.harness-{}Config"
# Insists on Chipyard's order of arguments, and hands what follows +permissive-off to Spike.
STAND_IN = """[ "$1" = +permissive ] || exit 9
case "$*" in *+max-cycles=*+loadmem=input.elf*+permissive-off*) ;; *) exit 9;; esac
while [ "$1" != +permissive-off ]; do shift; done; shift
{spike} --isa=rv64gc "$@"
"""


def simulator(folder, after="", config="StandInBoom", stand_in=True):
    script = STAND_IN.format(spike=shlex.quote(str(needs.SPIKE.path()))) if stand_in else ""
    path = write(folder, {NAME.format(config): f"#!/bin/sh\n{script}{after}\n"}) / NAME.format(config)
    path.chmod(0o755)
    return path


def replay(case):
    said = CAPTURED[case]
    return (
        f"printf %s {shlex.quote(said['stdout'])}; printf %s {shlex.quote(said['stderr'])} >&2; exit {said['status']}"
    )


def on(path, **options):
    return job("boom", ring=SMALL_RING, kernel="*/ref", boom_sim=path, **options)


@pytest.mark.parametrize("case", ["pass", "pass_verbose"])
def test_a_result_has_both_calls_its_configuration_and_where_it_was_checked(case, tmp_path):
    measurement = measure(on(simulator(tmp_path, replay(case))))
    assert measurement.instret == measure(job("spike-rv64gc", ring=SMALL_RING, kernel="*/ref")).instret
    assert measurement.cycles == measurement.cold_cycles == measurement.instret  # as Spike counts them
    assert measurement.clock == "counters"
    assert measurement.setup.parameters == {"config": "StandInBoomConfig"}
    assert measurement.checked["boom"][0] == "random-1"
    assert not measurement.spread_unknown
    assert "all-q-minus-1" in measurement.checked["spike"]
    assert str(tmp_path) not in measurement.model_dump_json()


def test_a_whole_scheme_runs_on_it_with_a_swapped_transform(tmp_path):
    scheme = {"kernel": "ml-kem-512/ref", "op": "decaps"}
    measurement = measure(job("boom", boom_sim=simulator(tmp_path, replay("pass")), ntt="fast", **scheme))
    assert measurement.ntt == "ml-kem/fast"
    assert measurement.instret < measure(job("spike-rv64gc", **scheme)).instret
    assert measurement.checked["boom"][0] == "random-1"
    assert measurement.whole.breakdown is None


@pytest.mark.parametrize(
    ("case", "cause", "words"),
    [
        ("sigterm", "simulator", "end marker is missing"),
        ("pass", "simulator", "end marker is missing"),
        ("fail", "simulator", "(tohost = 3)"),
        ("firtool_assertion", "simulator", "Assertion failed: *** FAILED *** (exit code ="),
        ("timeout", "cycle-limit", "cycle limit"),
        ("trap_nohandler", "cycle-limit", "cycle limit"),
        ("no_tohost", "simulator", "no tohost"),
        ("dramsim_no_ini", "simulator", "Unable to load ini file"),
        ("missing_elf", "simulator", "could not open"),
    ],
)
def test_captured_output_without_a_record_is_refused(case, cause, words, tmp_path):
    error = refusal(on(simulator(tmp_path, replay(case), stand_in=False)))
    assert error.cause == cause
    assert words in error.message


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("$d", "simulator"),
        ("s/454e4f44/00000000/", "simulator"),
        ("2s/.*/junk/", "simulator"),
        ("$s/.$/f/", "wrong-result"),
    ],
    ids=["cut", "unfinished", "garbled", "changed"],
)
def test_a_damaged_signature_is_refused_whatever_the_status(edit, cause, tmp_path):
    assert refusal(on(simulator(tmp_path, f"sed -i '{edit}' signature.txt; {replay('sigterm')}"))).cause == cause


def test_without_spike_a_later_call_is_checked_on_the_simulator_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(measuring, "edge_checker", lambda *_: None)
    body = "lla t0, calls\nlw t1, 0(t0)\nsw t1, 0(a0)\nli t1, 1\nsw t1, 0(t0)\nret\n.data\ncalls: .word 0"
    assert "second call" in refusal(routine(tmp_path, body, "boom", boom_sim=simulator(tmp_path))).message


def test_of_several_harts_only_hart_0_runs_the_driver(tmp_path):
    """Spike lets its harts take turns of 5,000 instructions, so a second one would transform the array again."""
    path = simulator(tmp_path)
    path.write_text(path.read_text().replace("--isa", "-p2 --isa"))
    assert measure(job("boom", kernel="ml-kem/ref", op="ntt", boom_sim=path)).spread is None


def test_a_simulator_whose_hart_0_is_a_rocket_is_refused(tmp_path):
    """The marchid is 5 on Spike and 1 on Rocket."""
    image = build_image(on(simulator(tmp_path)))
    line = (image.reply - image.record.start) // 4 + [field.name for field in fields(Reply)].index("marchid") + 1
    error = refusal(on(simulator(tmp_path, f"sed -i '{line}s/00000005/00000001/' signature.txt")))
    assert error.cause == "core"
    assert "hart 0 of the simulator is no boom" in error.message


def test_a_configuration_of_several_kinds_of_core_is_refused_before_it_runs(tmp_path):
    mixed = simulator(tmp_path, config="LargeBoomAndRocket")
    assert "hart 0 alone" in nttbench("bench", "--core=boom", "--boom-sim", mixed, status=2).stderr


def test_a_changed_file_that_an_argument_names_is_simulated_again(tmp_path):
    settings = write(tmp_path, {"memory.cfg": "fast"}) / "memory.cfg"
    program = shutil.copy(shutil.which("true"), tmp_path / NAME.format("CompiledBoom"))
    boom = on(program, sim_arg=f"+memory={settings}")
    before = backend_for(boom.system, boom.site).cache_key
    settings.write_text("slow")
    assert backend_for(boom.system, boom.site).cache_key != before


def test_the_runs_of_a_wrapper_script_are_never_cached(tmp_path):
    scripted = on(simulator(tmp_path))
    assert backend_for(scripted.system, scripted.site).cache_key is None


def test_a_chipyard_folder_gives_each_of_its_boom_simulators(tmp_path):
    for config in ("SmallBoom", "MediumBoom", "Rocket"):
        simulator(tmp_path / "sims" / "verilator", config=config)
    table = nttbench("bench", "--core=boom", "--chipyard", tmp_path, "--ring", SMALL_RING, "--kernel=*/ref").stdout
    assert "SmallBoomConfig" in table
    assert "MediumBoomConfig" in table
    assert "Rocket" not in table
    assert "warm call" in table


def test_another_core_is_not_recorded_as_boom(tmp_path):
    done = nttbench("bench", "--core=boom", "--boom-sim", simulator(tmp_path, config="Rocket"), status=2)
    assert "will not record that as boom" in done.stderr


def test_with_no_simulator_a_few_lines_say_what_is_needed():
    said = nttbench("bench", "--core=boom", status=2).stderr
    assert "BOOM_SIM" in said
    assert "https://chipyard.readthedocs.io" in said
    assert len(said.splitlines()) < 8
