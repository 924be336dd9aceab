"""The core that `nttbench export` tunes for, with its costs."""

from dataclasses import replace

from nttbench.backends.registry import backend_for, required_needs
from nttbench.catalog.cores import Core, typical_core
from nttbench.catalog.system import System
from nttbench.cli.console import say
from nttbench.measure.probing import probe_core
from nttbench.records import OUR_SIMULATOR
from nttbench.toolchain import needs


def with_known_costs(core: Core) -> Core:
    """The core with the costs of its manifest, or else of probes. If it cannot run here, a typical core stands in."""
    if core.spec.costs or core.spec.costs_by_config or core.takes_any_extension:
        return core
    if core.has_rtl and not needs.missing([*required_needs(core), needs.GCC]):
        say(f"Measuring the costs of {core.name}, unless they are in the cache.")
        return core.with_costs(probe_core(core, OUR_SIMULATOR, backend_for(System(core), OUR_SIMULATOR)).costs)
    typical = typical_core(core.isa)
    say(
        f"{core.name} has no [costs] and cannot be simulated here, so the kernel is tuned for {typical.name}.\n"
        "`nttbench costs` measures the table for its core.toml (docs/costs.md)."
    )
    return replace(typical, spec=typical.spec.model_copy(update={"caches": core.may_have_caches}))
