"""Laws of vectors with no reference. Each check belongs to the topic that its name begins with."""

from collections.abc import Iterator

from distcheck.checks.registry import COSTLY, check, joint
from distcheck.compare import joint_mode, joint_moments, joint_total, metropolis
from distcheck.compare.case import Case
from distcheck.model.ledger import Evidence, NoVerdict
from distcheck.model.methods import DENSITIES


@check(
    "sampling.joint",
    needs=["sample", DENSITIES],
    when=joint,
    cases=20,
    thorough=2,
    draws=True,
    decisive=True,
    screens=COSTLY,
)
def draws_follow_the_joint_density(case: Case) -> Iterator[Evidence]:
    """A Metropolis step under the density is as likely to raise any statistic of a draw as to lower it."""
    yield from metropolis.compare(case)


@check(
    "normalization.draws",
    needs=[DENSITIES, "sample"],
    when=joint,
    cases=20,
    thorough=1,
    draws=True,
    decisive=True,
    screens=COSTLY,
)
def joint_density_totals_one(case: Case) -> Iterator[Evidence]:
    """The density totals as much as a law that is fitted to its draws, which totals 1."""
    yield from joint_total.compare_with_draws(case)


@check(
    "normalization.weights",
    needs=[DENSITIES],
    when=joint,
    cases=20,
    thorough=1,
    draws=True,
    decisive=True,
)
def importance_weights_average_one(case: Case) -> Iterator[Evidence]:
    """The density, over that of a law which totals 1, has a mean of 1 under that law."""
    if case.joint.has_draws:
        raise NoVerdict("unopposed", "its own draws judge the total more sharply")
    yield from joint_total.compare_alone(case)


@check(
    "moments.joint",
    needs=[joint_moments.JUDGED, (*DENSITIES, "sample")],
    when=joint,
    cases=20,
    thorough=1,
    draws=True,
    decisive=True,
)
def formulas_follow_from_the_joint_law(case: Case) -> Iterator[Evidence]:
    """The mean, the variances, the covariance and the entropy are those of the draws, or of the density."""
    yield from joint_moments.compare(case)


@check("consistency.peak", needs=["mode", DENSITIES], when=joint, cases=20, decisive=True)
def mode_is_a_peak(case: Case) -> Iterator[Evidence]:
    """No point around the mode has a higher density."""
    yield from joint_mode.compare(case)
