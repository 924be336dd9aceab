"""Sums of products of two variables, each reduced once where the arithmetic allows."""

from collections.abc import Sequence
from typing import NamedTuple

from nttbench.codegen.arithmetic.base import Product
from nttbench.codegen.routines.body import Body, Bounded


class Term(NamedTuple):
    """Two factors, which already lie where the product takes them, and whether their product is subtracted."""

    first: Bounded
    second: Bounded
    negative: bool = False


def sum_of_products(body: Body, product: Product, terms: Sequence[Term]) -> Bounded:
    """The sum of the terms times the product's factor, mod q. The first term must not be negative."""
    total = body.apply(product.multiply, terms[0].first, terms[0].second)
    for first, second, negative in terms[1:]:
        term = body.apply(product.multiply, first, second)
        if not product.fold:
            total, term = body.make_room(total, term, body.arithmetic.reducible)
        total = body.subtract(total, term, into=total) if negative else body.add(total, term)
    return body.apply(product.fold, total) if product.fold else total
