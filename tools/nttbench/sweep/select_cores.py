"""The cores that a selection names, each on the simulator, memory or board that it asks for."""

from collections.abc import Iterable

from nttbench.backends.chipyard import find_simulators
from nttbench.backends.virtual_board import VIRTUAL_PORT
from nttbench.catalog.boards import find_board
from nttbench.catalog.cores import Core, find_cores
from nttbench.catalog.system import System
from nttbench.errors import UsageError
from nttbench.records import OUR_SIMULATOR, Site
from nttbench.results import MemoryTiming
from nttbench.rtl.soc import check_suits_board
from nttbench.sorting import by_name
from nttbench.sweep.select_accels import fitted_accels
from nttbench.sweep.selection import Selection


def select_cores(selection: Selection) -> list[tuple[Core, Site]]:
    """Lists each core with the site where it runs, once for each simulator or memory."""
    if not selection.core:
        raise UsageError("name a core, as in --core picorv32-im; `nttbench list` shows them all")
    placed: list[tuple[Core, Site]] = []
    named = named_cores(selection.core)
    _check_memory_is_ours(named, selection)
    for core in named:
        if core.runs_on_users_simulator:
            sites = find_simulators(core, list(selection.boom_sim), selection.chipyard, list(selection.sim_arg))
            placed += [(core, site) for site in sites]
        elif core.has_rtl:
            placed += [(variant, OUR_SIMULATOR) for variant in _on_each_memory(core, selection)]
        else:
            placed.append((core, OUR_SIMULATOR))
    cores = [core for core, _ in placed]
    if (selection.boom_sim or selection.sim_arg) and not any(site.simulator for _, site in placed):
        raise UsageError("--boom-sim and --sim-arg apply only to --core boom")
    return _on_board(cores, selection.board, selection.port) if selection.board or selection.port else placed


def _check_memory_is_ours(cores: list[Core], selection: Selection) -> None:
    """Refuses an option for the memory if none of the cores runs in our SoC."""
    options = {
        "--wait-states": selection.wait_states,
        "--fetch-wait-states": selection.fetch_wait_states,
        "--memory-ports": selection.memory_ports,
    }
    for option, values in options.items():
        if values and not any(core.has_rtl for core in cores):
            raise UsageError(f"{option} does not apply to {cores[0].name}, whose memory is not ours to set")


def _on_each_memory(core: Core, selection: Selection) -> list[Core]:
    """The core on each memory that is asked for. Where both kinds of ports are, only separate ones get a flash."""
    cores = [core.with_memory_ports(ports) for ports in dict.fromkeys(selection.memory_ports)] or [core]
    if counts := dict.fromkeys(selection.fetch_wait_states):
        fetching = [each for each in cores if each.has_fetch_port] or cores
        sharing = [each for each in cores if each not in fetching]
        cores = [*sharing, *(each.with_fetch_wait_states(count) for each in fetching for count in counts)]
    if counts := dict.fromkeys(selection.wait_states):
        cores = [each.with_wait_states(count) for each in cores for count in counts]
    return cores


def named_cores(names: Iterable[str]) -> list[Core]:
    """Finds each core once. Two that differ must not share a name, or their figures would be confused."""
    cores: dict[str, Core] = {}
    for core in (core for name in names for core in find_cores(name)):
        if cores.setdefault(core.name, core) != core:
            raise UsageError(f"two different cores are called {core.name}; give one another `name` in its core.toml")
    return [cores[name] for name in sorted(cores, key=by_name)]


def _on_board(cores: list[Core], board: str | None, port: str | None) -> list[tuple[Core, Site]]:
    if not board:
        raise UsageError("--port goes with --board, as in --board icebreaker")
    target = find_board(board)
    if not port:
        raise UsageError(f"--board needs --port: a serial port such as /dev/ttyUSB0, or {VIRTUAL_PORT}")
    for core in cores:
        check_suits_board(core, target)
    if len(cores) > 1 and port != VIRTUAL_PORT:
        raise UsageError("a bitstream holds one core with one memory, so name only one")
    return [(core, Site(board=target, port=port)) for core in cores]


def one_system(name: str, memory: MemoryTiming, accel: str | None = None, scheme: str | None = None) -> System:
    """The core and accelerator that go into one bitstream."""
    core, *others = find_cores(name)
    if others:
        names = ", ".join(variant.name for variant in (core, *others))
        raise UsageError(
            f"a bitstream holds one core, and {name} has several: {names}\n  choose one, as in {name}:{core.name}"
        )
    return System(with_memory(core, memory), *fitted_accels([accel] if accel else [], [scheme] if scheme else []))


def with_memory(core: Core, memory: MemoryTiming) -> Core:
    """The core on this memory. What `memory` leaves open is as the core's manifest says."""
    if memory != MemoryTiming() and not core.has_rtl:
        raise UsageError(f"the options for memory do not apply to {core.name}, whose memory is not ours to set")
    if memory.ports is not None:
        core = core.with_memory_ports(memory.ports)
    if memory.fetch_wait_states is not None:
        core = core.with_fetch_wait_states(memory.fetch_wait_states)
    if memory.wait_states is not None:
        core = core.with_wait_states(memory.wait_states)
    return core
