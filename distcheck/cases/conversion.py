"""Between the catalog's parameters and a library's own, exactly."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from distcheck.adapters.table import Conversion
from distcheck.cases.source import evaluate
from distcheck.domains import Params
from distcheck.evidence.precision import Precision
from distcheck.search.space import each

BITS = 1200
"""Enough to tell 1 from 1 less the smallest float."""

_FUNCTIONS = {
    "exp": lambda v: v.exp() if v.is_finite() or v < 0 else v,
    "expm1": lambda v: v.expm1(),
    "log": lambda v: arb.neg_inf() if v.is_zero() else v.log(),
    "log1p": lambda v: arb.neg_inf() if v == -1 else v.log1p(),
    "sqrt": lambda v: v.sqrt(),
}
_NAMESPACE = {name: np.frompyfunc(function, 1, 1) for name, function in _FUNCTIONS.items()} | {"sum": np.sum}


def _evaluate(formulas: Mapping[str, str], balls: Params) -> Params:
    scope = {name: np.array(v, dtype=object) if isinstance(v, list) else v for name, v in balls.items()}
    values = {name: evaluate(source, **_NAMESPACE, **scope) for name, source in formulas.items()}
    return {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in values.items()}


def _ball(value: Any) -> arb:
    return arb(fmpq(value.numerator, value.denominator) if isinstance(value, Fraction) else value)


def _float(ball: arb) -> float:
    """The nearest float, except that a probability is never rounded onto 0 or 1, which are special."""
    value = float(ball)
    return math.nextafter(value, 0.5) if value in (0, 1) and ball > 0 and ball < 1 else value


def to_inputs(conversion: Conversion, params: Params) -> Params:
    """What the library takes, before rounding to its dtype."""
    if not conversion.inputs:
        return params
    with ctx.workprec(BITS):
        converted = _evaluate(conversion.inputs, {name: each(_ball, v) for name, v in params.items()})
    kept = {name: value for name, value in params.items() if name not in conversion.params}
    return kept | {name: each(float, value) for name, value in converted.items()}


def to_exact(conversion: Conversion, names: list[str], balls: Params) -> Params:
    """The catalog's parameters `names`, from the inputs as balls."""
    values = balls | _evaluate(conversion.params, balls)
    return {name: values[name] for name in names}


def to_params(conversion: Conversion, names: list[str], inputs: Params, precision: Precision) -> Params:
    """The catalog's parameters as floats, without the digits that only the conversion's rounding added."""

    def tidy(ball: arb) -> float:
        value = _float(ball)
        rounded = float(f"{value:.{precision.digits - 1}g}")
        return value if 0.999 < value < 1 or not math.isfinite(rounded) else rounded

    if not conversion.params:
        return {name: inputs[name] for name in names}
    with ctx.workprec(BITS):
        exact = _evaluate(conversion.params, {name: each(_ball, value) for name, value in inputs.items()})
        return {name: each(tidy, exact[name]) if name in exact else inputs[name] for name in names}
