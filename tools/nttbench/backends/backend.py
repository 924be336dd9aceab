"""What every back end offers."""

from typing import Protocol

from nttbench.catalog.cores import Core
from nttbench.records import Image, Request, Run
from nttbench.rtl.core import describe_rtl


class Backend(Protocol):
    """Fills an image's block, runs it and brings the record home. Whether the run is right is for measure/ to say."""

    @property
    def name(self) -> str:
        """Where an input was checked, in a result."""

    @property
    def counts_cycles(self) -> bool:
        """Whether it counts cycles. If not, its cycle counter only counts instructions."""

    @property
    def has_trace(self) -> bool:
        """Whether it sees each instruction retire, and so counts between the PC markers."""

    @property
    def cache_key(self) -> str | None:
        """A hash of all that could change a run, or None if runs must never be cached."""

    @property
    def setup(self) -> dict[str, object]:
        """Its fields of a result's `setup`."""

    @property
    def accel_rtl(self) -> str | None:
        """A result's `accel_rtl`: the accelerator that it was built with, if any."""

    def run(self, image: Image, request: Request) -> Run: ...


def soc_setup(core: Core) -> dict[str, object]:
    """The fields of a result's `setup` for a core in our SoC, simulated or on a board."""
    spec = core.spec
    return {
        "rtl": describe_rtl(core),
        "parameters": spec.parameters | spec.defines,
        "memory": spec.memory,
        "wait_states": spec.wait_states,
        "memory_ports": spec.memory_ports if core.is_pipelined else None,
        "fetch_wait_states": spec.fetch_wait_states if core.has_fetch_port else None,
    }


def driver_cycles(core: Core, image: Image) -> int:
    """An upper bound on the driver's own cycles. Its longest loops take about two instructions a byte of the image."""
    return (1_000_000 + 100 * len(image.ram)) * (1 + core.most_wait_states)
