from typing import Annotated

from typer import Option

from nttbench.cli.console import say
from nttbench.ring.contract import LIMB_BITS
from nttbench.ring.primes import special_primes


def command(
    n: Annotated[int, Option("--n", metavar="N", help="Each prime is 1 mod 2N.")] = 1024,
    bits: Annotated[int, Option(metavar="V", help="Each prime is just below 2^V.")] = LIMB_BITS,
    terms: Annotated[int, Option(metavar="K", help="Signed powers of two in a prime: 3, 4 or 5.")] = 4,
    top: Annotated[int | None, Option(metavar="E", help="The second is at most 2^E; V/2 - 2 by default.")] = None,
) -> None:
    """Search for NTT primes that are a few signed powers of two, as PaReNTT uses. The largest comes first."""
    primes = special_primes(n, bits, terms, top)
    for prime in primes:
        print(f"{prime.value} = {prime}")
    say(f"{len(primes)} found")
