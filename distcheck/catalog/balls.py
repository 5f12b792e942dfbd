"""What a formula in ball arithmetic gives where it has no ordinary value."""

from flint import arb

INF = arb.pos_inf()
"""The value of a moment that diverges to one side, and the end of an unbounded support."""
NAN = arb.nan()
"""A ball that says nothing, so that the reference tries a higher precision."""


class Undefined(Exception):
    """Raised for a moment that has no value, not even an infinite one, such as the mean of a Cauchy law."""


class Unanswerable(Exception):
    """Raised where a formula would take unbounded work. The point is then counted as inconclusive."""


class NoLaw(Unanswerable):
    """Raised for parameters at which a definition describes no law. Its message says why."""


def is_infinite(value: arb) -> bool:
    """Whether a ball is exactly inf or -inf, as opposed to being too wide to tell."""
    return bool(abs(value) == INF)
