"""Draws are independent of each other, and depend on nothing but the seed.

The tests rest on symmetry alone. Among independent draws, swapping two flips the sign of each statistic and
changes no probability, whatever the draws' law, so a sampler with the wrong law is not called dependent.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.cases.case import Case
from distcheck.cases.dependence import FEATURES, Pairing, by_lag, judge_pairings, one_component
from distcheck.cases.draws import CHUNK, FEWEST, Sampler
from distcheck.cases.fault import Details, Fault
from distcheck.checks.registry import check
from distcheck.evidence.precision import Array
from distcheck.model.calls import Claim

SMALL = 64


def _centre(case: Case, values: Array) -> float:
    """The median, kept finite so that it can be written into source."""
    return float(np.clip(np.nan_to_num(np.median(values)), -case.precision.largest, case.precision.largest))


def _likeliest_lag(feature: Array) -> int:
    """The distance at which draws are most alike or unlike."""
    signs = np.sign(feature - np.median(feature))
    signs = np.nan_to_num(signs - np.nanmean(signs))
    echo = np.fft.irfft(np.abs(np.fft.rfft(signs, 2 * len(signs))) ** 2)
    return int(np.argmax(np.abs(echo[1 : len(signs) // 2 + 1]))) + 1


@check("independence.within", needs="sample", cases=8, thorough=1, draws=True)
def draws_of_one_call_are_independent(case: Case) -> Iterator[Fault]:
    """Within a call, no draw says anything about a later one, at any distance."""
    sampler = Sampler(case)
    size = min(sampler.screen, CHUNK)
    base = replace(one_component(case), size=size)
    x = next(sampler.chunks(size, base))
    y = base.evaluator()(x)
    centre = _centre(case, y)
    lags = sorted(
        {1, 2, _likeliest_lag(y)} | ({_likeliest_lag(np.abs(y - centre))} if case.trial.thorough else set())
    )
    pairings = [
        Pairing(f"draws {lag:,} apart in one call", by_lag(base, size, lag, start), feature, centre)
        for lag in lags
        for start in ((0, 1) if lag == 1 else (0,))
        for feature in FEATURES
    ]
    yield from judge_pairings(sampler, pairings, x)
    case.trial.rules_out = (
        case.trial.rules_out
        or f"a rank correlation above {12 / math.sqrt(size):.1g} between nearby draws, from {size:,} draws"
    )


@check("independence.across", needs="sample", cases=4, thorough=1, draws=True)
def calls_are_independent(case: Case) -> Iterator[Fault]:
    """A call says nothing about the next, nor about one with another seed, and its draws share nothing."""
    sampler = Sampler(case)
    size, base = max(sampler.affordable(2**12), FEWEST), one_component(case)
    layouts = {
        "draws at the same place in successive calls": replace(base, size=size, repeats=2),
        "draws at the same place under different seeds": replace(base, size=size, streams=2),
    }
    centre = 0.0
    for words, layout in layouts.items():
        x = next(sampler.chunks(2 * size, layout))
        centre = _centre(case, layout.evaluator()(x))
        yield from judge_pairings(
            sampler, [Pairing(words, by_lag(layout, 2 * size, size), f, centre) for f in FEATURES], x
        )
    if case.trial.thorough:
        # Stratified draws make the halves of a call complement each other; a shared pool makes them alike.
        calls = max(sampler.affordable(2**15 if case.subject.implementation.declared else 2**13) // SMALL, 4)
        counts = f"np.sum(({base.name} <= {centre!r}).reshape(-1, {SMALL // 2}), axis=1)"
        layout = replace(base, size=SMALL, repeats=calls).then(halves=counts)
        halves = Pairing("the two halves of a call", by_lag(layout, 2 * calls, 1), FEATURES[0], 0.0)
        yield from judge_pairings(sampler, [halves], next(sampler.chunks(calls * SMALL, layout)))


@check("independence.seed", needs="sample", cases=16)
def same_seed_gives_same_draws(case: Case) -> Iterator[Fault]:
    """The same seed gives the same draws."""
    sampler = Sampler(case)
    call = case.call("sample", size=64, seeds=(next(case.seeds),))
    first, second = sampler.take(call), sampler.take(call)
    case.trial.points += 1
    if not np.allclose(first, second, rtol=case.precision.imprecise, atol=0):
        message = f"The same seed gives different draws {case.where}: the sampler ignores its generator."
        details = Details(message, Claim({"first": call, "second": call}, "np.sum(first != second)"))
        yield case.fault("sample", "dependent", details)
