"""Checks that draws are independent of each other, and depend on nothing but the seed.

Draws are put in pairs, such as each with the next. A `Pairing` asks whether the pairs are alike in one way,
its feature: whether they rise and fall together, say. The sign tests are in verdicts/dependence.py.

The tests rest on symmetry alone. Among independent draws, swapping two flips the sign of each statistic and
changes no probability, whatever the draws' law, so a sampler with the wrong law is not called dependent.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.registry import check
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.table.sampler import FEWEST, Sampler
from distcheck.table.statistic import Statistic
from distcheck.verdicts.case import Case
from distcheck.verdicts.dependence import (
    DRIFTS,
    FEATURES,
    Pairing,
    by_lag,
    centre_of,
    judge_pairings,
    likeliest_lag,
    one_component,
)

SMALL_CALL = 64
"""The size of the calls whose two halves are compared."""


@check("independence.within", needs="sample", cases=8, thorough=1, draws=True)
def draws_of_one_call_are_independent(case: Case) -> Iterator[Evidence]:
    """Within a call, no draw says anything about a later one, at any distance."""
    sampler = Sampler(case)
    x = sampler.first_chunk
    size = len(x)
    base = replace(one_component(case), size=size)
    y = base.evaluator()(x)
    centre = centre_of(case, y)
    # Besides near neighbours, try the distance at which these draws, or their sizes, are most correlated.
    lags = {1, 2, likeliest_lag(y, centre)}
    if case.trial.thorough:
        sizes = np.abs(y - centre)
        lags.add(likeliest_lag(sizes, centre_of(case, sizes)))
    # Pairs are disjoint, so it takes two starting places to meet every two adjacent draws.
    pairings = [
        Pairing(f"draws {lag:,} apart in one call", by_lag(base, size, lag, start), feature, centre)
        for lag in sorted(lags)
        for start in ((0, 1) if lag == 1 else (0,))
        for feature in FEATURES
    ]
    yield from judge_pairings(case, sampler, pairings, x)


@check("independence.across", needs="sample", cases=4, thorough=1, draws=True)
def calls_are_independent(case: Case) -> Iterator[Evidence]:
    """A call says nothing about the next, nor about one with another seed, and all follow one law."""
    sampler = Sampler(case)
    size, base = max(sampler.affordable(2**12), FEWEST), one_component(case)
    layouts = {
        "draws at the same place in successive calls": replace(base, size=size, repeats=2),
        "draws at the same place under different seeds": replace(base, size=size, streams=2),
    }
    centre = 0.0
    for words, layout in layouts.items():
        x = next(sampler.chunks(2 * size, layout))
        centre = centre_of(case, layout.evaluator()(x))
        pairs = by_lag(layout, row=2 * size, lag=size)
        yield from judge_pairings(
            case, sampler, [Pairing(words, pairs, f, centre) for f in FEATURES + DRIFTS], x
        )
    if case.trial.thorough:
        yield from _judge_halves(case, sampler, base, centre)


def _judge_halves(case: Case, sampler: Sampler, base: Statistic, centre: float) -> Iterator[Evidence]:
    """Test whether the two halves of a small call are related in how many draws they have below the centre.

    Stratified draws make the halves complement each other, and draws from a shared pool make them alike.
    """
    draws = sampler.affordable(2**15 if case.subject.implementation.declared else 2**13)
    calls = max(draws // SMALL_CALL, 4)
    counts = f"np.sum(({base.name} <= {centre!r}).reshape(-1, {SMALL_CALL // 2}), axis=1)"
    layout = replace(base, size=SMALL_CALL, repeats=calls).then(halves=counts)
    pairs = by_lag(layout, row=2 * calls, lag=1)
    halves = Pairing("the two halves of a call", pairs, feature=FEATURES[0], centre=0.0)
    yield from judge_pairings(case, sampler, [halves], next(sampler.chunks(calls * SMALL_CALL, layout)))


@check("independence.seed", needs="sample", cases=16)
def same_seed_gives_same_draws(case: Case) -> Iterator[Evidence]:
    """The same seed gives the same draws."""
    sampler = Sampler(case)
    call = case.call("sample", size=64, seeds=(next(case.trial.seeds),))
    first, second = sampler.take(call), sampler.take(call)
    same = np.allclose(first, second, rtol=case.precision.sqrt_eps, atol=0)
    if not same and not case.subject.implementation.takes_generator:
        raise NoVerdict("unopposed", "it has a generator of its own, so its findings may not recur")
    yield Judged("sample")
    if not same:
        message = f"The same seed gives different draws {case.where}: the sampler ignores its generator."
        details = Details(message, Claim({"first": call, "second": call}, "np.sum(first != second)"))
        yield case.fault("sample", "dependent", details)
