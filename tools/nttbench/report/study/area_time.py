"""Time and area on an FPGA: a measurement joined with the synthesis of its core."""

import functools
import math
from collections.abc import Iterable, Sequence

from nttbench.errors import UsageError, unknown_name
from nttbench.report.study.entries import Entry, Host, grouped
from nttbench.results import ASIC, LEAST_MHZ, MOST_MHZ, Measurement, Synthesis, accel_hash

SynthesesByDesign = dict[tuple[str, str | None, str | None], Synthesis]

LUTS_PER_DSP = 100
LUTS_PER_4_KIB = 300
UNIT_ALONE_NOTE = "An accelerator that was not synthesised by itself is given the area that it adds to its core."
DSP_NOTE = "On ice40, the Fmax of a design with DSPs is an upper bound: nextpnr leaves out the paths through them."
UNKNOWN_SIZE = "its file leaves out static_bytes or array_bytes"


def footprint(m: Measurement) -> int | None:
    """All the memory that the call needs, in bytes, if every part of it is known."""
    if m.static_bytes is None or m.array_bytes is None:
        return None
    heap_bytes = (m.whole.heap_bytes or 0) if m.whole else 0
    return m.code_bytes + m.table_bytes + m.static_bytes + m.stack_bytes + heap_bytes + m.array_bytes


def dsp_notes(syntheses: Iterable[Synthesis | None]) -> list[str]:
    """Warns of an Fmax that is only an upper bound, if any of these has one."""
    return [DSP_NOTE] if any(s and s.family == "ice40" and s.dsps and s.fmax_mhz for s in syntheses) else []


def lut_equivalents(design: Synthesis, more_bytes: int = 0) -> int:
    """A design's area as one figure, with `more_bytes` of memory added in whole blocks of RAM."""
    block = design.block_ram_bytes or 1
    blocks = design.block_rams + math.ceil(more_bytes / block)
    return round(design.luts + LUTS_PER_DSP * design.dsps + LUTS_PER_4_KIB * blocks * block / 4096)


def by_design(syntheses: Sequence[Synthesis], family: str) -> SynthesesByDesign:
    """The syntheses for one family, by core, accelerator and the accelerator's RTL."""
    return {(s.core, s.accel, accel_hash(s)): s for s in syntheses if s.family == family}


def unit_alone(found: SynthesesByDesign, entry: Entry) -> Synthesis | None:
    """The very accelerator that was measured: as synthesised without a core, or else what it adds to its core."""
    unit, core = (entry.row.accel, accel_hash(entry.measurement)), entry.host.core
    if alone := found.get(("", *unit)):
        return alone
    both, core_alone = found.get((core, *unit)), found.get((core, None, None))
    if not both or not core_alone or (both.rtl, both.tools) != (core_alone.rtl, core_alone.tools):
        return None
    added = {
        name: getattr(both, name) - getattr(core_alone, name) for name in ("luts", "flip_flops", "dsps", "block_rams")
    }
    return both.model_copy(update=added | {"core": "", "fmax_mhz": None, "estimate": True})


def is_of(synthesis: Synthesis, host: Host, accel_rtl: str | None) -> bool:
    """Whether a synthesis of the right name is also of the RTL and the parameters that were measured.

    A record that names its RTL names all its parameters too. Any other is held only to those that both give.
    """
    if accel_hash(synthesis) != accel_rtl:
        return False
    if synthesis.rtl and host.rtl:
        return (synthesis.rtl, synthesis.parameters) == (host.rtl, dict(host.parameters))
    return all(synthesis.parameters.get(name, value) == value for name, value in host.parameters)


class Fpga:
    """Gives measurements their time and area on one FPGA family: by default, the one with the most clock rates.

    `mhz` is a clock to assume for every core.
    """

    def __init__(self, syntheses: Sequence[Synthesis], family: str | None = None, mhz: float | None = None) -> None:
        families = grouped((s for s in syntheses if not s.is_asic), lambda synthesis: synthesis.family)
        if family == ASIC:
            raise UsageError(f"{ASIC} is no FPGA, and has no clock rate; `nttbench report` shows its gate equivalents")
        if family and not families:
            raise no_syntheses()
        if family and family not in families:
            raise unknown_name("FPGA family", family, families)
        if mhz is not None and not LEAST_MHZ <= mhz <= MOST_MHZ:
            raise UsageError(f"--mhz must be a number from {LEAST_MHZ} to {MOST_MHZ:,}")
        clocked = {name: sum(bool(s.fits and s.fmax_mhz) for s in families[name]) for name in sorted(families)}
        self.family = family or max(clocked, key=clocked.__getitem__, default="")
        self.mhz = mhz
        self._candidates = grouped(families.get(self.family, []), lambda s: (s.core, s.accel or ""))
        self._find = functools.cache(self._look_up)

    def synthesis(self, entry: Entry) -> Synthesis | None:
        """The synthesis of the very design that was measured, if these files hold it."""
        found = self._find(entry.host, entry.row.accel, accel_hash(entry.measurement))
        return found if isinstance(found, Synthesis) else None

    def clock(self, entry: Entry) -> float | None:
        """The clock in MHz: the assumed one, or else the board's, or else the core's Fmax."""
        synthesis = self.synthesis(entry)
        return self.mhz or entry.host.clock_mhz or (synthesis.fmax_mhz if synthesis else None)

    def microseconds(self, entry: Entry) -> float | None:
        cycles, clock = entry.measurement.cycles, self.clock(entry)
        return cycles / clock if clock and cycles is not None else None

    def area(self, entry: Entry) -> int | None:
        """The area of the core, and of the kernel's footprint in whole blocks of RAM, in LUT equivalents."""
        core, size = self.synthesis(entry), footprint(entry.measurement)
        return None if core is None or size is None else lut_equivalents(core, size)

    def area_time(self, entry: Entry) -> float | None:
        """Area times time, in LUT equivalents times milliseconds."""
        area, time = self.area(entry), self.microseconds(entry)
        return None if area is None or time is None else area * time / 1000

    def is_estimate(self, entry: Entry) -> bool:
        synthesis = self.synthesis(entry)
        return synthesis is not None and synthesis.estimate

    def clock_note(self, entries: Sequence[Entry]) -> str:
        """Says which clock turned the cycles of these entries into time."""
        if self.mhz:
            return f"Time is cycles at an assumed clock of {self.mhz:g} MHz."
        on_boards = [entry for entry in entries if entry.host.clock_mhz]
        at_fmax = [entry for entry in entries if not entry.host.clock_mhz and self.clock(entry)]
        sources = {
            f"the core's own Fmax on {self.family}, which a whole SoC may not reach": at_fmax,
            "the board's clock": on_boards,
        }
        clocks = [
            f"{source}: {', '.join(sorted({f'{_name(e)} {self.clock(e):g} MHz' for e in found}))}"
            for source, found in sources.items()
            if found
        ]
        time = f"Time is cycles at {'; or at '.join(clocks) or 'a clock rate, and none is known'}."
        return " ".join([time, *dsp_notes(map(self.synthesis, at_fmax))])

    def area_note(self) -> str:
        """Says how area is counted."""
        return (
            f"Area on {self.family} is in LUT equivalents (LUTeq): the core's LUTs, {LUTS_PER_DSP} for each DSP, and "
            f"{LUTS_PER_4_KIB} for each 4 KiB of block RAM. That RAM is the core's own, and the whole blocks that hold "
            "the kernel's code, tables, variables, stack and polynomials."
        )

    def gaps(self, entries: Sequence[Entry], of_area: bool = True) -> list[str]:
        """Why these entries have no time or, if that is asked for, no area."""
        reasons: dict[str, dict[str, None]] = {}
        for entry in entries:
            found = self._find(entry.host, entry.row.accel, accel_hash(entry.measurement))
            name, reason = _name(entry), f"no clock rate on {self.family} (give --mhz)"
            if isinstance(found, str):
                reason = found
            elif of_area and footprint(entry.measurement) is None:
                name, reason = f"{entry.row.kernel} on {name}", UNKNOWN_SIZE
            reasons.setdefault(reason if entry.host.timed else "no cycles", {})[name] = None
        return [f"No figure for {', '.join(sorted(names))}: {reason}." for reason, names in reasons.items()]

    def _look_up(self, host: Host, accel: str, accel_rtl: str | None) -> Synthesis | str:
        """The synthesis of the very RTL that was measured, or why there is none.

        A board's clock belongs to its own family, so it is joined to the area on no other.
        """
        if host.clock_mhz and not self.mhz and self._candidates:
            family = host.board_family
            if not family:
                return f"the board's clock may not be one of {self.family} (give --mhz)"
            if family != self.family:
                return f"the board's clock is one of {family}, not {self.family} (give --fpga {family}, or --mhz)"
        named = self._candidates.get((host.core, accel), [])
        same = [synthesis for synthesis in named if is_of(synthesis, host, accel_rtl)]
        fitting = [synthesis for synthesis in same if synthesis.fits]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            return f"several syntheses for {self.family} (give only one)"
        if same:
            return f"too large for the {same[0].device or self.family}"
        if named and accel:
            return "synthesised for another ring, or from other RTL, than was measured"
        if named:
            return "synthesised from other RTL than was measured"
        return f"not synthesised for {self.family or 'any FPGA'}"


def no_syntheses() -> UsageError:
    """The error for a figure that needs a synthesis, where there is none."""
    return UsageError(
        "these files hold no synthesis for an FPGA; add one from `nttbench synth`, such as results/synthesis.json"
    )


NO_FPGA = Fpga(())


def _name(entry: Entry) -> str:
    return f"{entry.host.name} + {entry.row.accel}" if entry.row.accel else entry.host.name
