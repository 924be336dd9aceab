"""The errors that reach users as a message and an exit status, never as a traceback."""

import difflib
import re
from collections.abc import Iterable

# What people call the standards. Their spelling alone is nearer to the old rounds, and one of those has another q.
_STANDARDS = {
    "ml-kem": re.compile(r"(crystals)?kyber(?!r1)|mlkem|fips203"),
    "ml-dsa": re.compile(r"(crystals)?dilithium(?!r2)|mldsa|fips204"),
}


class NttbenchError(Exception):
    """The work cannot go on: a tool is missing, or a simulator does not build."""

    exit_status = 1


class UsageError(NttbenchError):
    """The command line, a manifest or an input file is wrong."""

    exit_status = 2


class Refusal(NttbenchError):
    """One job gets no figure. `cause` is one of the names in docs/failures.md."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message


class Refuted(Refusal):
    """A simulator has run the input `values`, which the prover found, and the kernel went wrong."""

    def __init__(self, cause: str, message: str, values: tuple[int, ...]) -> None:
        super().__init__(cause, message)
        self.values = values


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> UsageError:
    """The error for a mistyped name, with the nearest valid ones."""
    names = sorted(set(valid))
    nearest = difflib.get_close_matches(name.lower(), names, n=4, cutoff=0.5)
    nearest = list(dict.fromkeys([*_of_the_standard(name, names), *nearest]))[:4]
    hint = f"did you mean {', '.join(nearest)}?" if nearest else f"choose from {', '.join(names)}"
    return UsageError(f"unknown {kind} '{name}'; {hint}")


def _of_the_standard(name: str, names: list[str]) -> list[str]:
    """The valid names in the ring that a name such as Kyber768 or Dilithium3/ref means, and in its parameter set."""
    scheme, _, kernel = name.lower().partition("/")
    plain, size = re.sub(r"[-_ ]", "", scheme), re.sub(r"\D", "", scheme)
    rings = [standard for standard, spellings in _STANDARDS.items() if spellings.match(plain)]
    if any(scheme.startswith(f"{ring}-") for ring in rings):  # Its spelling is nearest to the parameter sets.
        return []
    found = [valid for ring in rings for valid in names if valid.partition("/")[0] == ring]
    found += [valid for ring in rings for valid in names if valid.partition("/")[0] == f"{ring}-{size}"]
    return [valid for valid in found if valid.partition("/")[2] == kernel] or found
