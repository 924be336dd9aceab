"""Cores: a core.toml, resolved for one of its variants. docs/own-core.md explains each key."""

import functools
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import Field

from nttbench.catalog.costs import Costs
from nttbench.catalog.file_lists.reader import FileList, FileListSection, looks_like_file_list, read_file_list
from nttbench.catalog.lookup import chosen_variants, look_up
from nttbench.catalog.manifest import (
    Identifier,
    Line,
    Macro,
    ManifestSection,
    RelativePath,
    check_name,
    find_rtl,
    inside,
    overlay,
    parse,
)
from nttbench.catalog.toml import Toml, read_toml
from nttbench.errors import UsageError, unknown_name
from nttbench.files import shipped
from nttbench.riscv.isa import Isa
from nttbench.sorting import by_name

MANIFEST = "core.toml"
MAX_WAIT_STATES = 255
_USUAL_CYCLES_PER_INSTRUCTION = 4  # At most
MAX_CYCLES = (1 << 32) - 1  # The firmware keeps the low word of each counter.
MAX_RAM_BYTES = 64 << 20  # The length in linker/*.ld.
MONITOR_ADDRESS = 0x8000_0000  # As in cores/soc/soc.v.

MemoryPorts = Literal["separate", "shared"]
# By register width, and by whether the ISA multiplies.
_TYPICAL_CORES = {(32, False): "picorv32-i", (32, True): "picorv32-im", (64, False): "rocket", (64, True): "rocket"}


class PackageSection(ManifestSection):
    """RTL in a Python package. Paths start at the package's folder, and may be patterns."""

    name: Line
    sources: list[RelativePath] = Field(default_factory=list)
    include: list[RelativePath] = Field(default_factory=list)
    file_list: FileListSection | None = None


class CoreSection(ManifestSection):
    """The top level of a core.toml."""

    name: str | None = None
    description: str = ""
    isa: str
    backend: Literal["verilator", "spike", "chipyard"] = "verilator"
    sources: list[RelativePath] = Field(default_factory=list)
    include: list[RelativePath] = Field(default_factory=list)
    file_list: FileListSection | None = None
    package: PackageSection | None = None
    parameters: dict[Identifier, int] = Field(default_factory=dict)
    defines: dict[Identifier, Macro] = Field(default_factory=dict)
    verilator_flags: list[Line] = Field(default_factory=list)
    retire_width: Literal[1, 2] = 1
    counters: Literal["user", "machine", "soc"] = "soc"
    traps: Literal["pin", "mtvec"] = "pin"
    clock_tolerance: Annotated[int, Field(ge=0, le=64)] = 0
    marchid: Annotated[int, Field(ge=0, lt=1 << 32)] | None = None
    caches: bool = False
    pcpi: bool = False
    slow: bool = False
    cycles_per_second: Annotated[int, Field(gt=0)] = 5_000_000
    max_cycles: Annotated[int, Field(gt=0, le=MAX_CYCLES)] | None = None
    bus: Literal["plain", "obi"] = "plain"
    memory_ports: MemoryPorts = "shared"
    memory: str = "RAM"
    wait_states: Annotated[int, Field(ge=0, le=MAX_WAIT_STATES)] = 1
    min_wait_states: Annotated[int, Field(ge=0, le=MAX_WAIT_STATES)] = 0
    fetch_wait_states: Annotated[int, Field(ge=0, le=MAX_WAIT_STATES)] = 0
    memory_map: Literal["soc", "high"] = "soc"
    ram_bytes: Annotated[int, Field(gt=0, le=MAX_RAM_BYTES)] = MAX_RAM_BYTES
    monitor_address: Annotated[int, Field(ge=0, lt=1 << 32, multiple_of=1 << 12)] = MONITOR_ADDRESS
    uncached_offset: Annotated[int, Field(ge=-(1 << 31), lt=1 << 31, multiple_of=8)] = 0
    costs: Costs | None = None
    costs_by_config: dict[Line, Costs] = Field(default_factory=dict)
    variants: dict[str, Toml] = Field(default_factory=dict)


@dataclass(frozen=True)
class Core:
    """One variant of a core. `spec` is its manifest, which lies in `folder`.

    `listed` is what its own file list says. That is read at once, so that a worker needs none of the list's variables.
    """

    name: str
    isa: Isa
    folder: Path
    spec: CoreSection
    listed: FileList = field(default_factory=FileList)
    is_variant: bool = False

    @property
    def has_rtl(self) -> bool:
        """Whether it runs in our SoC, where memory timing is ours to set."""
        return self.spec.backend == "verilator"

    @property
    def takes_any_extension(self) -> bool:
        """Whether it is a model of the ISA, which executes whatever extension a job is compiled for."""
        return self.spec.backend == "spike"

    @property
    def runs_on_users_simulator(self) -> bool:
        """Whether the user brings its simulator, which may hold several harts, and other cores than this one."""
        return self.spec.backend == "chipyard"

    @property
    def may_have_caches(self) -> bool:
        """Whether its manifest, its costs or its kind of simulator speak of caches, which would leak an address."""
        spec = self.spec
        return spec.caches or self.runs_on_users_simulator or bool(spec.costs and spec.costs.dcache)

    @property
    def costs(self) -> Costs:
        """What its instructions cost. A model of the ISA counts each as one.

        Until measure/costs.py has put in those of probes, a core that states none has those of a typical one.
        """
        if stated := self.spec.costs or next(iter(self.spec.costs_by_config.values()), None):
            return stated
        return Costs() if self.takes_any_extension else default_costs(self.isa)

    @property
    def is_pipelined(self) -> bool:
        """Whether its ports can take a request in every cycle, and answer each one cycle later."""
        return self.has_rtl and self.spec.bus == "obi"

    @property
    def has_fetch_port(self) -> bool:
        """Whether its fetches reach the memory through a port of their own."""
        return self.is_pipelined and self.spec.memory_ports == "separate"

    @property
    def slowness(self) -> int:
        """How many times the cycles of a usual core it needs, roughly. Only a bit-serial core needs several."""
        return max(1, self.costs.alu.cycles // _USUAL_CYCLES_PER_INSTRUCTION)

    @property
    def most_wait_states(self) -> int:
        """The wait states of its slowest memory."""
        return max(self.spec.wait_states, self.spec.fetch_wait_states)

    @property
    def reading_is_marker(self) -> bool:
        """Whether a call returns straight to the reading of the cycle counter, which must then be one instruction.

        The driver needs that where a pipelined core can wait for its memory (firmware/runtime/driver.S).
        """
        never_waits = self.has_fetch_port and self.most_wait_states == 0
        moves_monitor = self.spec.counters == "soc" and self.spec.monitor_address != MONITOR_ADDRESS
        return self.is_pipelined and not never_waits and not moves_monitor

    @property
    def handler_alignment(self) -> int:
        """The trap handler's alignment. Ibex drops mtvec's low 8 bits, but with caches padding would move counts."""
        return 256 if self.has_rtl and not self.spec.caches else 4

    @property
    def drain_turns(self) -> int:
        """Turns of an idle loop, of two cycles or more, in which a cache can pass four stores on to our RAM."""
        return 2 * (1 + self.spec.wait_states) if self.has_rtl and self.spec.caches else 0

    def with_wait_states(self, count: int) -> "Core":
        if not self.spec.min_wait_states <= count <= MAX_WAIT_STATES:
            raise UsageError(
                f"{self.name} takes {self.spec.min_wait_states} to {MAX_WAIT_STATES} wait states, not {count}"
            )
        return self._with_memory(wait_states=count)

    def with_memory_ports(self, ports: str) -> "Core":
        """The core with a port each for fetches and data, or with one for both, which then has no flash."""
        if ports not in get_args(MemoryPorts):
            raise unknown_name("kind of --memory-ports", ports, get_args(MemoryPorts))
        if ports == "separate" and not self.is_pipelined:
            raise UsageError(
                f"--memory-ports separate does not apply to {self.name}, which has one bus for code and data"
            )
        flash = self.spec.fetch_wait_states if ports == "separate" else 0
        return self._with_memory(memory_ports=ports, fetch_wait_states=flash)

    def with_fetch_wait_states(self, count: int) -> "Core":
        """The core with its code and constants in a flash of so many wait states, or with 0 in the RAM."""
        if not self.has_fetch_port:
            why = "its ports are shared; add --memory-ports separate" if self.is_pipelined else "it has no fetch port"
            raise UsageError(f"--fetch-wait-states does not apply to {self.name}, as {why} (docs/cores.md#memory)")
        if not 0 <= count <= MAX_WAIT_STATES:
            raise UsageError(f"{self.name} takes 0 to {MAX_WAIT_STATES} fetch wait states, not {count}")
        return self._with_memory(fetch_wait_states=count)

    def with_costs(self, costs: Costs) -> "Core":
        return replace(self, spec=self.spec.model_copy(update={"costs": costs, "costs_by_config": {}}))

    def _with_memory(self, **keys: object) -> "Core":
        """The core with these keys. The manifest's costs hold only for the manifest's memory."""
        if any(getattr(self.spec, key) != value for key, value in keys.items()):
            keys["costs"] = None
        return replace(self, spec=self.spec.model_copy(update=keys))


@functools.cache
def builtin_cores() -> dict[str, Core]:
    manifests = sorted(shipped("cores").glob(f"*/{MANIFEST}"))
    cores = {name: core for path in manifests for name, core in _load(path).items()}
    return {name: cores[name] for name in sorted(cores, key=by_name)}


def typical_core(isa: Isa) -> Core:
    """The built-in core that code is tuned for when only its ISA is known."""
    return builtin_cores()[_TYPICAL_CORES[isa.xlen, isa.has("m")]]


def default_costs(isa: Isa) -> Costs:
    """The costs of the typical core of an ISA."""
    return typical_core(isa).costs


def find_cores(text: str) -> list[Core]:
    """The core that NAME[:VARIANT] names, or every variant of a user's core if none is named."""
    builtin = {name: {name: core} for name, core in builtin_cores().items()}
    cores, variant = look_up(text, "core", MANIFEST, "docs/own-core.md", builtin, _load)
    return chosen_variants(cores, variant)


def _load(path: Path) -> dict[str, Core]:
    table, folder = read_toml(path), path.resolve().parent
    with inside(path):
        variants = table.get("variants")
        if not variants:
            spec = parse(CoreSection, table)
            name = spec.name or folder.name
            return {name: _core(name, folder, spec)}
        if not isinstance(variants, dict) or not all(isinstance(v, dict) for v in variants.values()):
            raise UsageError("`variants` must hold one table for each variant")
        cores = {}
        for name, own in variants.items():
            with inside(f"variant {name}"):
                keys: Toml = overlay(table, own) | {"variants": {}}
                if "costs" in own:  # This table does not merge: rows that it leaves out have their defaults.
                    keys["costs"] = own["costs"]
                spec = parse(CoreSection, keys)
                cores[name] = replace(_core(name, folder, spec), is_variant=True)
        return cores


def _keys_fixed_by_backend(spec: CoreSection) -> dict[str, str]:
    """The values that replace the manifest's own: Spike and Chipyard count, trap and map memory in one way only."""
    if spec.backend == "verilator":
        return {}
    is_high = spec.backend == "chipyard" or Isa.parse(spec.isa).xlen == 64
    return {"counters": "machine", "traps": "mtvec", "memory_map": "high" if is_high else "soc"}


def _defaults_of_bus(spec: CoreSection) -> dict[str, object]:
    """The memory that an OBI core has unless its manifest says otherwise: a synchronous SRAM on each port."""
    defaults = {"memory_ports": "separate", "memory": "SRAM", "wait_states": 0} if spec.bus == "obi" else {}
    return {key: value for key, value in defaults.items() if key not in spec.model_fields_set}


def _check_memory(spec: CoreSection) -> None:
    if spec.wait_states < spec.min_wait_states:
        raise UsageError(f"set `wait_states`, now {spec.wait_states}, to at least `min_wait_states`")
    if spec.memory_ports == "separate" and spec.bus != "obi":
        raise UsageError('memory_ports = "separate" needs a wrapper with two ports, and bus = "obi" (docs/own-core.md)')
    if spec.fetch_wait_states and spec.memory_ports != "separate":
        raise UsageError('`fetch_wait_states` needs a fetch port: bus = "obi", with memory_ports = "separate"')


def _core(name: str, folder: Path, spec: CoreSection) -> Core:
    check_name(name)
    spec = spec.model_copy(update=_defaults_of_bus(spec) | _keys_fixed_by_backend(spec))
    _check_memory(spec)
    if spec.slow and (spec.traps != "mtvec" or spec.counters == "soc"):
        raise UsageError('`slow` runs the image on Spike too, so it needs traps = "mtvec" and the core\'s own counters')
    core = Core(name, Isa.parse(spec.isa), folder, spec, read_file_list(spec.file_list, folder))
    if core.has_rtl and not (spec.sources or spec.package or spec.file_list):
        raise UsageError("`sources` must name the wrapper and the core's RTL (docs/own-core.md)")
    if lists := [source.name for source in find_rtl(folder, spec.sources) if looks_like_file_list(source)]:
        raise UsageError(f"{lists[0]} is a file list; name it as `path` in [file_list], and not in `sources`")
    for path in spec.include:
        if not (folder / path).is_dir():
            raise UsageError(f"no include folder {folder / path}")
    return core
