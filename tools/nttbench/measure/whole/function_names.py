"""Tells what a function of a user's implementation does, from the words of its name."""

import re

from nttbench.catalog.kernels.manifest import Share

# The first that fits decides: sample_ntt samples, and multiply_ntts multiplies. Each matches whole words.
_PATTERNS: dict[Share, str] = {
    "sampling": r"sampl[a-z]+|rej|rejection|uniform|cbd|(get)?noise|challenge|matacc"
    r"|gen (a|at|matrix)|matrix expand|expand (a|s|mask|mat|matrix)",
    "products": r"base ?mul|mul ?cache|point ?wise|matvec|dot|multiply ntts|base case multiply",
    "keccak": r"keccak[a-z]*|shake|sha|sponge",
    "ntt": r"(i|inv|inverse|f|fwd|forward)?ntt(inv|inverse)?",
}


def share_by_name(name: str, entry: str) -> Share | None:
    """The share that a function's name speaks of, if any.

    The words that it starts with, like `entry`, the implementation's own function, are a namespace and say nothing.
    """
    words = _words(name)
    for word in _words(entry):
        if words[:1] != [word]:
            break
        del words[0]
    text = " ".join(words)
    return next((share for share, pattern in _PATTERNS.items() if re.search(rf"\b({pattern})\b", text)), None)


def _words(name: str) -> list[str]:
    """Splits at underscores, digits and capitals: KeccakF1600_StatePermute has keccak, f, state and permute."""
    return [word.lower() for word in re.findall(r"[A-Z]+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
