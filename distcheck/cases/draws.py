"""Draws from a case: streamed in chunks, checked to lie in the support, and taken afresh to confirm."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.cases.asking import FAILED, TOO_SLOW, ask, failure_fault, record
from distcheck.cases.backoff import LIMIT, ORDINARY_LIMIT
from distcheck.cases.case import Case
from distcheck.cases.fault import REPRODUCER_LEVEL, Details, Fault, LeftOut, Signature
from distcheck.domains import Params
from distcheck.evidence.bounds import ShareTest, Test, confirm
from distcheck.evidence.precision import DRAW_ULPS, Array
from distcheck.model.calls import Call, CallFailed, Claim, OutOfMemory, Stalled
from distcheck.model.source import compiled, evaluate
from distcheck.model.words import short
from distcheck.results import Kind

CHUNK = 2**18
"""The most draws in one call, so that memory stays flat."""
PROBE = 64
FEWEST = 2**8


def power_of_two(count: float) -> int:
    """The largest one up to `count`. Few sizes mean few compilations for targets that compile per shape."""
    return 1 << max(int(count).bit_length() - 1, 0)


@dataclass(frozen=True)
class Statistic:
    """Values worked out from draws `x`, as NumPy source that the check and its reproducer both run."""

    steps: Mapping[str, str] = field(default_factory=dict)
    """The last step gives the values. With none, they are the draws."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    size: int | None = None
    """Draws a call, where it matters."""
    repeats: int = 1
    streams: int = 1
    """Seeds whose draws are taken together."""

    @property
    def name(self) -> str:
        return [*self.steps][-1] if self.steps else "x"

    def then(self, **steps: str) -> "Statistic":
        return replace(self, steps={**self.steps, **steps})

    def seeded(self, seed: int) -> "Statistic":
        if any("rng" in compiled(source).co_names for source in self.steps.values()):
            return replace(self, steps={"rng": f"np.random.default_rng({seed})", **self.steps})
        return self

    def evaluator(self) -> Callable[[Array], Array]:
        """A function of one chunk after another. They share one `rng`."""
        scope: dict[str, Any] = {"np": np, **self.constants}

        def evaluate(x: Array) -> Array:
            scope["x"] = x
            for name, source in self.steps.items():
                if name != "rng" or name not in scope:
                    scope[name] = eval(compiled(source), scope)
            return np.asarray(scope[self.name])

        return evaluate

    def claim(self, call: Call, measure: str, low: float, high: float) -> Claim:
        used = {name for source in (*self.steps.values(), measure) for name in compiled(source).co_names}
        constants = {name: value for name, value in self.constants.items() if name in used}
        return Claim({"x": call}, measure, low, high, constants, self.steps)


DRAWS = Statistic()


@dataclass(frozen=True)
class Confirmed:
    """A test that rejected, and how to repeat it."""

    case: Case
    signature: Signature
    test: Any
    statistic: Statistic
    call: Call

    @property
    def draws(self) -> int:
        return self.call.size * self.call.repeats * len(self.call.seeds)

    @property
    def size(self) -> float:
        """From about 0.1, no screen can miss it."""
        return float(min(10 * self.test.strength / self.draws, 1))

    def fault(self, details: Callable[[], Details]) -> Fault:
        return Fault(self.case, self.signature, self.size, details)

    def share_claim(self) -> Claim:
        assert isinstance(self.test, ShareTest)
        return self.statistic.claim(
            self.call, f"np.mean({self.statistic.name})", *self.test.allowed(REPRODUCER_LEVEL)
        )


class Sampler:
    def __init__(self, case: Case, batch: Params | None = None) -> None:
        """With `batch`, stacked inputs take the place of the case's, and each draw has a row per member."""
        case.require("sample")
        self.case, self.trial = case, case.trial
        self.last_call = replace(case.call("sample"), inputs=batch or case.inputs, batch=bool(batch))
        self._probed = 0
        self._pace = 0.0
        """Seconds a draw, at most."""

    @cached_property
    def event(self) -> tuple[int, ...]:
        members = np.shape(next(iter(self.last_call.inputs.values())))[:1] if self.last_call.batch else ()
        return members + self.case.event

    @property
    def screen(self) -> int:
        """How many draws this case is screened with."""
        profile = self.trial.profile
        wanted = (
            profile.thorough
            if self.trial.thorough
            else profile.screen // (1 if self.case.region == "ordinary" else 2)
        )
        return self.affordable(wanted / max(math.prod(self.event) // 2, 1))

    def affordable(self, wanted: float) -> int:
        """Up to `wanted` draws: fewer from a sampler that is slow at these parameters."""
        profile, case = self.trial.profile, self.case
        wanted *= case.subject.implementation.effort
        seconds = profile.seconds / 3 * math.sqrt(min(wanted / profile.confirm, 1))
        seconds = seconds if case.region == "ordinary" else seconds / 3
        if not self._probed:
            self._probe(PROBE)
        # A small call costs mostly overhead, so the pace is known only once a call takes a while.
        while self._pace * wanted > seconds and self._pace * self._probed < 0.05 and self._probed < CHUNK:
            self._probe(self._probed * 4 if self._probed >= FEWEST else FEWEST)
        count = min(wanted, seconds / self._pace if self._pace else wanted)
        if count < min(FEWEST, wanted):
            case.subject.backoff.slow("sample", case.region, case.position)
            raise LeftOut(TOO_SLOW)
        return max(power_of_two(count) if count < CHUNK else int(count // CHUNK) * CHUNK, FEWEST)

    def _probe(self, size: int) -> None:
        # Probes depend on timing, so they must not use up the case's seeds.
        self.take(replace(self.last_call, size=size, repeats=1, seeds=(0,)))

    def take(self, call: Call) -> Array:
        """The draws of one call. If they are not all in the support, that is recorded and the case ends."""
        case, count = self.case, call.size * call.repeats * len(call.seeds)
        base = ORDINARY_LIMIT if case.region == "ordinary" else LIMIT
        limit = (
            base + 5 * self._pace * max(call.size, self._probed) * call.repeats * len(call.seeds)
            if self._probed
            else None
        )
        try:
            x: Array = ask(case, call, (count, *self.event), limit=limit)
        except CallFailed as failure:
            if limit and isinstance(failure, OutOfMemory):
                case.subject.backoff.stalled("sample", case.region, case.position)
                raise LeftOut("the sampler needs too much memory for many draws") from None
            if limit and isinstance(failure, Stalled):  # fewer draws came at once, so some draw never ends
                case.subject.backoff.stalled("sample", case.region, case.position)
                self.trial.faults.append(failure_fault(case, call, failure, "ordinary", limit))
            else:
                record(case, call, failure, smaller=[replace(call, size=1, repeats=1)])
            raise LeftOut(FAILED) from None
        if call.size >= self._probed and call.repeats == 1:
            self._probed, self._pace = call.size, case.subject.target.seconds / count
        if not call.batch:
            self._inspect(call, x)
        return x

    def _inspect(self, call: Call, x: Array) -> None:
        case = self.case
        if self.event:
            if not np.isnan(x).any():
                inside = case.oracle.reference.spec().contains(x, DRAW_ULPS * case.precision.eps)
                if inside.all():
                    return
                index = int(np.argmin(inside))
                measure, constants = f"np.all(x[{index}] == stray)", {"stray": x[index].tolist()}
                self._stray("out-of-support", call, x, ~inside, Claim({"x": call}, measure, 0, 0, constants))
        else:
            support = case.support
            # An end that is worked out from the parameters is only as exact as they are.
            ends = [abs(end) for end in (support.low, support.high) if math.isfinite(end)]
            reach = DRAW_ULPS * case.precision.eps * max(ends, default=0)
            low = support.low - (math.floor(reach) if support.discrete else reach * bool(support.low))
            high = support.high + (math.floor(reach) if support.discrete else reach)
            least, most = x.min(), x.max()
            if least >= low and most <= high and (not support.discrete or np.array_equal(x, np.floor(x))):
                return
            if least == least:
                tests = [f"(x < {low!r})"] * (low > -math.inf) + [f"(x > {high!r})"] * (high < math.inf)
                source = " | ".join(tests + ["(x != np.floor(x))"] * support.discrete)
                strays = evaluate(source, x=x)
                self._stray("out-of-support", call, x, strays, Claim({"x": call}, f"np.sum({source})"))
        nans = np.asarray(np.isnan(x).reshape(len(x), -1).any(axis=1))
        self._stray("nan", call, x, nans, Claim({"x": call}, "np.sum(np.isnan(x))"))

    def _stray(self, kind: Kind, call: Call, x: Array, strays: Array, claim: Claim) -> None:
        example = x[np.argmax(strays)]
        what = "are NaN" if kind == "nan" else f"lie outside the support, such as {short(example, 10)}"
        details = Details(
            f"{strays.sum():,} of {len(x):,} draws {self.case.where} {what}.", claim, got=example
        )
        self.trial.faults.append(self.case.fault("sample", kind, details, min(100 * strays.mean(), 1)))
        raise LeftOut(FAILED)

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Array]:
        """At least `count` fresh draws. Afterwards `last_call` asks for them all at once."""
        size = layout.size or power_of_two(min(count, CHUNK / max(math.prod(self.event) // 4, 1)))
        seeds: list[int] = []
        for _ in range(max(count // (size * layout.repeats * layout.streams), 1)):
            own = tuple(next(self.case.seeds) for _ in range(layout.streams))
            seeds += own
            self.last_call = replace(self.last_call, size=size, repeats=layout.repeats, seeds=tuple(seeds))
            x = self.take(replace(self.last_call, seeds=own))
            self.trial.draws += len(x)
            yield x

    def confirm(
        self, statistic: Statistic, test: Callable[[int], Test], first: int, signature: Signature
    ) -> Confirmed | None:
        """Test a suspicion on fresh draws. The statistic and the test must be fixed before they are taken."""
        self.trial.take_verdict()
        seeded = statistic

        def look(count: int) -> Test:
            nonlocal seeded
            seeded, fresh = statistic.seeded(next(self.case.seeds)), test(count)
            values = seeded.evaluator()
            for x in self.chunks(count, statistic):
                fresh.add(values(x))
            return fresh

        # Once a fault is known, further cases of it matter only if they are plain.
        most = first if signature in self.trial.found else self.affordable(self.trial.profile.confirm)
        rejected = confirm(look, first, most)
        return Confirmed(self.case, signature, rejected, seeded, self.last_call) if rejected else None
