"""The cores that a selection names, each on the simulator, memory or board that it asks for."""

from nttbench.backends.chipyard import on_simulators
from nttbench.bench.selection import Selection
from nttbench.catalog.cores import Core, find_cores
from nttbench.errors import UsageError


def select_cores(selection: Selection) -> list[Core]:
    if not selection.core:
        raise UsageError("name a core, as in --core picorv32-im; `nttbench list` shows them all")
    cores = []
    for core in (core for name in dict.fromkeys(selection.core) for core in find_cores(name)):
        if core.spec.backend == "chipyard":
            cores += on_simulators(core, list(selection.boom_sim), selection.chipyard, list(selection.sim_arg))
        elif core.has_rtl and selection.wait_states:
            cores += map(core.with_wait_states, dict.fromkeys(selection.wait_states))
        else:
            cores.append(core)
    if selection.wait_states and not any(core.has_rtl for core in cores):
        raise UsageError(f"--wait-states does not apply to {cores[0].name}, whose memory is not ours to set")
    if (selection.boom_sim or selection.sim_arg) and not any(core.simulator for core in cores):
        raise UsageError("--boom-sim and --sim-arg apply only to --core boom")
    return cores
