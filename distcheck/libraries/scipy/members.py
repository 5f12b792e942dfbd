"""SciPy's own families outside the catalog: ranges from their metadata, and the calls that are judged."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace
from typing import Any

from distcheck.domains import Domain, Positive, Real, Scalar, count
from distcheck.libraries.scipy import classic
from distcheck.libraries.scipy.catalog import classic_methods
from distcheck.libraries.templates import fill
from distcheck.model.implementation import PLACED, Implementation
from distcheck.model.methods import METHODS

LEAST, MOST, MOST_REAL = 0.1, 100, 10
"""The ordinary range of a shape. Most shapes are exponents, so the law already spans most of the floats."""
EXAMPLES = (3, 5, 2, 7)
LOC, SCALE = -3, 4
"""The location and the scale at which a family is tried. They move a point of few digits with no rounding."""


def _range(shape: Any, example: float) -> Scalar:
    low, high = (round(float(end), 9) for end in shape.domain)  # SciPy moves an open end inward.
    closed = tuple(end for end in (low, high) if end in shape.domain and math.isfinite(end))
    if shape.integrality:
        return count(int(max(low, 1)), MOST)
    if math.isfinite(high):
        margin = (high - low) / 100
        return Real(low + margin, high - margin, round(low + 0.3 * (high - low), 9), closed, None)
    if low < 0:
        return Real(max(low + LEAST, -MOST_REAL), MOST_REAL, example / 10, closed, None)
    return Positive(low + LEAST, MOST, example, closed, None)


def shapes(family: Any) -> dict[str, Domain]:
    """Ranges within the domains that the family states for fitting. Releases before 1.9 state none."""
    if not hasattr(family, "_shape_info"):
        return classic.shapes(family)
    examples = itertools.cycle(EXAMPLES)
    return {shape.name: _range(shape, next(examples)) for shape in family._shape_info()}


def _methods(family: str, args: str, discrete: bool) -> dict[str, str]:
    moment = f"{family}.moment({', '.join(filter(None, ['{x}', args]))})"
    return classic_methods(family, args, discrete) | {"moment": moment}


def _moved_back(method: str, call: str, scale: int) -> str:
    """Source for a method of the standard law, in terms of a `call` of the law at LOC and `scale`."""
    row = METHODS[method]
    if row.role == "moment":
        raw = f"[{fill(call, x='order')} for order in range({{x}}, -1, -1)]"
        return f"np.dot(np.poly([{LOC}] * {{x}}), {raw}) / {scale} ** {{x}}"
    if row.located:
        return f"({call} + {-LOC}) / {scale}"
    call = fill(call, x=f"{LOC} + {scale} * np.asarray({{x}})")
    factors = {"pdf": f" * {scale}", "variance": f" / {scale**2}", "std": f" / {scale}"}
    terms = {"logpdf": f" + np.log({scale})", "entropy": f" - np.log({scale})"}
    return call + (factors | terms).get(method, "")


def unfrozen(binding: Implementation, frozen: Any, discrete: bool) -> Implementation:
    """Call the family without freezing it, which is faster, and judge only the formulas that it defines."""
    family, _, args = binding.build.removesuffix(")").partition("(")
    own = classic.defined(frozen, stock=True)
    own |= {"sf"} if "cdf" in own else set()
    own |= {"moment"} if "_munp" in classic.own_names(frozen, stock=True) else set()
    usual, scale = _methods(family, args, discrete), 1 if discrete else SCALE
    place = f"loc={LOC}" if discrete else f"loc={LOC}, scale={scale}"
    placed = _methods(family, ", ".join(filter(None, [args, place])), discrete)
    return replace(
        binding,
        templates={method: template for method, template in usual.items() if method in own},
        variants={PLACED + method: _moved_back(method, placed[method], scale) for method in own},
        build="",
        left_out=tuple(method for method in usual if method not in own),
    )
