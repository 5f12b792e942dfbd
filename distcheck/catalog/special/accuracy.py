"""How many bits the special functions work with, and how many they aim for.

A *ball*, flint's `arb`, is a midpoint with a radius that is proven to enclose the true value. Arithmetic on
balls rounds to the *working precision*, the global `ctx.prec`, which the reference raises until a result is
narrow enough.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from flint import arb, ctx

FLOAT_GOAL = 68
"""The bits that let a sum be rounded to a float's 53, with some to spare."""
DERIVATIVE_GOAL = 160
"""The bits that a sum needs when `derivatives.py` subtracts nearly equal sums to find a slope."""
DERIVATIVE_PRECISION = 384
"""From this working precision on, sums aim for the higher goal, whatever has raised the precision."""
EXACT_PRECISION = 2304
"""Floats span about 2,100 binary places, and this leaves room for their products with counts."""

_HUGE = arb(2**32)
"""Terms up to this size lose at most 32 bits when they cancel, so `guarded` adds none for them."""


def goal() -> int:
    """The bits to which a series is summed at the present working precision."""
    return FLOAT_GOAL if ctx.prec < DERIVATIVE_PRECISION else DERIVATIVE_GOAL


def within(bound: arb) -> arb:
    """The ball that holds every error up to `bound`."""
    return arb(0, bound.abs_upper())


def whole(value: arb) -> int:
    """The floor of a ball's midpoint."""
    return int(value.mid().floor().unique_fmpz())


def guarded(size: arb) -> Any:
    """A context with a working precision raised by the bits that terms of this size lose when they cancel."""
    if not (size > _HUGE and size.is_finite()):
        return nullcontext()
    mantissa, exponent = size.abs_upper().man_exp()
    return ctx.workprec(ctx.prec + min(int(exponent) + mantissa.bit_length(), EXACT_PRECISION))


def exactly() -> Any:
    """A context in which sums of floats, and of their products with counts, are exact."""
    return ctx.workprec(max(ctx.prec, EXACT_PRECISION))


@contextmanager
def series_length(length: int) -> Iterator[None]:
    """A context in which power series have this many terms. flint cuts them all at one global length."""
    previous, ctx.cap = ctx.cap, length
    try:
        yield
    finally:
        ctx.cap = previous
