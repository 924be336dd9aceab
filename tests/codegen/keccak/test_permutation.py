"""The generated permutation is right for every kind of target, and suits the costs that it is given."""

import random
import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from nttbench.catalog.cores import builtin_cores
from nttbench.catalog.costs import Costs
from nttbench.codegen.destination import Destination
from nttbench.codegen.keccak.source import keccak_source, permutation_for
from nttbench.errors import UsageError
from nttbench.measure.measure import measure
from nttbench.riscv.isa import Isa
from sampling import case
from support import job, refusal, write

TARGETS = tomllib.loads(Path(__file__).with_name("targets.toml").read_text())
MOST_SLACK = 1.03
SERIAL_SHIFTS = {"by_distance": list(range(64))}
EARLY_EXIT = {"early_exit": {"operand": 2, "bits": 8, "most": 3}, "cycles": 4}


def destination(core, isa=None, **costs):
    """A built-in core, with these costs in place of its own if any are given."""
    core = builtin_cores()[core]
    if costs:
        core = replace(core, spec=core.spec.model_copy(update={"costs": Costs.model_validate(costs)}))
    return Destination.of(core, Isa.parse(isa) if isa else core.isa)


def source(destination):
    return keccak_source(job(kernel="keccak/fast").kernel, "permute", destination)


def mnemonics(destination):
    return {line.op for line in permutation_for("permute", destination).function.lines}


def job_of(folder, text, isa):
    """The job that checks the output, and the registers that a function must keep."""
    path = write(folder, {"keccak.S": text}) / "keccak.S"
    core = "picorv32-imc" if isa.has("c") else "spike-rv32im"
    if isa.xlen == 64:
        core = "spike-rv64gc"
    return job(core, scheme="keccak", source=path, symbol="permute", march=str(isa), edges="basic")


KINDS = {
    "products": destination("picorv32-im"),
    "serial shifts": destination("serv"),
    "direct-mapped caches": destination("vexriscv"),
    "compressed": destination("ibex-small"),
    "interleaved": destination("spike-rv32im", "rv32im_zbb"),
    "interleaved on the stack": destination("vexriscv", "rv32im_zbb"),
    "rv64": destination("rocket"),
    "rv64 with rori": destination("spike-rv64gc", "rv64gc_zbb"),
    "rv64 with products": destination("rocket", shift_left=SERIAL_SHIFTS, shift_right=SERIAL_SHIFTS),
    "two at a time": destination("rocket", width=2, load={"latency": 4}),
    "unrolled on the stack": destination("picorv32-im", dcache={"bytes": 4096, "line": 32, "miss": 20}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_permutation_is_right_and_keeps_the_calling_convention(kind, tmp_path):
    text = source(KINDS[kind])
    assert measure(job_of(tmp_path, text, KINDS[kind].isa)).spread is None
    assert not re.search(r"\b(gp|tp)\b", text)


@pytest.mark.parametrize("seed", [case(seed, slow=seed >= 2) for seed in range(16)])
def test_the_permutation_is_right_for_random_costs(seed, tmp_path):
    pick = random.Random(seed)
    rows = ("alu", "compare", "shift_left", "shift_right", "mul", "mulh", "load", "store")
    costs = {row: {"cycles": pick.randint(1, 4), "latency": pick.randint(0, 5)} for row in rows}
    for row in ("shift_left", "shift_right"):
        costs[row]["by_distance"] = [pick.randint(0, 6) for _ in range(64)]
    isa = ("rv32imc", "rv64imc", "rv32i", "rv32im_zbb")[seed % 4]
    tuned = destination("picorv32-im", isa, overwrite=pick.choice([None, 1]), **costs)
    assert measure(job_of(tmp_path, source(tuned), tuned.isa)).spread is None


@pytest.mark.parametrize(
    ("right", "wrong"),
    [(r"    not .*\n", ""), (r"\.dword 0x0", ".dword 0x4"), (r"mulhu ", "mulh  "), (r"sltz ", "sgtz ")],
)
def test_a_planted_fault_is_caught(right, wrong, tmp_path):
    planted = re.sub(right, wrong, source(KINDS["products"]), count=1)
    assert "wrong result" in str(refusal(job_of(tmp_path, planted, KINDS["products"].isa)))


def test_it_multiplies_only_where_that_is_faster_and_takes_one_time():
    serial = {"shift_left": SERIAL_SHIFTS, "shift_right": SERIAL_SHIFTS}
    assert {"mul", "mulhu"} <= mnemonics(destination("picorv32-im", mul={"cycles": 4}, **serial))
    unfit = [destination("picorv32-im", **serial, **{row: EARLY_EXIT}) for row in ("mul", "mulh")]
    for each in (*unfit, destination("picorv32-im-serial"), destination("picorv32-im", "rv32i"), KINDS["compressed"]):
        assert not {"mul", "mulhu"} & mnemonics(each)


def test_a_round_has_three_nots_or_none_with_andn():
    lines = permutation_for("permute", KINDS["rv64"]).function.lines
    ops = [line.op for line in lines]
    assert ops[ops.index("1:") : ops.index("bne")].count("not") == 3
    assert {"not", "andn", "rori"} & mnemonics(KINDS["rv64 with rori"]) == {"andn", "rori"}


def test_lanes_are_interleaved_only_where_rori_pays_for_the_conversion():
    slow = {"cycles": 40}
    assert "rori" in mnemonics(KINDS["interleaved"])
    assert "rori" not in mnemonics(destination("picorv32-im", "rv32im_zbb", shift_left=slow, shift_right=slow))


def test_the_loop_is_unrolled_unless_it_would_crowd_the_instruction_cache():
    rounds = {
        kind: permutation_for("permute", KINDS[kind]).layout.rounds for kind in ("products", "direct-mapped caches")
    }
    assert rounds == {"products": 2, "direct-mapped caches": 1}


@pytest.mark.parametrize("core", [case(core, slow=core not in ("picorv32-im", "vexriscv")) for core in TARGETS])
def test_the_targets_hold_and_the_model_foresees_the_count(core):
    limits, fast = TARGETS[core], measure(job(core, kernel="keccak/fast"))
    assert fast.cycles <= limits["cycles"]
    assert limits["cycles"] <= MOST_SLACK * fast.cycles, "the kernel is faster now: lower its target"
    assert fast.code_bytes <= limits["code_bytes"]
    assert fast.stack_bytes <= 512
    assert fast.spread is None
    assert permutation_for("permute", destination(core)).cycles == pytest.approx(fast.cycles, rel=0.03)
    for level in ("O2", "Os"):
        assert fast.cycles < 0.85 * measure(job(core, kernel="keccak/ref", opt=level, edges="basic")).cycles


@pytest.mark.parametrize(
    ("manifest", "reason"),
    [
        ('scheme = "ml-kem-512"\nops = { keygen = {} }', "writes only Keccak's permute, and not keygen"),
        ('scheme = "keccak"\nops = { permute = { args = [24, "state"] } }', "does not write permute with `args`"),
    ],
)
def test_a_manifest_that_asks_for_anything_else_is_skipped_with_the_reason(manifest, reason, tmp_path):
    with pytest.raises(UsageError, match=reason):
        job(source=write(tmp_path / "mine", {"kernel.toml": f'generator = "keccak"\n{manifest}\n'}))


def test_a_generator_of_transforms_is_refused(tmp_path):
    with pytest.raises(UsageError, match="unknown generator for keccak 'fast'"):
        job(source=write(tmp_path / "mine", {"kernel.toml": 'generator = "fast"\nscheme = "keccak"\n'}))
