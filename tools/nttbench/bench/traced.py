"""What the commands that read a retire trace share."""

from nttbench.backends.verilator import Observation, Verilator, Watch
from nttbench.bench.measure import check
from nttbench.errors import UsageError
from nttbench.records import Image, Job, Request


def require_trace(job: Job, command: str) -> None:
    core = job.core
    if core.board:
        raise UsageError(
            f"{command} needs a trace of retired instructions, and a board gives none\n"
            "  leave out --board and --port: the simulation runs the same RTL"
        )
    if not core.has_rtl:
        similar = "rocket" if core.isa.xlen == 64 else "picorv32-im" if core.isa.has("m") else "picorv32-i"
        raise UsageError(
            f"{command} needs a trace of retired instructions with their cycles, and {core.name} gives none\n"
            f"  use a core that is simulated from its RTL, such as --core {similar};\n"
            f"  on {core.name}, `nttbench bench` gives the totals"
        )


def checked_observation(
    job: Job, image: Image, simulator: Verilator, name: str, request: Request, watch: Watch
) -> Observation:
    observation = simulator.observe(job, image, request, watch)
    check(job, image, simulator, name, request, observation.run)
    return observation
