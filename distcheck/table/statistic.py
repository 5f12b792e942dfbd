"""Values that are worked out from draws, by source that a check and its reproducer both run."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from distcheck.model.calls import Call, Claim
from distcheck.model.precision import Array
from distcheck.model.source import compiled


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
            scope.clear()  # Its lambdas refer to it, which would keep the draws alive.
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
