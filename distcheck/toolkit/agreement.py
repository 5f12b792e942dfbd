"""Compares two pieces of code with each other, where no exact reference says which is right.

These functions implement `assert_close`, `assert_at_most`, `assert_same_values` and `assert_same_law` of
distcheck.testing. Each raises AssertionError if the two sides differ by more than rounding can explain.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from distcheck.errors import UsageError
from distcheck.model.implementation import Implementation
from distcheck.model.ledger import Evidence, NoVerdict
from distcheck.model.methods import Method
from distcheck.model.numbers import error, swing
from distcheck.model.precision import INPUT_ULPS, Array, Precision
from distcheck.model.words import apart, entry, exactly, short
from distcheck.table.instance import Instance
from distcheck.table.sampler import PROBE
from distcheck.table.subject import Subject
from distcheck.toolkit import two_samples
from distcheck.toolkit.exact import ExactLaw, exact_of
from distcheck.toolkit.functions import NAME, Functions, conclude, dtype_of, give_up, quietly, trial_of
from distcheck.verdicts.arguments import LEVELS

__tracebackhide__ = True

Function = Callable[..., Any]
SIDES = 2
"""Each of the two sides may be off by the tolerance, so their gap may be this many times as large."""


def _worst_gap(
    got: Array, expected: Array, precision: Precision, floor: float, excuse: Any
) -> tuple[int, ...] | None:
    """The index at which two arrays differ most, or None if they agree throughout.

    An error is relative to the expected value, or to `floor` if that is larger. `excuse` is an absolute error
    that is forgiven first.
    """
    alike = np.isnan(got) & np.isnan(expected)
    if alike.all():
        give_up("there are no numbers to compare")
    errors = np.where(alike, 0, np.nan_to_num(error(got, expected, precision, floor, excuse), nan=np.inf))
    index = tuple(map(int, np.unravel_index(np.argmax(errors), errors.shape)))
    return index if errors[index] > SIDES * precision.error_tolerance else None


def _numbers(got: Any, expected: Any) -> tuple[Array, Array]:
    got, expected = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    if expected.ndim and got.shape != expected.shape:
        raise AssertionError(f"The one has the shape {got.shape}, and the other {expected.shape}.")
    return got, np.broadcast_to(expected, got.shape)


def close(got: Any, expected: Any, floor: float, dtype: Any) -> None:
    precision = Precision.of(dtype_of(got, expected, given=dtype))
    got, expected = _numbers(got, expected)
    with quietly():
        index = _worst_gap(got, expected, precision, floor, excuse=0.0)
    if index is not None:
        seen, right = apart(got[index], expected[index])
        raise AssertionError(f"The value{entry(index)} is {seen}, but it should be {right}.")


def at_most(distance: Any, bound: float, dtype: Any) -> None:
    if not np.all(distance <= bound + SIDES * Precision.of(dtype_of(distance, given=dtype)).error_tolerance):
        raise AssertionError(f"The distance is {short(distance)}, but the bound is {short(bound)}.")


def _points(at: Any, method: Method | None) -> Array:
    """The points that were given or, if `at` is an exact law, arguments for the method within its body."""
    if not isinstance(at, ExactLaw):
        return np.asarray(at)
    law = exact_of(at)
    if method and method.role == "quantile":
        return np.array([q for q in LEVELS if min(q, 1 - q) > law.precision.error_tolerance])
    return law.points(0)[0].x.astype(int if law.family.discrete else float)


def same_values(functions: Sequence[Function], at: Any, method: Method | None, dtype: Any) -> None:
    """Compare two functions at the same points. Each gets its own copy of them, which it may modify."""
    with quietly():
        x = _points(at, method)
        answers = [function(x.copy()[()]) for function in functions]
        precision, (got, expected) = Precision.of(dtype_of(*answers, given=dtype)), _numbers(*answers)
        floor = 1.0 if method and (method.log or method.unitless) else 0.0
        # A tiny absolute error is forgiven, as an audit would only warn of it, far out in a tail.
        largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        excuse = precision.sqrt_eps * (1 if method and method.role == "tail" else min(largest, 1))
        index = _worst_gap(got, expected, precision, floor, excuse)
        if index is not None and x.dtype.kind == "f" and x.shape == got.shape:
            # Before failing, allow for what moving each point by a few ulps does. A whole number stays where
            # it is, since it may be a count or an edge of the support.
            step = INPUT_ULPS * precision.ulp(x) * (x != np.round(x))
            moved = [np.asarray(functions[1]((x + way * step)[()]), dtype=float) for way in (-1, 1)]
            rounding = np.nan_to_num(swing(expected, [moved], precision), posinf=0)
            index = _worst_gap(got, expected, precision, floor, excuse + SIDES * rounding)
    if index is not None:
        seen, right = apart(got[index], expected[index])
        point = exactly(x[index] if x.shape[: got.ndim] == got.shape else x)
        raise AssertionError(f"At {point} the first function gives {seen}, and the second {right}.")


def same_law(samplers: Sequence[Function], draws: int, seed: int, dtype: Any) -> None:
    """Compare two samplers. They are wrapped as one, which draws a value from each, for two_samples.py."""

    def both(n: int, rng: np.random.Generator) -> list[Array]:
        values = [np.asarray(sampler(n, own)) for sampler, own in zip(samplers, rng.spawn(2), strict=True)]
        for ordinal, x in zip(two_samples.ORDINALS, values, strict=True):
            if x.dtype.kind not in "biuf":
                raise UsageError(f"the {ordinal} sampler must return real numbers, and not {x!r:.60}")
            if x.shape != (n, *values[0].shape[1:]):
                wanted = (n, *values[0].shape[1:])
                raise AssertionError(
                    f"The {ordinal} sampler's draws have the shape {x.shape}, and not {wanted}."
                )
            if np.isnan(x).any():
                raise AssertionError(f"The {ordinal} sampler draws NaN.")
        return values

    with quietly():
        probes = both(PROBE, np.random.default_rng(seed))
        target = Functions({"sample": lambda n, rng: np.stack(both(n, rng), axis=1)})
        subject = Subject(
            target, Implementation(NAME, None, {"sample": ""}, dtype=dtype_of(*probes, given=dtype))
        )
        case = Instance(trial_of(subject, draws, "same law", seed), subject, inputs={}, params={})
        evidence: list[Evidence] = []
        try:
            evidence += two_samples.compare(two_samples.Pairs(case), draws)
        except NoVerdict as why:
            evidence.append(why.of("sample"))
    conclude(case.trial.evidence + evidence, cause=target.error)
