"""Measures nttbench's own speed and memory, for docs/speed.md. Run it on an idle machine: `make speed`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nttbench.files import BUILD_DIR_VARIABLE, shipped
from nttbench.report.text.formats import aligned

Row = tuple[str, str, str, str]
TURNS = 5
CORE = "--core=picorv32-im"
REFERENCE = "--kernel=*/ref"


@dataclass(frozen=True)
class Cost:
    """What one command used. `megabytes` is the peak of the largest single process."""

    seconds: float
    cpu_seconds: float
    megabytes: float

    def row(self, name: str) -> Row:
        return name, f"{self.seconds:.2f}", f"{self.cpu_seconds:.2f}", f"{self.megabytes:.0f}"


def nttbench(*arguments: str, status: int = 0) -> Cost:
    """Runs the command, which must end with this status, and returns what it and its child processes used."""
    command = [str(Path(sys.executable).with_name("nttbench")), *arguments]
    started = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ending, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(ending) != status:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def bench(*arguments: str) -> Cost:
    return nttbench("bench", *arguments)


def median(costs: Iterable[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.seconds)[TURNS // 2]


def edit_turns(folder: Path, *options: str) -> Iterator[Cost]:
    """Measures a kernel of the user's own after each of several edits, beside the cached built-in ones."""
    source = Path(shutil.copytree(shipped("firmware", "kernels", "ml-kem"), folder / "mine"), "ntt.c")
    manifest = source.with_name("kernel.toml")
    manifest.write_text(manifest.read_text().replace('edges = "basic"', ""))
    for _ in range(TURNS):
        source.write_text(source.read_text().replace("unsigned node = 1;", 'unsigned node = 1; __asm__("nop");'))
        yield bench(CORE, f"--source={source.parent}", "--name=mine", "--op=ntt", *options)


def first_tables(folder: Path, name: str, *kernels: str) -> Iterator[Row]:
    """Times these kernels' table with the simulator built but no image or run, and then from the cache."""
    for made in ("images", "cache/runs"):
        shutil.rmtree(folder / made)
    yield bench("--core=spike-rv32im", *kernels).row(f"{name} on spike-rv32im")
    yield bench(CORE, *kernels).row(f"{name} on picorv32-im")
    yield median(bench(CORE, *kernels) for _ in range(TURNS)).row("  again, from the cache")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        os.environ[BUILD_DIR_VARIABLE], folder = name, Path(name)
        rows = [
            bench(CORE, "--ring=8,17", REFERENCE).row("building the picorv32-im simulator"),
            *first_tables(folder, "the 20 reference jobs", REFERENCE),
            *first_tables(folder, "all 60 jobs"),
            median(edit_turns(folder, "--no-prove")).row("edit and measure an ML-KEM kernel"),
            bench(CORE, "--kernel=ml-kem-768/fast").row("the three ops of ml-kem-768/fast"),
            *(
                bench(CORE, f"--ring={n},786433", REFERENCE, "--op=ntt").row(f"the generic kernel, n = {n}")
                for n in (2048, 32768)
            ),
        ]
    print(aligned(("task", "seconds", "CPU seconds", "peak MB"), rows))


if __name__ == "__main__":
    main()
