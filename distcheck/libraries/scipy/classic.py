"""What a subclass of rv_continuous or rv_discrete says of itself: its shapes, and the formulas it defines."""

from __future__ import annotations

import contextlib
import inspect
import itertools
import re
import sys
from typing import Any

from distcheck import domains as kinds
from distcheck.domains import Domain, Scalar
from distcheck.errors import UsageError

FORMULAS = {
    **{name: f"_{name}" for name in ("cdf", "sf", "logcdf", "logsf", "ppf", "isf", "entropy")},
    "sample": "_rvs",
}
MOMENTS = ("mean", "variance", "skewness", "kurtosis")
COUNTS, CHANCES = ("n", "N", "M"), ("p",)
"""What SciPy's discrete families call such shapes. The name is all we have of a subclass's shape."""
MOST_TRIED = 500


def _is_base(kind: type) -> bool:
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
    """Whether any family or distribution of SciPy's is discrete."""
    if hasattr(value, "icdf"):  # A random variable class has both a pdf and a pmf.
        return any("Discrete" in base.__name__ for base in type(value).__mro__)
    return hasattr(value.dist if is_frozen(value) else value, "pmf")


def written(frozen: Any) -> str:
    """A frozen distribution as a call of its family, such as gamma(2.5)."""
    given = [*map(str, frozen.args), *(f"{name}={value}" for name, value in frozen.kwds.items())]
    return f"{frozen.dist.name}({', '.join(given)})"


def stock_source(frozen: Any) -> str | None:
    """The same call as source, if the family is one of scipy.stats and the arguments are plain numbers."""
    plain = all(isinstance(value, int | float) for value in (*frozen.args, *frozen.kwds.values()))
    stock = type(getattr(sys.modules["scipy.stats"], frozen.dist.name, None)) is type(frozen.dist)
    return re.sub(r"\binf\b", "np.inf", written(frozen)) if plain and stock else None


def _choices(family: Any, name: str) -> list[Scalar]:
    """The ranges that a shape may have, with the likeliest first."""
    count, chance = kinds.count(*kinds.MODEST_COUNT), kinds.probability(*kinds.MODEST_PROBABILITY)
    positive, real = kinds.positive(*kinds.MODEST_SHAPE), kinds.real(*kinds.MODEST_REAL)
    if is_discrete(family) and name in (*COUNTS, *CHANCES):
        return [count if name in COUNTS else chance, positive]
    return [real, positive, kinds.positive(1.5, 10), chance, count]


def shapes(family: Any) -> dict[str, Domain]:
    """Modest ranges that the family's own check accepts at their ends, or failing that at their examples."""
    names = [name.strip() for name in (family.shapes or "").split(",") if name.strip()]

    def accepts(values: Any) -> bool:
        with contextlib.suppress(Exception):
            return bool(family._argcheck(*values))
        return False

    def throughout(domains: tuple[Scalar, ...]) -> bool:
        inner = [(domain.low, domain.high, domain.example) for domain in domains]
        return all(map(accepts, itertools.product(*inner)))

    choices = list(
        itertools.islice(itertools.product(*(_choices(family, name) for name in names)), MOST_TRIED)
    )
    fitting = itertools.chain(
        filter(throughout, choices), (c for c in choices if accepts([d.example for d in c]))
    )
    if (found := next(fitting, None)) is None:
        raise UsageError(
            f"{family.name} accepts none of the usual values for {', '.join(names)}: declare their ranges, "
            f'as in distribution(params={{"{names[0]}": distcheck.positive(20, 50)}})({family.name})'
        )
    return dict(zip(names, found, strict=True))


def own_names(frozen: Any, stock: bool) -> set[str]:
    """The names that the family's classes define. Those of SciPy's own families count only with `stock`."""
    bases = (kind for kind in type(frozen.dist).__mro__ if not _is_base(kind))
    return {
        name for kind in bases if stock or not kind.__module__.startswith("scipy.") for name in vars(kind)
    }


def defined(frozen: Any, stock: bool) -> set[str]:
    """The methods with formulas of their own. SciPy's generic ones are slow and approximate."""
    family, names = frozen.dist, own_names(frozen, stock)
    density = "pmf" if is_discrete(family) else "pdf"
    formulas = FORMULAS | {"pdf": f"_{density}", "logpdf": f"_log{density}"}
    found = {method for method, formula in formulas.items() if formula in names}
    if "_stats" in names:  # It gives None for a moment that it leaves to SciPy.
        values, _, _ = family._parse_args(*frozen.args, **frozen.kwds)
        asked = {"moments": "mvsk"} if "moments" in inspect.signature(family._stats).parameters else {}
        given: Any = MOMENTS
        with contextlib.suppress(Exception):  # The audit will report the failure.
            given = family._stats(*values, **asked)
        found |= {method for method, value in zip(MOMENTS, given, strict=False) if value is not None}
    return found | ({*MOMENTS} if "_munp" in names else set())
