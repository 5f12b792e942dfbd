"""Data from the law of a case, and the distance of a fitted law from that law.

A law of numbers gives an *even* sample: its quantiles at evenly spaced levels, in shuffled order. Such data
have no sampling error to speak of, so a fit's own error shows on a few hundred of them. They come from a
table of the exact cdf or, with no reference, of the stated one. A law of vectors gives random samples.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from distcheck.laws.bulk import Bulk
from distcheck.laws.exact import Exact
from distcheck.laws.law import WholeLaw
from distcheck.model.calls import Call
from distcheck.model.ledger import NoVerdict
from distcheck.model.precision import Array
from distcheck.model.source import as_arrays, evaluate
from distcheck.verdicts.case import Case

COARSE, FINE = 2**10, 2**18
"""A law is cut as for so many draws: coarsely to measure a distance, and finely to start a table."""
TABLE_ERROR = 2e-4
"""A table is refined until its error in a tail probability p is at most this times the root of p."""
WIDEST_BOUNDS = 1e-3
"""A stated cdf is used only where its bounds are at most this far apart."""
MOST_HALVINGS = 24
LARGEST_CELL = 1 / 128
"""No step of a table of counts holds more mass than this, unless it is a single count."""
LEAST_LEVEL = 1e-12
MOST_BEYOND = 1e-4
"""Data are ordinary only if at most this much of the law lies where floats cannot hold or square them."""
ROUNDING = 1e-3
"""Nor are they ordinary if floats are further apart than this share of the law's width."""
UNKNOWN_CDF = "distcheck could not work out the stated cdf closely enough to make data from it"
UNHELD = "floats cannot hold data from the law there, or their squares"
DENSITY_POINTS = 48
"""The distance between two laws of vectors is a mean over so many draws."""


class Population(ABC):
    """The law of one case, as a source of data and as a measure of fitted laws."""

    tolerance: float
    """A fitted law that is no further away than this counts as the true one."""
    steadiness: float
    """A fit has settled if its error is this many times what it still moves by."""
    distance_words: str

    def __init__(self, case: Case) -> None:
        self.case = case

    @abstractmethod
    def call(self, size: int, **more: Any) -> Call:
        """The call of `fit` on so many data. They depend on the case alone."""

    @abstractmethod
    def random(self, size: int, rng: np.random.Generator) -> Array:
        """Independent draws."""

    @abstractmethod
    def distance(self, first: Any, second: Any) -> float:
        """How much the two laws differ in the probability of some event, from 0 to 1."""


def _chart(bulk: Bulk) -> tuple[str, str]:
    """Source for a coordinate `t` of a point `x` in which tails are nearly straight, and for its inverse."""
    low, high = float(bulk.support.low), float(bulk.support.high)
    if bulk.support.discrete or (math.isinf(low) and math.isinf(high)):
        centre, width = float(bulk.centre), float(bulk.width)
        return f"np.arcsinh((x - {centre!r}) / {width!r})", f"{centre!r} + {width!r} * np.sinh(t)"
    if math.isinf(high):
        return f"np.log(x - {low!r})", f"{low!r} + np.exp(t)"
    if math.isinf(low):
        return f"-np.log({high!r} - x)", f"{high!r} - np.exp(-t)"
    return f"np.log((x - {low!r}) / ({high!r} - x))", f"{low!r} + {high - low!r} / (1 + np.exp(-t))"


def _logit(p: Array) -> Array:
    p = np.clip(p, LEAST_LEVEL, 1 - LEAST_LEVEL)
    return np.asarray(np.log(p / (1 - p)))


def _cdf(law: WholeLaw, x: Array) -> Array:
    """The cdf at any points, or NaN where it is not known well. The law is asked only inside its support."""
    cdf, support = 1.0 * (x >= law.support.high), law.support
    inside = (x >= support.low) & (x < support.high)
    if inside.any():
        bounds = law.at("cdf", x[inside])
        cdf[inside] = np.where(bounds.high - bounds.low <= WIDEST_BOUNDS, bounds.middle, math.nan)
    return np.asarray(cdf)


def _cdf_of_angle(law: WholeLaw, start: float, x: Array) -> Array:
    """The probability of the arc from `start` to each x, whichever turn the law's own support covers."""
    ends = np.append(start, x)
    turns = np.floor((ends - law.support.low) / math.tau)
    unwound = turns + _cdf(law, ends - math.tau * turns)
    return np.asarray(unwound[1:] - unwound[0])


class Numbers(Population):
    """A law of numbers. Its quantiles are interpolated between knots, by the log odds of their levels."""

    tolerance, steadiness, distance_words = 0.002, 16, "its cdf is off by"

    def __init__(self, case: Case, rough: bool = False) -> None:
        """A `rough` table is not refined, and serves where any data that resemble the law will do."""
        super().__init__(case)
        self._law, bulk = case.law, case.law.bulk
        self._to_chart, to_point = _chart(bulk)
        self._to_point = f"np.ceil({to_point})" if case.discrete else to_point
        x, cdf = self._refined(self._first_knots(COARSE if rough else FINE), 0 if rough else MOST_HALVINGS)
        atoms = self._atoms()
        low_atom, high_atom = (np.ptp(atoms.get(end, 0)) for end in (case.support.low, case.support.high))
        is_coarse = not case.discrete and case.precision.ulp(bulk.centre) > ROUNDING * bulk.width
        if is_coarse or not len(x) or cdf[0] - low_atom + 1 - cdf[-1] - high_atom > MOST_BEYOND:
            raise NoVerdict("unopposed", UNHELD)
        odds, knots = np.round(_logit(cdf), 6).tolist(), evaluate(self._to_chart, x=x).tolist()
        quantiles = f"(lambda t: {self._to_point})(np.interp(np.log(u / (1 - u)), {odds}, {knots}))"
        for atom, (below, upto) in atoms.items():
            quantiles = f"np.where((u > {below!r}) & (u <= {upto!r}), {atom!r}, {quantiles})"
        if case.discrete:
            self._quantiles = f"{quantiles}.astype(np.int64)"
        else:
            self._quantiles = f"{quantiles}.astype(np.{case.precision.dtype}).astype(float)"

    def _atoms(self) -> dict[float, tuple[float, float]]:
        """The cdf just below each atom, and at it."""
        law, found = self._law, {}
        for atom in map(float, law.support.atoms):
            reach = max(2 * float(law.draw_reach(np.array([atom]))[0]), self.case.precision.tiny)
            below, upto = _cdf(law, np.array([atom - reach, atom])).tolist()
            found[atom] = below, upto
        return found

    def _points(self, t: Array) -> Array:
        return self.case.precision.snapped(evaluate(self._to_point, t=t))

    def _usable(self, x: Array) -> Array:
        support, precision = self.case.support, self.case.precision
        if support.discrete:  # The table starts below the least count, where the cdf is 0.
            return np.unique(np.clip(x[np.abs(x) < 1 / precision.eps], support.low - 1, support.high))
        return np.unique(x[(x > support.low) & (x < support.high) & ~precision.cannot_be_squared(x)])

    def _first_knots(self, draws: int) -> Array:
        """The law's own cuts, and points beyond them at growing distances."""
        cuts = self._usable(np.append(self._law.cuts(draws), self._law.bulk.snap(self._law.bulk.centre)))
        if not len(cuts):
            return cuts
        t, further = evaluate(self._to_chart, x=cuts), 2.0 ** np.arange(6)
        return self._usable(np.append(cuts, self._points(np.append(t[0] - further, t[-1] + further))))

    def _refined(self, x: Array, halvings: int) -> tuple[Array, Array]:
        """The knots and the cdf there, after halving each step whose middle is not interpolated well."""
        cdf = _cdf(self._law, x)
        known = np.flatnonzero(~np.isnan(cdf))  # The outermost points may be beyond what can be worked out.
        span = slice(known.min(initial=len(x)), known.max(initial=-1) + 1)
        x, cdf = x[span], cdf[span]
        in_doubt = np.ones(max(len(x) - 1, 0), dtype=bool)
        for _ in range(halvings):
            t = evaluate(self._to_chart, x=x)
            middles = self._points((t[:-1] + t[1:]) / 2)
            if self.case.discrete:
                middles = np.minimum(middles, x[1:] - 1)
            split = in_doubt & (np.diff(cdf) > 1 / FINE / 16) & (middles > x[:-1]) & (middles < x[1:])
            if not split.any():
                break
            new, at_new = middles[split], _cdf(self._law, middles[split])
            guess = 1 / (1 + np.exp(-np.interp(evaluate(self._to_chart, x=new), t, _logit(cdf))))
            is_off = np.abs(guess - at_new) > TABLE_ERROR * np.sqrt(np.abs(np.minimum(at_new, 1 - at_new)))
            if self.case.discrete:
                is_off |= np.diff(cdf)[split] > LARGEST_CELL
            places = np.flatnonzero(split) + 1
            off = np.insert(np.zeros(len(x), dtype=bool), places, is_off)
            x, cdf = np.insert(x, places, new), np.insert(cdf, places, at_new)
            in_doubt = off[:-1] | off[1:]
        if np.isnan(cdf).any():
            raise NoVerdict("inconclusive", UNKNOWN_CDF)
        return x, np.maximum.accumulate(cdf)

    def call(self, size: int, **more: Any) -> Call:
        levels = f"(np.random.default_rng(0).permutation({size}) + 0.5) / {size}"
        source = f"(lambda u: {self._quantiles})({levels})"
        x = evaluate(self._quantiles, u=evaluate(levels))
        return self.case.call("fit", x, x_source=source, **more)

    def random(self, size: int, rng: np.random.Generator) -> Array:
        return np.asarray(evaluate(self._quantiles, u=rng.random(size)))

    def distance(self, first: WholeLaw, second: WholeLaw) -> float:
        centre = first.bulk.snap(first.bulk.centre)
        cuts = np.union1d(first.cuts(COARSE), [centre - 1, centre] if self.case.discrete else [centre])
        # The support of an angle turns with its mean, so one law can have several.
        is_angle = all(math.isclose(law.support.high - law.support.low, math.tau) for law in (first, second))
        other = _cdf_of_angle(second, first.support.low, cuts) if is_angle else _cdf(second, cuts)
        gaps = np.abs(_cdf(first, cuts) - other)
        if np.isnan(gaps).all():
            raise NoVerdict("inconclusive", "the fitted law has no cdf that could be compared")
        return float(np.nanmax(gaps))


class Vectors(Population):
    """A law of vectors that the catalog can draw from. Distances are in total variation, from its density."""

    tolerance, steadiness, distance_words = 0.03, 6, "its distance in total variation is"

    def _draws(self, law: Exact, size: int, rng: np.random.Generator) -> Array:
        family: Any = law.family
        x = np.asarray(family.draw(rng, size, **as_arrays(law.params)), dtype=float)
        return self.case.typed(self.case.precision.snapped(x))

    def call(self, size: int, **more: Any) -> Call:
        x = self.random(size, np.random.default_rng(self.case.steady_seed(f"fit {size}")))
        return self.case.call("fit", x, **more)

    def random(self, size: int, rng: np.random.Generator) -> Array:
        case = self.case
        x = self._draws(case.exact, size, rng)
        has_underflowed = not case.discrete and not x.all()
        if has_underflowed or case.precision.cannot_be_squared(x.astype(float)).any():
            raise NoVerdict("unopposed", UNHELD)
        return x

    def distance(self, first: Exact, second: Exact) -> float:
        if first.event != second.event:
            return 1.0
        x = self._draws(first, DENSITY_POINTS, np.random.default_rng(0)).astype(float)
        ratios = np.exp(second.log_density(x) - first.log_density(x))
        if np.isnan(ratios).all():
            raise NoVerdict("inconclusive", "the fitted law has no density that could be compared")
        return float(np.nanmean(np.maximum(1 - ratios, 0)))


def population_of(case: Case) -> Population:
    if not case.event:
        return Numbers(case)
    if not hasattr(case.subject.family, "draw"):
        raise NoVerdict(
            "unopposed", "data for a fit of vectors can be drawn only from the catalog's families"
        )
    return Vectors(case)


def are_degenerate(x: Array, case: Case) -> bool:
    """Whether counts take too few values to fix the parameters, so that a fit may refuse them."""
    if not case.discrete:
        return False
    values = len(np.unique(x, axis=0))
    has_every_value = not case.event and values == case.support.high - case.support.low + 1
    return values == 1 or not (has_every_value or values > 2 * sum(map(np.size, case.params.values())))
