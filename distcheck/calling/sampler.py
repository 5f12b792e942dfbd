"""Draws from an implementation: streamed in chunks, on seeds never used before, and inside the support."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from distcheck.calling.caller import FAILED
from distcheck.calling.instance import Instance
from distcheck.calling.pacing import LIMIT, MEASURABLE, PATIENT_LIMIT, TOO_SLOW
from distcheck.evidence.precision import DRAW_ULPS, Array
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, NoVerdict
from distcheck.model.source import compiled, evaluate
from distcheck.model.words import short
from distcheck.results import Kind

CHUNK = 2**18
"""The most draws in one call, so that memory stays flat."""
PROBE = 64
FEWEST = 2**8
SURELY_SEEN = 20
"""An event that is expected this many times is all but certain to happen."""


def power_of_two(count: float) -> int:
    """The largest one up to `count`. Few sizes mean few compilations for targets that compile per shape."""
    return 1 << max(int(count).bit_length() - 1, 0)


class Function(NamedTuple):
    """A log density that a statistic calls: as a reproducer does, and as the check does."""

    call: Call
    evaluate: Callable[[Array], Array]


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
    functions: Mapping[str, Function] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return [*self.steps][-1] if self.steps else "x"

    def then(self, **steps: str) -> "Statistic":
        return replace(self, steps={**self.steps, **steps})

    def seeded(self, seed: int) -> "Statistic":
        """Each name that ends in rng becomes a generator. Used once, it gives the same in any chunks."""
        names = dict.fromkeys(re.findall(r"\b\w*rng\b", " ".join(self.steps.values())))
        seeds = {name: seed if name == "rng" else [seed, index + 1] for index, name in enumerate(names)}
        generators = {name: f"np.random.default_rng({own})" for name, own in seeds.items()}
        return replace(self, steps=generators | dict(self.steps)) if names else self

    def scope(self, x: Array, earlier: dict[str, Any] | None = None) -> dict[str, Any]:
        """The value of every step. The generators go on from an `earlier` scope."""
        scope = {
            "np": np,
            **self.constants,
            **{name: f.evaluate for name, f in self.functions.items()},
            "x": x,
        }
        for name, source in self.steps.items():
            scope[name] = earlier[name] if earlier and name.endswith("rng") else eval(compiled(source), scope)
        return scope

    def evaluator(self) -> Callable[[Array], Array]:
        """A function of one chunk after another."""
        generators: dict[str, Any] = {}

        def evaluate(x: Array) -> Array:
            scope = self.scope(x, generators)
            generators.update({name: scope[name] for name in self.steps if name.endswith("rng")})
            values = np.asarray(scope[self.name])
            scope.clear()  # its lambdas refer to it, which would keep the draws until the next collection
            return values

        return evaluate

    def claim(self, call: Call, measure: str, low: float, high: float) -> Claim:
        """A call that names no implementation only tells how many values the steps are to make."""
        used = {*re.findall(r"\w+", " ".join([*self.steps.values(), measure]))}
        constants = {name: value for name, value in self.constants.items() if name in used}
        functions = {name: function.call for name, function in self.functions.items()}
        if not call.implementation:
            steps = {"x": f"np.zeros({call.count})", **self.steps}
            return Claim({}, measure, low, high, constants, steps, functions)
        return Claim({"x": call}, measure, low, high, constants, self.steps, functions)


DRAWS = Statistic()


def planned(case: Instance) -> Iterator[Call]:
    """The first call of every sampler, which shows its pace."""
    return case.planned("sample", size=PROBE, seeds=(0,))


class Sampler:
    def __init__(self, case: Instance, call: Call | None = None) -> None:
        """With the `call` of a batch, each draw has a row per member."""
        case.require("sample")
        self.case, self.trial = case, case.trial
        self.last_call = call or case.call("sample")
        self._probed = 0
        self._pace = 0.0
        """Seconds a draw, at most."""
        self._scales = False

    @cached_property
    def event(self) -> tuple[int, ...]:
        return (*self.last_call.batch, *self.case.event)

    @property
    def screen(self) -> int:
        """How many draws this case is screened with."""
        profile, wanted = self.trial.profile, float(self.trial.profile.screen)
        if self.trial.brief:
            wanted = profile.glance * self.case.rarity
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
        seconds = seconds if case.region == "ordinary" else seconds / 3
        if not self._probed:
            self._probe(PROBE)
        # A small call costs mostly overhead, so the pace is known only once more draws take much longer.
        while self._pace * wanted > seconds and self._probed < CHUNK:
            before = self._pace * self._probed
            if before > MEASURABLE and (self._scales or before > seconds):
                break
            self._probe(max(self._probed * 4, FEWEST))
            self._scales = self._pace * self._probed > 2 * before
        count = min(wanted, seconds / self._pace if self._pace else wanted)
        if count < min(FEWEST, wanted):
            # A sampler that is slow everywhere is still judged, on the fewest draws that can tell anything.
            pacer, place = case.subject.pacer, case.place()
            slower_here = pacer.is_slower_here("sample", place, self._pace)
            if slower_here:
                pacer.slow("sample", place)
            if slower_here or case.region != "ordinary" or self._pace * FEWEST > 3 * profile.seconds:
                raise NoVerdict("slow", TOO_SLOW, "sample")
        return max(power_of_two(count) if count < CHUNK else int(count // CHUNK) * CHUNK, FEWEST)

    def _probe(self, size: int) -> None:
        # Probes depend on timing, so they must not use up the case's seeds.
        self.take(replace(self.last_call, size=size, repeats=1, seeds=(0,)))

    def pilot(self, size: int) -> Array:
        """Draws that are the same for every check, on a seed that no verdict uses."""
        self.trial.budget.draws += size
        return self.take(replace(self.last_call, size=size, repeats=1, seeds=(0,)))

    def take(self, call: Call) -> Array:
        """The draws of one call. If they are not all in the support, that is logged and the case ends."""
        case, count, limit = self.case, call.count, None
        if self._probed:  # fewer draws came at this pace, so a call that passes the limit has hung on a draw
            wait = 5 * self._pace * max(call.size, self._probed) * call.repeats * len(call.seeds)
            limit = wait + (PATIENT_LIMIT if case.region == "ordinary" else LIMIT)
        x = case.drawn(call, (count, *self.event), limit)
        if call.size >= self._probed and call.repeats == 1:
            self._probed, self._pace = call.size, case.seconds / count
        if not call.batch:
            self._inspect(call, x)
        return x

    def _inspect(self, call: Call, x: Array) -> None:
        case = self.case
        if self.event:
            if not np.isnan(x).any():
                inside = case.contains(x, DRAW_ULPS * case.precision.eps)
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
                tests = {
                    f"(x < {low!r})": low > -math.inf,
                    f"(x > {high!r})": high < math.inf,
                    "(x != np.floor(x))": support.discrete,
                }
                source = " | ".join(test for test, applies in tests.items() if applies)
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
        fault = self.case.fault("sample", kind, details, 100 * strays.mean())
        self.case.log.append(replace(fault, floor=100 * SURELY_SEEN / len(x)))
        raise NoVerdict("failed", FAILED, "sample")

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Array]:
        """At least `count` fresh draws. Afterwards `last_call` asks for them all at once."""
        size = layout.size or power_of_two(min(count, CHUNK / max(math.prod(self.event) // 4, 1)))
        seeds: list[int] = []
        for _ in range(max(count // (size * layout.repeats * layout.streams), 1)):
            own = tuple(next(self.trial.seeds) for _ in range(layout.streams))
            seeds += own
            self.last_call = replace(self.last_call, size=size, repeats=layout.repeats, seeds=tuple(seeds))
            x = self.take(replace(self.last_call, seeds=own))
            self.trial.budget.draws += len(x)
            yield x
