"""The reference at one set of inputs, with where its mass lies and what rounding excuses."""

import functools
import math
import struct
from collections import OrderedDict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.adapters.table import Conversion
from distcheck.cases.conversion import to_exact, to_params
from distcheck.catalog.family import Family, Law, Undefined, Univariate
from distcheck.catalog.reference import Reference
from distcheck.domains import Params, Support
from distcheck.evidence.bulk import Bulk
from distcheck.evidence.numbers import VACUOUS, swing
from distcheck.evidence.precision import INPUT_ULPS, Array, Precision
from distcheck.model.source import as_lists
from distcheck.search.grid import Spacing, grid
from distcheck.search.space import Space

KEPT = 400
"""Checks sweep the same parameters, so they share oracles. An oracle is a pure function of its key."""
_KEPT: OrderedDict[Any, "Oracle"] = OrderedDict()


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


class Oracle:
    def __init__(self, family: type[Family], inputs: Params, conversion: Conversion, dtype: str) -> None:
        self.family, self.inputs, self.conversion = family, inputs, conversion
        self.precision, self.univariate = Precision.of(dtype), issubclass(family, Univariate)
        self.space, names = Space.of(family.parameters, dtype), list(family.parameters)
        self.params = to_params(conversion, family.parameters, inputs, self.precision)
        self.reference = Reference(family, inputs, functools.partial(to_exact, conversion, names))
        self._rungs: dict[Spacing, Array] = {}

    @staticmethod
    def at(family: type[Family], inputs: Params, conversion: Conversion, dtype: str) -> "Oracle":
        key = family, repr(inputs), repr(conversion), dtype
        if key not in _KEPT:
            _KEPT[key] = Oracle(family, inputs, conversion, dtype)
            if len(_KEPT) > KEPT:
                _KEPT.popitem(last=False)
        _KEPT.move_to_end(key)
        return _KEPT[key]

    @staticmethod
    def of(law: Law, dtype: str) -> "Oracle":
        """The catalog's own law, with points and allowances that suit a target of this dtype."""
        return Oracle.at(law.family, as_lists(law.params), Conversion(), dtype)

    @cached_property
    def valid(self) -> bool:
        return self.space.admits(self.params) and bool(self.reference.spec().valid())

    @cached_property
    def support(self) -> Support:
        return Support(*self.reference.support, discrete=self.family.discrete)

    @cached_property
    def bulk(self) -> Bulk:
        try:
            centre, width = self.reference.resolve(lambda spec: [ball.mid() for ball in spec.bulk()], 2)
        except Undefined:
            centre = width = math.nan
        support, largest = self.support, self.precision.largest
        centre = float(np.clip(np.nan_to_num(centre), max(support.low, -largest), min(support.high, largest)))
        least = 1.0 if support.discrete else self.precision.tiny
        width = min(max(float(np.nan_to_num(width, nan=1.0)), least, self.precision.ulp(centre)), largest)
        return Bulk(support, centre, width, self.precision)

    @cached_property
    def is_resolved(self) -> bool:
        """False where the whole law lies within a few ulps, so that agreement would be no evidence."""
        if not self.univariate:
            return True
        return bool(INPUT_ULPS * self.precision.ulp(self.bulk.centre) < VACUOUS * self.bulk.width)

    def rungs(self, spacing: Spacing) -> Array:
        if spacing not in self._rungs:
            self._rungs[spacing] = grid(self.bulk, lambda x: self.reference.tails(x)[2:].tolist(), spacing)
        return self._rungs[spacing]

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
                groups.append([oracle.reference for oracle in moved if oracle.valid])
        return groups

    def _with(self, name: str, value: Any) -> "Oracle":
        return Oracle(self.family, self.inputs | {name: value}, self.conversion, self.precision.dtype)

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
