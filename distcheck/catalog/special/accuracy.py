"""How many bits to work with, and how many to aim for."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from flint import arb, ctx

NAN = arb.nan()
"""A ball that says nothing, so that the reference tries a higher precision."""

_HUGE = arb(2**32)


def goal() -> int:
    """The bits to which a series is summed: enough to round to a float or, past that, to differentiate."""
    return 68 if ctx.prec < 384 else 160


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
    return ctx.workprec(ctx.prec + int(exponent) + mantissa.bit_length())


def exactly() -> Any:
    """A context in which sums of floats, and of their products with counts, are exact."""
    return ctx.workprec(max(ctx.prec, 2304))


@contextmanager
def series_length(length: int) -> Iterator[None]:
    """flint cuts every power series at a global length."""
    previous, ctx.cap = ctx.cap, length
    try:
        yield
    finally:
        ctx.cap = previous
