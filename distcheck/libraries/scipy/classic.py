"""What a subclass of rv_continuous or rv_discrete says of itself: its shapes, and the formulas it defines.

These are SciPy's *classic* families, and a *shape* is any of their parameters but `loc` and `scale`. A family
overrides private methods such as `_cdf` with formulas, and inherits slow numerical versions of the rest.
SciPy's adapter uses this module to guess ranges for the shapes and to tell the two kinds of method apart.
Classes are recognised by name, so that SciPy need not be imported.
"""

from __future__ import annotations

import contextlib
import inspect
import itertools
import re
import sys
from typing import Any

import numpy as np

from distcheck import domains as kinds
from distcheck.domains import Domain, Scalar
from distcheck.errors import UsageError

FORMULAS = {
    **{name: f"_{name}" for name in ("cdf", "sf", "logcdf", "logsf", "ppf", "isf", "entropy")},
    "sample": "_rvs",
}
"""The private method in which a family gives its formula for each of our methods, the densities aside."""
MOMENTS = ("mean", "variance", "skewness", "kurtosis")
PUBLIC_STATISTICS = {"mean": "mean", "variance": "var", "std": "std", "median": "median"}
COUNTS, CHANCES = ("n", "N", "M"), ("p",)
"""SciPy's usual names for counts and probabilities. A subclass does not say what its shapes are."""
SUMMED_COUNTS = np.arange(-200, 1000)
"""Masses are summed over these, to tell whether a shape must be a whole number."""
MOST_TRIED = 500
"""The most combinations of ranges that we try for a family. Their number is exponential in its shapes."""


def _is_base(kind: type) -> bool:
    """Whether the class is one of SciPy's generic bases, such as rv_continuous."""
    return kind.__module__.endswith("_distn_infrastructure") and kind.__name__.startswith("rv_")


def is_family(value: Any) -> bool:
    """Whether the value is an instance such as stats.gamma, which takes shapes and gives a distribution."""
    return is_family_class(type(value))


def is_family_class(value: Any) -> bool:
    return isinstance(value, type) and any(base.__name__ == "rv_generic" for base in value.__mro__)


def is_frozen(value: Any) -> bool:
    """Whether the value is what a family gives for its shapes, such as stats.gamma(2.5)."""
    return is_family(getattr(value, "dist", None))


def is_discrete(value: Any) -> bool:
    """Whether the value, which may be a family or a distribution of any of SciPy's kinds, is discrete."""
    if hasattr(value, "icdf"):  # A random variable class has both a pdf and a pmf.
        return any("Discrete" in base.__name__ for base in type(value).__mro__)
    return hasattr(value.dist if is_frozen(value) else value, "pmf")


def as_call(frozen: Any) -> str:
    """A frozen distribution as a call of its family, such as gamma(2.5)."""
    given = [*map(str, frozen.args), *(f"{name}={value}" for name, value in frozen.kwds.items())]
    return f"{frozen.dist.name}({', '.join(given)})"


def as_source(frozen: Any) -> str | None:
    """That call as source, or None unless the family is in scipy.stats and its arguments are numbers."""
    numbers_only = all(isinstance(value, int | float) for value in (*frozen.args, *frozen.kwds.values()))
    in_scipy = type(getattr(sys.modules["scipy.stats"], frozen.dist.name, None)) is type(frozen.dist)
    return re.sub(r"\binf\b", "np.inf", as_call(frozen)) if numbers_only and in_scipy else None


def _choices(family: Any, name: str) -> list[Scalar]:
    """The ranges that a shape may have, with the likeliest first."""
    count, chance = kinds.count(*kinds.MODEST_COUNT), kinds.probability(*kinds.MODEST_PROBABILITY)
    positive, real = kinds.positive(*kinds.MODEST_SHAPE), kinds.real(*kinds.MODEST_REAL)
    if is_discrete(family) and name in (*COUNTS, *CHANCES):
        return [count if name in COUNTS else chance, positive]
    return [real, positive, kinds.positive(1.5, 10), chance, count]


def shapes(family: Any) -> dict[str, Domain]:
    """Guess a modest range for each shape, by asking the family's `_argcheck` which values it accepts.

    We take the first combination of ranges that is accepted at all their ends and examples. Failing that, we
    take the first that is accepted at its examples.
    """
    names = [name.strip() for name in (family.shapes or "").split(",") if name.strip()]

    def accepts(values: Any) -> bool:
        with contextlib.suppress(Exception):
            return bool(family._argcheck(*values))
        return False

    def accepts_throughout(domains: tuple[Scalar, ...]) -> bool:
        values = [(domain.low, domain.high, domain.example) for domain in domains]
        return all(map(accepts, itertools.product(*values)))

    def accepts_examples(domains: tuple[Scalar, ...]) -> bool:
        return accepts([domain.example for domain in domains])

    combinations = itertools.product(*(_choices(family, name) for name in names))
    tried = list(itertools.islice(combinations, MOST_TRIED))
    found = next(itertools.chain(filter(accepts_throughout, tried), filter(accepts_examples, tried)), None)
    if found is None:
        raise UsageError(
            f"{family.name} accepts none of the usual values for {', '.join(names)}: declare their ranges, "
            f'as in distribution(params={{"{names[0]}": distcheck.positive(20, 50)}})({family.name})'
        )
    examples = [domain.example for domain in found]
    return {
        name: kinds.count(*kinds.MODEST_COUNT) if _is_count(family, examples, index) else domain
        for index, (name, domain) in enumerate(zip(names, found, strict=True))
    }


def _is_count(family: Any, examples: list[float], index: int) -> bool:
    """Whether the masses of a discrete family total 1 at whole values of one shape, and not between them.

    Few families refuse a fraction where they mean a count, and they must not be accused for it.
    """

    def totals_one(value: float) -> bool:
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            masses = family.pmf(SUMMED_COUNTS, *examples[:index], value, *examples[index + 1 :])
            return bool(abs(masses.sum() - 1) < 1e-9)
        return False

    return is_discrete(family) and all(map(totals_one, (3, 4))) and not totals_one(3.5)


def defined_names(frozen: Any, *, include_scipy: bool) -> set[str]:
    """The attributes that the family's classes define, apart from SciPy's generic bases.

    A user's class may derive from one of SciPy's own families, which counts only with `include_scipy`.
    """
    classes = [kind for kind in type(frozen.dist).__mro__ if not _is_base(kind)]
    if not include_scipy:
        classes = [kind for kind in classes if not kind.__module__.startswith("scipy.")]
    return {name for kind in classes for name in vars(kind)}


def methods_with_formulas(frozen: Any, *, include_scipy: bool) -> set[str]:
    """The methods for which the family has a formula. SciPy's generic ones are slow and approximate."""
    family, names = frozen.dist, defined_names(frozen, include_scipy=include_scipy)
    density = "pmf" if is_discrete(family) else "pdf"
    formulas = FORMULAS | {"pdf": f"_{density}", "logpdf": f"_log{density}"}
    found = {method for method, formula in formulas.items() if formula in names}
    # A user's class may override the public method in place of the private one.
    public = {method: formula[1:] for method, formula in formulas.items()} | PUBLIC_STATISTICS
    own_names = defined_names(frozen, include_scipy=False)
    found |= {method for method, name in public.items() if name in own_names}
    if "_stats" in names:  # It gives the four MOMENTS, with None for each that it leaves to SciPy.
        values, _, _ = family._parse_args(*frozen.args, **frozen.kwds)
        asked = {"moments": "mvsk"} if "moments" in inspect.signature(family._stats).parameters else {}
        given: Any = MOMENTS  # If the call fails, all four count, so that the audit reports the failure.
        with contextlib.suppress(Exception):
            given = family._stats(*values, **asked)
        found |= {method for method, value in zip(MOMENTS, given, strict=False) if value is not None}
    if "_munp" in names:  # It gives the raw moments, from which SciPy works out all four.
        found.update(MOMENTS)
    return found
