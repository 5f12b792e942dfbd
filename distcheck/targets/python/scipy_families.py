"""SciPy's own families outside the catalog: ranges from their metadata, and the calls that are judged."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace
from typing import Any

from distcheck.adapters import scipy
from distcheck.adapters.table import PLACED, Binding
from distcheck.domains import Domain, Positive, Real, Scalar, count
from distcheck.model.methods import METHODS
from distcheck.targets.python import scipy_classes
from distcheck.targets.source import fill

LEAST, MOST, MOST_REAL = 0.1, 100, 10
"""The ordinary range of a shape. Most are exponents, so this already spans most of the floats."""
EXAMPLES = (3, 5, 2, 7)
LOC, SCALE = -3, 4
"""A point with few digits is moved by these, and moved back, with no rounding."""


def _range(shape: Any, example: float) -> Scalar:
    low, high = (round(float(end), 9) for end in shape.domain)  # SciPy moves an open end in by one float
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
    """Ranges within the domains that it states for fitting, which releases before 1.9 do not."""
    if not hasattr(family, "_shape_info"):
        return scipy_classes.shapes(family)
    examples = itertools.cycle(EXAMPLES)
    return {shape.name: _range(shape, next(examples)) for shape in family._shape_info()}


def _methods(family: str, args: str, discrete: bool) -> dict[str, str]:
    moment = f"{family}.moment({', '.join(filter(None, ['{x}', args]))})"
    return scipy.classic_methods(family, args, discrete) | {"moment": moment}


def _moved_back(method: str, call: str, scale: int) -> str:
    """The value of the standard law, from a `call` of the one at LOC and `scale`."""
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


def bound(binding: Binding, family: str, args: str, frozen: Any, discrete: bool) -> Binding:
    """It is called unfrozen, and answers for the formulas that it has of its own."""
    own = scipy_classes.defined(frozen, stock=True)
    own |= {"sf"} if "cdf" in own else set()
    own |= {"moment"} if "_munp" in scipy_classes.own_names(frozen, stock=True) else set()
    usual, scale = _methods(family, args, discrete), 1 if discrete else SCALE
    place = f"loc={LOC}" if discrete else f"loc={LOC}, scale={scale}"
    placed = _methods(family, ", ".join(filter(None, [args, place])), discrete)
    return replace(
        binding,
        methods={method: template for method, template in usual.items() if method in own},
        variants={PLACED + method: _moved_back(method, placed[method], scale) for method in own},
        build="",
        left_out=tuple(method for method in usual if method not in own),
    )
