"""What every back end offers."""

from typing import Protocol

from nttbench.records import Image, Job, Request, Run


class Backend(Protocol):
    """Fills an image's block, runs it and brings the record home. It judges nothing."""

    @property
    def name(self) -> str:
        """Where an input was checked, in a result."""

    @property
    def counts_cycles(self) -> bool:
        """False if its cycle counter only counts instructions."""

    @property
    def cache_key(self) -> str | None:
        """Changes with anything that could change a run. None if runs must never be cached."""

    @property
    def setup(self) -> dict[str, object]:
        """Its fields of a result's `setup`."""

    def run(self, job: Job, image: Image, request: Request) -> Run: ...
