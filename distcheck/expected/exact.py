"""The reference at one set of inputs, with where its mass lies and what rounding excuses."""

import contextlib
import functools
import math
import random
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.calling.conversion import to_exact, to_params
from distcheck.catalog.family import Family, Law, Undefined, Univariate
from distcheck.catalog.reference import Reference
from distcheck.domains import Params, Support
from distcheck.evidence.bulk import Bulk
from distcheck.evidence.numbers import VACUOUS, swing
from distcheck.evidence.precision import INPUT_ULPS, Array, Precision
from distcheck.evidence.quadrature import Estimate
from distcheck.expected.interface import Expected, Points, as_probabilities
from distcheck.model.implementation import Conversion
from distcheck.model.source import as_lists
from distcheck.search.grid import FOR_VALUES, Spacing, for_draws, grid
from distcheck.search.space import Space

FARTHEST_COUNT = 1e4
"""Widths from the centre, beyond which nobody would call a count typical."""
STEPS = ((-0.7, 0.7), (-3, -0.7), (0.7, 3.5))
"""The few points of a brief look lie at random within these widths of the centre."""
INPUTS_KEPT = 1000
"""Checks sweep the same parameters, so they share the reference's values."""


@dataclass(frozen=True)
class _Key:
    """Inputs and conversions are dicts, so they are compared as text, in which 1 and 1.0 differ too."""

    family: type[Family]
    dtype: str
    text: str
    inputs: Params = field(compare=False)
    conversion: Conversion = field(compare=False)


@functools.lru_cache(maxsize=INPUTS_KEPT)
def _shared(key: _Key) -> "Exact":
    return Exact(key.family, key.inputs, key.conversion, key.dtype)


def _nudged(value: Any, precision: Precision) -> Iterator[list[Any]]:
    """For each entry of a number, vector or symmetric matrix: the value with that entry moved each way."""
    array = np.array(value, dtype=float)
    for index in np.ndindex(array.shape):
        if math.isfinite(array[index]) and array[index] and list(index) == sorted(index):
            versions, step = [], INPUT_ULPS * precision.ulp(array[index])
            for sign in (-1, 1):
                moved = array.copy()
                moved[index] = moved[index[::-1]] = array[index] + sign * step
                versions += [moved.tolist()] if abs(moved[index]) <= precision.largest else []
            yield versions


class Exact(Expected):
    def __init__(self, family: type[Family], inputs: Params, conversion: Conversion, dtype: str) -> None:
        self.family, self.inputs, self.conversion = family, inputs, conversion
        self.precision, self.univariate = Precision.of(dtype), issubclass(family, Univariate)
        self.space, names = Space.of(family.parameters, dtype), list(family.parameters)
        self.params = to_params(conversion, family.parameters, inputs, self.precision)
        self.reference = Reference(family, inputs, functools.partial(to_exact, conversion, names))
        self._grids: dict[Spacing, Array] = {}

    @staticmethod
    def at(family: type[Family], inputs: Params, conversion: Conversion, dtype: str) -> "Exact":
        return _shared(
            _Key(family, dtype, repr((inputs, conversion.inputs, conversion.params)), inputs, conversion)
        )

    @staticmethod
    def of(law: Law, dtype: str) -> "Exact":
        """The catalog's own law, with points and allowances that suit a target of this dtype."""
        return Exact.at(law.family, as_lists(law.params), Conversion(), dtype)

    @property
    def basis(self) -> tuple[str, ...]:
        return ()

    @cached_property
    def valid(self) -> bool:
        return self.space.admits(self.params) and bool(self.reference.spec().valid())

    @cached_property
    def support(self) -> Support:
        return Support(*self.reference.support, discrete=self.family.discrete)

    @cached_property
    def event(self) -> tuple[int, ...]:
        """The shape of one value."""
        spec: Any = self.reference.spec()
        return () if self.univariate else tuple(spec.event())

    @cached_property
    def bulk(self) -> Bulk:
        try:
            centre, width = self.reference.resolve(lambda spec: [ball.mid() for ball in spec.bulk()], 2)
        except Undefined:
            centre = width = math.nan
        support, largest = self.support, self.precision.largest
        centre = min(max(0.0 if math.isnan(centre) else centre, support.low, -largest), support.high, largest)
        least = 1.0 if support.discrete else self.precision.tiny
        width = min(
            max(1.0 if math.isnan(width) else width, least, float(self.precision.ulp(centre))), largest
        )
        return Bulk(support, centre, width, self.precision)

    @cached_property
    def is_resolved(self) -> bool:
        if not self.univariate:
            return True
        return bool(INPUT_ULPS * self.precision.ulp(self.bulk.centre) < VACUOUS * self.bulk.width)

    def grid(self, spacing: Spacing) -> Array:
        if spacing not in self._grids:
            self._grids[spacing] = grid(self.bulk, lambda x: self.reference.tails(x)[2:].tolist(), spacing)
        return self._grids[spacing]

    def points(self, rng: np.random.Generator) -> tuple[Points, Points]:
        """The body is ordered from the centre out."""
        precision = self.precision
        if not self.univariate:
            spec = self.reference.spec()
            groups = [precision.snapped(rows) for rows in spec.points(rng)]
            body, far = (rows[spec.contains(rows, 0)] if len(rows) else rows for rows in groups)
            return Points(body, "ordinary", np.zeros(len(body))), Points(far, "tail", np.full(len(far), 20.0))
        x = np.union1d(self.grid(FOR_VALUES), self._near_the_centre)
        if self.support.discrete and self.support.high < 1 / precision.eps:  # the grid stops below the top
            x = np.union1d(x, [self.support.high])
        return self.sorted_by_depth(x)

    @cached_property
    def _near_the_centre(self) -> Array:
        rng, (low, high) = random.Random(repr(self.params)), (self.support.low, self.support.high)
        points = {self.bulk.stepped(rng.uniform(*widths)) for widths in STEPS}
        inside = (x for x in points if low < x < high or (self.support.discrete and low <= x <= high))
        return np.array(sorted(inside), dtype=float)

    @cached_property
    def few_points(self) -> tuple[Points, Points]:
        """For a brief look: those of `points` that take no search to find."""
        body = self.sorted_by_depth(self._near_the_centre)[0]
        if not len(body.x):
            body = self.sorted_by_depth(self.grid(FOR_VALUES))[0]
        return body, Points(np.zeros(0), "tail", np.zeros(0))

    def sorted_by_depth(self, x: Array) -> tuple[Points, Points]:
        """Points of the support as those in the body and those in the tails, each from the centre out."""
        precision, depth = self.precision, -self.reference.tails(x)[2:].min(axis=0)
        if self.support.discrete and len(x) and x[-1] == self.support.high:  # which has no tail above it
            depth[-1] = -self.log_density(x[-1:])[0]
        order = np.argsort(depth, kind="stable")
        x, depth = x[order], depth[order]
        body = (depth < -math.log(precision.imprecise)) & ~precision.is_remote(x)
        if self.support.discrete:
            body &= np.abs(x - self.bulk.centre) < FARTHEST_COUNT * self.bulk.width
        return Points(x[body], "ordinary", depth[body]), Points(x[~body], "tail", depth[~body])

    def log_density(self, x: Array) -> Array:
        return self.reference.at("logpdf", x)

    def cdf(self, x: Array) -> Array:
        return np.asarray(self.reference.tails(x)[0])

    def cuts(self, count: int) -> Array:
        cuts = self.grid(for_draws(count))
        if self.support.discrete and len(cuts):  # cells of one count, which show gaps and parity
            return np.union1d(cuts, cuts[len(cuts) // 2] + np.arange(1, 3))
        return cuts

    def draw_bounds(self, x: Array, sensitivity: float = 0.0) -> tuple[Array, Array]:
        reach, moved = self.draw_reach(x, sensitivity), self.swing(lambda reference: reference.tails(x)[0])
        return as_probabilities(self.cdf(x - reach) - moved, self.cdf(x + reach) + moved)

    def moments(self) -> dict[str, Estimate]:
        known = {}
        for method in ("mean", "variance", "kurtosis"):
            with contextlib.suppress(Undefined):
                if (value := self.reference.statistic(method)) is not None:
                    known[method] = Estimate(float(value), 0.0)
        return known

    @cached_property
    def _neighbours(self) -> list[list[Reference]]:
        """For each real input, the references with it moved. Counts and boundary values stay put."""
        groups = []
        for name, value in self.inputs.items():
            whole, axis = self.space.is_whole(name), self.space.axes.get(name)
            if (whole and abs(value) < 1 / self.precision.eps) or (axis and value in axis.boundary):
                continue
            for versions in _nudged(value, self.precision):
                moved = (self._with(name, round(version) if whole else version) for version in versions)
                groups.append([exact.reference for exact in moved if exact.valid])
        return groups

    def _with(self, name: str, value: Any) -> "Exact":
        return Exact(self.family, self.inputs | {name: value}, self.conversion, self.precision.dtype)

    def swing(self, value: Callable[[Reference], Any]) -> Array:
        """How far rounding the parameters can move a value."""

        def attempt(reference: Reference) -> Array:
            try:
                answer = value(reference)
            except Undefined:
                answer = None
            return np.asarray(np.full(exact.shape, math.nan) if answer is None else answer, dtype=float)

        exact = np.asarray(value(self.reference), dtype=float)
        return swing(exact, [[attempt(r) for r in group] for group in self._neighbours], self.precision)

    def excuse(self, method: str, x: Any) -> float:
        """How far rounding the parameters and the point can move a pointwise method at one point."""
        if method == "pdf":  # a peak may lie between two points at which the density underflows
            log, spread = self.reference.at("logpdf", [x])[0], self.excuse("logpdf", x)
            return float(np.nan_to_num(np.exp(log + spread) * -np.expm1(-spread), nan=np.inf))
        moves = list(_nudged(x, self.precision))
        if self.family.discrete:
            moves = moves if np.max(np.abs(x)) > 1 / self.precision.eps else []
            moves = [np.round(versions).tolist() for versions in moves]
        exact = self.reference.at(method, [x])
        moved = [[self.reference.at(method, [version]) for version in versions] for versions in moves]
        return float((self.swing(lambda r: r.at(method, [x])) + swing(exact, moved, self.precision))[0])

    def quantile(self, probability: float, upper: bool) -> float:
        """The least float at which the cdf reaches, or the upper tail falls to, a probability."""

        def unordered(index: int) -> float:
            return math.copysign(struct.unpack("d", struct.pack("q", abs(index)))[0], index)

        if probability in (0, 1):
            return self.support.high if bool(probability) != upper else self.support.low
        low, high = -0x7FF0000000000000, 0x7FF0000000000000  # floats are ordered like their bits
        while high - low > 1:
            middle = (low + high) // 2
            cdf, sf = self.reference.tails([unordered(middle)])[:2, 0]
            reached = sf <= probability if upper else cdf >= probability
            if cdf != cdf:  # too far out for the reference
                reached = unordered(middle) > self.bulk.centre
            low, high = (low, middle) if reached else (middle, high)
        return unordered(high)
