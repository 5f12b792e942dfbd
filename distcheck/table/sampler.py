"""Takes draws from an implementation, as many as its speed allows.

Draws serve two purposes. Each case has one `sample`, which all checks screen for anything suspicious. A
suspicion is then tested on fresh draws from `chunks`, which no screen has seen. Outside a batch, a draw that
is NaN or not in the support is a fault. A sampler of unknown speed is first probed with small calls.
"""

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
"""No sample is smaller than this, since fewer draws could show next to nothing."""
TIMED = 2**11
"""A call for fewer draws is mostly overhead, and would make a quick sampler seem slow."""
SURELY_SEEN = 20
"""An event that is expected this many times is all but certain to happen."""
OWN_BRIEF = 4
"""At a brief case, a user's sampler of numbers gets one in so many of the draws of a full one."""
FLOAT_BYTES = 8


def power_of_two(count: float) -> int:
    """The largest one up to `count`. Few sizes mean few compilations for targets that compile per shape."""
    return 1 << max(int(count).bit_length() - 1, 0)


class Sampler:
    """The draws of one case, for one run of a check."""

    def __init__(self, case: Instance, call: Call | None = None) -> None:
        """`call` replaces the usual call of the sampler. If it is on a batch, each draw is an array."""
        case.require("sample")
        self.case, self.trial = case, case.trial
        self.last_call = call or case.call("sample")
        self.event = (*self.last_call.batch, *case.event)
        self._probed = 0
        """The size of the largest call that was timed at these parameters."""
        self._per_draw = 0.0
        """The seconds for one draw in that call."""
        self._scales = False
        """Whether a call was large enough for its time to grow with its size."""

    @cached_property
    def screen(self) -> int:
        """How many draws this case is screened with. Long vectors get fewer."""
        profile, wanted = self.trial.profile, float(self.trial.profile.screen)
        if self.trial.brief:
            # A user has few implementations, and can afford more draws for each than a whole library can.
            is_own = self.case.subject.implementation.declared and not self.event
            wanted = max(profile.brief * self.case.rarity, profile.screen / OWN_BRIEF if is_own else 0)
        elif self.trial.thorough:
            wanted = profile.thorough
        elif self.case.region != "ordinary":
            wanted /= 2
        return self.affordable(wanted / max(math.prod(self.event) // 2, 1))

    def affordable(self, wanted: float) -> int:
        """Up to `wanted` draws: fewer from a sampler that is slow at these parameters.

        The most draws that a profile ever asks for may take a third of a check's time, and fewer get less.
        The sampler is probed here, unless its speed at other ordinary parameters shows that the draws will
        fit.
        """
        profile, case = self.trial.profile, self.case
        wanted *= case.subject.implementation.effort
        seconds = profile.seconds / 3 * math.sqrt(min(wanted / profile.confirm, 1))
        per_draw_elsewhere = case.subject.pace.per_draw
        if case.region != "ordinary":
            wanted = self._timed_count(wanted, seconds / 3)
        elif (
            per_draw_elsewhere is None
            or per_draw_elsewhere * wanted > min(seconds, LIMIT / 4)
            or self.last_call.batch
        ):
            wanted = self._timed_count(wanted, seconds)
        count = power_of_two(wanted) if wanted < CHUNK else int(wanted // CHUNK) * CHUNK
        return max(count, FEWEST)

    def _timed_count(self, wanted: float, seconds: float) -> float:
        """How many of the wanted draws fit into so many seconds, as ever larger probes show.

        A small probe overstates the time of a draw, so they grow until the draws fit or the time is reliable.
        """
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
            case, too_long = self.case, self._per_draw * FEWEST > self.case.longest_wait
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
        """Draws from a fixed seed, which show where a law lies and decide no verdict."""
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
        """At least `count` fresh draws, from calls of the sizes that `layout` needs.

        Afterwards `last_call` asks for them all at once, so that a reproducer can repeat them.
        """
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
        batch = repr((call.batch, call.inputs)) if call.batch else None
        key = "sample", size, seed, call.of, call.expanded, batch
        if keep and not case.remembers(key):
            keep = case.subject.rows.reserve(FLOAT_BYTES * size * math.prod(self.event))
        x, seconds = case.remembered(key, lambda: (self.take(call), case.seconds), keep)
        self._note_time(call, seconds)
        return x

    def take(self, call: Call) -> Array:
        """The draws of one call. If they are not all in the support, that is logged and the case ends."""
        case = self.case
        try:
            x = case.drawn(call, (call.count, *self.event), self._time_limit(call))
        except Underestimated:
            case.subject.pace.per_draw = math.inf
            if self._timed_count(call.count, PATIENT_LIMIT) < call.count:
                raise NoVerdict("slow", TOO_SLOW, "sample") from None
            x = case.drawn(call, (call.count, *self.event), self._time_limit(call))
        self._note_time(call, case.seconds)
        if not call.batch:
            self._require_in_support(call, x)
        return x

    def _time_limit(self, call: Call) -> float | None:
        """Once a probe has shown the speed, a call that takes far longer has hung. None before that."""
        if not self._probed:
            return None
        wait = 5 * self._per_draw * max(call.size, self._probed) * call.repeats * len(call.seeds)
        return wait + (PATIENT_LIMIT if self.case.region == "ordinary" else LIMIT)

    def _note_time(self, call: Call, seconds: float) -> None:
        pace = self.case.subject.pace
        if call.repeats > 1:
            return
        if call.size >= self._probed:
            self._probed, self._per_draw = call.size, seconds / call.count
        if self.case.region == "ordinary" and (call.size >= TIMED or seconds > MEASURABLE):
            pace.per_draw = max(pace.per_draw or 0, seconds / call.count)

    def _require_in_support(self, call: Call, x: Array) -> None:
        if np.isnan(x.min()):
            nans = np.asarray(np.isnan(x).reshape(len(x), -1).any(axis=1))
            self._report_strays("nan", x, nans, Claim({"x": call}, "np.sum(np.isnan(x))"))
        elif self.event:
            inside = self.case.contains(x, DRAW_ULPS * self.case.precision.eps)
            if not inside.all():
                index = int(np.argmin(inside))
                measure, constants = f"np.all(x[{index}] == stray)", {"stray": x[index].tolist()}
                claim = Claim({"x": call}, measure, low=0, high=0, constants=constants)
                self._report_strays("out-of-support", x, ~inside, claim)
        else:
            source = self._outside(x)
            if source:
                claim = Claim({"x": call}, f"np.sum({source})")
                self._report_strays("out-of-support", x, evaluate(source, x=x), claim)

    def _outside(self, x: Array) -> str | None:
        """A NumPy expression for which of the draws `x` lie outside the support, or None if none does."""
        support = self.case.support
        # An end that is worked out from the parameters is only as exact as they are.
        ends = [abs(end) for end in (support.low, support.high) if math.isfinite(end)]
        reach = DRAW_ULPS * self.case.precision.eps * max(ends, default=0)
        if support.discrete:
            reach = math.floor(reach)
        # An end at 0 is exact, so a continuous law that starts there may have no negative draw.
        low = support.low - (0.0 if support.low == 0 and not support.discrete else reach)
        high = support.high + reach
        if x.min() >= low and x.max() <= high and not (support.discrete and (x != np.floor(x)).any()):
            return None
        tests = {
            f"(x < {low!r})": low > -math.inf,
            f"(x > {high!r})": high < math.inf,
            "(x != np.floor(x))": support.discrete,
        }
        return " | ".join(test for test, applies in tests.items() if applies)

    def _report_strays(self, kind: Kind, x: Array, strays: Array, claim: Claim) -> NoReturn:
        """Log a fault for the draws that `strays` marks, and end the case. Its size is their percentage."""
        example = x[np.argmax(strays)]
        what = "are NaN" if kind == "nan" else f"lie outside the support, such as {short(example, 10)}"
        details = Details(
            f"{strays.sum():,} of {len(x):,} draws {self.case.where} {what}.", claim, got=example
        )
        fault = self.case.fault("sample", kind, details, 100 * strays.mean())
        self.case.log(replace(fault, floor=100 * SURELY_SEEN / len(x)))
        raise NoVerdict("failed", FAILED, "sample")
