"""Checks discrete draws against their mass function, with no sum over the support.

The first draws of a call pick out a set of values. The mass function says how likely that set is, and the
remaining draws must fall into it that often. This serves supports that are too sparse for any other test,
such as the permutations.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Signature
from distcheck.model.precision import Array
from distcheck.model.source import evaluate
from distcheck.model.words import apart
from distcheck.stats.bounds import SUSPICIOUS, BettingTest
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.table.statistic import Statistic
from distcheck.verdicts.case import Case

MOST_PICKING = 2**12
"""At most this many draws of a call pick out the values."""
FEWEST_EXPECTED = 32
"""Unless this many draws are expected in the set, or fall into it, the test shows nothing."""
OUTCOME = "np.isin(keys[{0}:], keys[first][kept]) - min(np.sum(masses[kept]), 1)"
"""Whether each later draw is in the set, less the set's stated mass. Its mean is 0 if the mass is right."""


def _picked(case: Case, x: Array, picking: int) -> Statistic:
    """Steps for the distinct `values` among the first draws, and their `masses`."""
    # No two vectors of moderate counts have the same sum with such irregular weights.
    weights = np.append(1, 1 + np.random.default_rng(0).random(x[0].size - 1))
    steps = {
        "rows": "x.reshape(len(x), -1)",
        "keys": "rows @ weights",
        "distinct": f"np.unique(keys[:{picking}], return_index=True)[1]",
        "first": "distinct[np.abs(rows[distinct]).max(axis=1) < 2**53]",  # Larger counts have been rounded.
        "values": "rows[first]",
        "masses": "np.exp(log_density(x[first].astype(int)))",
    }
    return Statistic(steps, {"weights": weights}, size=len(x), functions=case.joint.functions)


def _subsets(values: Array, masses: Array) -> Iterator[tuple[str, str]]:
    """Words and source for all of the values, and for halves of them. A NaN mass is in none."""
    yield "", "masses >= 0"
    middle = float(np.nanmedian(masses))
    yield f" and have a mass above {middle:.2g}", f"masses > {middle:.2g}"
    yield f" and have a mass of at most {middle:.2g}", f"masses <= {middle:.2g}"
    for i, median in enumerate(np.median(values, axis=0).tolist()):
        for words, sign in (("above", ">"), ("at most", "<=")):
            yield (
                f" and have entry {i} {words} {median:g}",
                f"(masses >= 0) & (values[:, {i}] {sign} {median!r})",
            )


def _details(case: Case, words: str, stated: float, confirmed: Confirmed) -> Details:
    test, density = confirmed.test, str(case.joint.density)
    seen, right = apart(100 * (stated + test.mean), 100 * stated)
    message = (
        f"About {seen}% of {test.total:,} draws {case.where} equal an earlier one{words}, but its "
        f"{case.label(density)} gives those values about {right}%. Either of the two may be wrong."
    )
    # The reproducer joins the draws of all calls, so there the first call alone picks the values.
    claim = confirmed.betting_claim(confirmed.call.count)
    return Details(message, claim, got=stated + test.mean, expected=stated, rival=density)


def masses_of_drawn_values(case: Case) -> Iterator[Evidence]:
    """The evidence on the sampler and on the mass function, whose total is thereby judged too."""
    source, precision = case.joint.draws, case.precision
    x = next(case.joint.sampler.sample(max(source.screen, source.affordable(2 * MOST_PICKING))))
    picking = min(len(x) // 2, MOST_PICKING)
    picked, outcome = _picked(case, x, picking), OUTCOME.format(picking)
    scope = picked.scope(x)
    hits = np.count_nonzero(np.isin(scope["keys"][picking:], scope["keys"][scope["first"]]))
    if max(hits, np.nansum(scope["masses"]) * (len(x) - picking)) < FEWEST_EXPECTED:
        raise NoVerdict("inconclusive", "the draws are spread over too many values to compare their masses")
    yield Judged("sample", stated_by=(str(case.joint.density),))
    # Each value's probability may be off by a step of the grid on which the sampler's uniforms lie.
    slack = precision.error_tolerance + 2 * picking * precision.uniform
    screens = []
    for words, subset in _subsets(scope["values"], scope["masses"]):
        kept = evaluate(subset, **scope)
        y = evaluate(outcome, **scope, kept=kept)
        # The best stake for this sample tends to be too large for others, so half of it is taken.
        screen = BettingTest(float(np.clip(np.nan_to_num(y.sum() / (y @ y)), -1, 1)) / 2, slack)
        screen.add(y)
        screens.append((screen, words, subset, min(float(scope["masses"][kept].sum()), 1)))
    screen, words, subset, stated = max(screens, key=lambda each: each[0].suspicion)
    if screen.suspicion > SUSPICIOUS:
        suspicion = Suspicion(
            Signature("sample", "biased", case.region),
            picked.then(kept=subset, y=outcome),
            test=lambda _: BettingTest(screen.stake, slack),
            first=len(x),
        )
        if confirmed := put_to_test(source, suspicion):
            yield confirmed.fault(partial(_details, case, words, stated, confirmed))
