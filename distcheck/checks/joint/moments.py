"""Checks the moments and the entropy of a distribution of vectors that has no exact reference.

If a discrete law is small enough to sum over, the sums judge the formulas. Otherwise they are compared with
estimates from a cloud of weighted points: the draws or, with no sampler, importance samples of the density.
"""

from collections.abc import Iterator

from distcheck.checks.moments.formulas import BATCHES, borne_out, disproved, formulas_of
from distcheck.checks.moments.integrals import by_first_that_tells
from distcheck.checks.registry import check, joint
from distcheck.laws.by_nodes import on_lattice
from distcheck.laws.joint import Cloud
from distcheck.model.ledger import Evidence, NoVerdict, Unjudged
from distcheck.model.methods import DENSITIES
from distcheck.table.sampler import CHUNK
from distcheck.verdicts.case import Case

JUDGED = ("mean", "variance", "std", "covariance", "entropy")


@check(
    "moments.joint",
    needs=[JUDGED, (*DENSITIES, "sample")],
    when=joint,
    cases=20,
    thorough=1,
    draws=True,
    decisive=True,
)
def formulas_follow_from_the_joint_law(case: Case) -> Iterator[Evidence]:
    """The mean, the variances, the covariance and the entropy are those of the draws, or of the density."""
    joint, methods = case.joint, case.subject.offered(*JUDGED)
    lattice = on_lattice(case) if joint.density else None
    if lattice:
        if not lattice.is_normalized:
            raise NoVerdict("failed", "the mass does not total 1")
        for method in methods:
            yield from by_first_that_tells(case, method, points=None, laws=[lattice])
        return
    if "entropy" in methods and not joint.density:
        methods.remove("entropy")
        yield Unjudged("entropy", "unopposed", "there is no density to compare it with")
    formulas = [reading for reading in formulas_of(case, methods) if reading.answered.all()]
    count = min(joint.sampler.screen, CHUNK) if joint.has_draws else case.trial.profile.screen
    cloud = joint.cloud(count, case.rng)
    with_mass = Cloud(cloud.x[cloud.weights > 0], cloud.weights[cloud.weights > 0])
    if len(with_mass.x) < BATCHES:
        raise NoVerdict("inconclusive", "the density gave no mass to judge it by")
    logs = joint.log_density(with_mass.x) if "entropy" in methods else None
    yield from borne_out(case, with_mass, formulas, logs)
    if joint.has_draws:
        yield from disproved(case, joint.sampler, cloud.x, formulas)
