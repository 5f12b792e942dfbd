"""A candidate with a way to call each of its methods, and the values that it gives."""

import copy
import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from distcheck.discovery.records import Member, Outcome
from distcheck.discovery.trying.binding import FEW_DRAWS, LEVELS, Call, Unbound, bind
from distcheck.discovery.trying.probe import Probe
from distcheck.discovery.trying.templates import Spelled
from distcheck.domains import Params
from distcheck.model.methods import METHODS, POINTWISE
from distcheck.model.precision import Array

_POSITIVE = np.concatenate(
    [np.geomspace(1.1e-3, 0.09, 8), np.geomspace(0.11, 31, 48), np.geomspace(43, 1e4, 8)]
)
SCAN = np.concatenate([-_POSITIVE[::-2], _POSITIVE])
"""The points at which a continuous law is looked for. None is a round number, at which it may have an end."""
COUNTS = np.arange(-12.0, 70)
CURVE_LEVELS = np.array([0.013, 0.071, 0.203, 0.347, 0.509, 0.653, 0.797, 0.929, 0.983])
FEWEST_POINTS = 16
"""If a scan finds mass at fewer points, it is repeated more finely around them."""
NEGLIGIBLE = {"density": 1e-6, "tail": 1e-4}
"""A smaller density or tail probability says little of a law, and is often inaccurate."""
STATING = ("logpdf", "pdf", "cdf", "sf", "logcdf", "logsf", "ppf", "isf")
"""The methods that fix a law. Of each role, the first that a candidate has is used to recognise it."""


class Curve(NamedTuple):
    """Points, with the density or the cdf that one method gives there."""

    x: Array
    y: Array


def _names_a_mass(member: Member) -> bool:
    return any(word in member.name.lower() for word in ("pmf", "mass"))


class Code:
    """It starts as the code of a continuous law, and `read_as` gives a copy that may be one of counts."""

    def __init__(self, probe: Probe, build: str, ways: Sequence[Spelled], params: Params) -> None:
        """`params` are those at which the templates are tried."""
        self.probe, self.build, self._ways, self._params = probe, build, ways, params
        self.discrete = False
        self._bound: dict[tuple[str, bool], Call | Unbound | None] = {}
        self._curves: dict[tuple[str, str, bool], Curve] = {}
        self._draws: dict[tuple[str, int], Array] = {}

    @classmethod
    def of_library(cls, probe: Probe) -> "Code":
        """The code of a library's class, of which the adapter calls the log density."""
        code = cls(probe, "", (), {})
        code._bound = {("logpdf", flag): Call("logpdf", "", takes_arrays=True) for flag in (False, True)}
        return code

    def read_as(self, discrete: bool) -> "Code":
        other = copy.copy(self)  # The two share what has been found out so far.
        other.discrete = discrete
        return other

    @property
    def offered(self) -> list[str]:
        """The methods for which it has a member, whether that works or not."""
        return [method for method in METHODS if any(way.method == method for way in self._ways)]

    def binding(self, method: str) -> Call | Unbound | None:
        is_density = METHODS[method].role == "density"
        key = method, is_density and self.discrete
        if key not in self._bound:
            ways = sorted((way for way in self._ways if way.method == method), key=lambda way: way.by_flag)
            if is_density:  # A class may have both a pdf and a pmf, of which one gives only zeros.
                densities = [way for way in self._ways if METHODS[way.method].role == "density"]
                wants_a_mass = self.discrete and any(_names_a_mass(way.member) for way in densities)
                ways = [way for way in ways if _names_a_mass(way.member) == wants_a_mass]
            self._bound[key] = bind(self.probe, self.build, ways, self._params)
        return self._bound[key]

    def rebind(self, method: str, params: Params) -> Call | Unbound | None:
        """Try a method that failed again at other parameters, since a moment may exist only at those."""
        found = bind(self.probe, self.build, (way for way in self._ways if way.method == method), params)
        if isinstance(found, Call):
            self._bound[method, False] = found
        return self.binding(method)

    def call(self, method: str) -> Call | None:
        found = self.binding(method)
        return found if isinstance(found, Call) else None

    def stating(self, sure: bool = False) -> list[str]:
        """One method of each role that fixes the law. With `sure`, none whose meaning is in doubt."""
        by_role: dict[str, str] = {}
        for ambiguous in (False,) if sure else (False, True):
            for method in STATING:
                role = METHODS[method].role
                if role not in by_role and (call := self.call(method)) and call.ambiguous == ambiguous:
                    by_role[role] = method
        return sorted(by_role.values(), key=STATING.index)

    def attempt(self, method: str, params: Params, x: Iterable[float]) -> Outcome:
        """Call a method at some points. Where it raises, the value is NaN."""
        call, points = self.call(method), np.array([*x], dtype=float)
        assert call is not None
        if call.takes_arrays:
            outcome = self.probe.attempt(self.build, call.template, params, points)
            if not outcome.built or (outcome.values is not None and outcome.values.shape == points.shape):
                return outcome
        return self.probe.attempt(self.build, call.template, params, points, each=True)

    def refuses(self, method: str, params: Params, x: Iterable[float]) -> bool:
        """Whether a method raises on purpose at these points, passed in the way that an audit passes them."""
        call, points = self.call(method), np.array([*x], dtype=float)
        if call is None or not points.size:
            return False
        return self.probe.attempt(self.build, call.template, params, points, not call.takes_arrays).deliberate

    def values(self, method: str, params: Params, x: Array) -> Array:
        """The density or the cdf by one method, whichever form that has, or the quantiles at the levels x."""
        row = METHODS[method]
        got = self.attempt(method, params, 1 - x if row.role == "quantile" and row.upper else x).values
        values = np.full(x.shape, np.nan) if got is None else got.astype(float)
        if row.role == "tail":
            return row.tail_probability(values, upper=False)
        return np.exp(values) if row.log else values

    def value(self, method: str, params: Params, x: float | None = None) -> Array | None:
        """The answer of a method that takes one argument or none."""
        call = self.call(method)
        got = self.probe.attempt(self.build, call.template, params, x).values if call else None
        return None if got is None else np.ravel(got).astype(float)

    def curve(self, method: str, params: Params) -> Curve:
        """What a method says of the law, at the points where it has mass."""
        key = method, repr(params), self.discrete
        if key not in self._curves:
            self._curves[key] = self._scanned(method, params)
        return self._curves[key]

    def _scanned(self, method: str, params: Params) -> Curve:
        role = METHODS[method].role
        if role == "quantile":
            x = self.values(method, params, CURVE_LEVELS)
            return Curve(x[np.isfinite(x)], CURVE_LEVELS[np.isfinite(x)])

        def scan(x: Array) -> Curve:
            y, least = self.values(method, params, x), NEGLIGIBLE[role]
            has_mass = (y > least) & (y < (1 - least if role == "tail" else np.inf))
            return Curve(x[has_mass], y[has_mass])

        found = scan(COUNTS if self.discrete else SCAN)
        if self.discrete or not 0 < len(found.x) < FEWEST_POINTS:
            return found
        first, last = np.searchsorted(SCAN, found.x[[0, -1]])
        return scan(
            np.linspace(SCAN[max(first - 1, 0)], SCAN[min(last + 1, len(SCAN) - 1)], 2 * FEWEST_POINTS)
        )

    def draws(self, params: Params, size: int) -> Array:
        """Sorted draws, or none if the sampler fails."""
        key, call = (repr(params), size), self.call("sample")
        if key not in self._draws:
            got = self.probe.attempt(self.build, call.template, params, size=size).values if call else None
            self._draws[key] = np.empty(0) if got is None else np.sort(np.ravel(got).astype(float))
        return self._draws[key]

    @functools.cached_property
    def shown_discrete(self) -> bool | None:
        """Whether the law is one of counts, if the names of its methods or their values show that."""
        params, densities = self._params, [w for w in self._ways if METHODS[w.method].role == "density"]
        if densities and all(_names_a_mass(way.member) for way in densities):
            return True
        quantiles = self.values("ppf", params, LEVELS) if self.call("ppf") else np.empty(0)
        for values in (quantiles, self.draws(params, FEW_DRAWS)):
            if len(values) and np.isfinite(values).all():
                return bool((values % 1 == 0).all())
        calls = [call for method in POINTWISE if (call := self.call(method))]
        return True if any(call.whole_only for call in calls) else None

    def answers(self, sets: Sequence[Params]) -> bool:
        """Whether it gives what may be the values of a law, at the first of these sets and at most others."""

        def answers_at(params: Params) -> bool:
            if any(len(self.curve(method, params).x) for method in self.stating()):
                return True
            if self.stating():
                return False
            values = self.draws(params, FEW_DRAWS) if self.call("sample") else self.value("mean", params)
            return values is not None and len(values) > 0 and bool(np.isfinite(values).all())

        return answers_at(sets[0]) and sum(not answers_at(params) for params in sets[1:]) <= 1
