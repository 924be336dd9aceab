"""What a tuned kernel will run on."""

from dataclasses import dataclass

from nttbench.catalog.cores import Core, typical_core
from nttbench.codegen.assembler.target import Target, has_early_exit
from nttbench.results import MemoryTiming
from nttbench.riscv.isa import Isa


@dataclass(frozen=True)
class Destination:
    """An instruction set, and the core that code is tuned for.

    A table index that depends on a secret leaks it through a cache, so data indexes tables only if it `may`.
    """

    isa: Isa
    core: Core
    may_index_by_data: bool

    @staticmethod
    def of(core: Core, isa: Isa) -> "Destination":
        """Where a benchmark runs."""
        return Destination(isa, core, not core.may_have_caches)

    def __str__(self) -> str:
        core, spec = self.core, self.core.spec
        if core.takes_any_extension:
            return "the fewest instructions"
        if not core.has_rtl:
            return core.name
        ports = spec.memory_ports if core.is_pipelined else None
        return f"{core.name}, on RAM with {MemoryTiming(spec.wait_states, ports, spec.fetch_wait_states)}"

    @property
    def key(self) -> str:
        """All that the generated text takes from it, for the key of a build."""
        return (
            f"{self} {self.isa} {self.may_index_by_data} {self.target.ends_early} {self.core.costs.model_dump_json()}"
        )

    @property
    def target(self) -> Target:
        """A model of the ISA stands for any core, so its code suits the multiplier of a typical one too."""
        stands_for_any = self.core.takes_any_extension
        return Target.of(self.isa, self.core.costs, stands_for_any and has_early_exit(typical_core(self.isa).costs))
