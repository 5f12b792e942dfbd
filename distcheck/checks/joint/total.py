"""The total of a density of vectors, against a fitted law that totals exactly 1.

Write p for the density, c for its total and q for the fitted law. The mean of min(1, p / q) at draws from q
is c times the mean of min(1, q / p) at draws from p. With no such draws, p / q still has the mean c under q.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from distcheck.checks.joint.metropolis import ValuedDraws, both_ratios, moved, moves, screened
from distcheck.checks.moments.formulas import STANDARD_ERRORS
from distcheck.checks.normalization import totals_one
from distcheck.checks.registry import COSTLY, check, joint
from distcheck.diagnose import plots
from distcheck.laws.by_nodes import on_lattice
from distcheck.model.calls import Call
from distcheck.model.ledger import Details, Evidence, Fault, Judged, NoVerdict, Signature
from distcheck.model.methods import DENSITIES
from distcheck.model.precision import Array
from distcheck.model.words import apart, short
from distcheck.stats.bounds import SUSPICIOUS, ShareTest
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.table.sampler import CHUNK
from distcheck.table.statistic import DRAWS, Statistic
from distcheck.verdicts.case import Case

WEIGHTS = {"w": "np.nan_to_num(np.exp(ratio(y)))"}
FEWEST_MET = 32
CLOSER = 2**14
VAGUE = 0.25
"""An estimate of the total that could be this far off shows nothing."""


def _details(case: Case, how: str, running: Array, confirmed: Confirmed) -> Details:
    what, total = "mass" if case.discrete else "density", float(running[-1])
    seen = f"about {apart(float(f'{total:.3g}'), 1)[0]}" if 0 < total < math.inf else "far from 1"
    return Details(
        f"The {what} totals {seen} {case.where}, {how}, but it must total 1.",
        confirmed.share_claim(),
        case.call(str(case.joint.density), case.typed(case.points[0].x[:1])),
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
    joint, source = case.joint, ValuedDraws(case)
    method, base = str(joint.density), both_ratios(case)
    count = min(source.screen, CHUNK)
    scope = moves(case).seeded(next(case.trial.seeds)).scope(next(joint.sampler.sample(count)))
    if screened(case, scope["s"])[0] > 2 * SUSPICIOUS:
        raise NoVerdict("failed", "the draws do not follow the density, so they cannot tell its total")
    ours, theirs = (np.cumsum(np.nan_to_num(np.exp(np.minimum(r, 0)))) for r in (scope["ry"], -scope["rx"]))
    if max(ours[-1], theirs[-1]) < FEWEST_MET:
        raise NoVerdict("inconclusive", "no law that was fitted to the draws came near enough to the density")
    # The density may be off by the blur, so it is tested as if it were that much nearer to 1.
    high = ours[-1] > theirs[-1]
    shift = math.log1p(2 * joint.blur) * (1 if high else -1)
    statistic = base.then(a=f"u < ry - {shift!r}", b=f"u < {shift!r} - rx", wins="a[a != b]")

    def test(_: int) -> ShareTest:
        return ShareTest(0, 0.5) if high else ShareTest(0.5, 1)

    screen, (a, b) = test(count), (scope["u"] < scope["ry"] - shift, scope["u"] < shift - scope["rx"])
    screen.add(a[a != b])
    seen = 2 * joint.blur + 7.4 * math.sqrt(screen.total + 1) / max(ours[-1], theirs[-1])
    yield Judged(
        method, rules_out=None if case.brief else f"a total that is off by more than {seen:.1g} {case.where}"
    )
    if screen.suspicion > SUSPICIOUS:
        suspicion = Suspicion(Signature(method, "inconsistent", case.region), statistic, test, count)
        if confirmed := put_to_test(source, suspicion.as_plain_as(screen.strength)):
            yield _blamed(case, confirmed, ours / theirs)


def _blamed(case: Case, confirmed: Confirmed, running: Array) -> Fault:
    """Draws that do not follow the density upset its total too. A closer look at each tells which it is."""
    details = functools.partial(_details, case, "where its own draws lie", running, confirmed)
    source = ValuedDraws(case)
    count = source.affordable(min(max(8 * confirmed.call.count, CLOSER), CHUNK))
    is_off = abs(_weights(case, count).mean() - 1) > abs(running[-1] - 1) / 2
    if is_off and screened(case, moved(case, count))[0] < 2 * SUSPICIOUS:
        return confirmed.fault(details)

    def of_draws() -> Details:
        found = details()
        message = f"The draws {case.where} do not follow the density: by them it would total {found.got:.3g}."
        return replace(found, message=message, call=None)

    return replace(confirmed.fault(of_draws), signature=Signature("sample", "biased", case.region))


def _weights(case: Case, count: int) -> Array:
    """The density over the fitted law's, at draws from that law."""
    weights = case.joint.ratios.then(**WEIGHTS).seeded(next(case.trial.seeds))
    return weights.evaluator()(np.zeros(count))


@dataclass
class _Proposals:
    """A source with no draws of the target's. The statistic makes its own, as many as a chunk has rows."""

    case: Case
    last_call: Call

    def affordable(self, wanted: float) -> int:
        return self.case.joint.affordable(wanted)

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Array]:
        self.last_call = Call("", "sample", {}, size=count, seeds=(0,))
        for start in range(0, count, CHUNK):
            yield np.zeros(min(CHUNK, count - start))


def _excess(case: Case, count: int) -> Iterator[Evidence]:
    """The ratio has a mean of at most 1, so a coin with the chance ratio / cap has one of at most 1 / cap."""
    joint, source = case.joint, _Proposals(case, Call("", "sample", {}))
    ratios = _weights(case, count)
    cap = float(f"{np.clip(np.quantile(ratios, 0.99), 2, 1e6):.2g}")
    suspicion = Suspicion(
        Signature(str(joint.density), "inconsistent", case.region),
        joint.ratios.then(**WEIGHTS, heads=f"{cap!r} * rng.random(len(x)) < w"),
        lambda _: ShareTest(0, (1 + joint.blur) / cap),
        count,
    )
    if confirmed := put_to_test(source, suspicion):
        running = np.cumsum(ratios) / np.arange(1, count + 1)
        yield confirmed.fault(functools.partial(_details, case, "by importance sampling", running, confirmed))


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
    cloud = joint.cloud(min(wanted, profile.thorough), case.rng)
    total = float(cloud.weights.sum())
    count = joint.affordable(min(wanted, profile.thorough))
    error = math.sqrt(max(cloud.weights @ cloud.weights - total * total / count, 0))
    reach = STANDARD_ERRORS * error + joint.blur
    if total - 1 > reach / 2 and (found := list(_excess(case, count))):
        yield Judged(method)
        yield from found
    elif 1 - total > reach:
        lost = f"only about {short(total, 1 if total < 0.85 else 2)} of its mass was found"
        raise NoVerdict(
            "inconclusive", f"{lost}, and a sampler would show whether a missed peak holds the rest"
        )
    elif not reach < VAGUE:
        raise NoVerdict("inconclusive", "its total was too uncertain: a sampler would settle it")
    else:
        yield Judged(method, rules_out=f"a total that is off by more than about {reach:.1g} {case.where}")
