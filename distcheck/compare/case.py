"""What a check receives: one implementation at one set of parameters, beside what is expected of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.calling.instance import Instance, Reading
from distcheck.calling.subject import Subject
from distcheck.calling.trial import Trial
from distcheck.domains import Params, Support
from distcheck.evidence.precision import Array
from distcheck.expected.exact import Exact
from distcheck.expected.interface import Expected, Points
from distcheck.expected.joint import Joint
from distcheck.expected.stated import Stated
from distcheck.model.ledger import Details, Evidence, Invalid, Judged, NoVerdict
from distcheck.model.words import short
from distcheck.results import Region

MOST_RARITY = 32


class Case(Instance):
    """Raises Invalid if the inputs are not parameters of the implementation."""

    def __init__(self, trial: Trial, subject: Subject, inputs: Params) -> None:
        implementation = subject.implementation
        for value in inputs.values():
            for number in np.ravel(value).tolist() if isinstance(value, list) else [value]:
                if number != number or (
                    not implementation.subnormals and subject.flushes(np.array(number, float))
                ):
                    raise Invalid
        self.reference: Exact | None = None
        """None for a family outside the catalog."""
        if subject.family:
            self.reference = Exact.at(subject.family, inputs, implementation.conversion, implementation.dtype)
            valid = self.reference.valid
        else:  # only its declared ranges say which parameters it takes
            valid = subject.space.admits(inputs) and subject.space.region(inputs) == "ordinary"
        if not valid:
            raise Invalid
        super().__init__(trial, subject, inputs, self.reference.params if self.reference else inputs)
        if not self.reference and math.isnan(self.support.low):  # its own check refuses the parameters
            raise Invalid

    @classmethod
    def of(cls, trial: Trial, subject: Subject, params: Params) -> Case:
        """The case nearest to the catalog's parameters."""
        return cls(trial, subject, subject.inputs(params))

    @property
    def exact(self) -> Exact:
        assert self.reference, "a family outside the catalog has no reference"
        return self.reference

    @cached_property
    def stated(self) -> Stated:
        """The law that the implementation's own methods state."""
        return Stated(self, self.reference)

    @cached_property
    def joint(self) -> Joint:
        """The same, for vectors."""
        return Joint(self)

    @property
    def expected(self) -> Expected:
        return self.reference or self.stated

    @cached_property
    def support(self) -> Support:
        return self.reference.support if self.reference else super().support

    @cached_property
    def event(self) -> tuple[int, ...]:
        return self.reference.event if self.reference else self.support.event

    @property
    def rarity(self) -> float:
        """A law that is wider than its mean has that mean in a share (mean / width)^2 of its draws."""
        if not (self.reference and self.reference.univariate and self.support.low == 0):
            return 1.0
        bulk = self.reference.bulk
        return float(np.clip(bulk.width / bulk.centre, 1, MOST_RARITY**0.5)) ** 2 if bulk.centre else 1.0

    def contains(self, rows: Array, eps: float) -> Array:
        if not self.reference:
            return super().contains(rows, eps)
        return np.asarray(self.exact.reference.spec().contains(rows, eps))

    @property
    def brief(self) -> bool:
        """Whether this is one of hundreds of cases, each of which gets only a few points."""
        return self.trial.brief

    @cached_property
    def points(self) -> tuple[Points, Points]:
        """In the body of the law, and in its tails."""
        if self.brief and self.reference and self.reference.univariate:
            return self.reference.few_points
        law = self.joint if self.subject.is_joint else self.expected
        return law.points(np.random.default_rng(self.trial.steady_seed))

    @property
    def rng(self) -> np.random.Generator:
        """For a check's own choices. It follows from the run's seed and the case."""
        return self.trial.rng

    def offered(self, *methods: str) -> list[str]:
        """Those of the methods that the implementation has, and that the search is looking at."""
        return [method for method in self.subject.offered(*methods) if self.trial.focus in (None, method)]

    def each(self, methods: Iterable[str], judge: Callable[[str], Iterable[Evidence]]) -> Iterator[Evidence]:
        """The evidence on each offered method. One that cannot be judged does not mask the others."""
        for method in self.offered(*methods):
            try:
                yield from judge(method)
            except NoVerdict as why:
                yield why.of(method)

    def expect(
        self, reading: Reading, low: Any, high: Any, law: str, region: Region = "ordinary"
    ) -> Iterator[Evidence]:
        """That every value is between low and high, which are numbers or have one entry for each value.

        The message of a fault ends with "but" and the `law`.
        """
        method = reading.call.method
        low, high = (np.broadcast_to(np.asarray(end, dtype=float), reading.got.shape) for end in (low, high))
        judged = reading.answered & ~np.isnan(low) & ~np.isnan(high)
        yield Judged(method, int(judged.sum()), region=region)
        broken = judged & ~((low <= reading.got) & (reading.got <= high))
        for nan in (False, True):
            if (found := broken & (np.isnan(reading.got) == nan)).any():
                index = tuple(np.argwhere(found)[0].tolist())
                got, x = (
                    float(reading.got[index]),
                    None if reading.call.x is None else reading.x[index[:1] or 0],
                )
                claim = self.claim(reading, index, float(low[index]), float(high[index]))
                details = Details(
                    f"{self.label(method, x)} is {short(got)} {self.where}, but {law}.", claim, x=x, got=got
                )
                yield self.fault(
                    method, "nan" if math.isnan(got) else "wrong", details, 1, region, int(found.sum())
                )
