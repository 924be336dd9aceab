"""Finds the function of an op in a user's implementation, under any namespace, and the arguments that it takes."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nttbench.catalog.kernels.forms import FORMS, CallForm, FormArgument, as_choices, is_length
from nttbench.catalog.whole_schemes import Standard, standards
from nttbench.errors import Refusal
from nttbench.image.compile import KernelObject
from nttbench.image.implementation.prototypes import Prototype, read_prototypes
from nttbench.image.support.names import global_names
from nttbench.image.symbols import Definition, definitions, missing_symbol
from nttbench.records import WholeJob
from nttbench.toolchain.compiler import Compiler

# The encryption inside a KEM has functions of the same endings.
_INNER_SCHEME = re.compile(r"(^|_)((ind|ow)?_?cpa|(cpa|k)?_?pke)_", re.IGNORECASE)


class Convention(NamedTuple):
    """How to call a function. Without a `prototype`, the object has no debug information."""

    args: tuple[FormArgument, ...]
    prototype: Prototype | None = None


@dataclass(frozen=True)
class UserFunction:
    """A function of the user's. `name` has `_` between the namespaces of C++."""

    symbol: str
    name: str
    prototype: Prototype | None

    def is_named_like(self, form: CallForm) -> bool:
        return any(_ends_in(self.name, ending) for ending in form.endings)

    def takes(self, args: tuple[FormArgument, ...]) -> bool:
        """Whether the arguments suit all that is known of the parameters. A constant may be a null pointer."""
        if not self.prototype:
            return True
        parameters = self.prototype.parameters
        return len(args) == len(parameters) and all(
            isinstance(arg, int) or parameter.is_pointer != is_length(arg)
            for arg, parameter in zip(args, parameters, strict=True)
        )


class FunctionFinder:
    """Looks for one op's function in these objects."""

    def __init__(
        self, job: WholeJob, forms: tuple[CallForm, ...], compiler: Compiler, objects: list[KernelObject], folder: Path
    ) -> None:
        self._op, self._scheme, self._forms = job.op, standards()[job.kernel.scheme], forms
        self._compiler, self._objects, self._folder = compiler, objects, folder
        found = (d for owner in objects for d in definitions(compiler, owner, folder / owner.file))
        self._defined = [d for d in found if d.is_code and d.is_global]
        self._prototypes = functools.cache(lambda owner: read_prototypes(compiler, folder / owner.file))

    def usual_symbol(self) -> str:
        """The one function that has a usual name for the op, and parameters to suit."""
        self._check_there_is_one_implementation()
        outer = [self._function(d) for d in self._named_like(self._forms)]
        ours = [function for function in outer if not self._other_scheme(function.name)]
        ranks = {function: rank for function in ours if (rank := self._rank(function))}
        if not ranks:
            raise self._not_found(outer, ours)
        best = sorted({function.symbol for function, rank in ranks.items() if rank == min(ranks.values())})
        if len(best) > 1:
            raise Refusal(
                "no-symbol",
                f"several functions could be {self._op.name}; give --op {self._op.name} and one as --symbol, "
                "or leave out the sources of the others:" + "".join(f"\n  {symbol}" for symbol in best),
            )
        return best[0]

    def call_of(self, symbol: str) -> Convention:
        """The arguments of the manifest, or else those of the one form that suits the function."""
        definition = next((d for d in self._defined if d.name == symbol), None)
        function = self._function(definition) if definition else UserFunction(symbol, symbol, None)
        if args := self._op.given_args:
            if not function.takes(args):
                raise Refusal("no-symbol", f"the `args` of {self._op.name} do not suit {_described(function)}")
            return Convention(args, function.prototype)
        fitting = [form for form in self._forms if function.takes(form.args)]
        named = [form for form in fitting if function.is_named_like(form)]
        forms = tuple(named or (form for form in fitting if not form.needs_its_name))
        if len(forms) == 1:
            return Convention(forms[0].args, function.prototype)
        if function.prototype:
            raise self._unknown_form(function)
        if not definition:
            raise missing_symbol(symbol, self._compiler, self._objects, self._folder)
        raise Refusal(
            "no-symbol",
            f"{definition.owner.source.name} has no debug information to tell the arguments of {symbol}\n"
            f"  build it with -g, or write one of these under [ops.{self._op.name}] in a kernel.toml:"
            + as_choices(forms),
        )

    def _named_like(self, forms: tuple[CallForm, ...]) -> list[Definition]:
        """The functions with a usual name of these forms, but for those of an inner scheme."""
        endings = {ending for form in forms for ending in form.endings}
        named = [d for d in self._defined if any(_ends_in(_plain_name(d), ending) for ending in endings)]
        return [d for d in named if not _INNER_SCHEME.search(_plain_name(d))]

    def _check_there_is_one_implementation(self) -> None:
        """Refuses two folders or archives that each have all ops, unless one wraps the other.

        Otherwise the function of one might be measured under the name of the other.
        """
        by_op = [
            [d for d in self._named_like(FORMS[caller.source.stem]) if not self._other_scheme(_plain_name(d))]
            for caller in self._scheme.callers.values()
        ]
        complete = set.intersection(*({_home(d.owner) for d in functions} for functions in by_op))
        if len(complete) < 2:
            return
        unwrapped = []
        for home in sorted(complete):
            others = [owner for owner in self._objects if _home(owner) != home]
            offered = {d.name for functions in by_op for d in functions if _home(d.owner) == home}
            if offered.isdisjoint(global_names(self._compiler, others, self._folder).lacking):
                unwrapped.append(home)
        if len(unwrapped) > 1:
            raise Refusal(
                "no-symbol",
                f"the sources hold several implementations of {self._scheme.id}, in "
                f"{' and '.join(Path(*home.parts[-2:]).as_posix() for home in unwrapped)}\n"
                "  give only one; to compare several, give each a kernel.toml, or a command of its own",
            )

    def _function(self, definition: Definition) -> UserFunction:
        prototype = self._prototypes(definition.owner).get(definition.name.removesuffix(".static"))
        return UserFunction(definition.name, _plain_name(definition), prototype)

    def _rank(self, function: UserFunction) -> tuple[bool, int, int] | None:
        """Lower for a name that speaks of the scheme, then for a preferred form. None if no form suits."""
        is_anonymous = not any(mark in _squeezed(function.name) for mark in _marks(self._scheme))
        for place, form in enumerate(self._forms):
            for order, ending in enumerate(form.endings):
                if _ends_in(function.name, ending) and function.takes(form.args):
                    return is_anonymous, place, order
        return None

    def _other_scheme(self, name: str) -> Standard | None:
        """The other scheme that this name speaks of most, if it speaks of any."""
        own = _marks(self._scheme)

        def mentions(scheme: Standard) -> int:
            return sum(mark in _squeezed(name) for mark in _marks(scheme) - own)

        other = max((scheme for scheme in standards().values() if scheme.callers), key=mentions)
        return other if mentions(other) else None

    def _not_found(self, outer: list[UserFunction], ours: list[UserFunction]) -> Refusal:
        if misshapen := [f for f in ours if any(mark in _squeezed(f.name) for mark in _marks(self._scheme))]:
            return self._unknown_form(misshapen[0])
        for function in outer:
            if other := self._other_scheme(function.name):
                is_sibling = other.functions == self._scheme.functions
                return Refusal(
                    "no-symbol",
                    f"by its name, {function.name} is for another {'parameter set' if is_sibling else 'scheme'}, "
                    f"and no function is for {self._scheme.id}\n"
                    f"  give --scheme {other.id}, or the sources or the -D that choose {self._scheme.id}",
                )
        missing = missing_symbol(self._op.symbol, self._compiler, self._objects, self._folder)
        advice = f"any namespace will do; name another function with --op {self._op.name} --symbol NAME"
        return Refusal("no-symbol", f"{missing.message.splitlines()[0]}\n  {advice}")

    def _unknown_form(self, function: UserFunction) -> Refusal:
        return Refusal(
            "no-symbol",
            f"{_described(function)} has none of the usual forms of {self._op.name}\n"
            f"  write its arguments under [ops.{self._op.name}] in a kernel.toml; they are one of these lists, "
            f"in any order and with any integers:{as_choices(self._forms)}",
        )


def _home(owner: KernelObject) -> Path:
    """The archive, or else the folder of the source."""
    return (owner.source if owner.source.suffix == ".a" else owner.source.parent).resolve()


def _plain_name(definition: Definition) -> str:
    return definition.readable.partition("(")[0].replace("::", "_")


def _ends_in(name: str, ending: str) -> bool:
    return f"_{name.lower()}".endswith(f"_{ending}")


def _squeezed(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()


def _marks(scheme: Standard) -> set[str]:
    """What in a name speaks of this scheme: mlkem768, kyber768, or the cryptokem of its usual names."""
    usual = {symbol.rpartition("_")[0] for symbol in scheme.functions.values()}
    return set(map(_squeezed, {scheme.id, scheme.old_name or scheme.id, *usual}))


def _described(function: UserFunction) -> str:
    parameters = function.prototype.parameters if function.prototype else ()
    return f"{function.name}({', '.join('pointer' if each.is_pointer else 'integer' for each in parameters)})"
