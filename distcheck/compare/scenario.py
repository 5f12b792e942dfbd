"""One point of a law that has parameters of its own, such as a relation between two families."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from distcheck.calling.subject import Subject
from distcheck.calling.trial import Trial
from distcheck.catalog import Law
from distcheck.compare.case import Case
from distcheck.domains import Params
from distcheck.model.ledger import Invalid
from distcheck.model.source import as_arrays

V = TypeVar("V")


@dataclass
class Scenario(Generic[V]):
    trial: Trial
    variant: V
    params: Params

    @property
    def rng(self) -> np.random.Generator:
        return self.trial.rng

    @property
    def constants(self) -> dict[str, Any]:
        """The parameters as NumPy source sees them."""
        return as_arrays(self.params)

    def case(self, law: Law, subject: Subject | None = None) -> Case:
        """An implementation, by default the one under test, at a law's parameters if they are ordinary."""
        case = Case.of(self.trial, subject or self.trial.subject, law.params)
        if case.region != "ordinary":
            raise Invalid
        return case
