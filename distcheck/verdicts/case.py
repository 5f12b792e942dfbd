"""What a check receives: one implementation at one set of parameters, and the law that it is held to.

That law is the exact reference if the family is in the catalog. Otherwise it is the stated law, which is
worked out from the implementation's own density, tails or quantiles. The means to call the implementation
come from the base class, `Instance`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from distcheck import catalog
from distcheck.domains import Params, Support
from distcheck.laws.exact import Exact
from distcheck.laws.joint import Joint
from distcheck.laws.law import Bounds, Points, WholeLaw
from distcheck.laws.stated import Stated
from distcheck.model.ledger import Evidence, Invalid, NoVerdict
from distcheck.model.precision import Array
from distcheck.model.source import as_arrays
from distcheck.results import Region
from distcheck.table.instance import Instance, Reading
from distcheck.table.subject import Subject
from distcheck.table.trial import Trial, derived_seed
from distcheck.verdicts.mismatch import Mismatch
from distcheck.verdicts.values import compare

MOST_RARITY = 32
"""No case gets more than this many times the usual draws. A higher cap sees more, and takes longer."""
V = TypeVar("V")


class Case(Instance):
    """One implementation at one set of parameters, as one run of a check sees it.

    The constructor raises Invalid if the inputs are not parameters of the implementation.
    """

    def __init__(self, trial: Trial, subject: Subject, inputs: Params) -> None:
        implementation = subject.implementation
        if not subject.can_hold(inputs):
            raise Invalid
        self.reference: Exact | None = None
        """The exact law, or None for a family outside the catalog."""
        if subject.family:
            self.reference = Exact.given(
                subject.family, inputs, implementation.conversion, implementation.dtype
            )
            valid = self.reference.valid
        else:  # Only its declared ranges say which parameters it takes.
            valid = subject.space.admits(inputs) and subject.space.region(inputs) == "ordinary"
        if not valid:
            raise Invalid
        super().__init__(trial, subject, inputs, self.reference.params if self.reference else inputs)
        if self.reference:
            self.event = self.reference.event
            # Beyond its declared ranges, a formula that cannot be worked out may well describe no law.
            if (
                implementation.reference
                and self.region == "extreme"
                and math.isnan(self.reference.reference.centre)
            ):
                raise Invalid
        elif math.isnan(self.support.low):  # Its own check of the parameters refuses them.
            raise Invalid

    @classmethod
    def of(cls, trial: Trial, subject: Subject, params: Params) -> Case:
        """The case for parameters in the catalog's terms, converted and rounded to what the library takes."""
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
        """For vectors, what the implementation's own density and draws say of the law."""
        return Joint(self)

    @property
    def law(self) -> WholeLaw:
        """The exact law if there is one, and otherwise the stated one."""
        return self.reference or self.stated

    @cached_property
    def support(self) -> Support:
        return self.reference.support if self.reference else super().support

    @property
    def width(self) -> float:
        return 1.0 if self.event else self.law.bulk.width

    @property
    def rarity(self) -> float:
        """How many times the usual number of draws it takes to see a given error of scale.

        A positive law that is wider than its mean owes that mean to a share (mean / width)^2 of its draws.
        """
        if not (self.reference and self.reference.univariate and self.support.low == 0):
            return 1.0
        bulk = self.reference.bulk
        if not bulk.centre:
            return 1.0
        return float(np.clip(bulk.width / bulk.centre, 1, MOST_RARITY**0.5)) ** 2

    def contains(self, rows: Array, eps: float) -> Array:
        if not self.reference:
            return super().contains(rows, eps)
        return np.asarray(self.exact.reference.spec().contains(rows, eps))

    @property
    def brief(self) -> bool:
        """Whether this is one of hundreds of cases, each of which gets only a few points."""
        return self.trial.brief

    @property
    def is_example(self) -> bool:
        """Whether it has the example parameters, with which every search starts."""
        return self.inputs == self.subject.inputs_at(self.subject.space.start())

    def steady_seed(self, purpose: str) -> int:
        """A seed that depends on the case alone, so that a known fault is tried at the same points again."""
        return derived_seed(0, purpose, sorted(self.inputs.items()))

    @property
    def points(self) -> tuple[Points, Points]:
        """The points at which to call a density or a tail: those in the body, and those in the tails."""
        if self.event:
            law = self.reference or self.joint
            return self.remembered("points", lambda: law.points(self.steady_seed("accuracy.points")))
        if not self.reference:
            return self.stated.points
        return self.reference.few_points if self.brief else self.reference.points(0)

    @property
    def rng(self) -> np.random.Generator:
        """The generator for a check's own random choices. It follows from the run's seed and the case."""
        return self.trial.rng

    def offered(self, *methods: str) -> list[str]:
        """Those of the methods that the implementation has.

        While a fault is being shrunk to a simpler case, all methods but the faulty one are left out.
        """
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
        """The evidence on whether every value is between low and high, with no tolerance.

        Each end is a number, or has one entry for each value. The message of a fault ends with "but" and the
        words in `law`.
        """
        shape = reading.got.shape
        low, high = (np.broadcast_to(np.asarray(end, dtype=float), shape).ravel() for end in (low, high))
        for found in compare(self, reading, Bounds(low, high, hard_limit=law), region=region):
            yield found.fault() if isinstance(found, Mismatch) else found


@dataclass
class Scenario(Generic[V]):
    """What a check receives in place of a `Case` if it tests a statement with parameters of its own.

    A relation between two families is such a statement. The check makes a case of each side with `case`.
    """

    trial: Trial
    variant: V
    """The statement under test, such as one relation of the catalog."""
    params: Params

    @property
    def rng(self) -> np.random.Generator:
        return self.trial.rng

    @property
    def constants(self) -> dict[str, Any]:
        """The parameters as NumPy source sees them."""
        return as_arrays(self.params)

    def case(self, law: catalog.Law, subject: Subject | None = None) -> Case:
        """An implementation, by default the one under test, at a law's parameters.

        Raises Invalid if those are outside the ordinary range.
        """
        case = Case.of(self.trial, subject or self.trial.subject, law.params)
        if case.region != "ordinary":
            raise Invalid
        return case
