"""Checks a user's conjugate update: a function from a prior's parameters and data to the posterior's.

The case's parameters are those of the prior. Data are simulated from it, and the function's answer is
compared with the catalog's exact posterior.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from distcheck import catalog
from distcheck.checks.conjugacy.experiments import Experiment, draws_of
from distcheck.checks.registry import check
from distcheck.domains import Params, Real
from distcheck.laws.exact import Exact
from distcheck.laws.law import Bounds
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Evidence, Fault, Invalid, Judged, NoVerdict, Shown
from distcheck.model.precision import INPUT_ULPS
from distcheck.model.source import as_lists
from distcheck.model.words import entry
from distcheck.results import Plot
from distcheck.table.caller import FAILED
from distcheck.table.instance import Reading
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import judge
from distcheck.verdicts.mismatch import Wording

SIZES = (1, 2, 7, 60, 1000)
"""The numbers of observations that an update is tried on."""


@dataclass(frozen=True)
class Update:
    """A user's function on an experiment, whose prior is the case."""

    case: Case
    experiment: Experiment

    @classmethod
    def simulated(cls, case: Case, size: int) -> "Update":
        assert case.subject.pair
        return cls(case, Experiment.simulated(case.subject.pair, case.params, case.rng, size, case.precision))

    @property
    def call(self) -> Call:
        return self.case.call("update", self.experiment.data, other=as_lists(self.experiment.known))

    @cached_property
    def answer(self) -> Params:
        """The posterior that the function gives. One of the wrong form is logged, and ends the case."""
        got = self.case.answer(self.call, shape=None)
        shapes = {name: np.shape(value) for name, value in self.case.params.items()}
        if isinstance(got, dict) and all(name in got and got[name].shape == shapes[name] for name in shapes):
            return as_lists({name: got[name].astype(float) for name in shapes})
        form = f"a dict of {' and '.join(shapes)}, each shaped as in the prior"
        tests = (f"{name!r} in got and np.shape(got[{name!r}]) == {shape}" for name, shape in shapes.items())
        claim = Claim({"got": self.call}, " and ".join(["isinstance(got, dict)", *tests]), low=1, high=1)
        details = Details(f"update must return {form}, but {self.experiment.given} it does not.", claim)
        self.case.log(self.case.fault("update", "shape", details))
        raise NoVerdict("failed", FAILED)

    def picture(self) -> Plot | None:
        return self.experiment.picture(self.answer)

    def obeys_bayes(self) -> bool:
        """Whether log prior + log likelihood - log posterior is the log evidence, in exact densities.

        That is true of the exact posterior, so it is enough to compare the two posteriors' log densities.
        """
        precision, posterior = self.case.precision, self.experiment.posterior
        stated, exact = (
            Exact.of(law, precision.dtype) for law in (catalog.Law(posterior.family, self.answer), posterior)
        )
        if not stated.valid:
            return False
        thetas = draws_of(posterior, self.case.rng, count=4)
        gaps = stated.reference.at("logpdf", thetas) - exact.reference.at("logpdf", thetas)
        return bool(np.abs(gaps).max() <= precision.sqrt_eps)

    def faults(self, law: str) -> Iterator[Evidence]:
        """Compare each parameter of the answer with the exact one. A fault's message begins with `law`."""
        for name in self.case.params:
            yield from self._faults_of(name, law)

    def _faults_of(self, name: str, law: str) -> Iterator[Evidence]:
        case = self.case
        got, exact = np.array(self.answer[name]), np.array(self.experiment.posterior.params[name])
        flat = exact.ravel().astype(float)
        # A location is a weighted sum, whose terms may cancel, and so may those of a matrix's entry.
        is_location = isinstance(case.subject.space.axes[name], Real)
        largest = max(np.abs(self.experiment.data).max(initial=0), np.abs(case.params[name]).max())
        rounding = 4 * INPUT_ULPS * case.precision.eps * largest * (1 if is_location else 0)
        floor = np.abs(exact).max() if is_location or exact.ndim == 2 else 0

        def subscript(index: int) -> str:
            return entry(tuple(map(int, np.unravel_index(index, exact.shape))))

        def with_rounding(index: int, _: float) -> tuple[float, float]:
            return flat[index] - rounding, flat[index] + rounding

        wording = Wording(
            self.experiment.given,
            name=lambda index: name + subscript(index),
            source=lambda index: f"got[{name!r}]{subscript(index)}",
            preface=f"{law}: ",
            plot=self.picture,
        )
        bounds = Bounds(flat, flat, floor, source="Bayes' rule gives", second_look=with_rounding)
        for each in judge(case, Reading.of(self.call, got), bounds, wording=wording):
            yield replace(each, values=1) if isinstance(each, Fault) else each  # A parameter counts once.


def is_update(subject: Subject) -> bool:
    return subject.pair is not None


@check("conjugacy.no_data", needs="update", when=is_update, cases=12)
def no_data_gives_the_prior(case: Case) -> Iterator[Evidence]:
    """With no observations, the posterior is the prior."""
    yield from Update.simulated(case, size=0).faults("With no data, the posterior must be the prior")


@check("conjugacy.bayes", needs="update", when=is_update, cases=40, decisive=True, screens=1)
def update_obeys_bayes(case: Case) -> Iterator[Evidence]:
    """Log prior + log likelihood - log posterior is constant in the parameter, for one datum and for many."""
    sizes = [int(case.rng.choice(SIZES))] if case.brief else SIZES
    for size in sizes:
        update = Update.simulated(case, size)
        obeys = update.obeys_bayes()  # This ends the case if the update gives no answer to show.
        if size > 2:
            yield Shown(update.picture)
        if obeys:
            yield Judged("update")
        else:
            yield from update.faults("The posterior must be proportional to prior times likelihood")


@check("conjugacy.sequential", needs="update", when=is_update, cases=12)
def sequential_equals_batch(case: Case) -> Iterator[Evidence]:
    """Updating on two parts of the data in turn gives what updating on all of it gives."""
    batch = Update.simulated(case, size=9)
    whole = batch.experiment
    first = Update(case, replace(whole, data=whole.data[:4]))
    try:
        middle = Case.of(case.trial, case.subject, first.answer)
    except Invalid:
        yield from first.faults("The posterior must be a law of the prior's family")
        return
    second = Update(middle, replace(whole, params=middle.params, data=whole.data[4:]))
    yield Judged("update")
    agree = all(
        np.allclose(value, second.answer[name], rtol=case.precision.error_tolerance, atol=0)
        for name, value in batch.answer.items()
    )
    if not agree:  # The exact posteriors tell which of the three updates is wrong.
        for update in (batch, first, second):
            yield from update.faults("Updating in two steps must equal updating at once")
