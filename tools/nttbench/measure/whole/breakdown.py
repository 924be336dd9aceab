"""Where the cycles of a whole scheme go: Keccak, the NTT, products, sampling and the rest."""

import functools
from collections.abc import Callable

from nttbench.catalog.kernels.manifest import Share
from nttbench.image.compile import uses_lto
from nttbench.measure.whole.function_names import share_by_name
from nttbench.records import CallTree, Image, WholeJob
from nttbench.results import Breakdown, Measurement


def with_breakdown(measurement: Measurement, job: WholeJob, image: Image, tree: CallTree) -> Measurement:
    """Adds the breakdown of the timed call, whose `tree` only a retire trace gives.

    The functions' names decide if the manifest assigns no source file to a share. Every op has work of each kind,
    so where the names find none of one, its code is hidden in another share, and there is no breakdown. Nor is there
    one by files under -flto, which mixes their code.
    """
    by_name = not job.kernel.breakdown
    if not (measurement.whole and tree) or (uses_lto(job) and not by_name):
        return measurement

    @functools.cache
    def share_at(address: int) -> Share | None:
        declared = next((share for span, share in image.shares if address in span), None)
        if declared or not by_name:
            return declared
        return share_by_name(image.symbol_at(address)[1], image.symbol)

    spent = add_up(tree, share_at)
    hides_a_share = by_name and 0 in spent.cycles.values()
    whole = measurement.whole.model_copy(update={"breakdown": None if hides_a_share else spent, "by_name": by_name})
    return measurement.model_copy(update={"whole": whole})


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
