"""Checks the moments and the entropy of a distribution of vectors that has no exact reference.

If a discrete law is small enough to sum over, the sums judge the formulas. Otherwise the draws do, in
moments/formulas.py. With no sampler, the formulas are compared with estimates by importance sampling.
"""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.checks.moments.formulas import by_draws, formulas_of
from distcheck.checks.moments.integrals import by_first_that_tells
from distcheck.checks.registry import COSTLY, check, joint
from distcheck.laws.by_integrals import judged_entries
from distcheck.laws.by_nodes import on_lattice
from distcheck.laws.joint import Cloud
from distcheck.model.ledger import Evidence, Judged, NoVerdict, Unjudged, doubt
from distcheck.model.methods import DENSITIES, METHODS
from distcheck.model.precision import Array
from distcheck.model.source import evaluate
from distcheck.model.words import entry, short
from distcheck.stats.bounds import STANDARD_ERRORS
from distcheck.stats.tails import is_dominated
from distcheck.table.instance import Reading
from distcheck.table.sampler import CHUNK, FEWEST
from distcheck.verdicts.case import Case

JUDGED = ("mean", "variance", "std", "covariance", "entropy")
TOO_HEAVY = "only an estimate could judge it, and the tails are too heavy for that"
OTHER_VALUE = "importance sampling of the density gives another value, again and again"
ADVICE = "Only mass that was not found could explain that, and a sampler would settle it"


class _Estimates:
    """Estimates of the statistics of a law, from one set of importance samples of its density."""

    def __init__(self, case: Case, count: int) -> None:
        cloud = case.joint.cloud(count, case.rng)
        with_mass = cloud.weights > 0
        if np.count_nonzero(with_mass) < FEWEST / 8:
            raise NoVerdict("inconclusive", "the density gave no mass to judge it by")
        self.case = case
        self.cloud = Cloud(cloud.x[with_mass], cloud.weights[with_mass] / cloud.weights.sum())

    def _terms(self, method: str, index: tuple[int, ...]) -> Array:
        """The values whose weighted mean is one entry of a statistic."""
        x, weights = self.cloud.x, self.cloud.weights
        if not index:  # It is the entropy.
            return -self.case.joint.log_density(x)
        t, other = x[:, index[0]], x[:, index[-1]]
        source = METHODS[method].integrand.format(t="t", d="d", e="e")
        return np.asarray(evaluate(source, t=t, d=t - weights @ t, e=other - weights @ other))

    def against(self, formula: Reading) -> tuple[int, str | None]:
        """How many entries of a formula agree with their estimates, and words for one that does not."""
        case, weights, row = self.case, self.cloud.weights, METHODS[formula.call.method]
        # The textbook's E[x**2] - E[x]**2 loses digits in proportion to the squared mean.
        floor = 1 if row.unitless else case.precision.sqrt_eps * np.max(np.square(weights @ self.cloud.x))
        agreeing = 0
        for index in judged_entries(formula.got.shape):
            terms, got = self._terms(row.name, index), float(formula.got[index])
            estimate = float(weights @ terms)
            deviations = weights * (terms - estimate)
            if is_dominated(deviations) and not (row.name == "entropy" and np.ptp(terms) == 0):
                continue
            rounding = (
                4 * case.subject.precision_of(row.name).error_tolerance * (weights @ np.abs(terms) + floor)
            )
            # A standard deviation is squared, keeping its sign, since the estimate is that of the variance.
            gap = abs((got * abs(got) if row.root else got) - estimate)
            if not gap <= STANDARD_ERRORS * np.linalg.norm(deviations) + rounding:
                seen = short(math.sqrt(estimate) if row.root else estimate, 3)
                name = f"{row.name}{entry(index)} {case.where}"
                return agreeing, f"The {name} is {short(got)} by its formula, and {seen} by the density"
            agreeing += 1
        return agreeing, None


def _by_importance_sampling(case: Case, formulas: list[Reading]) -> Iterator[Evidence]:
    """Agreement is evidence. A disagreement that a fresh and larger sample repeats is a doubt."""
    profile = case.trial.profile
    estimates = _Estimates(case, profile.brief if case.brief else profile.screen)
    for formula in formulas:
        method = formula.call.method
        agreeing, objection = estimates.against(formula)
        if objection and method not in case.trial.budget.doubted:
            agreeing, objection = _Estimates(case, CHUNK).against(formula)
        if objection:
            case.trial.budget.doubted.add(method)
            yield doubt(method, OTHER_VALUE, f"{objection}. {ADVICE}")
        else:
            yield Judged(method, agreeing) if agreeing else Unjudged(method, "unopposed", TOO_HEAVY)


@check(
    "moments.joint",
    needs=[JUDGED, (*DENSITIES, "sample")],
    when=joint,
    cases=20,
    thorough=1,
    draws=True,
    decisive=True,
    screens=COSTLY,
)
def formulas_follow_from_the_joint_law(case: Case) -> Iterator[Evidence]:
    """The mean, the variances, the covariance and the entropy are those of the draws, or of the density."""
    joint, methods = case.joint, case.subject.offered(*JUDGED)
    # A sum over the whole lattice costs too much for each of the many brief cases, if draws can serve.
    lattice = on_lattice(case) if joint.density and not (case.brief and joint.has_draws) else None
    if lattice:
        if not lattice.is_normalized:
            raise NoVerdict("failed", "the mass does not total 1")
        for method in methods:
            yield from by_first_that_tells(case, method, points=None, laws=[lattice])
    elif joint.has_draws:
        yield from by_draws(case, joint.sampler.first_chunk, formulas_of(case, methods))
    else:
        yield from _by_importance_sampling(case, [f for f in formulas_of(case, methods) if not f.refused])
