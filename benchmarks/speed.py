"""Measures nttbench's own speed and memory, for docs/speed.md. Run it on an idle machine: `make speed`."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from nttbench.backends.verilator import Verilator, Watch
from nttbench.bench.measure import request_for
from nttbench.bench.plan import plan_one
from nttbench.bench.selection import Selection
from nttbench.files import BUILD_DIR_VARIABLE, shipped
from nttbench.image.build import build_image
from nttbench.report.terminal import columns
from nttbench.ring.inputs import random_input

Row = tuple[str, str, str, str]
REPEATS = 5
CORE = "--core=picorv32-im"


@dataclass(frozen=True)
class Cost:
    """`megabytes` is the peak of the largest single process."""

    seconds: float
    cpu_seconds: float
    megabytes: float

    def row(self, name: str) -> Row:
        return name, f"{self.seconds:.2f}", f"{self.cpu_seconds:.2f}", f"{self.megabytes:.0f}"


def bench(*arguments: str) -> Cost:
    command = [str(Path(sys.executable).with_name("nttbench")), "bench", *arguments]
    started = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def edit_turn(folder: Path) -> Cost:
    """A kernel of the user's own, changed in its code, beside the cached built-in ones."""
    source = Path(shutil.copytree(shipped("firmware", "kernels", "ml-kem"), folder / "mine"), "ntt.c")
    manifest = source.with_name("kernel.toml")
    manifest.write_text(manifest.read_text().replace('edges = "basic"', ""))
    arguments = (CORE, f"--source={source.parent}", "--name=mine", "--op=ntt")
    bench(*arguments)
    source.write_text(source.read_text().replace("unsigned node = 1;", 'unsigned node = 1; __asm__("nop");'))
    return bench(*arguments)


def simulation_rates() -> dict[bool, float]:
    """Cycles for each CPU second of the harness, by whether it runs bare: the best of some turns each."""
    job = plan_one(Selection(core=["picorv32-im"], kernel=["he-4096/ref"]))
    image, backend = build_image(job), Verilator(job.core)
    request = request_for(job, random_input(job.kernel.scheme, job.op.contract))
    rates = {False: 0.0, True: 0.0}
    for bare in (False, True) * REPEATS:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        cycles = backend.observe(job, image, request, Watch(bare=bare)).simulated_cycles
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        rates[bare] = max(rates[bare], cycles / (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))
    return rates


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ[BUILD_DIR_VARIABLE] = folder
        rows = [
            bench(CORE, "--ring=8,17", "--kernel=*/ref").row("building the picorv32-im simulator"),
            bench(CORE).row("the picorv32-im table"),
            bench(CORE).row("the same from the cache"),
            edit_turn(Path(folder)).row("edit and measure an ML-KEM kernel"),
            bench("--core=spike-rv32im").row("the spike-rv32im table"),
            *(
                bench(CORE, f"--ring={n},786433", "--kernel=*/ref", "--op=ntt").row(f"the generic kernel, n = {n}")
                for n in (2048, 32768)
            ),
        ]
        print(columns(("task", "seconds", "CPU seconds", "peak MB"), rows))
        rates = simulation_rates()
    print(
        f"\nMillion cycles a CPU second: {rates[False] / 1e6:.1f} with markers and checks, "
        f"{rates[True] / 1e6:.1f} bare ({rates[False] / rates[True]:.0%})"
    )


if __name__ == "__main__":
    main()
