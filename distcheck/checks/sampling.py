"""Checks that a sampler's draws follow the distribution, and that they fall evenly about the stated median.

Both checks count the draws in an interval, and hold that count to Chernoff's bound for a binomial, which is
valid at every sample size. A first sample only picks out a suspect interval. The verdict comes from fresh
draws, in stats/confirm.py, and accuses correct code with a chance of at most `stats.bounds.LEVEL`.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from distcheck.checks.joint.masses import masses_of_drawn_values
from distcheck.checks.joint.metropolis import draws_follow_the_joint_density
from distcheck.checks.joint.total import joint_density_totals_one
from distcheck.checks.registry import COSTLY, check, has_marginals, univariate_outside_catalog
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Signature
from distcheck.model.words import short
from distcheck.stats.bounds import ShareTest
from distcheck.stats.confirm import Confirmed, Suspicion, screen_and_confirm
from distcheck.table.instance import Reading
from distcheck.table.sampler import Sampler
from distcheck.table.statistic import Statistic
from distcheck.verdicts.case import Case
from distcheck.verdicts.intervals import interval_test, nulls_of


def _by_the_density_alone(case: Case) -> Iterator[Evidence]:
    """The tests of vectors need no integral, and so can judge draws where none gives a cdf."""
    density = case.stated.density
    assert density
    if density.is_proved_unnormalized:
        yield from draws_follow_the_joint_density(case)
    elif case.discrete:
        yield from masses_of_drawn_values(case)
    else:
        yield from draws_follow_the_joint_density(case)
        yield from case.each([density.method], lambda _: joint_density_totals_one(case))


@check(
    "sampling.fit",
    needs="sample",
    when=has_marginals,
    cases=70,
    extremes=56,
    thorough=4,
    draws=True,
    decisive=True,
    screens=1,
)
def draws_fit_the_law(case: Case) -> Iterator[Evidence]:
    """Every interval gets its share of the draws; for vectors, of each marginal and joint statistic."""
    if not case.reference and case.stated.has_only_an_unsound_density and not case.support.atoms:
        yield from _by_the_density_alone(case)
        return
    sampler = Sampler(case)
    yield from interval_test(case, sampler, nulls_of(case.law, case.trial), count=sampler.screen)


def _median_details(case: Case, reading: Reading, side: str, confirmed: Confirmed) -> Details:
    test, claim = confirmed.test, confirmed.share_claim()
    share, got = test.count / test.total, float(reading.got)
    seen = f"{100 * share:.1f}% of {test.total:,} draws lie {side} it"
    message = f"median is {short(got)} {case.where}, but {seen}."
    # The test's source has the median as a literal number. The reproducer must call the method instead, or
    # it would still fail once the median has been mended.
    steps = {name: source.replace(f"({got!r})", "median") for name, source in claim.steps.items()}
    claim = replace(claim, calls={"median": reading.call, **claim.calls}, steps=steps)
    return Details(message, claim, reading.call, got=share, expected=0.5)


@check(
    "sampling.median",
    needs=["median", "sample"],
    when=univariate_outside_catalog,
    cases=14,
    thorough=1,
    draws=True,
    decisive=True,
    screens=COSTLY,
)
def half_of_the_draws_lie_on_each_side(case: Case) -> Iterator[Evidence]:
    """At most half of the draws lie below the median, and at most half above it."""
    if case.stated.determines_the_law:
        # A density, a cdf or a quantile function judges both the median and the draws more sharply, and can
        # tell which is wrong. The reason "unopposed" says that this check sets nothing against the median.
        raise NoVerdict("unopposed", "its other methods judge the median")
    sampler, reading = Sampler(case), case.statistic("median")
    median, precision = float(reading.got), case.subject.precision_of("median")
    if not math.isfinite(median):
        return
    x = sampler.first_chunk
    margin = precision.error_tolerance * abs(median) + precision.tiny
    yield Judged("median", stated_by=("sample",))
    sides = {"below": f"x < ({median!r}) - {margin!r}", "above": f"x > ({median!r}) + {margin!r}"}
    for side, source in sides.items():
        suspicion = Suspicion(
            signature=Signature("median", "inconsistent", case.region),
            statistic=Statistic({"beyond": source}),
            test=lambda _: ShareTest(low=0, high=0.5 + precision.error_tolerance),
            first=len(x),
        )
        if confirmed := screen_and_confirm(sampler, suspicion, x):
            yield confirmed.fault(partial(_median_details, case, reading, side, confirmed))
