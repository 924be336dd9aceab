"""How long each core's simulator takes to build in an empty build folder, and how fast it then runs.

python benchmarks/simulators.py [CORE...]
"""

import os
import sys
import tempfile
import time

from watching import child_seconds

from nttbench.backends.verilator import Verilator, Watch
from nttbench.files import BUILD_DIR_VARIABLE
from nttbench.image.build import build_image
from nttbench.measure.calls import warm_up_and_timed
from nttbench.measure.runs import request_for
from nttbench.report.text.formats import aligned
from nttbench.sweep.plan import plan_one
from nttbench.sweep.selection import Selection

CORES = ["ibex-small", "ibex-maxperf", "cv32e40p", "cv32e40x"]
KERNEL = "falcon-1024/ref"
ROUNDS = 5


def row(core: str) -> list[str]:
    """The seconds and CPU seconds of the build, and the best speed of a run with all the checks of `bench`."""
    job = plan_one(Selection(core=[core], kernel=[KERNEL]))
    started, before = time.monotonic(), child_seconds()
    simulator = Verilator(job.system)
    build = [f"{time.monotonic() - started:.0f}", f"{child_seconds() - before:.0f}"]

    image, request = build_image(job), request_for(job, *warm_up_and_timed(job))
    speeds = []
    for _ in range(ROUNDS):
        before = child_seconds()
        cycles = simulator.observe(image, request, Watch()).simulated_cycles
        speeds.append(cycles / (child_seconds() - before))
    return [core, *build, f"{max(speeds) / 1e6:.2f}"]


def main(cores: list[str]) -> None:
    rows = []
    for core in cores:
        with tempfile.TemporaryDirectory() as folder:
            os.environ[BUILD_DIR_VARIABLE] = folder
            rows.append(row(core))
    print(aligned(["core", "build seconds", "build CPU seconds", "million cycles a CPU second"], rows))


if __name__ == "__main__":
    main(sys.argv[1:] or CORES)
