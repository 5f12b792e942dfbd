"""Derives invalid parameters from valid ones, for code that promises to refuse them.

Only the kind of a domain makes a value invalid, as `positive` does a negative one. Its ordinary range says
nothing of that. Infinite values are never proposed, since many laws have a limit there that code may give.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from distcheck.domains import (
    Count,
    Covariance,
    Direction,
    Domain,
    Params,
    Positive,
    Probability,
    Relative,
    Scalar,
    Shaped,
    Simplex,
    Vector,
)
from distcheck.search.space import dimension_of

BEYOND = 0.25
"""How far past an end a value is put. At a negative whole number, a gamma function would give NaN by luck."""
NEAR_END = 1e-12
"""How far from an open end, in the units of its domain, a law is looked at to see whether it has a limit."""


class Breach(NamedTuple):
    """Parameters that the domains exclude."""

    params: Params
    reason: str
    """What is wrong with them, such as "rate is negative"."""
    may_be_ignored: bool = False
    """Whether the answer at the valid parameters is right here too.

    A method need not notice NaN in a parameter that it does not use, and code may normalise weights.
    """
    nearly: Params | None = None
    """For a value on an open end, such as a scale of 0, valid parameters just beside it."""


def _excluded(domain: Scalar, value: float) -> Iterator[tuple[float, str]]:
    """Finite numbers that a domain excludes, given one that it admits, each with words for it."""
    if isinstance(domain, Positive):
        yield -BEYOND, "is negative"
        yield -value, "is negative"  # This finds code that takes the absolute value, or the square.
    elif isinstance(domain, Probability):
        yield -BEYOND, "is negative"
        yield 1 + BEYOND, "is above 1"
    elif isinstance(domain, Count):
        if domain.least >= 0:
            yield -max(value, 1), "is negative"
        yield value + 0.5, "is not a whole number"


def _open_ends(domain: Scalar) -> Iterator[tuple[float, float]]:
    """The finite ends that a domain leaves out, each with a value just inside it."""
    if isinstance(domain, Positive | Probability) and not domain.admits(0):
        yield 0.0, NEAR_END
    if isinstance(domain, Probability) and not domain.admits(1):
        yield 1.0, 1 - NEAR_END


def _of_number(params: Params, name: str, domain: Scalar) -> Iterator[Breach]:
    for value, words in _excluded(domain, params[name]):
        yield Breach(params | {name: value}, f"{name} {words}")
    for end, near in _open_ends(domain):
        yield Breach(params | {name: end}, f"{name} is {end:g}", nearly=params | {name: near})


def _of_relative(params: Params, name: str, domain: Relative) -> Iterator[Breach]:
    """Values that break the tie of a parameter to those before it, as an upper bound below the lower does."""
    earlier = params | {"dim": dimension_of(params)}
    origin, unit = float(domain.origin(earlier)), float(domain.unit(earlier))
    reason = f"{name} does not fit the other parameters"
    if domain.whole:
        yield Breach(params | {name: params[name] + 0.5}, f"{name} is not a whole number")
    if not (unit and math.isfinite(origin)):
        return
    steps: list[float] = []
    if isinstance(domain.by, Positive | Probability | Count):
        steps = [-BEYOND, 1 + BEYOND] if isinstance(domain.by, Probability) else [-BEYOND]
    for step in steps:
        value = origin + unit * step
        if domain.whole:  # It is rounded away from the valid values.
            value = math.floor(value) if unit * step < 0 else math.ceil(value)
        yield Breach(params | {name: value}, reason)
    for end, near in () if domain.whole else _open_ends(domain.by):
        yield Breach(
            params | {name: origin + unit * end}, reason, nearly=params | {name: origin + unit * near}
        )


def _form(domain: Domain) -> str:
    """The form of an array, in the words of `Shaped`."""
    if isinstance(domain, Shaped):
        return domain.form
    forms = {Simplex: "simplex", Direction: "sphere", Covariance: "covariance"}
    return forms.get(type(domain), "vector")


def _with_entries(value: Any, changes: Mapping[Any, float]) -> Any:
    """A copy of a number or an array, as nested lists, with the entries at some indices replaced."""
    array = np.array(value, dtype=np.result_type(np.asarray(value), *changes.values()))
    for index, entry in changes.items():
        array[index] = entry
    return array.tolist()


def _last(value: Any) -> tuple[int, ...]:
    """The index of the last entry, which code that looks only at the first would miss."""
    return (-1,) * np.ndim(value)


def _of_array(params: Params, name: str, domain: Vector | Simplex | Covariance | Shaped) -> Iterator[Breach]:
    value, form = np.array(params[name]), _form(domain)
    if form == "simplex":
        changes = {0: value[0] + value[-1] + BEYOND, -1: -BEYOND}  # The total is still 1.
        yield Breach(params | {name: _with_entries(value, changes)}, f"an entry of {name} is negative")
    if form in ("simplex", "sphere"):
        for factor in (0.5, 1.5):
            scaled = params | {name: (factor * value).tolist()}
            yield Breach(scaled, f"{name} is not normalised", may_be_ignored=True)
    elif form == "covariance":
        reason = f"{name} is not positive definite"
        yield Breach(params | {name: (-value).tolist()}, reason)
        if len(value) > 1:
            too_large = 2 * math.sqrt(value[0, 0] * value[1, 1])
            yield Breach(
                params | {name: _with_entries(value, {(0, 1): too_large, (1, 0): too_large})}, reason
            )
    elif form == "ordered":
        if len(value) > 1:
            yield Breach(params | {name: value[::-1].tolist()}, f"{name} is out of order")
    else:
        for entry, words in _excluded(domain.by, value[_last(value)].item()):
            changed = _with_entries(value, {_last(value): entry})
            yield Breach(params | {name: changed}, f"an entry of {name} {words}")


def _of_several(params: Params, domains: Mapping[str, Domain]) -> Iterator[Breach]:
    """Breaches that take more than one parameter."""
    positive = [name for name, domain in domains.items() if isinstance(domain, Positive)]
    if len(positive) > 1:  # Two signs may cancel in a product or a ratio.
        negated = {name: -params[name] - BEYOND for name in positive}
        yield Breach(params | negated, f"{' and '.join(positive)} are negative")
    # The arrays of a family of the catalog share their dimension. A user's own have no such tie.
    tied = [name for name, domain in domains.items() if isinstance(domain, Vector | Simplex | Covariance)]
    if len(tied) > 1 and _form(domains[tied[0]]) == "vector":
        longer = [*params[tied[0]], params[tied[0]][-1]]
        yield Breach(params | {tied[0]: longer}, f"{tied[0]} is too long for {tied[1]}")


def breaches(params: Params, domains: Mapping[str, Domain]) -> Iterator[Breach]:
    """The ways in which valid parameters can be made invalid. Those with NaN come last."""
    for name, domain in domains.items():
        if isinstance(domain, Scalar):
            yield from _of_number(params, name, domain)
        elif isinstance(domain, Relative):
            yield from _of_relative(params, name, domain)
        else:
            assert isinstance(domain, Vector | Simplex | Covariance | Shaped)
            yield from _of_array(params, name, domain)
    yield from _of_several(params, domains)
    for name in domains:
        with_nan = _with_entries(params[name], {_last(params[name]): math.nan})
        reason = f"{'an entry of ' if np.ndim(with_nan) else ''}{name} is NaN"
        yield Breach(params | {name: with_nan}, reason, may_be_ignored=True)
