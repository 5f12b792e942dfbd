"""Values that are worked out from draws, by source code that a check and its reproducer both run.

A reproducer is the short program that a report gives for a fault. Since it is written from the same source
that the check evaluated, the two cannot measure different things.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from distcheck.model.calls import Call, Claim
from distcheck.model.precision import Array
from distcheck.model.source import compiled


class Function(NamedTuple):
    """A log density that the steps may call. A reproducer makes `call`, and the check runs `evaluate`."""

    call: Call
    evaluate: Callable[[Array], Array]


@dataclass(frozen=True)
class Statistic:
    """Named steps of NumPy source over the draws `x`, such as {"y": "x[1:] - x[:-1]"}."""

    steps: Mapping[str, str] = field(default_factory=dict)
    """The last step gives the values. With none, they are the draws."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    size: int | None = None
    """How many draws each call of the sampler must give, if that matters."""
    repeats: int = 1
    """How many such calls are made in a row on one generator."""
    streams: int = 1
    """How many separately seeded generators have their draws joined into `x`."""
    functions: Mapping[str, Function] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The name of the variable that holds the values."""
        return [*self.steps][-1] if self.steps else "x"

    def then(self, **steps: str) -> "Statistic":
        """This statistic with further steps."""
        return replace(self, steps={**self.steps, **steps})

    def seeded(self, seed: int) -> "Statistic":
        """Define a seeded generator for each name in the steps that ends in "rng".

        If each is used in only one place, the values do not depend on how the draws are split into chunks.
        """
        names = dict.fromkeys(re.findall(r"\b\w*rng\b", " ".join(self.steps.values())))
        seeds = {name: seed if name == "rng" else [seed, index + 1] for index, name in enumerate(names)}
        generators = {name: f"np.random.default_rng({own})" for name, own in seeds.items()}
        return replace(self, steps=generators | dict(self.steps)) if names else self

    def scope(self, x: Array, earlier: dict[str, Any] | None = None) -> dict[str, Any]:
        """The value of every step. Generators are taken from an `earlier` scope, so that they carry on."""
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
        """A function that gives the values for one chunk of draws after another."""
        generators: dict[str, Any] = {}

        def evaluate(x: Array) -> Array:
            scope = self.scope(x, generators)
            generators.update({name: scope[name] for name in self.steps if name.endswith("rng")})
            values = np.asarray(scope[self.name])
            scope.clear()  # Its lambdas refer to it, which would keep the draws alive.
            return values

        return evaluate

    def claim(self, call: Call, measure: str, low: float, high: float) -> Claim:
        """The claim that `measure`, an expression in the steps, is between low and high for the call.

        If the call names no implementation, the steps make their own draws and `x` only says how many.
        """
        used = {*re.findall(r"\w+", " ".join([*self.steps.values(), measure]))}
        constants = {name: value for name, value in self.constants.items() if name in used}
        functions = {name: function.call for name, function in self.functions.items()}
        if not call.implementation:
            steps = {"x": f"np.zeros({call.count})", **self.steps}
            return Claim({}, measure, low, high, constants=constants, steps=steps, functions=functions)
        return Claim(
            {"x": call}, measure, low, high, constants=constants, steps=self.steps, functions=functions
        )


DRAWS = Statistic()
"""The draws themselves."""
