"""Checks draws of vectors against their density, which need not be normalized.

Each draw makes one Metropolis-Hastings step that is reversible for the density. If the draws follow it, the
points before and after are exchangeable, so any statistic is as likely to rise as to fall. A first sample
picks the statistic that moves most lopsidedly, and fresh draws hold its rises to Chernoff's bound.

The steps are NumPy source, which a reproducer runs too. They build on `case.joint.ratios`, in laws/joint.py.
There `to_chart` maps the support onto a whole space and `to_point` maps it back, `y` are proposals from a t
law that was fitted in that space, and `ratio` is the log of the density over that of the t law.
"""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from distcheck.checks.joint.masses import masses_of_drawn_values
from distcheck.checks.registry import COSTLY, check, joint
from distcheck.diagnose import plots
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Shown, Signature
from distcheck.model.methods import DENSITIES
from distcheck.model.precision import Array
from distcheck.model.source import evaluate
from distcheck.results import Plot
from distcheck.stats.bounds import SUSPICIOUS, ShareTest
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.table.statistic import Statistic
from distcheck.verdicts.case import Case

FEWEST_MOVES = 32
MOST_PAIRS = 28
"""Products are tried for at most this many pairs of entries, the nearest neighbours first."""
PLOTTED = 300
CLEAR_STRENGTH = 30
"""Once some statistic is this strong, a simpler one of half its strength is reported in its place."""
DETECTABLE_SHARE = 3.7
"""n draws all but surely show a share that is off by this over sqrt(n). verdicts/intervals.py derives it."""


def both_ratios(case: Case) -> Statistic:
    """Steps for the log ratios `rx` at the draws and `ry` at the proposal's, and a log uniform `u`."""
    # On a lattice, a point stands for the unit cube above it, so that a continuous proposal can be used.
    dither = " + cube_rng.random(rows.shape)" if case.discrete else ""
    return case.joint.ratios.then(
        rows="x.reshape(len(x), -1)",
        z=f"np.asfortranarray(to_chart(rows){dither})",
        rx="ratio(z)",
        ry="ratio(y)",
        u="np.log(rng.random(len(x)))",
    )


def moves(case: Case) -> Statistic:
    """Steps for `s`, which has the draws whose step was accepted: s[0] before it, and s[1] after.

    Each row has the point's entries, its whitened coordinates, the log density and the log ratio.
    """
    coordinates = "np.floor(z)" if case.discrete else "z"
    row = f"np.column_stack([to_point(z), white({coordinates}), r + log_t(z) - log_volume(z), r])"
    return both_ratios(case).then(
        moved="u < ry - rx",
        row=f"lambda z, r: {row}",
        s="np.stack([row(z[moved], rx[moved]), row(y[moved], ry[moved])])",
    )


def moved(case: Case, count: int) -> Array:
    """The array `s` of `moves`, for `count` of the case's draws."""
    values = moves(case).seeded(next(case.trial.seeds)).evaluator()
    return np.concatenate([values(x) for x in case.joint.sampler.sample(count)], axis=1)


def _features(case: Case) -> Iterator[tuple[str, str]]:
    """A name and NumPy source for each statistic of the rows of `s`, the simplest first."""
    middle, size = np.median(case.joint.pilot, axis=0).tolist(), case.joint.chart.size
    entries = [f"(s[..., {i}] - {value!r})" for i, value in enumerate(middle)]
    squares = f"np.square(s[..., {len(middle)}:-2])"
    squared_radius = f"{squares} @ np.ones({size})"  # This sums short rows much faster than np.sum does.
    yield from ((f"entry {i}", f"s[..., {i}]") for i in range(len(middle)))
    yield from ((f"the distance of entry {i} from its median", f"np.abs({e})") for i, e in enumerate(entries))
    if not case.discrete:  # Where it is equal at two points, its rounding would have a sign.
        yield "the log density", "np.round(s[..., -2], 3)"
    yield "the distance from the centre", squared_radius
    pairs = sorted(itertools.combinations(range(len(middle)), 2), key=lambda pair: pair[1] - pair[0])
    for i, j in pairs[:MOST_PAIRS]:
        product, both = f"{entries[i]} * {entries[j]}", f"entries {i} and {j}, about their medians,"
        yield f"the product of {both}", product
        yield f"the size of the product of {both}", f"np.abs({product})"
    for i in range(1, size):
        yield f"the part of entry {i} that those before it leave open", f"np.abs(s[..., {len(middle) + i}])"
    yield "the nearness to an axis", f"{squares} ** 2 @ np.ones({size}) / ({squared_radius}) ** 2"
    yield "the density, over that of a fitted t,", "s[..., -1]"


def _rises(source: str) -> dict[str, str]:
    """Steps that tell, for each move that changed a statistic, whether it rose."""
    return {"v": source, "rises": "(v[1] > v[0])[(v[1] > v[0]) | (v[1] < v[0])]"}


def _test(case: Case) -> ShareTest:
    """The test that half of the moves are rises, give or take the share that rounding could upset."""
    return ShareTest(0.5 - case.joint.blur, 0.5 + case.joint.blur)


def screened(case: Case, s: Array) -> tuple[float, str, str]:
    """The strength, the words and the source of the statistic that moves most lopsidedly."""
    found = []
    for words, source in _features(case):
        test, values = _test(case), evaluate(source, s=s)
        test.add(evaluate(_rises(source)["rises"], v=values))
        found.append((test.strength, words, source))
    strongest = max(strength for strength, _, _ in found)
    enough = strongest if strongest < CLEAR_STRENGTH else strongest / 2
    return next((strength, words, source) for strength, words, source in found if strength >= enough)


def _scatter(case: Case, x: Array) -> Plot:
    drawn = plots.series("draws", "points", x[:PLOTTED, 0], x[:PLOTTED, -1])
    return Plot(f"Draws {case.where}", "entry 0", f"entry {x.shape[1] - 1}", [drawn])


def _details(case: Case, words: str, values: Array, confirmed: Confirmed) -> Details:
    share = confirmed.test.count / confirmed.test.total
    levels = np.linspace(0.02, 0.98, 49)
    before, after = np.quantile(np.nan_to_num(values), levels, axis=1).T
    return Details(
        f"The draws {case.where} do not follow the density. In a Metropolis step, {words} "
        f"{'rises' if share > 0.5 else 'falls'} for {100 * max(share, 1 - share):.1f}% of "
        f"{confirmed.test.total:,} draws that move, where draws from the density give 50%.",
        confirmed.share_claim(),
        got=share,
        expected=0.5,
        plot=plots.comparison(
            f"Quantiles of {words.rstrip(',')}",
            "level",
            "value",
            levels,
            {"after a step": after, "as drawn": before},
        ),
    )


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
    try:
        yield from _by_metropolis_steps(case)
    except NoVerdict as why:
        if not (case.discrete and why.reason == "inconclusive"):
            raise
        yield from masses_of_drawn_values(case)  # The proposals seldom meet a support that is sparse.


def _by_metropolis_steps(case: Case) -> Iterator[Evidence]:
    statistic, source = moves(case), case.joint.draws
    count = source.screen
    s = moved(case, count)
    if s.shape[1] < FEWEST_MOVES:
        raise NoVerdict("inconclusive", "too few draws moved under the density to tell anything")
    strength, words, feature = screened(case, s)
    detectable = case.joint.blur + DETECTABLE_SHARE / np.sqrt(s.shape[1])
    percent = 50 - 100 * detectable
    rules_out = f"a statistic that a Metropolis step raises in under {percent:.3g}% of its moves {case.where}"
    score = min(strength / (2 * SUSPICIOUS), 1)
    yield Judged("sample", rules_out=None if case.brief else rules_out, score=score)
    if case.event:
        yield Shown(lambda: _scatter(case, case.joint.pilot))
    if strength > SUSPICIOUS:
        suspicion = Suspicion(
            signature=Signature("sample", "biased", case.region),
            statistic=statistic.then(**_rises(feature)),
            test=lambda _: _test(case),
            first=count,
        )
        if confirmed := put_to_test(source, suspicion.as_plain_as(strength)):
            yield confirmed.fault(functools.partial(_details, case, words, evaluate(feature, s=s), confirmed))
