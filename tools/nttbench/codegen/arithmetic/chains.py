"""Products with a constant, as chains of shifts and additions."""

import itertools


def signed_digits(value: int) -> list[tuple[int, int]]:
    """The positions and signs of the fewest powers of two that sum to `value`, lowest first."""
    digits, position = [], 0
    while value:
        if value & 1:
            digits.append((position, 2 - value % 4))
            value -= digits[-1][1]
        value, position = value >> 1, position + 1
    return digits


def low_product(result: str, source: str, constant: int) -> list[str]:
    """result = source * constant, from the top digit down. For 1 there are no steps.

    While all digits so far are negative, `result` holds the negated sum, which the first positive digit turns round.
    """
    steps, current, negated = [], source, constant < 0
    for (high, _), (low, sign) in itertools.pairwise([*reversed(signed_digits(constant)), (0, 0)]):
        if high > low:
            steps.append(f"slli {result}, {current}, {high - low}")
            current = result
        if negated and sign > 0:
            steps.append(f"sub {result}, {source}, {result}")
            negated = False
        elif sign:
            steps.append(f"{'add' if sign > 0 or negated else 'sub'} {result}, {result}, {source}")
    return [*steps, f"neg {result}, {current}"] if negated else steps


def high_product(result: str, source: str, constant: int, precision: int) -> list[str]:
    """result = round(source * constant / 2^precision), for 0 < constant <= 2^(precision - 1)."""
    digits = signed_digits(constant)
    steps, current = ([], source) if digits[0][1] > 0 else ([f"neg {result}, {source}"], result)
    for (low, _), (high, sign) in itertools.pairwise(digits):
        steps += [
            f"srai {result}, {current}, {high - low}",
            f"{'add' if sign > 0 else 'sub'} {result}, {result}, {source}",
        ]
        current = result
    last = precision - digits[-1][0]
    if last <= 11:
        return [*steps, f"addi {result}, {current}, {1 << (last - 1)}", f"srai {result}, {result}, {last}"]
    return [
        *steps,
        f"srai {result}, {current}, {last - 1}",
        f"addi {result}, {result}, 1",
        f"srai {result}, {result}, 1",
    ]
