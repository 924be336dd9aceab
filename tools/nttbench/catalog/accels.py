"""Accelerators: an accel.toml with its options chosen, and then fitted to one ring."""

import functools
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nttbench.catalog.accel_manifest import AccelSection, HlsSection, OptionSection, RomSection
from nttbench.catalog.kernels.kernel import MANIFEST as KERNEL_MANIFEST
from nttbench.catalog.kernels.kernel import Kernel
from nttbench.catalog.kernels.loading import load_kernel, serves
from nttbench.catalog.kernels.manifest import KernelSection
from nttbench.catalog.kernels.ring import RingKernel, check_entries
from nttbench.catalog.lookup import look_up
from nttbench.catalog.manifest import check_name, find_rtl, inside, overlay, parse
from nttbench.catalog.schemes import Scheme, Terms, find_scheme
from nttbench.catalog.toml import Toml, read_toml
from nttbench.errors import UsageError, unknown_name
from nttbench.files import shipped
from nttbench.patterns import as_spelled
from nttbench.ring import formula
from nttbench.ring.contract import LIMB_BITS, Element
from nttbench.ring.ring import MAX_N, Ring

MANIFEST = "accel.toml"
KERNEL_NAME = "accel"
SOCKET_ADDRESS = 0xC000_0000  # As in cores/accel/socket/.
SOCKET_BYTES = 32
MAX_ROM_ENTRIES = 16 * MAX_N
MAX_HLS_BITS = 128  # polyphony has no wider type.

_BASE = "base.toml"
_DRIVER_OPS = ["ntt", "intt"]
_TAKEN_NAMES = re.compile("n|q|psi|logn|layers|bits|i?ntt_scale|k|w|part|lane|rev|max")


class Unsuited(UsageError):
    """The error of a sound accelerator that cannot serve this ring, or this core."""


@dataclass(frozen=True)
class Accel:
    """An accelerator with a value for each option. `spec` has the keys of its `bases` too, which are folders."""

    manifest: Path
    spec: AccelSection
    options: dict[str, int]
    bases: tuple[Path, ...]

    @property
    def folder(self) -> Path:
        return self.manifest.parent

    @property
    def name(self) -> str:
        """Its name as results record it, with every option: `parametric:pe=8`."""
        settings = ",".join(f"{option}={value}" for option, value in self.options.items())
        name = self.spec.name or self.folder.name
        return f"{name}:{settings}" if settings else name

    @property
    def is_builtin(self) -> bool:
        return self.folder.parent == shipped("cores", "accel")


@dataclass(frozen=True)
class Rom:
    """A generated ROM. `rows` has the length of each part. `value` is a formula in `part`, `k` and `lane`."""

    name: str
    rows: tuple[int, ...]
    lanes: int
    value: str
    split: bool = False


@dataclass(frozen=True)
class Hls:
    """A Python source, with the constants and the widths of the types that it is compiled for."""

    source: Path
    constants: dict[str, int]
    types: dict[str, int]


@dataclass(frozen=True)
class FittedAccel(Accel):
    """An accelerator that is built for one ring and one type of element."""

    scheme: str
    ring: Ring
    element: Element
    names: dict[str, int]
    parameters: dict[str, int]
    roms: tuple[Rom, ...]
    primes: tuple[int, ...]
    hls: Hls | None


@functools.cache
def builtin_accels() -> dict[str, Accel]:
    accels = map(_load, sorted(shipped("cores", "accel").glob(f"*/{MANIFEST}")))
    return {accel.folder.name: accel for accel in accels}


def find_accel(text: str, given_as: str = "--accel") -> Accel:
    """The accelerator that NAME[:option=value,...] names, with those options set. `given_as` is for messages."""
    accel, settings = look_up(text, "accelerator", MANIFEST, "docs/own-accelerator.md", builtin_accels(), _load)
    chosen: dict[str, int] = {}
    with inside(f"{given_as} {text}"):
        for setting in filter(None, settings.replace(" ", "").split(",")):
            if not (match := re.fullmatch(r"(\w+)=(-?\d{1,20})", setting)):
                raise UsageError(f"'{setting}' is not OPTION=INTEGER")
            if not accel.options:
                raise UsageError("this accelerator has no options")
            option = as_spelled(match[1], accel.options)
            if option not in accel.options:
                raise unknown_name("option", option, accel.options)
            if option in chosen:
                raise UsageError(f"{option} is given twice; repeat {given_as} to compare two settings")
            chosen[option] = _checked(option, int(match[2]), accel.spec.options[option])
    return replace(accel, options=accel.options | chosen)


def fit(accel: Accel, scheme: Scheme) -> FittedAccel:
    """Fits an accelerator to the scheme's ring. Raises Unsuited, with the reason, if it cannot serve that ring."""
    spec, ring = accel.spec, scheme.ring
    with inside(accel.manifest):
        reason = _wrong_modulus(spec, scheme) or _unsuited(accel, ring, names := _names(accel, scheme))
    if reason:
        raise Unsuited(f"{accel.name} cannot serve {scheme.id}: {reason}")
    with inside(accel.manifest):
        parameters = {name: _integer(value, ring, names) for name, value in spec.parameters.items()}
        roms = _roms(spec, ring, names)
        hls = _hls(accel.folder, spec.hls, ring, names) if spec.hls else None
    return FittedAccel(
        **vars(accel),
        scheme=scheme.id,
        ring=ring,
        element=scheme.element,
        names=names,
        parameters=parameters,
        roms=roms,
        primes=scheme.primes if spec.rns else (),
        hls=hls,
    )


def accel_kernel(accel: Accel, scheme: Scheme) -> RingKernel:
    """The kernel SCHEME/accel: the kernel.toml of the accelerator or of a base, or else the socket's driver."""
    paths = (folder / KERNEL_MANIFEST for folder in (accel.folder, *reversed(accel.bases)))
    path, ops = next(filter(Path.is_file, paths), None), accel.spec.ops
    if not path:
        if accel.spec.port == "pcpi":
            raise Unsuited(f"{accel.name} has no {KERNEL_MANIFEST}; write one, or give a kernel with --source")
        path, ops = shipped("cores", "accel", "socket", KERNEL_MANIFEST), ops or _DRIVER_OPS
    names, table = fit(accel, scheme).names, read_toml(path)
    with inside(path):
        parse(KernelSection, table)
    if "scheme" in table and not serves(table, scheme):
        raise Unsuited(f"{accel.name} cannot serve {scheme.id}: its {KERNEL_MANIFEST} names other schemes")
    kernel = load_kernel(path, _bound(table, names) | {"name": KERNEL_NAME}, scheme)
    with inside(accel.manifest):
        for op in ops or ():
            if op not in kernel.ops:
                raise unknown_name("op", op, kernel.ops)
    return replace(kernel, ops={name: op for name, op in kernel.ops.items() if not ops or name in ops})


def with_headers(kernel: Kernel, accel: Accel) -> Kernel:
    """The kernel with the accelerator's headers and the socket's on its include path."""
    return replace(kernel, include=(*kernel.include, accel.folder, shipped("cores", "accel", "socket")))


def _load(path: Path) -> Accel:
    path = path.resolve()
    table = read_toml(path)
    with inside(path):
        bases = _bases(parse(AccelSection, table).bases)
        spec = parse(AccelSection, functools.reduce(_extended, [*bases.values(), table]))
        check_name(spec.name or path.parent.name)
        if not spec.sources and not any(any(base.glob("*.v")) for base in bases):
            raise UsageError("sources: name the accelerator's Verilog files")
        for scheme in dict.fromkeys(spec.schemes):
            find_scheme(scheme)
        for name in (*spec.options, *spec.names):
            if _TAKEN_NAMES.fullmatch(name):
                raise UsageError(f"'{name}' already has a meaning in formulas; choose another name")
        find_rtl(path.parent, spec.sources)
        if spec.hls:
            _check_hls_source(path.parent / spec.hls.source)
        for folder in spec.include:
            if not (path.parent / folder).is_dir():
                raise UsageError(f"no include folder {path.parent / folder}")
        options = {name: _checked(name, option.default, option) for name, option in spec.options.items()}
        return Accel(path, spec, options, tuple(bases))


def _check_hls_source(source: Path) -> None:
    if not source.is_file():
        raise UsageError(f"hls.source: no file {source}")
    if source.suffix != ".py" or not source.stem.isidentifier() or source.stem == "shape":
        raise UsageError("hls.source must be FUNCTION.py, after the function to compile, and not shape.py")


def _bases(names: list[str]) -> dict[Path, Toml]:
    """The manifests of these bases by their folders, each after those that it builds on."""
    known = {path.parent.name: path for path in sorted(shipped("cores", "accel", "bases").glob(f"*/{_BASE}"))}
    found: dict[Path, Toml] = {}
    for name in dict.fromkeys(names):
        if name not in known:
            raise unknown_name("base", name, known)
        table = read_toml(known[name])
        found |= _bases(table.get("bases", [])) | {known[name].parent: table}
    return found


def _extended(base: Toml, table: Toml) -> Toml:
    return overlay(base, table) | {"limits": [*base.get("limits", ()), *table.get("limits", ())]}


def _checked(name: str, value: int, option: OptionSection) -> int:
    if value < option.min:
        raise UsageError(f"{name} must be at least {option.min}, not {value}")
    if option.power_of_two and value.bit_count() != 1:
        raise UsageError(f"{name} must be a power of two, not {value}")
    return value


def _names(accel: Accel, scheme: Scheme) -> dict[str, int]:
    """What formulas may use besides the ring's own names. Each of the manifest's may use those before it."""
    ring = scheme.ring
    names = {
        "bits": ring.q.bit_length(),
        "ntt_scale": scheme.contract("ntt", ring, scheme.element, Terms()).scale,
        "intt_scale": scheme.contract("intt", ring, scheme.element, Terms()).scale,
        **accel.options,
    }
    if accel.spec.rns:
        names |= {"primes": len(scheme.primes), "moduli": sum(q << LIMB_BITS * k for k, q in enumerate(scheme.primes))}
    for name, value in accel.spec.names.items():
        names[name] = _integer(value, ring, names)
    return names


def _wrong_modulus(spec: AccelSection, scheme: Scheme) -> str | None:
    if spec.rns and not scheme.primes:
        return "it needs the special primes of a scheme rns-N-PRIMES, such as rns-1024-2"
    return "its q is not prime" if len(scheme.primes) > 1 and not spec.rns else None


def _unsuited(accel: Accel, ring: Ring, names: dict[str, int]) -> str | None:
    for name, option in accel.spec.options.items():
        if option.max is not None and accel.options[name] > (most := _integer(option.max, ring, names)):
            bound = f"{option.max} = {most}" if isinstance(option.max, str) else most
            return f"{name} is at most {bound}"
    for limit in accel.spec.limits:
        value, valid = _integer(limit.value, ring, names), formula.interval(formula.bind(limit.range, names), ring)
        if value not in valid:
            return f"{limit.value} = {value} is outside {valid}, and {limit.why}"
    return None


def _integer(value: str | int, ring: Ring, names: dict[str, int]) -> int:
    return formula.integer(formula.bind(value, names), ring)


def _roms(spec: AccelSection, ring: Ring, names: dict[str, int]) -> tuple[Rom, ...]:
    roms, entries = [], 0
    for name, section in spec.tables.items():
        rom = _rom(name, section, ring, names)
        entries += sum(rom.rows) * rom.lanes
        check_entries(entries)
        roms.append(rom)
    return tuple(roms)


def _rom(name: str, section: RomSection, ring: Ring, names: dict[str, int]) -> Rom:
    with inside(f"table {name}"):
        parts, lanes = _integer(section.parts, ring, names), _integer(section.lanes, ring, names)
        if not 1 <= parts <= MAX_N:
            raise UsageError(f"it must have from 1 to {MAX_N} parts, not {parts}")
        rows = tuple(_integer(section.rows, ring, names | {"part": part}) for part in range(parts))
        if min(*rows, lanes) < 1 or sum(rows) * lanes > MAX_ROM_ENTRIES:
            raise UsageError(f"it must have rows and lanes, and at most {MAX_ROM_ENTRIES} entries")
        value = formula.bind(section.value, names)
        formula.residue(value, ring, part=parts - 1, k=rows[-1] - 1, lane=lanes - 1)
        return Rom(name, rows, lanes, value, section.split)


def _hls(folder: Path, section: HlsSection, ring: Ring, names: dict[str, int]) -> Hls:
    constants = {name: _integer(value, ring, names) for name, value in section.constants.items()}
    types = {name: _integer(value, ring, names) for name, value in section.types.items()}
    for name, value in constants.items():
        if abs(value) >= 1 << 31:
            raise UsageError(f"hls.constants.{name} = {value} needs more than 32 bits; pass it as an argument")
    for name, width in types.items():
        if not 1 <= width <= MAX_HLS_BITS:
            raise UsageError(f"hls.types.{name} must have from 1 to {MAX_HLS_BITS} bits, not {width}")
    return Hls(folder / section.source, constants, types)


def _bound(value: Any, names: dict[str, int], is_formula: bool = False) -> Any:
    """A kernel's manifest, with the accelerator's names filled into the formulas of its constants and tables."""
    if isinstance(value, dict):
        return {key: _bound(v, names, is_formula or key in ("constants", "tables")) for key, v in value.items()}
    return formula.bind(value, names) if is_formula and isinstance(value, str) else value
