"""The global names that a kernel's objects use and define."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from nttbench.image.compile import KernelObject
from nttbench.toolchain.compiler import Compiler
from nttbench.toolchain.process import output_of


@dataclass(frozen=True)
class Names:
    """`used` are those that some object leaves undefined. `strong` has the objects that define a name, not weakly."""

    used: set[str]
    defined: set[str]
    strong: dict[str, list[KernelObject]]

    @property
    def lacking(self) -> set[str]:
        return self.used - self.defined


def global_names(compiler: Compiler, objects: list[KernelObject], folder: Path) -> Names:
    owners = {owner.file: owner for owner in objects}
    names = Names(set(), set(), defaultdict(list))
    listed = output_of([compiler.nm, "--extern-only", "--portability", "--print-file-name", *owners], folder)
    for line in listed.splitlines():
        place, _, symbol = line.partition(": ")  # The place is FILE or FILE[MEMBER].
        name, kind, *_ = symbol.split()
        (names.used if kind in "Uwv" else names.defined).add(name)
        if kind not in "UwvWV":
            names.strong[name].append(owners[place.partition("[")[0]])
    return names
