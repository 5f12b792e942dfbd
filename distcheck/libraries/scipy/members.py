"""SciPy's own families outside the catalog: ranges from their metadata, and the calls that are judged.

An audit of all of scipy.stats meets about a hundred classic families, such as stats.burr, for which distcheck
has no exact values. SciPy's adapter calls `shapes` for the ranges of their parameters, and `with_templates`
for their calls. A *template* is the Python source of a call, in which a name in braces stands for a value
that is filled in later: `{x}` for the points, or for the order of a moment.
"""

from __future__ import annotations

import itertools
import math
from dataclasses import replace
from typing import Any

from distcheck.domains import Domain, Positive, Real, Scalar, count
from distcheck.libraries.scipy import classic
from distcheck.libraries.scipy.catalog import classic_methods
from distcheck.libraries.scipy.fits import with_fit
from distcheck.libraries.templates import fill
from distcheck.model.implementation import PLACED, Implementation
from distcheck.model.methods import FOLLOWING, METHODS

LEAST, MOST, MOST_REAL = 0.1, 100, 10
"""A shape with no upper limit ranges from LEAST above its lower limit to MOST, or within MOST_REAL of 0 if it
can be negative. Most shapes are exponents, as c is in x ** c. Over these ranges such a power already takes
most of the values that floats can hold, so wider ranges would mostly find overflow."""
MARGIN_PARTS = 100
"""A shape with two limits keeps one part in this many of their distance away from each."""
EXAMPLE_POSITION = 0.3
"""How far between two limits the search starts. At the middle, a mix-up of p with 1 - p would not show."""
EXAMPLES = (3, 5, 2, 7)
"""Where the search starts for a family's other shapes, in turn. They differ so that swapped shapes show."""
LIMIT_DECIMALS = 9
"""SciPy moves an open limit inward by one float. Rounding to these decimals gives back the limit itself."""
FOLLOWS_FROM = {
    "logpdf": ["pdf"],
    "pdf": ["logpdf"],
    "sf": ["cdf"],
    "logcdf": ["cdf", "ppf"],
    "logsf": ["cdf", "ppf"],
    "isf": ["ppf"],
    "median": ["ppf"],
    "sample": ["ppf"],
    "std": ["variance"],
}
"""SciPy's generic version of each of these takes one step from the others. A log tail looks up the median."""
LOC, SCALE = -3, 4
"""The location and the scale at which a family is compared with its standard form. One is whole and the other
a power of two, so that LOC + SCALE * x is exact for a point x of few binary digits, and SciPy recovers x."""


def _range(shape: Any, example: float) -> Scalar:
    """The range that is searched for a shape, given SciPy's `_ShapeInfo` about it."""
    low, high = (round(float(end), LIMIT_DECIMALS) for end in shape.domain)
    # Rounding changed the open limits, so those that SciPy's domain still has are valid values.
    closed = tuple(end for end in (low, high) if end in shape.domain and math.isfinite(end))
    if shape.integrality:
        return count(int(max(low, 1)), MOST)
    if math.isfinite(high):
        margin = (high - low) / MARGIN_PARTS
        example = round(low + EXAMPLE_POSITION * (high - low), LIMIT_DECIMALS)
        return Real(low + margin, high - margin, example, boundary=closed, single=None)
    if low < 0:  # The range is a tenth as large as that of a positive shape, and so is the example.
        return Real(max(low + LEAST, -MOST_REAL), MOST_REAL, example / 10, boundary=closed, single=None)
    return Positive(low + LEAST, MOST, example, boundary=closed, single=None)


def shapes(family: Any) -> dict[str, Domain]:
    """Ranges within the domains that the family states for fitting. Releases before 1.9 state none."""
    if not hasattr(family, "_shape_info"):
        return classic.shapes(family)
    examples = itertools.cycle(EXAMPLES)
    return {shape.name: _range(shape, next(examples)) for shape in family._shape_info()}


def _arguments(*parts: str) -> str:
    return ", ".join(part for part in parts if part)


def _standard_moment(call: str, scale: int) -> str:
    """The template of E[X^n], given the `call` for a raw moment of Y = LOC + scale X.

    E[X^n] is E[(Y - LOC)^n] / scale^n, which the binomial theorem expands into the raw moments of Y.
    """
    n = "{x}"
    # np.poly gives the coefficients of the polynomial with these roots, (y - LOC)^n, from y^n down.
    coefficients = f"np.poly([{LOC}] * {n})"
    raw_moments = f"[{fill(call, x='order')} for order in range({n}, -1, -1)]"
    return f"np.dot({coefficients}, {raw_moments}) / {scale} ** {n}"


def _standardised(method: str, call: str, scale: int) -> str:
    """The template of a method of the standard law X, given the `call` of that method for LOC + scale X."""
    if METHODS[method].role == "moment":
        return _standard_moment(call, scale)
    if METHODS[method].located:  # Its answer is a value of the variable, as a quantile or a draw is.
        return f"({call} + {-LOC}) / {scale}"
    at_moved_points = fill(call, x=f"{LOC} + {scale} * np.asarray({{x}})")
    corrections = {
        "pdf": f" * {scale}",
        "logpdf": f" + np.log({scale})",
        "variance": f" / {scale**2}",
        "std": f" / {scale}",
        "entropy": f" - np.log({scale})",
    }
    return at_moved_points + corrections.get(method, "")


def _quick_methods(frozen: Any) -> set[str]:
    """The methods that rest on the family's own formulas, and not on numerical integration or roots."""
    own = classic.methods_with_formulas(frozen, include_scipy=True)
    if "_munp" in classic.defined_names(frozen, include_scipy=True):  # This is the formula for raw moments.
        own.add("moment")
    return own | {method for method, sources in FOLLOWS_FROM.items() if own.issuperset(sources)}


def with_templates(binding: Implementation, frozen: Any, discrete: bool) -> Implementation:
    """Give a family's record the calls of the methods that are judged.

    The record arrives with source that freezes the family, such as "stats.burr({c}, {d})", and `frozen` is
    such an object. The templates pass the shapes to each method instead, which is faster. Each method also
    gets a variant that goes by way of LOC and SCALE, and that a check expects to give the same answer.
    """
    family, _, args = binding.build.removesuffix(")").partition("(")
    if discrete:  # A discrete family takes no scale.
        scale, placement = 1, f"loc={LOC}"
    else:
        scale, placement = SCALE, f"loc={LOC}, scale={SCALE}"
    quick = _quick_methods(frozen)
    standard = classic_methods(family, args, discrete)
    placed = classic_methods(family, _arguments(args, placement), discrete)
    # A generic sampler only calls ppf, with a search for each draw. The others need a reference to be judged.
    slow = [method for method in standard if method not in (*quick, "sample", *FOLLOWING)]
    generic = slow if binding.reference else []
    judged = {*quick, *generic}
    if "ppf" in quick:
        judged.add("interval")
    if binding.reference:
        judged.add("support")
    bound = replace(
        binding,
        generic=tuple(generic),
        templates={method: template for method, template in standard.items() if method in judged},
        variants={PLACED + method: _standardised(method, placed[method], scale) for method in sorted(quick)},
        build="",
        left_out=tuple(method for method in standard if method not in judged),
    )
    # A fit calls the density hundreds of times, so that has to be a formula.
    return with_fit(bound, family) if "logpdf" in quick and not discrete else bound
