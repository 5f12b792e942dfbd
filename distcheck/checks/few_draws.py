"""Checks that calls for one draw or a few follow the same law as calls for many.

Samplers often have a path of their own for a single draw, or share out a call's draws in fixed proportions.
The test needs no law: each draw of a small call is paired with one of a large call, and if just one of the
two lies in a fixed interval, it is as likely the one as the other.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from distcheck.checks.registry import check, share_for_own_code
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Signature
from distcheck.model.precision import Array
from distcheck.model.words import apart
from distcheck.stats.bounds import SUSPICIOUS, SignTest, worst_run
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.stats.histogram import LEVELS, Run
from distcheck.table.pace import LIMIT, TOO_SLOW
from distcheck.table.sampler import Sampler, power_of_two
from distcheck.table.statistic import DRAWS, Statistic
from distcheck.verdicts.case import Case
from distcheck.verdicts.dependence import one_component
from distcheck.verdicts.intervals import in_words

SIZES = (1, 2, 5, 16)
FRUGAL_DRAWS = 128
"""How many draws screen a size at a brief case, or in a library, whose every call is costly."""
DRAWS_IN_SCREEN = 16
"""Other cases get one draw of a small call for so many of the profile's usual draws."""
TIMED_CALLS = 8
SCREEN_SECONDS = 0.05
"""A sampler whose calls are slow gets only the draws that it can give in this time, or else `LEAST_DRAWS`."""
LEAST_DRAWS = 32
MOST_DRAWS = 2**15


@dataclass
class _Pairs:
    """A source of rows that hold one draw of a small call, and one of a large call."""

    case: Case
    sampler: Sampler
    """It has timed a large call, so small ones that are slow for their size do not count as stalled."""
    size: int

    def __post_init__(self) -> None:
        next(self.sampler.chunks(self.size * TIMED_CALLS, Statistic(size=self.size, repeats=TIMED_CALLS)))
        self._seconds_per_call = max(self.case.seconds / TIMED_CALLS, 1e-9)
        self.last_call = self.large_call = self.sampler.last_call
        """The small calls of the latest rows, and the large one."""

    def in_time(self, seconds: float) -> int:
        """How many draws the small calls give in this time."""
        return power_of_two(min(self.size * seconds / self._seconds_per_call, MOST_DRAWS))

    def affordable(self, wanted: float) -> int:
        return int(min(wanted, self.in_time(self.case.trial.profile.seconds / 3)))

    def few(self, count: int) -> Array:
        """About `count` fresh draws from small calls."""
        calls = min(count, self.in_time(LIMIT)) / self.size
        layout = Statistic(size=self.size, repeats=max(math.ceil(calls), 2))
        x = np.concatenate([*self.sampler.chunks(count, layout)])
        self.last_call = self.sampler.last_call
        return x

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Array]:
        few = self.few(count)
        size = 2 * power_of_two(len(few))
        many = next(self.sampler.chunks(size, Statistic(size=size)))
        self.large_call = self.sampler.last_call
        yield np.stack([few, many[: len(few)]], axis=1)


def _details(
    case: Case, pairs: _Pairs, run: Run, shares: tuple[float, float], confirmed: Confirmed
) -> Details:
    claim = confirmed.sign_claim()
    claim = replace(
        claim,
        calls={"small": confirmed.call, "large": pairs.large_call},
        steps={"x": "np.stack([small, large[: len(small)]], axis=1)", **claim.steps},
    )
    seen, right = apart(100 * shares[0], 100 * shares[1])
    what = "values of x[0] + 2 x[-1]" if case.event else "draws"
    message = (
        f"In calls for {pairs.size} at a time, about {seen}% of the {what} {case.where} "
        f"{in_words(run, case.discrete)}, but {right}% do in calls for many."
    )
    return Details(message, claim, got=shares[0], expected=shares[1])


def _judge_size(case: Case, pairs: _Pairs, count: int, usual: Array) -> Iterator[Evidence]:
    """Screen `count` draws of small calls against the `usual` ones, which are sorted, and test a misfit."""
    component = one_component(case)
    few = np.sort(component.evaluator()(pairs.few(count)))
    cuts = np.unique(usual[(LEVELS * len(usual)).astype(int)])
    cuts = np.union1d(cuts, np.nextafter(cuts[:1], -np.inf))  # A sole value needs a cell too.
    edges = np.concatenate([[-np.inf], cuts[np.isfinite(cuts)], [np.inf]])
    below, cdf = (np.append(0, np.searchsorted(x, edges[1:], side="right")) for x in (few, usual))
    cdf = cdf / len(usual)
    i, j, strength = worst_run(below, len(few), cdf, cdf, slack=1 / len(usual))
    yield Judged("sample")
    if strength > SUSPICIOUS:
        run = Run(float(edges[i]), float(edges[j]), 0, 1, strength, "ordinary")
        value = component.steps.get("y", "x").replace("x[:, ", "x[:, :, ")  # Axis 1 has the two calls.
        inside = f"1.0 * ((y > {run.low!r}) & (y <= {run.high!r}))".replace("inf", "np.inf")
        statistic = Statistic({"y": value, "inside": inside, "signs": "inside[:, 0] - inside[:, 1]"})
        signature = Signature("sample", "biased", case.region)
        suspicion = Suspicion(signature, statistic, test=lambda _: SignTest(), first=8 * count)
        if confirmed := put_to_test(pairs, suspicion):
            shares = float(below[j] - below[i]) / len(few), float(cdf[j] - cdf[i])
            yield confirmed.fault(partial(_details, case, pairs, run, shares, confirmed))


@check("sampling.few", needs="sample", cases=4, thorough=1, draws=True, screens=share_for_own_code)
def small_calls_follow_the_law(case: Case) -> Iterator[Evidence]:
    """Calls for one draw or a few follow the same law as calls for many."""
    sampler, profile = Sampler(case), case.trial.profile
    usual = np.sort(one_component(case).evaluator()(sampler.first_chunk))
    is_frugal = case.brief or not case.subject.implementation.declared
    wanted = FRUGAL_DRAWS if is_frugal else profile.screen // DRAWS_IN_SCREEN
    for size in SIZES[:1] if case.brief else SIZES:
        pairs = _Pairs(case, sampler, size)
        count = min(wanted, pairs.in_time(SCREEN_SECONDS))
        if count < LEAST_DRAWS:  # Only the first case is then worth the wait.
            if not (case.trial.thorough and pairs.affordable(math.inf) >= 8 * LEAST_DRAWS):
                raise NoVerdict("time", TOO_SLOW)
            count = LEAST_DRAWS
        yield from _judge_size(case, pairs, count, usual)
