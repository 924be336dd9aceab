"""Makes the tables and sentences of the README and docs/ that hold measured figures.

`make tables` runs cog on those pages from the repository's root, and each block there calls one function of this
module. It reads results/ through nttbench's public interface.
"""

import functools
import itertools
import re
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

from cycle_floor import floor
from doc_text import MAIN_CORE, RESULTS, WHOLE_SCHEMES, core_name, cycles_of, paragraph, peer_link, table
from nttbench import Measurement, load_results

PEERS = RESULTS / "peers" / "peers.json"
SMALL_CODE = RESULTS / "sweeps" / "small-code.json"
UPSTREAM_CYCLES = Path("tests/firmware/upstream_cycles.toml")
STANDARDS = ("ml-kem", "ml-dsa")
TRANSFORMS = ("ntt", "intt")
TIMES = "\N{MULTIPLICATION SIGN}"
DEPENDS_ON_DATA = r"\*"

MARKS = {
    "p": "The kernel is [proved](docs/proofs.md) right for every input.",
    DEPENDS_ON_DATA: "The count depends on the data.",
    "?": "The core timed only one input.",
    "^": "The first call does more work.",
    r"\#": "Data indexes a table, which is safe only without a cache.",
}


def headline() -> str:
    """The forward transforms of ML-KEM and ML-DSA on five cores, with the marks that `nttbench table` gives them."""
    cores = ("picorv32-i", MAIN_CORE, "ibex-small", "vexriscv", "rocket")
    kernels = [f"{scheme}/{name}" for scheme in STANDARDS for name in ("ref", "compact", "fast")]
    rows = [[f"`{kernel}`", *(_headline_cell(_find(kernel, core=core)) for core in cores)] for kernel in kernels]
    shown = [_find(kernel, core=core) for kernel in kernels for core in cores]
    used = {mark for measurement in shown for mark in _marks(measurement)}
    notes = [f"{mark} {meaning}" for mark, meaning in MARKS.items() if mark in used]
    compilers = " and ".join(sorted({_compiler(measurement) for measurement in shown}))
    memory = "each core has [its own memory](docs/cores.md#memory)"
    method = f"The compiler is {compilers} at `-O2`, {memory}, and caches are warm."
    return table(["Kernel", *(f"`{core}`" for core in cores)], rows) + paragraph(method, *notes)


def highlights() -> str:
    """The README's list: the tuned kernels against the best peers, and an accelerator against software."""
    kem, dsa = (_cycles(f"{scheme}/fast") / cycles_of(_best_peers(scheme, "ntt")[0]) for scheme in STANDARDS)
    hardware = _cycles("falcon-512/accel", accel="parametric:pe=8")
    return (
        f"- On `{MAIN_CORE}`, `fast` takes {kem:.2f} (ML-KEM) and {dsa:.2f} (ML-DSA) times the cycles of\n"
        "  [the best published assembly](docs/tuned-kernels.md#against-published-assembly), measured by nttbench too.\n"
        f"- With [an accelerator](docs/accelerators.md) of 8 processing elements, that core does Falcon-512's NTT in\n"
        f"  {hardware:,} cycles, {_cycles('falcon-512/fast') / hardware:.0f} times as fast as in software.\n"
    )


def against_peers() -> str:
    """The `fast` kernels beside the best published assembly."""
    rows = []
    for scheme, op in itertools.product((*STANDARDS, "kyber-r1"), TRANSFORMS):
        ours, peers = _find(f"{scheme}/fast", op=op), _best_peers(scheme, op)
        figures = [f"{figure:,}" for m in (peers[0], ours) for figure in (cycles_of(m), m.code_bytes)]
        names = ", ".join(sorted({peer_link(peer) for peer in peers}))
        rows.append([f"`{scheme}` `{op}`", names, *figures, f"{cycles_of(ours) / cycles_of(peers[0]):.2f}"])
    every = _peers()
    proved = f"The prover proves {sum(bool(peer.proved) for peer in every)} of the file's {len(every)} measurements."
    header = ["Transform", "Best peer", "Cycles", "Code", "Our cycles", "Our code", "Ratio"]
    return table(header, rows, text=2) + paragraph(proved)


def on_every_core() -> str:
    """The forward `fast` transforms on each core, beside the best peer and the floor."""
    rows = []
    for name in _timed_cores():
        row = [f"`{name}`"]
        for scheme in STANDARDS:
            ours = _find(f"{scheme}/fast", core=name)
            ideal = floor(ours)
            row += [*_ours_and_peer(ours), f"{ideal:,} ({cycles_of(ours) / ideal:.2f})" if ideal else "-"]
        rows.append(row)
    columns = ("Best peer", "Floor (ours over it)")
    return table(["Core", "ML-KEM", *columns, "ML-DSA", *columns], rows)


def other_ops_on_every_core() -> str:
    """The inverse transforms and the products of `fast` on each core, each with the best peer's cycles."""
    jobs = list(itertools.product(STANDARDS, ("intt", "pointwise")))
    rows = []
    for name in _timed_cores():
        pairs = [_ours_and_peer(_find(f"{scheme}/fast", op=op, core=name)) for scheme, op in jobs]
        rows.append([f"`{name}`", *(f"{ours} ({peer})" for ours, peer in pairs)])
    return table(["Core", *(f"{scheme.upper()} `{op}`" for scheme, op in jobs)], rows)


def over_the_floor() -> str:
    """How far the forward transforms that have no peer lie above the floor."""
    schemes = ("dilithium-r2", "newhope-512", "newhope-1024", "falcon-512", "falcon-1024", "qtesla-p1", "qtesla-p3")
    spans = []
    for core in (MAIN_CORE, "ibex-maxperf"):
        ours = {scheme: _find(f"{scheme}/fast", core=core) for scheme in schemes}
        ratios = {scheme: cycles_of(m) / ideal for scheme, m in ours.items() if (ideal := floor(m))}
        spans.append(f"{_span(ratios)} times the floor on `{core}`")
    return paragraph(f"Their `ntt` takes {spans[0]},", f"and {spans[1]}.")


def against_upstream() -> str:
    """The cycles of the `ref` kernels over those of each scheme's own C."""
    upstream = tomllib.loads(UPSTREAM_CYCLES.read_text(encoding="utf-8"))
    spans = []
    for core in (MAIN_CORE, "picorv32-i"):
        ratios = [
            _cycles(f"{scheme}/ref", op=op, core=core) / cores[core][op]
            for scheme, cores in upstream.items()
            for op in TRANSFORMS
        ]
        spans.append(f"{min(ratios):.2f} to {max(ratios):.2f} times those cycles on `{core}`")
    return paragraph(f"At `-O2`, `ref` takes {spans[0]}, and {spans[1]}.")


def compilers() -> str:
    """The reference transforms of ML-KEM and ML-DSA under each compiler and -O level."""
    levels = ("-O2", "-O3", "-Os")
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for measurement in load_results(RESULTS / "sweeps" / "compilers.json").measurements:
        (level,) = set(levels).intersection(measurement.setup.flags)
        cells.setdefault((measurement.kernel, _compiler(measurement)), {})[level] = f"{cycles_of(measurement):,}"
    order = sorted(cells, key=lambda row: (STANDARDS.index(row[0].partition("/")[0]), row[1]))
    rows = [[f"`{kernel}`", compiler, *map(cells[kernel, compiler].__getitem__, levels)] for kernel, compiler in order]
    return table(["Kernel", "Compiler", *(f"`{level}`" for level in levels)], rows, text=2)


def parametric_unit() -> str:
    """Falcon-512's forward transform on the parametric unit, bare and end to end."""
    software = _cycles("falcon-512/fast")
    rows = []
    for elements in (1, 8, 32):
        unit = _find("falcon-512/accel", accel=f"parametric:pe={elements}")
        rows.append(
            [
                str(elements),
                f"{unit.accel_cycles:,}",
                f"{cycles_of(unit):,}",
                f"{software / cycles_of(unit):.1f}{TIMES}",
            ]
        )
    return table(["PEs", "Bare", "End to end", "Speed-up over `fast`"], rows, text=0)


def custom_instructions() -> str:
    """The cycles with `modmul` and no multiplier, over those of `compact` with a multiplier."""
    ratios = {
        f"{m.kernel.partition('/')[0]}` `{m.op}": cycles_of(m)
        / _cycles(m.kernel.replace("/accel", "/compact"), op=m.op)
        for m in _measurements().values()
        if m.accel == "modmul"
    }
    return paragraph(
        f"With `modmul`, `picorv32-i` takes {_span(ratios)}", f"times the cycles of `compact` on `{MAIN_CORE}`."
    )


@functools.cache
def _measurements() -> dict[tuple[str, str, str, str | None], Measurement]:
    """The measurements of rings by kernel, op, core and accelerator. Of several, the one that was merged last."""
    files = sorted(set(RESULTS.glob("*.json")) - {WHOLE_SCHEMES})
    return {(m.kernel, m.op, core_name(m), m.accel): m for path in files for m in load_results(path).measurements}


@functools.cache
def _peers() -> tuple[Measurement, ...]:
    return load_results(PEERS).measurements


def _timed_cores() -> list[str]:
    return sorted({core_name(m) for m in _measurements().values() if m.cycles}, key=str.lower)


def _best_peers(scheme: str, op: str, core: str = MAIN_CORE) -> list[Measurement]:
    """The peers that take the fewest cycles on a core, the smallest first."""
    rivals = [m for m in _peers() if (m.kernel.partition("/")[0], m.op, core_name(m)) == (scheme, op, core)]
    fewest = min(map(cycles_of, rivals), default=None)
    return sorted((m for m in rivals if m.cycles == fewest), key=lambda m: m.code_bytes)


def _ours_and_peer(ours: Measurement) -> tuple[str, str]:
    """Our cycles, and those of the best peer on the same core. A count that depends on the data has its mark."""
    peers = _best_peers(ours.kernel.partition("/")[0], ours.op, core_name(ours))
    shown = [f"{cycles_of(m):,}{DEPENDS_ON_DATA if m.spread else ''}" for m in (ours, *peers)]
    return shown[0], shown[1] if peers else "-"


def proved() -> str:
    """How many of the built-in software kernels are proved, by instruction set and op, and why the rest are not."""
    software = [m for m in _measurements().values() if not m.accel and (m.proved or m.not_proved)]
    if not software:
        return paragraph("results/ holds no verdict.")
    isas = sorted({m.setup.isa or "" for m in software})
    rows = []
    groups = (TRANSFORMS, ("pointwise",), ("dot",), ("polymul",))
    for name, ops in itertools.product(("ref", "compact", "fast"), groups):
        chosen = [m for m in software if m.kernel.endswith(f"/{name}") and m.op in ops]
        counts = [_proved_share([m for m in chosen if m.setup.isa == isa]) for isa in isas]
        rows.append([f"`{name}`", ", ".join(f"`{op}`" for op in ops), *counts])
    small = [m for m in load_results(SMALL_CODE).measurements if m.op in TRANSFORMS]
    counts = [_proved_share([m for m in small if m.setup.isa == isa]) for isa in isas]
    rows.insert(1, ["`ref` at `-Os`", rows[0][1], *counts])
    return table(["Kernel", "Op", *isas], rows, text=2) + _unproved([m for m in (*software, *small) if not m.proved])


def _proved_share(measurements: Sequence[Measurement]) -> str:
    """Counts each kernel's op once. It is proved if it is so on every core."""
    every = {(m.kernel, m.op) for m in measurements}
    unproved = {(m.kernel, m.op) for m in measurements if not m.proved}
    return f"{len(every - unproved)} of {len(every)}" if every else "-"


def _unproved(measurements: Iterable[Measurement]) -> str:
    """A row for each reason, without its place and its numbers, with the kernels that it stops."""
    reasons: dict[str, dict[str, set[str]]] = {}
    for m in measurements:
        reason = re.sub(r"coefficient \d+", "a coefficient", str(m.not_proved).partition(";")[0])
        reasons.setdefault(reason, {}).setdefault(f"`{m.kernel}` `{m.op}`", set()).add(m.setup.isa or "")
    rows = [
        [reason, "; ".join(f"{job} ({', '.join(sorted(isas))})" for job, isas in sorted(jobs.items()))]
        for reason, jobs in sorted(reasons.items())
    ]
    return table(["Why the rest is not proved", "Kernels"], rows, text=2) if rows else ""


def _find(kernel: str, op: str = "ntt", core: str = MAIN_CORE, accel: str | None = None) -> Measurement:
    return _measurements()[kernel, op, core, accel]


def _cycles(kernel: str, op: str = "ntt", core: str = MAIN_CORE, accel: str | None = None) -> int:
    return cycles_of(_find(kernel, op, core, accel))


def _compiler(measurement: Measurement) -> str:
    """The short name, such as "GCC 12.2.0" or "Clang 14.0.6", from the first line of the compiler's --version."""
    line = measurement.setup.compiler or ""
    _, is_clang, version = line.partition("clang version ")
    if is_clang:
        return f"Clang {version.split()[0].rstrip(',')}"
    return f"GCC {line.split()[-1]}"


def _marks(measurement: Measurement) -> list[str]:
    m = measurement
    applies = (m.proved, m.spread, m.spread_unknown, m.first_call, m.data_indexed_tables)
    return [mark for mark, applied in zip(MARKS, applies, strict=True) if applied]


def _headline_cell(measurement: Measurement) -> str:
    cell = f"{cycles_of(measurement):,}{''.join(_marks(measurement))}"
    scheme, _, name = measurement.kernel.partition("/")
    if name == "ref":
        return cell
    return f"{cell} ({_cycles(f'{scheme}/ref', core=measurement.core) / cycles_of(measurement):.1f}{TIMES})"


def _span(ratios: dict[str, float]) -> str:
    """The least and the greatest ratio, each with its name."""
    ordered = sorted(ratios, key=ratios.__getitem__)
    return " to ".join(f"{ratios[name]:.2f} (`{name}`)" for name in (ordered[0], ordered[-1]))
