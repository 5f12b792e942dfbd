"""Converts between the catalog's parameters and a library's own, such as a rate and a scale.

The catalog's are called params, and the library's are called inputs. The formulas of a `Conversion` are
evaluated in ball arithmetic, where a ball is a number of high precision with a bound on its error. So the
only rounding that matters is the last one, to a float.
"""

import functools
import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from distcheck.domains import Domain, Params, Probability, Simplex
from distcheck.model.implementation import Conversion
from distcheck.model.precision import Precision
from distcheck.model.source import evaluate
from distcheck.search.space import each

BITS = 1200
"""The working precision, which is enough to tell 1 from 1 less the smallest float."""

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
    return {name: v.tolist() if isinstance(v, np.ndarray) else arb(v) for name, v in values.items()}


def _ball(value: Any) -> arb:
    return arb(fmpq(value.numerator, value.denominator) if isinstance(value, Fraction) else value)


def _float(ball: arb) -> float:
    """The nearest float, or NaN on overflow, since an infinite parameter can be a valid one."""
    value = float(ball)
    return math.nan if math.isinf(value) and ball.is_finite() else value


def to_inputs(conversion: Conversion, params: Params) -> Params:
    """The library's inputs for the catalog's parameters, not yet rounded to its dtype."""
    if not conversion.inputs:
        return params
    with ctx.workprec(BITS):
        converted = _evaluate(conversion.inputs, {name: each(_ball, v) for name, v in params.items()})
    kept = {name: value for name, value in params.items() if name not in conversion.params}
    return kept | {name: each(_float, value) for name, value in converted.items()}


def to_exact(conversion: Conversion, names: list[str], balls: Params) -> Params:
    """The catalog's parameters `names`, from the inputs as balls."""
    values = balls | _evaluate(conversion.params, balls)
    return {name: values[name] for name in names}


def to_params(
    conversion: Conversion, domains: Mapping[str, Domain], inputs: Params, precision: Precision
) -> Params:
    """The catalog's parameters as floats, without the digits that only the conversion's rounding added."""

    def tidy(domain: Domain, ball: arb) -> float:
        value = _float(ball)
        rounded = float(f"{value:.{precision.digits - 1}g}")
        if isinstance(domain, Probability | Simplex) and 0 < ball < 1 and not 0 < rounded < 0.999:
            # Probabilities of 0 and 1 are special cases, so one that is only near them must stay so.
            return min(max(value, math.ulp(0)), math.nextafter(1, 0))
        return rounded if math.isfinite(rounded) else value

    params = {name: inputs[name] for name in domains if name not in conversion.params}
    with ctx.workprec(BITS):
        balls = {name: each(_ball, value) for name, value in inputs.items()} if conversion.params else {}
        for name, value in _evaluate(conversion.params, balls).items():
            params[name] = each(functools.partial(tidy, domains[name]), value)
    return {name: params[name] for name in domains}
