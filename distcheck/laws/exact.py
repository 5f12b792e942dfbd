"""The exact law of a catalog family at one set of inputs, as bounds that an implementation must meet.

The `Reference` works out true values in ball arithmetic. `Exact` adds the points at which to compare, and the
error that is excused because a target rounds its inputs. "Inputs" are the arguments that a library takes, and
a `Conversion` maps them to the parameters of the catalog.
"""

import functools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from distcheck import catalog
from distcheck.catalog.balls import Undefined
from distcheck.catalog.family import Family
from distcheck.catalog.reference import Reference
from distcheck.catalog.univariate import Univariate
from distcheck.domains import Params, Support
from distcheck.laws.bulk import Bulk
from distcheck.laws.conventions import density_at_atom, density_on_edge, is_also_a_mode
from distcheck.laws.grid import FOR_VALUES, Spacing, for_draws, grid
from distcheck.laws.law import Bounds, Divergent, Points, WholeLaw, as_probabilities, floor_of, split_by_depth
from distcheck.laws.rounding import around, nudged
from distcheck.model.implementation import Conversion
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import DENSITIES, METHODS, Method
from distcheck.model.numbers import VACUOUS, swing
from distcheck.model.precision import INPUT_ULPS, Array, Precision
from distcheck.model.source import as_lists
from distcheck.results import Region
from distcheck.search.space import Space
from distcheck.table.conversion import to_exact, to_params

STEPS = ((-0.7, 0.7), (-3, -0.7), (0.7, 3.5))
"""Most cases are brief, with one random point in each of these ranges, in widths from the centre."""
VECTOR_TAIL_DEPTH = 20.0
"""A vector has no tail probability, so its far points are all given this depth."""
INPUTS_KEPT = 2500
"""Implementations of one family are tried at the same parameters, so they share the reference's values."""


@dataclass(frozen=True)
class _Key:
    """Inputs and conversions are dicts, so they are compared as text, in which 1 and 1.0 differ too."""

    family: type[Family]
    dtype: str
    text: str
    inputs: Params = field(compare=False)
    conversion: Conversion = field(compare=False)


@functools.lru_cache(maxsize=INPUTS_KEPT)
def _cached(key: _Key) -> "Exact":
    return Exact(key.family, key.inputs, key.conversion, key.dtype)


def _arguments(order: int) -> list[int]:
    """A raw moment takes its order. Any other statistic has order 0 here, and takes nothing."""
    return [order] if order else []


class Exact(WholeLaw):
    """A family at one set of inputs. `given` and `of` share one object among all who ask for the same."""

    def __init__(self, family: type[Family], inputs: Params, conversion: Conversion, dtype: str) -> None:
        self.family, self.inputs, self.conversion = family, inputs, conversion
        self.precision, self.univariate = Precision.of(dtype), issubclass(family, Univariate)
        self.space, names = Space.of(family.parameters, dtype), list(family.parameters)
        self.params = to_params(conversion, family.parameters, inputs, self.precision)
        self.reference = Reference(family, inputs, functools.partial(to_exact, conversion, names))
        self._grids: dict[Spacing, Array] = {}
        self._statistics: dict[tuple[str, int], Bounds | Divergent] = {}
        self._swings: dict[tuple[str, int], Array] = {}

    @staticmethod
    def given(family: type[Family], inputs: Params, conversion: Conversion, dtype: str) -> "Exact":
        """The law that a library should have at these inputs of its own."""
        return _cached(
            _Key(family, dtype, repr((inputs, conversion.inputs, conversion.params)), inputs, conversion)
        )

    @staticmethod
    def of(law: catalog.Law, dtype: str) -> "Exact":
        """The catalog's own law, with points and allowances that suit a target of this dtype."""
        return Exact.given(law.family, as_lists(law.params), Conversion(), dtype)

    @property
    def stated_by(self) -> tuple[str, ...]:
        return ()

    @cached_property
    def valid(self) -> bool:
        return self.space.admits(self.params) and self.reference.is_valid

    @cached_property
    def support(self) -> Support:
        return Support(*self.reference.support, discrete=self.family.discrete, atoms=self.reference.atoms)

    @cached_property
    def event(self) -> tuple[int, ...]:
        """The shape of one value."""
        spec: Any = self.reference.spec()
        return () if self.univariate else tuple(spec.event())

    @cached_property
    def bulk(self) -> Bulk:
        centre, width = self.reference.centre, self.reference.width
        support, largest = self.support, self.precision.largest
        centre = 0.0 if math.isnan(centre) else centre
        width = 1.0 if math.isnan(width) else width
        centre = min(max(centre, support.low, -largest), support.high, largest)
        least = 1.0 if support.discrete else self.precision.tiny
        width = min(max(width, least, float(self.precision.ulp(centre))), largest)
        return Bulk(support, centre, width, self.precision)

    @cached_property
    def is_resolved(self) -> bool:
        if not self.univariate:
            return True
        return bool(INPUT_ULPS * self.precision.ulp(self.bulk.centre) < VACUOUS * self.bulk.width)

    def grid(self, spacing: Spacing) -> Array:
        if spacing not in self._grids:
            self._grids[spacing] = grid(self.bulk, lambda x: self._log_tails(x).tolist(), spacing)
        return self._grids[spacing]

    def _log_tails(self, x: Array | list[float]) -> Array:
        """logcdf and logsf, as two rows."""
        return self.reference.tails(x)[2:]

    def points(self, seed: int) -> tuple[Points, Points]:
        """The points in the body and the points in the tails. The seed matters only for vectors."""
        if self.univariate:
            return self._points_on_the_line
        spec = self.reference.spec()
        groups = [self.precision.snapped(rows) for rows in spec.points(np.random.default_rng(seed))]
        body, far = (rows[spec.contains(rows, 0)] if len(rows) else rows for rows in groups)
        far_depth = np.full(len(far), VECTOR_TAIL_DEPTH)
        return Points(body, "ordinary", np.zeros(len(body))), Points(far, "tail", far_depth)

    @cached_property
    def _points_on_the_line(self) -> tuple[Points, Points]:
        x = np.union1d(self.grid(FOR_VALUES), self._near_the_centre)
        if self.support.discrete and self.support.high < 1 / self.precision.eps:
            x = np.union1d(x, [self.support.high])  # The grid stops below the greatest count.
        return self.sorted_by_depth(x)

    @cached_property
    def _atoms(self) -> Array:
        """The atoms as the dtype holds them."""
        return self.precision.snapped(self.support.atoms if self.univariate else ())

    def _onto_atoms(self, x: Array) -> Array:
        """Put each point that stands for an atom on that very atom."""
        for rounded, atom in zip(self._atoms, self.support.atoms if self.univariate else (), strict=True):
            x = np.where(x == rounded, atom, x)
        return x

    @cached_property
    def _near_the_centre(self) -> Array:
        rng, (low, high) = random.Random(repr(self.params)), (self.support.low, self.support.high)
        points = {self.bulk.stepped(rng.uniform(*widths)) for widths in STEPS}
        inside = (x for x in points if low < x < high or (self.support.discrete and low <= x <= high))
        return np.array(sorted({*inside, *self._atoms.tolist()}), dtype=float)

    @cached_property
    def few_points(self) -> tuple[Points, Points]:
        """For a brief case: the few of `points` that take no search to find, and none in the tails."""
        body = self.sorted_by_depth(self._near_the_centre)[0]
        if not len(body.x):
            body = self.sorted_by_depth(self.grid(FOR_VALUES))[0]
        return body, Points(np.zeros(0), "tail", np.zeros(0))

    def sorted_by_depth(self, x: Array) -> tuple[Points, Points]:
        depth = -self._log_tails(x).min(axis=0)
        if self.support.discrete and len(x) and x[-1] == self.support.high:
            depth[-1] = -self.log_density(x[-1:])[0]  # The greatest count has no tail above it.
        if self.support.atoms:  # Nor has an atom at the top, and any other is as likely as its mass.
            depth = np.where(np.isin(x, self._atoms), -self.log_density(self._onto_atoms(x)), depth)
        return split_by_depth(x, depth, self.bulk)

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        x = self._onto_atoms(x)
        row, exact = METHODS[method], self.reference.at(method, x)
        return Bounds(
            exact,
            exact,
            floor=floor_of(row),
            second_look=partial(self._with_rounding, method, x, exact),
            relative=row.log and row.role == "tail",
            resolved=self.is_resolved,
        )

    def _with_rounding(
        self, method: str, x: Array, exact: Array, index: int, got: float
    ) -> tuple[float, float] | None:
        """Bounds on the value at one point, widened by what rounding the inputs and the point excuses."""
        point, value = x[index].tolist(), float(exact[index])
        if method in DENSITIES and point and self.univariate and point in self.support.atoms:
            return around(density_at_atom(self.reference, self.precision, method, point, got=got), 0.0)
        if method in DENSITIES and self._is_edge(point):
            value = density_on_edge(self.reference, self.precision, method, point, got=got, exact=value)
            # On an exact edge, moving a shape off 1 takes the limit to 0 or infinity, which excuses anything.
            # An edge that is worked out from the inputs is rounded, and so is the distance to it.
            is_exact = not self.conversion.params and any(end == point for end in self.reference.spec().ends)
            if (point == 0 or is_exact) and not self._is_on_the_brink(point, got):
                return value, value
        return around(value, 0.0 if math.isnan(got) else self.excuse(method, point))

    def _is_on_the_brink(self, edge: float, got: float) -> bool:
        """Whether only rounding keeps the density at an edge from being finite, as if a shape is 0.1 * 10."""
        near = [self.reference, *(reference for group in self._neighbours for reference in group)]
        limits = {float(reference.at("logpdf", [edge])[0]) for reference in near}
        is_finite_here = math.isfinite(self.reference.at("logpdf", [edge])[0])
        return math.isfinite(got) and not is_finite_here and {-math.inf, math.inf} <= limits

    def _is_edge(self, x: Any) -> bool:
        """Whether a point is on an edge of a continuous law of numbers."""
        if self.family.discrete or not self.univariate or x in self.support.atoms:
            return False
        return x in (self.precision.snap(self.support.low), self.precision.snap(self.support.high))

    def value_of(self, method: str, order: int = 0) -> Array | None:
        """A statistic or a raw moment, or None where the catalog has none. Raises `Undefined`."""
        return self.reference.statistic(method, *_arguments(order))

    def statistic(self, method: str, order: int = 0) -> Bounds | Divergent:
        if (method, order) not in self._statistics:
            self._statistics[method, order] = self._statistic(method, order)
        return self._statistics[method, order]

    def _statistic(self, method: str, order: int) -> Bounds | Divergent:
        try:
            exact = self.value_of(method, order)
        except Undefined:
            if not self.univariate:  # Some entries may be infinite, and others undefined.
                return Divergent(None)
            if self.support.low < self.support.high:
                return Divergent(None if order else math.nan)
            raise NoVerdict("unopposed", "a law with all mass at one point has no value for it") from None
        if exact is None:
            raise NoVerdict("unopposed", "the catalog has no single value for it")
        if np.isinf(exact).all() and self.reference.is_infinite(method, *_arguments(order)):
            return Divergent(None if order else float(exact.flat[0]))
        flat, row = exact.ravel(), METHODS[method]
        return Bounds(
            flat,
            flat,
            floor=self._floor(row, exact, order),
            second_look=partial(self._statistic_with_rounding, method, order, flat),
            # The entropy of counts is a sum of positive terms, so it can keep its digits near 0.
            relative=method == "entropy" and self.family.discrete and bool(exact),
        )

    def _floor(self, row: Method, exact: Array, order: int) -> Any:
        """What an error of a statistic is measured against where the statistic itself is near 0."""
        if row.unitless:
            return 1.0
        if row.event_axes == 2:  # A covariance of 0 goes by the product of the two standard deviations.
            return np.where(exact == 0, np.sqrt(np.outer(np.diag(exact), np.diag(exact))), 0).ravel()
        if self.univariate and (row.located or order % 2) and self.support.low < 0 < self.support.high:
            return float(np.float64(self.bulk.width) ** max(order, 1))  # Such a value passes through 0.
        if np.count_nonzero(exact) == exact.size:
            return 0.0
        floor_at_zero = 1.0 if self.family.discrete else 0.0
        return np.where(exact.ravel() == 0, floor_at_zero, 0.0)

    def _statistic_with_rounding(
        self, method: str, order: int, exact: Array, index: int, got: float
    ) -> tuple[float, float] | None:
        """Bounds on one entry, widened by what rounding the inputs excuses. None accepts another mode."""
        if method == "mode" and self.univariate and is_also_a_mode(self, got=got, exact=float(exact[0])):
            return None
        if (method, order) not in self._swings:
            self._swings[method, order] = self.swing(lambda law: law.statistic(method, *_arguments(order)))
        reach = self._swings[method, order].flat[index]
        if math.isnan(got):  # Only a moment that rounding could take out of existence may be NaN.
            is_on_the_brink = (
                math.isinf(reach) and math.isfinite(exact[index]) and (order or METHODS[method].order)
            )
            return (math.nan, math.nan) if is_on_the_brink else around(float(exact[index]), 0.0)
        return around(float(exact[index]), reach)

    def log_density(self, x: Array) -> Array:
        return self.reference.at("logpdf", x)

    def cdf(self, x: Array) -> Array:
        return self.reference.at("cdf", x)

    def cuts(self, count: int) -> Array:
        cuts = self.grid(for_draws(count))
        if self.support.discrete and len(cuts):  # Cells of one count show gaps and parity.
            return np.union1d(cuts, cuts[len(cuts) // 2] + np.arange(1, 3))
        if self.support.atoms:  # Each has a cell of its own.
            return np.union1d(cuts, [*self._atoms, *self._atoms - 2 * self.draw_reach(self._atoms)])
        return cuts

    def draw_bounds(self, x: Array, sensitivity: float = 0.0) -> tuple[Array, Array]:
        reach, moved = self.draw_reach(x, sensitivity), self.swing(lambda reference: reference.at("cdf", x))
        return as_probabilities(self.cdf(x - reach) - moved, self.cdf(x + reach) + moved)

    @cached_property
    def _neighbours(self) -> list[list[Reference]]:
        """For each real input, the references with it moved. Counts and boundary values stay put."""
        groups = []
        for name, value in self.inputs.items():
            whole, axis = self.space.is_whole(name), self.space.axes.get(name)
            if (whole and abs(value) < 1 / self.precision.eps) or (axis and value in axis.boundary):
                continue
            for versions in nudged(value, self.precision):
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
        if method == "pdf":  # A peak may lie between two points at which the density underflows.
            log, spread = self.reference.at("logpdf", [x])[0], self.excuse("logpdf", x)
            return float(np.nan_to_num(np.exp(log + spread) * -np.expm1(-spread), nan=np.inf))
        moves = list(nudged(x, self.precision))
        if self.family.discrete:
            is_rounded = np.max(np.abs(x)) > 1 / self.precision.eps  # The dtype holds smaller counts exactly.
            moves = [np.round(versions).tolist() for versions in moves] if is_rounded else []
        exact = self.reference.at(method, [x])
        moved = [[self.reference.at(method, [version]) for version in versions] for versions in moves]
        return float((self.swing(lambda r: r.at(method, [x])) + swing(exact, moved, self.precision))[0])
