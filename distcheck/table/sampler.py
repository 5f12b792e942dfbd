"""An implementation's draws: one sample that all checks of a case read, and fresh draws for verdicts."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, NoVerdict
from distcheck.model.precision import DRAW_ULPS, Array
from distcheck.model.source import evaluate
from distcheck.model.words import short
from distcheck.results import Kind
from distcheck.table.caller import FAILED, Underestimated
from distcheck.table.instance import Instance
from distcheck.table.pace import LIMIT, MEASURABLE, PATIENT_LIMIT, TOO_SLOW
from distcheck.table.statistic import DRAWS, Statistic
from distcheck.table.trial import derived_seed, seed_of_sample

CHUNK = 2**18
"""The most draws in one call, so that memory stays flat."""
PROBE = 64
"""A sampler that may be slow is first asked for this many draws."""
FEWEST = 2**8
"""Fewer draws could show next to nothing."""
TIMED = 2**11
"""A smaller call is mostly overhead, and would make a quick sampler seem slow."""
SURELY_SEEN = 20
"""An event that is expected this many times is all but certain to happen."""


def power_of_two(count: float) -> int:
    """The largest one up to `count`. Few sizes mean few compilations for targets that compile per shape."""
    return 1 << max(int(count).bit_length() - 1, 0)


class Sampler:
    def __init__(self, case: Instance, call: Call | None = None) -> None:
        """With the `call` of a batch, each draw has a row per member."""
        case.require("sample")
        self.case, self.trial = case, case.trial
        self.last_call = call or case.call("sample")
        self.event = (*self.last_call.batch, *case.event)
        self._probed = 0
        """The size of the largest call that was timed at these parameters."""
        self._per_draw = 0.0
        self._scales = False
        """Whether a call was large enough for its time to grow with its size."""

    @cached_property
    def screen(self) -> int:
        """How many draws this case is screened with."""
        profile, wanted = self.trial.profile, float(self.trial.profile.screen)
        if self.trial.brief:
            wanted = profile.brief * self.case.rarity
        elif self.trial.thorough:
            wanted = profile.thorough
        elif self.case.region != "ordinary":
            wanted /= 2
        return self.affordable(wanted / max(math.prod(self.event) // 2, 1))

    def affordable(self, wanted: float) -> int:
        """Up to `wanted` draws: fewer from a sampler that is slow at these parameters."""
        profile, case = self.trial.profile, self.case
        wanted *= case.subject.implementation.effort
        seconds = profile.seconds / 3 * math.sqrt(min(wanted / profile.confirm, 1))
        elsewhere = case.subject.pace.per_draw
        if case.region != "ordinary":
            wanted = self._timed_count(wanted, seconds / 3)
        elif elsewhere is None or elsewhere * wanted > min(seconds, LIMIT / 4) or self.last_call.batch:
            wanted = self._timed_count(wanted, seconds)
        return max(power_of_two(wanted) if wanted < CHUNK else int(wanted // CHUNK) * CHUNK, FEWEST)

    def _timed_count(self, wanted: float, seconds: float) -> float:
        """As many of the wanted draws as ever larger calls show to fit into so many seconds."""
        if not self._probed:
            self._probe(PROBE)
        while self._per_draw * wanted > seconds and self._probed < CHUNK:
            before = self._per_draw * self._probed
            if before > MEASURABLE and (self._scales or before > seconds):
                break
            self._probe(max(self._probed * 4, FEWEST))
            self._scales = self._per_draw * self._probed > 2 * before
        count = min(wanted, seconds / self._per_draw if self._per_draw else wanted)
        if count < min(FEWEST, wanted):
            # A sampler that is slow everywhere is still judged, on the fewest draws that can tell anything.
            case, too_long = self.case, self._per_draw * FEWEST > 3 * self.trial.profile.seconds
            pace, place = case.subject.pace, case.place(self.last_call)
            slower_here = pace.is_slower_here("sample", place, self._per_draw)
            if slower_here:
                pace.slow("sample", place)
            if slower_here or too_long or case.region != "ordinary":
                raise NoVerdict("slow", TOO_SLOW, "sample")
        return count

    def _probe(self, size: int) -> None:
        self._shared(size, seed=0)

    def pilot(self, size: int) -> Array:
        """Draws that follow from no seed of the run. They show where a law lies, and decide no verdict."""
        self.trial.budget.draws += size
        return self._shared(size, seed=0)

    def _chunk_size(self, count: int) -> int:
        return power_of_two(min(count, CHUNK / max(math.prod(self.event) // 4, 1)))

    def sample(self, count: int) -> Iterator[Array]:
        """The draws of this case that every check screens, in chunks."""
        size = self._chunk_size(count)
        base = derived_seed(self.trial.seed, self.last_call.inputs, size)
        for index in range(max(count // size, 1)):
            x = self._shared(size, seed_of_sample(base, index), keep=not self.trial.brief)
            self.trial.budget.draws += size
            yield x

    @property
    def first_chunk(self) -> Array:
        """As much of the sample as comes from one call."""
        return next(self.sample(self.screen))

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Array]:
        """At least `count` fresh draws. Afterwards `last_call` asks for them all at once."""
        size = layout.size or self._chunk_size(count)
        seeds: list[int] = []
        for _ in range(max(count // (size * layout.repeats * layout.streams), 1)):
            own = tuple(next(self.trial.seeds) for _ in range(layout.streams))
            seeds += own
            self.last_call = replace(self.last_call, size=size, repeats=layout.repeats, seeds=tuple(seeds))
            x = self.take(replace(self.last_call, seeds=own))
            self.trial.budget.draws += len(x)
            yield x

    def _shared(self, size: int, seed: int, keep: bool = True) -> Array:
        """The draws of one call, from the table if some check has taken them before."""
        case, call = self.case, replace(self.last_call, size=size, repeats=1, seeds=(seed,))
        key = "sample", size, seed, call.of, call.expanded, call.batch and repr((call.batch, call.inputs))
        keep = keep and (
            case.remembers(key) or case.subject.rows.makes_room(8 * size * math.prod(self.event))
        )
        x, seconds = case.remembered(key, lambda: (self.take(call), case.seconds), keep)
        self._timed(call, seconds)
        return x

    def take(self, call: Call) -> Array:
        """The draws of one call. If they are not all in the support, that is logged and the case ends."""
        case = self.case
        try:
            x = case.drawn(call, (call.count, *self.event), self._limit(call))
        except Underestimated:
            case.subject.pace.per_draw = math.inf
            if self._timed_count(call.count, PATIENT_LIMIT) < call.count:
                raise NoVerdict("slow", TOO_SLOW, "sample") from None
            x = case.drawn(call, (call.count, *self.event), self._limit(call))
        self._timed(call, case.seconds)
        if not call.batch:
            self._inspect(call, x)
        return x

    def _limit(self, call: Call) -> float | None:
        """Once fewer draws have come at a known pace, a call that takes far longer has hung on a draw."""
        if not self._probed:
            return None
        wait = 5 * self._per_draw * max(call.size, self._probed) * call.repeats * len(call.seeds)
        return wait + (PATIENT_LIMIT if self.case.region == "ordinary" else LIMIT)

    def _timed(self, call: Call, seconds: float) -> None:
        pace = self.case.subject.pace
        if call.repeats > 1:
            return
        if call.size >= self._probed:
            self._probed, self._per_draw = call.size, seconds / call.count
        if self.case.region == "ordinary" and (call.size >= TIMED or seconds > MEASURABLE):
            pace.per_draw = max(pace.per_draw or 0, seconds / call.count)

    def _inspect(self, call: Call, x: Array) -> None:
        if np.isnan(x.min()):
            nans = np.asarray(np.isnan(x).reshape(len(x), -1).any(axis=1))
            self._stray("nan", x, nans, Claim({"x": call}, "np.sum(np.isnan(x))"))
        elif self.event:
            inside = self.case.contains(x, DRAW_ULPS * self.case.precision.eps)
            if not inside.all():
                index = int(np.argmin(inside))
                measure, constants = f"np.all(x[{index}] == stray)", {"stray": x[index].tolist()}
                self._stray("out-of-support", x, ~inside, Claim({"x": call}, measure, 0, 0, constants))
        elif source := self._outside(x):
            self._stray("out-of-support", x, evaluate(source, x=x), Claim({"x": call}, f"np.sum({source})"))

    def _outside(self, x: Array) -> str | None:
        """Source for which numbers lie outside the support, if any of these draws does."""
        support = self.case.support
        # An end that is worked out from the parameters is only as exact as they are.
        ends = [abs(end) for end in (support.low, support.high) if math.isfinite(end)]
        reach = DRAW_ULPS * self.case.precision.eps * max(ends, default=0)
        low = support.low - (math.floor(reach) if support.discrete else reach * bool(support.low))
        high = support.high + (math.floor(reach) if support.discrete else reach)
        if x.min() >= low and x.max() <= high and not (support.discrete and (x != np.floor(x)).any()):
            return None
        tests = {
            f"(x < {low!r})": low > -math.inf,
            f"(x > {high!r})": high < math.inf,
            "(x != np.floor(x))": support.discrete,
        }
        return " | ".join(test for test, applies in tests.items() if applies)

    def _stray(self, kind: Kind, x: Array, strays: Array, claim: Claim) -> NoReturn:
        example = x[np.argmax(strays)]
        what = "are NaN" if kind == "nan" else f"lie outside the support, such as {short(example, 10)}"
        details = Details(
            f"{strays.sum():,} of {len(x):,} draws {self.case.where} {what}.", claim, got=example
        )
        fault = self.case.fault("sample", kind, details, 100 * strays.mean())
        self.case.log(replace(fault, floor=100 * SURELY_SEEN / len(x)))
        raise NoVerdict("failed", FAILED, "sample")
