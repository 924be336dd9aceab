"""The one order of schemes, kernels, ops and cores, for jobs, results files, lists and tables.

Each function gives a key for sorting. A name that is not listed here follows those that are, in the order of `by_name`.
"""

import functools
import re
from collections.abc import Sequence

# A scheme's family is its id, or the start of its id up to a hyphen.
_FAMILIES = ("ml-kem", "ml-dsa", "kyber", "dilithium", "newhope", "falcon", "qtesla", "he", "keccak")
_KERNELS = ("ref", "compact", "fast")
WHOLE_OPS = ("keygen", "encaps", "decaps", "sign", "verify")
KECCAK_OP = "permute"
_OPS = ("ntt", "intt", "pointwise", "polymul", "dot", "matvec", *WHOLE_OPS, KECCAK_OP)

NameKey = tuple[tuple[tuple[int, str], ...], str]
ListedKey = tuple[int, NameKey]


@functools.lru_cache(maxsize=4096)
def by_name(name: str) -> NameKey:
    """Sorts alphabetically in any letter case, and numbers by their value: pe=8 comes before pe=32."""
    parts = []
    for text, digits in re.findall(r"([^0-9]*)([0-9]*)", name.casefold()):
        number = digits.lstrip("0")
        parts += [(0, text), (len(number), number)]
    return tuple(parts), name


def by_scheme(scheme: str) -> ListedKey:
    """Sorts ML-KEM and ML-DSA first, and the sizes of one family from the smallest."""
    family = next((family for family in _FAMILIES if f"{scheme}-".startswith(f"{family}-")), "")
    return _place(family, _FAMILIES), by_name(scheme)


def by_kernel_name(name: str) -> ListedKey:
    """Sorts the part of a kernel's id after the slash, with the reference first."""
    return _place(name, _KERNELS), by_name(name)


def by_kernel(kernel: str) -> tuple[ListedKey, ListedKey]:
    """Sorts whole ids, SCHEME/NAME."""
    scheme, _, name = kernel.partition("/")
    return by_scheme(scheme), by_kernel_name(name)


def by_op(op: str) -> ListedKey:
    """Sorts the forward transform first. A shape may follow the op's name."""
    return _place(op.partition(" ")[0], _OPS), by_name(op)


def _place(name: str, listed: Sequence[str]) -> int:
    return listed.index(name) if name in listed else len(listed)
