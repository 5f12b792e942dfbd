"""Families that are given as text: those of the catalog that take a few lines, and the references of users.

A `Formula` has the text, which `expressions/` translates. It is either a law that is composed from other
families, or a log density with whatever closed forms it has. `Defined` makes a family of it.
"""

import functools
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from flint import arb, ctx

from distcheck.catalog import composed
from distcheck.catalog.balls import NAN, NoLaw, Unanswerable
from distcheck.catalog.expressions.translate import Expression, kind_of
from distcheck.catalog.integration import Integrand, Table
from distcheck.catalog.univariate import INTEGRATED_BITS, INTEGRATED_PRECISIONS, Univariate
from distcheck.domains import Params

END_ROUNDING = 2**-50
"""An end of the support that is given as a float may be this far, relatively, from the formula's own."""
EXPRESSIONS_KEPT = 4096
LAWS_KEPT = 256
"""Cases that differ only in location and scale share one law, with its integrals."""


@dataclass(frozen=True)
class Formula:
    """The definition of a family, in the language of `reference=`, over the family's parameters.

    All but `loc` and `scale` describe the standard variable, and the family is loc + scale times that.
    """

    definition: str
    """A law, or the log density in x."""
    on: str = "-inf, inf"
    """For a density, the ends of its support."""
    _: KW_ONLY
    normalized: bool = True
    """False for a density that is given only up to a constant."""
    cdf: str = ""
    sf: str = ""
    """If both of these are given, neither has to be taken from the other, which would cancel."""
    logcdf: str = ""
    logsf: str = ""
    """Either of these gives both tails without cancellation."""
    tails: Callable[..., tuple[arb, arb]] | None = None
    """In place of those, a function of x and of the shapes by name, for tails that are a series."""
    entropy: str = ""
    moment: str = ""
    """The raw moment of a whole `order`, which is inf if it diverges."""
    loc: str = "0"
    scale: str = "1"
    requires: str = ""
    """A condition that ties the parameters together."""


class Density(Univariate):
    """The law of a log density, with the closed forms that its family has. The rest is integrated."""

    def __init__(self, family: type["Defined"], params: Params) -> None:
        self._family, self._params, self.discrete = family, params, family.discrete
        self._kernel = family.expression("definition").function(params)
        self._normalized = family.law.normalized
        self._low, self._high = family.ends_at(params)
        if not (self._low < self._high or (self._low == self._high and self.discrete)):
            raise NoLaw("its support is empty")
        self._closed = {
            name: family.expression(name).function(params)
            for name in ("cdf", "sf", "logcdf", "logsf", "moment", "entropy")
            if getattr(family.law, name)
        }

    @cached_property
    def _landmarks(self) -> list[arb]:
        return [each.value(self._params) for each in self._family.expression("definition").landmarks]

    def landmarks(self) -> list[arb]:
        return self._landmarks

    def support(self) -> tuple[arb, arb]:
        if self.discrete or self._family.has_exact_ends:
            return self._low, self._high
        return self._unrounded(self._low), self._unrounded(self._high)

    def _unrounded(self, end: arb) -> arb:
        """The root of the formula that a rounded end stands for. Beyond that root, the formula is NaN."""
        near = (x for x in self._landmarks if end.is_finite() and abs(x - end) < abs(end) * END_ROUNDING)
        return next(near, end)

    @cached_property
    def table(self) -> Table:
        return Table(self._kernel, *self.ends, self._landmarks, self.discrete)

    @cached_property
    def _settled_log_total(self) -> arb | None:
        """None if the integral does not settle, which is kept so that no point waits for it again."""
        try:
            return arb(0) if self._normalized else self.table.log_total
        except NoLaw:
            raise
        except Unanswerable:
            return None

    @property
    def _log_total(self) -> arb:
        if self._settled_log_total is None:
            raise Unanswerable
        return self._settled_log_total

    def require_a_total(self) -> None:
        """Raises NoLaw if the density has no finite total. One that only does not settle is still a law."""
        _ = self._settled_log_total

    def logpdf(self, x: arb) -> arb:
        return self._kernel(x) - self._log_total

    def expectation(self, function: Integrand, floor: int = 0) -> arb:
        log_total, total = self._log_total, self._log_total.exp()
        return self.table.for_a_statistic(lambda x, log: function(x, log - log_total), floor * total) / total

    def _mass_beside(self, x: arb, upper: bool) -> arb:
        return self.table.mass_beside(x, upper) / self._log_total.exp()

    def tails(self, x: arb) -> tuple[arb, arb]:
        closed, family = self._closed, self._family
        if family.law.tails:
            return family.law.tails(x, **{name: self._params[name] for name in family.shapes()})
        if "cdf" in closed:
            cdf = closed["cdf"](x)
            return cdf, closed["sf"](x) if "sf" in closed else 1 - cdf
        if "logcdf" in closed:
            log = closed["logcdf"](x)
            return log.exp(), -log.expm1()
        if "logsf" in closed:
            log = closed["logsf"](x)
            return -log.expm1(), log.exp()
        return super().tails(x)

    def bulk(self) -> tuple[arb, arb]:
        # A density whose tails are series is a costly function too, and a scan would call it at huge points.
        if self._family.law.tails and "moment" in self._closed and self.central(2).is_finite():
            return self.mean(), self.central(2).sqrt()
        return super().bulk()

    def entropy(self) -> arb | None:
        return self._closed["entropy"](NAN) if "entropy" in self._closed else super().entropy()

    def _origin(self) -> arb:
        return arb(0) if "moment" in self._closed else super()._origin()

    def _moment_about_origin(self, order: int) -> arb:
        if "moment" in self._closed:
            return self._closed["moment"](arb(order))
        return super()._moment_about_origin(order)


@dataclass(frozen=True)
class _Key:
    """Balls are compared by their midpoints and radii, since an inexact one is not even equal to itself."""

    family: type["Defined"]
    precision: int
    balls: tuple[tuple[arb, arb] | str, ...]
    params: Params = field(compare=False)


@functools.lru_cache(maxsize=LAWS_KEPT)
def _standard(key: _Key) -> Univariate:
    definition = key.family.expression("definition")
    if definition.kind == "law":
        composed_law: Univariate = definition.value(key.params)
        return composed_law
    density = Density(key.family, key.params)
    density.require_a_total()
    return density


def _of_the_law(method: str) -> Callable[..., Any]:
    return lambda self, *arguments: getattr(self.unwrapped(), method)(*arguments)


class Defined(Univariate):
    """A family that states its `law`, as a `Formula`. One of counts also sets `discrete`.

    Its parameters stay in `params`, since a user may have called one of them "mean" or "support".
    """

    required = (("law",),)
    certain_bits, precisions = INTEGRATED_BITS, INTEGRATED_PRECISIONS
    law: ClassVar[Formula]
    has_exact_ends: ClassVar[bool] = True

    def __init__(self, /, **params: Any) -> None:
        self.params = params

    @classmethod
    @functools.lru_cache(maxsize=EXPRESSIONS_KEPT)
    def expression(cls, part: str) -> Expression:
        kinds = {name: kind_of(domain) for name, domain in cls.parameters.items()}
        return Expression(getattr(cls.law, part), kinds, "order" if part == "moment" else "x")

    @classmethod
    @functools.lru_cache(maxsize=EXPRESSIONS_KEPT)
    def shapes(cls) -> tuple[str, ...]:
        """The parameters on which the standard law depends."""
        used = {name for part in ("definition", "on") for name in cls.expression(part).used}
        return tuple(name for name in cls.parameters if name in used or not cls.has_exact_ends)

    @classmethod
    def ends_at(cls, params: Params) -> tuple[arb, arb]:
        """The support of a density."""
        low, high = cls.expression("on").value(params)
        return low, high

    @cached_property
    def _law(self) -> Univariate:
        params = self.params
        if self.law.requires and self.expression("requires").value(params) is False:
            raise NoLaw(f"it requires {self.law.requires}")
        shapes = (params[name] for name in self.shapes())
        balls = (ball for value in shapes for ball in (value if isinstance(value, list) else [value]))
        # flint cannot hash an infinite ball, such as the bound of a law that is truncated on one side.
        key = tuple((ball.mid(), ball.rad()) if ball.is_finite() else str(ball) for ball in map(arb, balls))
        standard = _standard(_Key(type(self), ctx.prec, key, params))
        loc, scale = (self.expression(part).value(params) for part in ("loc", "scale"))
        return standard if loc.is_zero() and scale == 1 else composed.affine(standard, scale, loc)

    def unwrapped(self) -> Univariate:
        return self._law

    def valid(self) -> bool:
        try:
            self.unwrapped()
        except Unanswerable as why:
            return not isinstance(why, NoLaw)
        return True

    support, atoms, landmarks, bulk = map(_of_the_law, ("support", "atoms", "landmarks", "bulk"))
    logpdf, logpdf_at, tails, tails_at = map(_of_the_law, ("logpdf", "logpdf_at", "tails", "tails_at"))
    mean, variance, skewness, kurtosis = map(_of_the_law, ("mean", "variance", "skewness", "kurtosis"))
    central, moment, entropy, mode = map(_of_the_law, ("central", "moment", "entropy", "mode"))
