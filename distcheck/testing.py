"""Assertions for anyone's tests, with no tolerance to choose. They give the verdicts that an audit gives.

A sampler is a function of `(n, rng)` that returns `n` draws on axis 0. An assertion about draws takes one
statistical verdict, which accuses correct code with a chance of at most 1e-13, and derives its own seed.
Without a `dtype`, code is held to float32 if it answers in that, and otherwise to float64.

The argument `exact` comes from `distcheck.exact`. It may also be an object of your own with a `support` and a
density, a cdf or a quantile function. A method is named as in the manual, such as "logpdf".
"""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import hypothesis
import numpy as np

from distcheck.errors import UsageError, unknown
from distcheck.model.methods import BY_LABEL, DENSITIES
from distcheck.table.sampler import FEWEST
from distcheck.toolkit import agreement
from distcheck.toolkit.exact import ExactLaw, exact_of
from distcheck.toolkit.functions import Inconclusive, hold_to
from distcheck.toolkit.own_law import OwnLaw

__all__ = [
    "Inconclusive",
    "assert_accurate",
    "assert_at_most",
    "assert_close",
    "assert_draws_follow",
    "assert_moments_match",
    "assert_same_law",
    "assert_same_values",
    "assert_totals_one",
    "for_each_implementation",
]
__tracebackhide__ = True  # pytest then shows a failure at the user's own line.

Test = TypeVar("Test", bound=Callable[..., Any])
Sampler = Callable[[int, np.random.Generator], Any]

DRAWS = 2**16
CHECK_OF_ROLE = {
    "density": "accuracy.points",
    "tail": "accuracy.points",
    "quantile": "accuracy.quantiles",
    "statistic": "accuracy.statistics",
    "moment": "accuracy.statistics",
}
"""For each kind of method, the check of an audit that `assert_accurate` runs on it."""


def _require_function(given: Any, what: str) -> Any:
    if not callable(given):
        raise UsageError(f"{what} must be a function, and not {given!r:.60}")
    return given


def _as_function(value: Any) -> Any:
    return value if callable(value) else lambda: value


def _require_draws(draws: int) -> int:
    if not isinstance(draws, int) or draws < FEWEST:
        raise UsageError(f"draws must be a whole number of at least {FEWEST}, and not {draws!r}")
    return draws


def _hold(check: str, law: object, functions: dict[str, Any], **options: Any) -> None:
    """Run one check on the functions, with an exact law or with the user's own object as the law."""
    if isinstance(law, ExactLaw):
        hold_to(check, exact_of(law), functions, **options)
    else:
        OwnLaw(law, without=DENSITIES if functions.keys() & DENSITIES else ()).hold(
            (check,), functions, **options
        )


def assert_accurate(
    function: Any, exact: ExactLaw | object, method: str, *, dtype: Any = None, strict: bool = False
) -> None:
    """That a function is the law's `method`, at points from the centre to the far tails.

    For a statistic it takes no argument, or is the value itself. It fails on what an audit calls an error
    and, with `strict`, on a warning too, such as lost digits or a fault far in a tail.
    """
    judged = {label: row for label, row in BY_LABEL.items() if row.role in CHECK_OF_ROLE}
    if method not in judged:
        raise unknown("method", str(method), judged)
    row = judged[method]
    if isinstance(exact, ExactLaw) and not exact_of(exact).univariate and row.event_axes is None:
        raise UsageError(f"{exact.family} is a law of vectors, for which the catalog has no {method}")
    function = _as_function(function) if row.role == "statistic" else _require_function(function, method)
    if isinstance(exact, ExactLaw):
        hold_to(CHECK_OF_ROLE[row.role], exact_of(exact), {row.name: function}, dtype=dtype, strict=strict)
    else:
        OwnLaw(exact).compare(row.name, function, dtype, strict)


def assert_totals_one(
    density: Callable[[Any], Any], exact: ExactLaw | object, *, log: bool = False, dtype: Any = None
) -> None:
    """That a density, or with `log` its log, sums or integrates to 1. The law says where the mass lies."""
    functions = {"logpdf" if log else "pdf": _require_function(density, "the density")}
    _hold("normalization", exact, functions, dtype=dtype)


def assert_draws_follow(
    sampler: Sampler,
    exact: ExactLaw | object,
    *,
    draws: int = DRAWS,
    seed: int = 0,
    dtype: Any = None,
    strict: bool = False,
) -> None:
    """That each interval holds the share of the draws that the law gives it.

    For vectors, this is asserted of each entry, and of statistics that combine the entries.
    """
    functions = {"sample": _require_function(sampler, "the sampler")}
    _hold(
        "sampling.fit", exact, functions, dtype=dtype, strict=strict, draws=_require_draws(draws), seed=seed
    )


def assert_moments_match(
    sampler: Sampler,
    exact: ExactLaw | object,
    *,
    mean: Any = None,
    variance: Any = None,
    draws: int = DRAWS,
    seed: int = 0,
    dtype: Any = None,
) -> None:
    """That the draws have the law's mean and variance.

    If you give `mean` or `variance`, such as your own formula's value, the draws must bear that out too. The
    law tells how far the sample's moments may stray by chance.
    """
    stated = {name: _as_function(v) for name, v in (("mean", mean), ("variance", variance)) if v is not None}
    functions = {"sample": _require_function(sampler, "the sampler"), **stated}
    _hold("moments.draws", exact, functions, dtype=dtype, draws=_require_draws(draws), seed=seed)


def assert_same_law(
    sampler: Sampler, other: Sampler, *, draws: int = DRAWS, seed: int = 0, dtype: Any = None
) -> None:
    """That two samplers, of numbers or of arrays, have one law. It needs no reference."""
    samplers = _require_function(sampler, "a sampler"), _require_function(other, "a sampler")
    agreement.same_law(samplers, _require_draws(draws), seed, dtype)


def assert_same_values(
    function: Callable[[Any], Any],
    other: Callable[[Any], Any],
    at: Any,
    method: str | None = None,
    *,
    dtype: Any = None,
) -> None:
    """That two functions agree as closely as two right ones must: a rewrite and the old code, say.

    `at` is a number, an array of points, or an exact law in whose body the points are then placed. The
    `method` that both compute tells how errors are measured: those of a log against max(1, |value|).
    """
    if method is not None and method not in BY_LABEL:
        raise unknown("method", str(method), BY_LABEL)
    functions = _require_function(function, "the first"), _require_function(other, "the second")
    agreement.same_values(functions, at, BY_LABEL[method] if method else None, dtype)


def assert_close(got: Any, expected: Any, *, log: bool = False, dtype: Any = None) -> None:
    """That two sides of an identity agree. With `log`, errors are measured against max(1, |expected|)."""
    agreement.close(got, expected, floor=1.0 if log else 0.0, dtype=dtype)


def assert_at_most(distance: Any, bound: float, *, dtype: Any = None) -> None:
    """That a distance between two laws, such as their total variation, is within a bound up to rounding."""
    agreement.at_most(distance, bound, dtype)


def for_each_implementation(*families: str, needs: str | Sequence[str] = ()) -> Callable[[Test], Test]:
    """Run a pytest test on each implementation of --distcheck-target, as its argument `implementation`.

    It takes those of the named families or conjugate pairs that have every method in `needs`; with no name,
    all that the catalog has. Each result goes into the report, under the property that the test's docstring
    states.
    """
    import pytest

    needed = (needs,) if isinstance(needs, str) else tuple(needs)
    for method in needed:
        if method not in BY_LABEL:
            raise unknown("method", method, BY_LABEL)

    def decorate(test: Test) -> Test:
        # An example may have to start the target, or wait for it to compile. A test's own settings stand.
        with contextlib.suppress(hypothesis.errors.InvalidArgument):
            test = hypothesis.settings(deadline=None)(test) if hypothesis.is_hypothesis_test(test) else test
        marked: Test = pytest.mark.distcheck_property(families=families, needs=needed)(test)
        return marked

    return decorate
