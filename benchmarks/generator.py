"""Measures how long the generator takes for one kernel, for docs/speed.md: `make speed`, or name some cores."""

import gc
import itertools
import multiprocessing
import statistics
import sys
import time

from nttbench.catalog.cores import find_cores
from nttbench.catalog.schemes import builtin_schemes
from nttbench.cli import OBJECTS_BETWEEN_COLLECTIONS
from nttbench.codegen.destination import Destination
from nttbench.codegen.export import find_tuned
from nttbench.codegen.tuned import tuned_source
from nttbench.report.text.formats import aligned

CORES = ("picorv32-i", "picorv32-im", "ibex-maxperf", "vexriscv", "rocket")
OPS = ("ntt", "intt", "pointwise", "polymul")


def seconds(core_name: str, scheme: str, op: str) -> float:
    """The CPU time for `fast`, which includes that for `compact`."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    (core,) = find_cores(core_name)
    kernel, started = find_tuned(f"{scheme}/fast"), time.process_time()
    tuned_source(kernel, {op: kernel.ops[op]}, Destination.of(core, core.isa))
    return time.process_time() - started


def main() -> None:
    rows = []
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:  # Each in a new process, which has nothing cached.
        for core in sys.argv[1:] or CORES:
            times = {job: pool.apply(seconds, (core, *job)) for job in itertools.product(builtin_schemes(), OPS)}
            slowest = max(times, key=times.__getitem__)
            rows.append((core, f"{statistics.median(times.values()):.2f}", f"{times[slowest]:.2f}", " ".join(slowest)))
    print(aligned(("core", "median CPU seconds", "most", "for"), rows))


if __name__ == "__main__":
    main()
