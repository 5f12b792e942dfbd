"""The sides of a law of several families: from the target, or from the catalog where it lacks one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from distcheck.calls import Call
from distcheck.cases.case import Case
from distcheck.cases.fault import LeftOut
from distcheck.cases.oracle import Oracle
from distcheck.cases.scenario import Scenario
from distcheck.catalog import Law
from distcheck.evidence.numbers import error
from distcheck.evidence.precision import Array

SOURCES = {
    "logpdf": {"logpdf": "{}", "pdf": "np.log({})"},
    "cdf": {"cdf": "{}", "sf": "(1 - {})", "logcdf": "np.exp({})"},
}
"""For each quantity, the methods that it can be had from."""


@dataclass(frozen=True)
class Term:
    """A log density or a cdf at some points."""

    got: Array
    exact: Array
    """At the inputs as the library received them."""
    off: Array
    """Where the implementation under test is plainly wrong. Any other gives way to the catalog then."""
    case: Case | None = None
    call: Call | None = None
    form: str = "{}"

    @property
    def is_tested(self) -> bool:
        return self.case is not None and self.case.subject is self.case.trial.subject

    def source(self, name: str, calls: dict[str, Call], constants: dict[str, Any]) -> str:
        """NumPy source for the values, which adds what it needs to a claim's calls or constants."""
        if self.call:
            calls[name] = self.call
        else:
            constants[name] = self.got.tolist()
        return self.form.format(name)


def term(scenario: Scenario[Any], law: Law, quantity: str, x: Array) -> Term:
    trial = scenario.trial
    precision, floor = trial.subject.precision, 1.0
    for method, form in SOURCES[quantity].items():
        if not (subject := trial.sibling(law.family, method)):
            continue
        try:
            case = scenario.case(law, subject)
        except LeftOut:
            if subject is trial.subject:
                raise
            break
        reading = case.values(method, x, refusable=True)
        got, exact = (
            eval(form.format("got"), {"np": np, "got": reading.got}),
            case.oracle.reference.at(quantity, x),
        )
        if method == "pdf":  # underflow
            got = np.where(exact < np.log(precision.tiny) / 2, exact, got)
        off = reading.answered & ~(error(got, exact, precision, floor) <= precision.wrong) & ~np.isnan(exact)
        for index in np.flatnonzero(off):
            off[index] = (
                not error(
                    got[index],
                    exact[index],
                    precision,
                    floor,
                    case.oracle.excuse(quantity, x[index].tolist()),
                )
                <= precision.wrong
            )
        if reading.answered.all() and (subject is trial.subject or not off.any()):
            return Term(got, exact, off, case, reading.call, form)
        if subject is trial.subject:
            raise LeftOut("the implementation refused a point")
        break
    oracle = Oracle.of(law, precision.dtype)
    exact = oracle.reference.at(quantity, x)
    return Term(exact, exact, np.zeros(len(x), dtype=bool))
