"""The lanes of Keccak-f[1600], and the constants of its steps, from section 3 of FIPS 202."""

from typing import NamedTuple

ROUNDS = 24
LANE_BITS = 64
STATE_BYTES = 200
SIDE = range(5)


class Lane(NamedTuple):
    """The lane in column x and row y."""

    x: int
    y: int

    def __str__(self) -> str:
        return f"[{self.x},{self.y}]"

    @property
    def offset(self) -> int:
        """Its place in the state, in bytes."""
        return 8 * (self.x + 5 * self.y)

    @property
    def after_pi(self) -> "Lane":
        """Where pi moves it."""
        return Lane(self.y, (2 * self.x + 3 * self.y) % 5)


LANES = tuple(Lane(x, y) for y in SIDE for x in SIDE)
ORIGIN = Lane(0, 0)


def rho_distances() -> dict[Lane, int]:
    """How far rho rotates each lane to the left (Algorithm 2). The lanes are in the order in which pi chains them."""
    distances, lane = {ORIGIN: 0}, Lane(1, 0)
    for step in range(24):
        distances[lane] = (step + 1) * (step + 2) // 2 % LANE_BITS
        lane = lane.after_pi
    return distances


def round_constants() -> list[int]:
    """What iota adds to lane (0, 0) in each round (Algorithms 5 and 6)."""
    constants, register = [], 1
    for _ in range(ROUNDS):
        constant = 0
        for j in range(7):
            constant |= (register & 1) << (2**j - 1)
            register <<= 1
            if register & 0x100:
                register ^= 0x171  # x^8 + x^6 + x^5 + x^4 + 1
        constants.append(constant)
    return constants
