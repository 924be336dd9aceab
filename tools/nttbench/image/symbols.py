"""Finds what the linker calls each function and table that a job names, and makes it global.

A name may be that of a C++ function, of a macro that stands for a function, or of something static. The compiler may
drop a static function, or change its arguments to suit its callers. So its source is compiled again, followed by a
line that takes its address, which obliges the compiler to keep it whole and with the plain calling convention.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from nttbench.catalog.kernels.kernel import Prepare
from nttbench.catalog.kernels.manifest import LINKER_NAME
from nttbench.catalog.sources import ASSEMBLY, CXX, PREBUILT, C
from nttbench.errors import Refusal
from nttbench.image.compile import KernelObject, compile_command, objcopy, uses_lto
from nttbench.image.elf import pointed_to
from nttbench.records import Job
from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import run

_POINTERS = ".nttbench.wanted"
_TRIAL = "trial.o"
_ANONYMOUS = "(anonymous namespace)::"
_MOST_LISTED = 20
_NM_LINE = re.compile(r"^[0-9a-f]+ (\S) (.+)$", re.MULTILINE)
_IN_FILE = re.compile(r"(?:([^:]+\.\w+):(?!:))?(.+)")


@dataclass(frozen=True)
class Definition:
    """A symbol of an object. `kind` is nm's letter, and `readable` the name with any mangling undone.

    If the object lacks it as first compiled, `address` is the line of source that takes its address.
    """

    owner: KernelObject
    name: str
    readable: str
    kind: str
    address: str = ""

    @property
    def is_global(self) -> bool:
        return self.kind.isupper() or self.kind == "u"

    @property
    def is_code(self) -> bool:
        return self.kind in "TtW"

    @property
    def is_weak(self) -> bool:
        return self.kind in "WVu"

    @property
    def is_in_archive(self) -> bool:
        return self.owner.source.suffix == ".a"


def with_linker_names(job: Job, compiler: Compiler, objects: list[KernelObject], folder: Path) -> Job:
    """The job with the linker's names for its functions, its set-up function and each `&symbol` of its arguments."""
    return each_with_linker_names([job], compiler, objects, folder)[0]


def each_with_linker_names(jobs: list[Job], compiler: Compiler, objects: list[KernelObject], folder: Path) -> list[Job]:
    """The same for several ops of one kernel, which share these objects."""
    finder = _Finder(jobs[0], compiler, objects, folder)
    named = [_with_names(job, finder) for job in jobs]
    finder.expose()
    return named


def _with_names(job: Job, finder: "_Finder") -> Job:
    def argument(arg: str | int) -> str | int:
        if isinstance(arg, int) or not arg.startswith("&"):
            return arg
        name, plus, offset = arg[1:].partition("+")
        return f"&{finder.linker_name(name.strip())}{plus}{offset}"

    op = replace(job.op, symbol=finder.linker_name(job.op.symbol, is_code=True), args=tuple(map(argument, job.op.args)))
    if op.prepare:
        symbol = finder.linker_name(op.prepare.symbol, is_code=True)
        op = replace(op, prepare=Prepare(symbol, tuple(map(argument, op.prepare.args))))
    setup = job.kernel.setup and finder.linker_name(job.kernel.setup, is_code=True)
    return replace(job, op=op, kernel=replace(job.kernel, setup=setup))


def missing_symbol(symbol: str, compiler: Compiler, objects: list[KernelObject], folder: Path) -> Refusal:
    """The refusal of a kernel that lacks this function, with what its objects do define."""
    found = [d for owner in objects for d in definitions(compiler, owner, folder / owner.file)]
    names = sorted({d.readable for d in found if d.is_code and d.is_global})
    if len(names) > _MOST_LISTED:
        names = [*sorted(names, key=lambda name: symbol.lower() not in name.lower())[:_MOST_LISTED], "and more"]
    return Refusal(
        "no-symbol",
        f"no source defines a function '{symbol}'; the global functions are: {', '.join(names) or 'none'}\n"
        "  the name must match exactly, and no #if may leave the function out",
    )


class _Finder:
    def __init__(self, job: Job, compiler: Compiler, objects: list[KernelObject], folder: Path) -> None:
        self._job, self._compiler, self._objects, self._folder = job, compiler, objects, folder
        self._defined = [d for owner in objects for d in definitions(compiler, owner, folder / owner.file)]
        self._chosen: list[Definition] = []

    def linker_name(self, text: str, is_code: bool = False) -> str:
        """The linker's name for NAME or FILE:NAME. A name that no source defines is left to the libraries."""
        file, name = _IN_FILE.findall(text)[0]
        defined = [d for d in self._defined if file in ("", d.owner.source.name)]
        if any(d.is_global and d.name == name for d in defined):
            _check_linkers_choice(text, file, self._globals(name))
            return str(name)
        named = [d for d in defined if _is_called(d, name) and (d.is_code or not is_code)]
        found = [d for d in named if d.is_global or d.owner.source.suffix in ASSEMBLY]
        for owner in self._objects:
            if file in ("", owner.source.name) and owner.source.suffix in (*C, *CXX):
                found += [d for d in self._asked_of_compiler(owner, name) if d.is_code or not is_code]
        if found:
            chosen = _only_one(text, found)
            if chosen.is_global:
                _check_linkers_choice(text, file, self._globals(chosen.name))
            self._chosen.append(chosen)
            return self._exposed_name(chosen)
        if local := next((d for d in named if d.owner.source.suffix in PREBUILT), None):
            raise Refusal(
                "no-symbol",
                f"'{name}' is local to {local.owner.source.name}, so its compiler may have changed its arguments\n"
                "  give the source file in its place, or build it with the function exported",
            )
        if not re.fullmatch(LINKER_NAME, text):
            raise missing_symbol(text, self._compiler, self._objects, self._folder)
        return text

    def expose(self) -> None:
        """Changes the objects so that all that was chosen is there, and global."""
        for owner in self._objects:
            chosen = list(dict.fromkeys(d for d in self._chosen if d.owner == owner))
            if addresses := [d.address for d in chosen if d.address]:
                if uses_lto(self._job):
                    raise Refusal("no-symbol", f"-flto would hide the static or inline {chosen[0].readable} again")
                if not self._compile_with(owner, addresses, owner.file):
                    raise Refusal("compile", f"{owner.source.name} does not compile with its static names in use")
            if local := {d.name: self._exposed_name(d) for d in chosen if not d.is_global}:
                options = [f"--redefine-sym={old}={new}" for old, new in local.items() if old != new]
                options += [f"--globalize-symbol={new}" for new in local.values()]
                objcopy(self._compiler, owner, options, self._folder)

    def _globals(self, name: str) -> list[Definition]:
        return [d for d in self._defined if d.is_global and d.name == name]

    def _exposed_name(self, chosen: Definition) -> str:
        """A static name gives way to a global of another file, whose callers must keep it."""
        return f"{chosen.name}.static" if not chosen.is_global and self._globals(chosen.name) else chosen.name

    def _asked_of_compiler(self, owner: KernelObject, name: str) -> list[Definition]:
        """What the name means at the end of this source: something of its own, or a global of any object."""
        found = []
        for address in self._addresses(owner, name):
            if not self._compile_with(owner, [address], _TRIAL):
                continue
            target = pointed_to(self._folder / _TRIAL, _POINTERS)
            known = [d for d in self._defined if d.is_global and d.name == target]
            own = [d for d in definitions(self._compiler, owner, self._folder / _TRIAL) if d.name == target]
            if own and not (known and own[0].is_global):
                found.append(replace(own[0], address=address))
            else:
                found += known
        return found

    def _addresses(self, owner: KernelObject, name: str) -> list[str]:
        """The lines of source that may take the address of something of this name. @ stands for a unique number."""
        pointer = f'__attribute__((used, section("{_POINTERS}"))) static void *const __nttbench_wanted_@ = (void *)'
        if owner.source.suffix in C:
            # The declaration makes the compiler emit a function that is only `inline`.
            return [f"extern __typeof__({name}) {name}; {pointer} &{name};"] if name.isidentifier() else []
        keep_all = ["-femit-all-decls"] if self._compiler.is_clang else ["-fkeep-inline-functions"]
        spellings = []
        if self._compile_with(owner, [], _TRIAL, "-O0", *keep_all):
            everything = definitions(self._compiler, owner, self._folder / _TRIAL)
            spellings = [d.readable for d in everything if _is_called(d, name)]
        lines = []
        for spelling in spellings or [name]:
            qualified, parameters = _split(spelling)
            if parameters:  # The parameters choose among overloads.
                choose = f"template <class R> constexpr auto __nttbench_choose_@(R (*f){parameters}) -> decltype(f)"
                lines.append(f"{choose} {{ return f; }} {pointer} __nttbench_choose_@(&{qualified});")
            else:
                lines.append(f"{pointer} &{qualified};")
        return lines

    def _compile_with(self, owner: KernelObject, lines: list[str], output: str, *flags: str) -> bool:
        """Compiles the source with these lines after it, and says whether that worked."""
        tail = f"wanted{owner.source.suffix}"
        text = "".join(line.replace("@", str(index)) + "\n" for index, line in enumerate(lines))
        (self._folder / tail).write_text(text, encoding="utf-8")
        command = compile_command(self._job, self._compiler, owner.source, self._folder)
        if owner.source.suffix in CXX:
            command.append("-fno-access-control")
        command += [*flags, "-w", "-fno-lto", "-include", owner.source, "-c", tail, "-o", output]
        return run(command, cwd=self._folder).returncode == 0


def _only_one(text: str, found: list[Definition]) -> Definition:
    """The one thing that was found, however many objects know of it."""
    distinct: dict[tuple[str, KernelObject | None], Definition] = {}
    for definition in found:
        distinct.setdefault((definition.name, None if definition.is_global else definition.owner), definition)
    if len(distinct) > 1:
        names = (f"{d.owner.source.name}:{d.readable.replace(_ANONYMOUS, '')}" for d in distinct.values())
        raise Refusal("no-symbol", f"'{text}' is ambiguous; name one of these:" + "".join(f"\n  {n}" for n in names))
    return next(iter(distinct.values()))


def _check_linkers_choice(text: str, file: str, rivals: list[Definition]) -> None:
    """Refuses a name if the linker, in silence, might take another of its global definitions than is meant.

    It takes an object's before an archive's, a strong one before a weak one, and otherwise the first.
    """
    if all(d.is_weak and d.readable != d.name for d in rivals):  # Copies of one inline function or template of C++.
        return
    meant = [d for d in rivals if d.owner.source.name == file] or rivals
    if any(not d.is_weak and not d.is_in_archive for d in meant):
        return
    if len(meant) < len(rivals) or sum(not d.is_weak for d in rivals) > 1:
        files = " and ".join(dict.fromkeys(d.owner.source.name for d in rivals))
        raise Refusal(
            "no-symbol",
            f"'{text}' is defined {len(rivals)} times, in {files}, and the linker would choose among them\n"
            "  give only the source or object that you mean",
        )


def _is_called(definition: Definition, name: str) -> bool:
    """Whether the name fits. It may leave out outer namespaces, template arguments and parameters."""
    if name == definition.name:
        return True
    if definition.readable == definition.name or "." in definition.name.removeprefix("."):
        return False  # Not mangled, or a part or a specialised copy, such as NAME.constprop.0.
    qualified, parameters = (part.replace(" ", "") for part in _split(definition.readable))
    wanted, wanted_parameters = (part.replace(" ", "") for part in _split(name))
    if "<" not in wanted:
        qualified = re.sub(r"<[^:]*>$", "", qualified)
    ending = wanted if wanted.startswith("::") else f"::{wanted}"
    fits = f"::{qualified}" == ending if wanted.startswith("::") else f"::{qualified}".endswith(ending)
    return fits and wanted_parameters in ("", parameters)


def _split(readable: str) -> tuple[str, str]:
    """The qualified name and the parameters in a demangled name. A template's has a return type, which is dropped."""
    text, start, depth = readable.replace(_ANONYMOUS, ""), 0, 0
    for index, character in enumerate(text):
        if character in "<>":
            depth += 1 if character == "<" else -1
        elif character == " " and not depth:
            start = index + 1
        elif character == "(" and not depth:
            return text[start:index], text[index:]
    return text[start:], ""


def definitions(compiler: Compiler, owner: KernelObject, path: Path) -> list[Definition]:
    """The symbols that an object or an archive defines."""
    plain, readable = (
        _NM_LINE.findall(run([compiler.nm, "--defined-only", "--no-sort", option, path]).stdout)
        for option in ("--no-demangle", "--demangle")
    )
    return [Definition(owner, name, text, kind) for (kind, name), (_, text) in zip(plain, readable, strict=True)]
