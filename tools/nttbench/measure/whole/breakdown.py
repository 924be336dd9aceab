"""Adds up a call tree's cycles by what they were spent on."""

from collections.abc import Callable

from nttbench.records import CallTree
from nttbench.results import Breakdown, Share


def add_up(tree: CallTree, share_at: Callable[[int], Share | None]) -> Breakdown:
    """Gives each function's cycles to the share of its address or, if that has none, to its caller's.

    So memcpy counts for whoever called it, and the SHAKE that a sampler calls counts as Keccak.
    """
    driver, *functions = tree
    shares: list[Share] = ["rest"]
    totals = dict.fromkeys(Breakdown.model_fields, 0) | {"rest": driver.cycles}
    for node in functions:
        shares.append(share_at(node.address) or shares[node.caller])
        totals[shares[-1]] += node.cycles
    return Breakdown(**totals)
