"""Checks that a density of vectors totals 1, by comparing it with a fitted t law that totals exactly 1.

Write p for the density, c for its total and q for the fitted law. The mean of min(1, p / q) at draws from q
is c times the mean of min(1, q / p) at draws from p, and the first check compares those two. If there is no
sampler, the second check uses the fact that p / q has the mean c under q.

In the NumPy source, which builds on that of metropolis.py, `rx` is log(p / q) at the implementation's draws,
`ry` is the same at the draws `y` from q, and `u` is the log of a uniform.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from distcheck.checks.joint.metropolis import both_ratios, moved, moves, screened
from distcheck.checks.normalization import totals_one
from distcheck.checks.registry import COSTLY, check, joint
from distcheck.diagnose import plots
from distcheck.laws.by_nodes import on_lattice
from distcheck.model.calls import Call
from distcheck.model.ledger import Details, Evidence, Fault, Judged, NoVerdict, Signature, doubt
from distcheck.model.methods import DENSITIES
from distcheck.model.precision import Array
from distcheck.model.words import apart
from distcheck.stats.bounds import STANDARD_ERRORS, SUSPICIOUS, ShareTest
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.table.sampler import CHUNK
from distcheck.table.statistic import DRAWS, Statistic
from distcheck.verdicts.case import Case

WEIGHTS = {"w": "np.nan_to_num(np.exp(ratio(y)))"}
LEAST_OVERLAP = 32
"""If neither sum of min(1, ratio) reaches this, p and q overlap too little to be compared."""
FEWEST_TO_BLAME = 2**14
"""At least this many draws are wanted for telling a wrong total from a wrong sampler."""
DETECTABLE_ERRORS = 7.4
"""A pass claims to rule out a total that is off by this many standard errors. No verdict depends on it."""
LOST = "only a part of its mass was found, again and again"
VAGUE = 0.25
"""An estimate of the total that could be this far off shows nothing."""


def _running_sum(log_ratios: Array) -> Array:
    """The cumulative sum of min(1, ratio)."""
    return np.cumsum(np.nan_to_num(np.exp(np.minimum(log_ratios, 0))))


def _details(case: Case, how: str, running: Array, confirmed: Confirmed) -> Details:
    """The message, reproducer and plot. `running` has the estimates of the total as the draws accumulate."""
    what, total = "mass" if case.discrete else "density", float(running[-1])
    seen = f"about {apart(float(f'{total:.3g}'), 1)[0]}" if 0 < total < math.inf else "far from 1"
    return Details(
        f"The {what} totals {seen} {case.where}, {how}, but it must total 1.",
        confirmed.share_claim(),
        call=case.call(str(case.joint.density), case.typed(case.points[0].x[:1])),
        got=total,
        expected=1.0,
        plot=plots.running(f"The total {case.where}", running, 1),
    )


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
    joint, source = case.joint, case.joint.draws
    method, base = str(joint.density), both_ratios(case)
    count = min(source.screen, CHUNK)
    scope = moves(case).seeded(next(case.trial.seeds)).scope(next(joint.sampler.sample(count)))
    misfit = screened(case, scope["s"])[0]
    if misfit > 2 * SUSPICIOUS:
        raise NoVerdict("failed", "the draws do not follow the density, so they cannot tell its total")
    under_q, under_p = _running_sum(scope["ry"]), _running_sum(-scope["rx"])
    overlap = max(under_q[-1], under_p[-1])
    if overlap < LEAST_OVERLAP:
        raise NoVerdict("inconclusive", "no law that was fitted to the draws came near enough to the density")
    is_above_one = under_q[-1] > under_p[-1]
    # Rounding may upset the density by the share `blur`, so it is tested as if its total were nearer to 1.
    shift = math.log1p(2 * joint.blur) * (1 if is_above_one else -1)
    # The event a is c times as likely as b. If c is 1 and just one of them happens, it is as often a as b.
    statistic = base.then(a=f"u < ry - {shift!r}", b=f"u < {shift!r} - rx", wins="a[a != b]")

    def test(_: int) -> ShareTest:
        return ShareTest(0, 0.5) if is_above_one else ShareTest(0.5, 1)

    a, b = scope["u"] < scope["ry"] - shift, scope["u"] < shift - scope["rx"]
    screen = test(count)
    screen.add(a[a != b])
    detectable = 2 * joint.blur + DETECTABLE_ERRORS * math.sqrt(screen.total + 1) / overlap
    rules_out = None if case.brief else f"a total that is off by more than {detectable:.1g} {case.where}"
    yield Judged(method, rules_out=rules_out)
    if screen.suspicion > SUSPICIOUS:
        suspicion = Suspicion(Signature(method, "inconsistent", case.region), statistic, test, first=count)
        if confirmed := put_to_test(source, suspicion.as_plain_as(screen.strength)):
            yield _blamed(case, confirmed, under_q / under_p)


def _blamed(case: Case, confirmed: Confirmed, running: Array) -> Fault:
    """The fault, as one of the density or of the sampler, since draws that misfit p also upset its total.

    The density is blamed if importance sampling, which needs no draws from p, finds the total off too, and a
    larger sample still fits the density.
    """
    details = functools.partial(_details, case, "where its own draws lie", running, confirmed)
    source = case.joint.draws
    count = source.affordable(min(max(8 * confirmed.call.count, FEWEST_TO_BLAME), CHUNK))
    is_off = abs(_weights(case, count).mean() - 1) > abs(running[-1] - 1) / 2
    if is_off and screened(case, moved(case, count))[0] < 2 * SUSPICIOUS:
        return confirmed.fault(details)

    def of_draws() -> Details:
        found = details()
        message = f"The draws {case.where} do not follow the density: by them it would total {found.got:.3g}."
        return replace(found, message=message, call=None)

    return replace(confirmed.fault(of_draws), signature=Signature("sample", "biased", case.region))


def _weights(case: Case, count: int) -> Array:
    """The importance weights p / q, at `count` draws from q."""
    weights = case.joint.ratios.then(**WEIGHTS).seeded(next(case.trial.seeds))
    return weights.evaluator()(np.zeros(count))


@dataclass
class _Proposals:
    """A source for `put_to_test` that gives only zeros, since the statistic makes its own draws from q."""

    case: Case
    last_call: Call

    def affordable(self, wanted: float) -> int:
        return self.case.joint.affordable(wanted)

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Array]:
        self.last_call = Call("", "sample", {}, size=count, seeds=(0,))
        for start in range(0, count, CHUNK):
            yield np.zeros(min(CHUNK, count - start))


def _prove_above_one(case: Case, count: int) -> Iterator[Evidence]:
    """Test on fresh draws from q whether the total is above 1.

    If it is not, p / q has a mean of at most 1. A coin that shows heads with the chance p / q / cap then does
    so at most once in `cap` tosses on average.
    """
    joint, source = case.joint, _Proposals(case, Call("", "sample", {}))
    ratios = _weights(case, count)
    cap = float(f"{np.clip(np.quantile(ratios, 0.99), 2, 1e6):.2g}")
    suspicion = Suspicion(
        signature=Signature(str(joint.density), "inconsistent", case.region),
        statistic=joint.ratios.then(**WEIGHTS, heads=f"{cap!r} * rng.random(len(x)) < w"),
        test=lambda _: ShareTest(0, (1 + joint.blur) / cap),
        first=count,
    )
    if confirmed := put_to_test(source, suspicion):
        running = np.cumsum(ratios) / np.arange(1, count + 1)
        yield confirmed.fault(functools.partial(_details, case, "by importance sampling", running, confirmed))


def _estimated_total(case: Case, count: int) -> tuple[float, float]:
    """The total by importance sampling, and how far chance and rounding may have moved it."""
    weights = case.joint.cloud(count, case.rng).weights
    total = float(weights.sum())
    error = math.sqrt(max(weights @ weights - total * total / count, 0))
    return total, STANDARD_ERRORS * error + case.joint.blur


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
    joint, profile = case.joint, case.trial.profile
    if joint.has_draws:
        raise NoVerdict("unopposed", "its own draws judge the total more sharply")
    if lattice := on_lattice(case):
        yield from totals_one(case, lattice)
        return
    # Short of summing a whole lattice, only a total above 1 can be proved.
    method, wanted = str(joint.density), CHUNK if case.trial.thorough else profile.screen
    count = joint.affordable(min(wanted, profile.thorough))
    total, tolerance = _estimated_total(case, count)
    if 1 - total > tolerance:  # A fresh and larger sample may find the rest.
        total, tolerance = _estimated_total(case, joint.affordable(CHUNK))
    faults = list(_prove_above_one(case, count)) if total - 1 > tolerance / 2 else []
    if faults:
        yield Judged(method)
        yield from faults
    elif 1 - total > tolerance:
        found = f"It totals about {apart(float(f'{total:.3g}'), 1)[0]} {case.where}"
        yield doubt(method, LOST, f"{found}. A sampler would show whether a missed peak holds the rest")
    elif not tolerance < VAGUE:
        raise NoVerdict("inconclusive", "its total was too uncertain: a sampler would settle it")
    else:
        yield Judged(method, rules_out=f"a total that is off by more than about {tolerance:.1g} {case.where}")
