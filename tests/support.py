"""What tests share: the command, jobs, the committed figures, and small kernels to plant faults in."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from nttbench.catalog.cores import builtin_cores, typical_core
from nttbench.codegen.destination import Destination
from nttbench.errors import Refusal
from nttbench.measure.measure import measure
from nttbench.report.study.entries import entry_of
from nttbench.results import load_results
from nttbench.riscv.isa import Isa
from nttbench.sweep.plan import plan_one
from nttbench.sweep.selection import Selection

ROOT = Path(__file__).resolve().parents[1]
NTTBENCH = Path(sys.executable).with_name("nttbench")


def nttbench(*arguments, status=0, cwd=None, env=None):
    """Runs the command as a user does, and checks its exit status and that it shows no traceback."""
    command = [NTTBENCH, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | (env or {}), check=False)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def job(core="picorv32-im", **options):
    """One job. Options are the fields of Selection; a single value stands for a list of one."""
    options = {"core": core, **options}
    lists = {name: [value] for name, value in options.items() if getattr(Selection, name) == ()}
    lists = {name: value[0] if isinstance(value[0], list) else value for name, value in lists.items()}
    return plan_one(Selection(**options | lists))


def target(isa, core=None):
    """The generator's target for an ISA, with the costs of a built-in core, or of a typical one."""
    parsed = Isa.parse(isa)
    return Destination.of(builtin_cores()[core] if core else typical_core(parsed), parsed).target


def refusal(job):
    with pytest.raises(Refusal) as caught:
        measure(job)
    return caught.value


@functools.cache
def committed_cycles(core):
    """The cycles in results/ for this core, by kernel and op. test_committed_results.py keeps them current."""
    return {(m.kernel, m.op): m.cycles for m in load_results(ROOT / "results" / f"{core}.json").measurements}


def skip_unless_same_compiler(committed, measured):
    """Skips the rest of a test, since another version of GCC makes other code than the committed figure is of."""
    then, now = (entry_of(m).row.build.short_compiler for m in (committed, measured))
    if then != now:
        pytest.skip(f"results/ is from {then}, and this is {now}")


def write(folder, files):
    """Makes the files, by name, from text or bytes, and returns the folder."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


# A correct transform in the smallest ring, for tests to plant faults in. BEFORE and AFTER are places for them.
SMALL_RING = "8,17"
SMALL_NTT = """#include <stdint.h>
#include <string.h>
static const uint32_t roots[8] = {3, 14, 5, 12, 10, 7, 11, 6};
void ntt(uint32_t *a) {
    uint32_t copy[8];
    /* BEFORE */
    memcpy(copy, a, sizeof copy);
    for (int k = 0; k < 8; k++) {
        a[k] = 0;
        for (int j = 7; j >= 0; j--)
            a[k] = (a[k] * roots[k] + copy[j]) % 17;
    }
    /* AFTER */
}
"""


def small_kernel(folder, before="", after="", ahead="", core="picorv32-im", **options):
    """The job of SMALL_NTT, with these statements in it and `ahead` in front of it."""
    text = ahead + "\n" + SMALL_NTT.replace("/* BEFORE */", before).replace("/* AFTER */", after)
    source = write(folder, {"small.c": text}) / "small.c"
    return job(core, **{"ring": SMALL_RING, "source": source, "symbol": "ntt", "edges": "basic", **options})


def routine(folder, body, core="picorv32-im", ahead="", keys="", ring=(8, 17), **options):
    """The job of an assembly routine that need compute nothing, since its only valid input is all zeros."""
    manifest = f'ring = {{ n = {ring[0]}, q = {ring[1]} }}\n{keys}\n[ops.ntt]\nsymbol = "kernel"\ninput = "[0, 0]"\n'
    write(folder, {"kernel.toml": manifest, "kernel.S": f".text\n{ahead}\n.globl kernel\nkernel:\n{body}\n"})
    return job(core, source=folder, **options)
