"""The functions that a reference may call, under the names that NumPy and scipy.special give them.

Each takes and returns balls, flint's numbers with a radius that encloses the truth. Those in `MAPS` also take
a law, and then give the law of that function of its variable.
"""

import functools
import operator
from collections.abc import Callable

from flint import arb, ctx

from distcheck.catalog.balls import INF, NAN, is_infinite
from distcheck.catalog.composed import Map
from distcheck.catalog.special import IncompleteBeta, IncompleteGamma, hypergeometric, zeta_tail
from distcheck.catalog.special.accuracy import within
from distcheck.catalog.special.elementary import (
    log,
    log1p,
    log1p_exp,
    log_beta,
    log_sum,
    power,
    xlog1py,
    xlogy,
)
from distcheck.catalog.special.gaussian import log_normal_cdf, normal_sf


def _expit(x: arb) -> arb:
    return (-log1p_exp(-x)).exp()


def _log1m_exp(x: arb) -> arb:
    """log(1 - exp(-x)), for x >= 0."""
    return log1p(-(-x).exp()) if x > 1 else log(-(-x).expm1())


def _exprel(x: arb) -> arb:
    """expm1(x) / x, which is 1 at 0."""
    return 1 + within(x) if x.contains(0) and abs(x) < 1 else x.expm1() / x


def _logit(p: arb) -> arb:
    return log(p) - log1p(-p)


def _log_gamma(x: arb) -> arb:
    if x > 0:
        return x.lgamma()
    return INF if x.is_integer() else abs(x.gamma()).log()


def _log_beta(a: arb, b: arb) -> arb:
    return log_beta(a, b) if a > 0 and b > 0 else _log_gamma(a) + _log_gamma(b) - _log_gamma(a + b)


def _binomial(n: arb, k: arb) -> arb:
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _erfc(x: arb) -> arb:
    return 2 * normal_sf(x * arb(2).sqrt())


def _inverse_normal_cdf(p: arb) -> arb:
    return -arb(2).sqrt() * (2 * p).erfcinv()


def _remainder(a: arb, b: arb) -> arb:
    return a - b * (a / b).floor()


@functools.lru_cache(maxsize=16)
def _incomplete(precision: int, *shapes: tuple[arb, arb]) -> IncompleteGamma | IncompleteBeta:
    """The function for some shapes, each as its midpoint and radius. It is kept for its cached series."""
    balls = [arb(*shape) for shape in shapes]
    return IncompleteGamma(*balls) if len(balls) == 1 else IncompleteBeta(*balls)


def _incomplete_tails(shapes: tuple[arb, ...], x: arb, top: arb) -> tuple[arb, arb]:
    """The regularized incomplete gamma or beta function and its complement, on a range that ends at `top`."""
    if not all(0 < shape < INF for shape in shapes):
        return NAN, NAN
    if x.is_zero() or x == top:
        return arb(x == top), arb(x.is_zero())
    if not 0 < x < top:
        return NAN, NAN
    function = _incomplete(ctx.prec, *((shape.mid(), shape.rad()) for shape in shapes))
    return function.tails(x) if isinstance(function, IncompleteGamma) else function.tails(x, 1 - x)


def _hurwitz_zeta(s: arb, start: arb | int = 1) -> arb:
    return zeta_tail(s, arb(start)) if s > 1 and start > 0 else NAN


def _bessel_i(order: arb, x: arb) -> arb:
    return hypergeometric.scaled_bessel_i(order, x) * abs(x).exp()


def _bessel_k(order: arb, x: arb) -> arb:
    return hypergeometric.scaled_bessel_k(order, x) * (-x).exp()


def _of_order(function: Callable[[arb, arb], arb], order: int) -> Callable[[arb], arb]:
    return lambda x: function(arb(order), x)


def _rounded(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    return lambda x: x if is_infinite(x) else function(x)


CONSTANTS: dict[str, Callable[[], arb]] = {
    "pi": arb.pi,
    "e": arb.const_e,
    "euler_gamma": arb.const_euler,
    "inf": lambda: INF,
}
_OF_ONE: dict[str, Callable[[arb], arb]] = {
    **{name: getattr(arb, name) for name in ("exp", "expm1", "sqrt", "sin", "cos", "tan", "sinh", "cosh")},
    **{f"arc{name}": getattr(arb, f"a{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{
        name: getattr(arb, name)
        for name in ("tanh", "erf", "erfinv", "erfcinv", "gamma", "rgamma", "digamma")
    },
    "abs": abs,
    "sign": arb.sgn,
    "floor": _rounded(arb.floor),
    "ceil": _rounded(arb.ceil),
    "square": lambda x: x * x,
    "cbrt": lambda x: x.sgn() * abs(x).root(3),
    "log": log,
    "log1p": log1p,
    "log2": lambda x: log(x) / arb.const_log2(),
    "log10": lambda x: log(x) / arb.const_log10(),
    "exp2": lambda x: 2**x,
    "sinc": arb.sinc_pi,
    "expit": _expit,
    "logit": _logit,
    "log_expit": lambda x: -log1p_exp(-x),
    "softplus": log1p_exp,
    "log1mexp": _log1m_exp,
    "exprel": _exprel,
    "gammaln": _log_gamma,
    "factorial": lambda n: (n + 1).gamma(),
    "erfc": _erfc,
    "erfcx": lambda x: _erfc(x) * (x * x).exp(),
    "ndtr": lambda x: normal_sf(-x),
    "log_ndtr": log_normal_cdf,
    "ndtri": _inverse_normal_cdf,
    "exp1": lambda x: x.expint(1),
    "expi": arb.ei,
    **{f"i{order}": _of_order(_bessel_i, order) for order in (0, 1)},
    **{f"k{order}": _of_order(_bessel_k, order) for order in (0, 1)},
    **{f"i{order}e": _of_order(hypergeometric.scaled_bessel_i, order) for order in (0, 1)},
    **{f"k{order}e": _of_order(hypergeometric.scaled_bessel_k, order) for order in (0, 1)},
}
FUNCTIONS: dict[str, tuple[tuple[int, ...], Callable[..., arb]]] = {
    **{name: ((1,), function) for name, function in _OF_ONE.items()},
    "power": ((2,), power),
    "mod": ((2,), _remainder),
    "minimum": ((2,), arb.min),
    "maximum": ((2,), arb.max),
    "clip": ((3,), lambda x, low, high: x.max(low).min(high)),
    "hypot": ((2,), lambda a, b: (a * a + b * b).sqrt()),
    "arctan2": ((2,), arb.atan2),
    "logaddexp": ((2,), lambda a, b: log_sum([a, b])),
    "xlogy": ((2,), xlogy),
    "xlog1py": ((2,), xlog1py),
    "beta": (
        (2,),
        lambda a, b: _log_beta(a, b).exp() if a > 0 and b > 0 else a.gamma() * b.gamma() / (a + b).gamma(),
    ),
    "betaln": ((2,), _log_beta),
    "binom": ((2,), _binomial),
    "poch": ((2,), arb.rising),
    "zeta": ((1, 2), _hurwitz_zeta),
    "gammainc": ((2,), lambda a, x: _incomplete_tails((a,), x, INF)[0]),
    "gammaincc": ((2,), lambda a, x: _incomplete_tails((a,), x, INF)[1]),
    "betainc": ((3,), lambda a, b, x: _incomplete_tails((a, b), x, arb(1))[0]),
    "betaincc": ((3,), lambda a, b, x: _incomplete_tails((a, b), x, arb(1))[1]),
    "iv": ((2,), _bessel_i),
    "kv": ((2,), _bessel_k),
    "ive": ((2,), hypergeometric.scaled_bessel_i),
    "kve": ((2,), hypergeometric.scaled_bessel_k),
    "hyp0f1": ((2,), hypergeometric.hyp0f1),
    "hyp1f1": ((3,), hypergeometric.hyp1f1),
    "hyp2f1": ((4,), hypergeometric.hyp2f1),
    "hyperu": ((3,), hypergeometric.hyperu),
}
"""Each function, after the numbers of arguments that it can take."""
COSTLY = (
    *("gammainc", "gammaincc", "betainc", "betaincc", "hyp0f1", "hyp1f1", "hyp2f1", "hyperu"),
    *("iv", "ive", "i0", "i0e", "i1", "i1e", "kv", "kve", "k0", "k0e", "k1", "k1e"),
)
"""The functions that take ten times as long as the others, or more."""
SYNONYMS = {
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    **dict.fromkeys(("lgamma", "loggamma"), "gammaln"),
    **dict.fromkeys(("absolute", "fabs"), "abs"),
    "pow": "power",
    "min": "minimum",
    "max": "maximum",
    "comb": "binom",
    "psi": "digamma",
    "kn": "kv",
}
"""Other names that Python, its math module or those libraries have for the same functions."""


def _map(
    name: str, inverse: str, log_slope: Callable[[arb], arb], low: arb | int = -INF, high: arb | int = INF
) -> Map:
    return Map(name, _OF_ONE[name], _OF_ONE[inverse], log_slope, domain=(low, high))


MAPS = {
    each.name: each
    for each in (
        _map("exp", "log", lambda y: -log(y)),
        _map("log", "exp", operator.pos, low=0),
        _map("expm1", "log1p", lambda y: -log1p(y)),
        _map("log1p", "expm1", operator.pos, low=-1),
        _map("expit", "logit", lambda y: -log(y) - log1p(-y)),
        _map("logit", "expit", lambda y: -log1p_exp(y) - log1p_exp(-y), low=0, high=1),
        _map("tanh", "arctanh", lambda y: -log1p(y) - log1p(-y)),
        _map("sinh", "arcsinh", lambda y: -(y * y).log1p() / 2),
        _map("arcsinh", "sinh", lambda y: log1p_exp(-2 * y) + y - arb.const_log2()),
        Map("softplus", log1p_exp, lambda y: y + _log1m_exp(y), lambda y: -_log1m_exp(y)),
    )
}
