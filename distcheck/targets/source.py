"""Fills in an implementation's templates for one call. The source is run, shown and put in reproducers."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.libraries.templates import fill
from distcheck.model.calls import Call
from distcheck.model.implementation import Implementation

SHOWN_ENTRIES = 8
_SEQUENCES = (list, tuple, np.ndarray)


def literal(value: Any) -> str:
    """Source that gives back exactly this value."""
    if isinstance(value, np.ndarray):
        dtype = "" if value.dtype in (np.float64, np.int64) else f", dtype='{value.dtype}'"
        if not value.size:
            return f"np.empty({value.shape}, dtype='{value.dtype}')"
        if value.ndim == 1 and len(value) > SHOWN_ENTRIES and value.dtype.kind == "i":
            start = int(value[0])
            if value.tolist() == list(range(start, start + len(value))):
                return f"np.arange({start}, {start + len(value)}{dtype})"
        return f"np.array({literal(value.tolist())}{dtype})"
    if isinstance(value, np.generic):
        return f"np.{value.dtype.name}({literal(value.item())})".replace("np.bool(", "np.bool_(")
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!a}: {literal(entry)}" for key, entry in value.items()) + "}"
    return ascii(value)


def abridged(value: Any) -> str:
    """A value for reading: arrays as lists, and long ones cut short."""
    if isinstance(value, np.ndarray):
        value = value[: SHOWN_ENTRIES + 1].tolist() if value.ndim else value.item()
    if isinstance(value, list):
        entries = map(abridged, value) if len(value) <= SHOWN_ENTRIES else [*map(abridged, value[:3]), "..."]
        return f"[{', '.join(entries)}]"
    return literal(value)


def arguments(params: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters as a target receives them: numbers as they are, and vectors as new arrays."""
    copied = dict(params)
    for name, value in params.items():
        if isinstance(value, _SEQUENCES):
            copied[name] = np.array(value)
    return copied


def dims(call: Call, size: int) -> tuple[int, ...]:
    return (size, *call.batch)


def point_of_slope(call: Call) -> Any:
    """The value at which `grad` differentiates. It is copied for each point, so one pass gives all slopes."""
    value = call.x if call.wrt == "x" else [(call.inputs | of_other(call.other))[call.wrt]] * call.count
    return np.array(value, dtype=float)


def of_other(values: Mapping[str, Any]) -> dict[str, Any]:
    """The inputs of a second object, under names that differ from those of the first."""
    return {f"other_{name}": value for name, value in values.items()}


def built(implementation: Implementation, call: Call, inputs: Mapping[str, str], role: str = "dist") -> str:
    """Source for the object that a call is made on, or for the "other"."""
    source = fill(implementation.build, **inputs)
    return f"{source}.expand({call.batch})" if role in call.expanded else source


def evaluated(template: str, params: Mapping[str, Any], namespace: dict[str, Any]) -> Any:
    """The value of a template at these parameters."""
    source = fill(template, **{name: f"_params[{name!r}]" for name in params})
    return eval(f"lambda _params: {source}", namespace)(arguments(params))


def divergence_of(implementations: Mapping[str, Implementation]) -> str:
    """The template for a divergence. A library has one function for all of its classes, if it has any."""
    return next((each.templates["kl"] for each in implementations.values() if "kl" in each.templates), "")


def serving(implementations: Mapping[str, Implementation], call: Call) -> Implementation:
    """The implementation that serves a call. A divergence between two classes gets a record made of both."""
    first = implementations[call.implementation]
    if not call.against:
        return first
    second = implementations[call.against]
    other = fill(second.build, **{name: f"{{other_{name}}}" for name in call.other})
    return replace(
        first,
        templates={"kl": fill(divergence_of(implementations), other=other)},
        helpers=f"{first.helpers}\n\n{second.helpers}",
        integers=(*first.integers, *second.integers),
    )


class Phrase:
    """The expression for one call, given the source that stands for each value in it.

    `rest` has x, size, dims, rng and at, as the method needs them, and dist if it is built already.
    """

    def __init__(
        self,
        implementation: Implementation,
        call: Call,
        inputs: dict[str, str],
        other: dict[str, str],
        **rest: str,
    ) -> None:
        self._implementation, self._call = implementation, call
        if call.method == "grad":
            variables = {call.wrt: rest["at"]}
            if call.x is not None:
                variables.setdefault("x", rest["x"])
            self._slope = (
                f"gradient(lambda {', '.join(variables)}: {{value}}, {', '.join(variables.values())})"
            )
            inputs, rest = inputs | {call.wrt: call.wrt}, rest | {"x": "x"}
            other = {name: call.wrt if call.wrt == f"other_{name}" else text for name, text in other.items()}
        elif call.wrt:
            given = ", ".join([inputs[call.wrt], rest["size"], rest["rng"]])
            self._slope = f"pathwise(lambda {call.wrt}, rng: {{value}}, {given})"
            inputs, rest = inputs | {call.wrt: call.wrt}, rest | {"rng": "rng"}
        self._texts = {
            **other,
            **of_other(other),
            **inputs,
            "prior": "{" + ", ".join(f"{name!r}: {text}" for name, text in inputs.items()) + "}",
            "dist": built(implementation, call, inputs),
            "other": built(implementation, call, other, "other"),
            **rest,
        }
        if call.method == "update":  # A known constant may share its name with a parameter of the prior.
            self._texts.update(other)

    def bare(self) -> str:
        """The call as a user of the library would write it."""
        call, templates = self._call, {**self._implementation.templates, **self._implementation.variants}
        value = fill(templates[call.of or call.method], **self._texts)
        return fill(self._slope, value=value) if call.wrt else value

    def finished(self, value: str | None = None) -> str:
        """The call, or `value` in its place, as NumPy arrays in the catalog's convention."""
        value = value or self.bare()
        if self._call.method == "update":
            return f"{{name: np.array(value) for name, value in {value}.items()}}"
        after = self._implementation.after.get("" if self._call.of else self._call.method, "{value}")
        return fill(after, **self._texts | {"value": fill(self._implementation.runtime.result, value=value)})


def written(values: Mapping[str, Any], write: Callable[[Any], str]) -> dict[str, str]:
    return {name: write(value) for name, value in arguments(values).items()}


def show(implementation: Implementation, call: Call) -> str:
    """The call on one line, as a user of the library would write it."""
    runtime = implementation.runtime
    seed = fill(runtime.seed, seed=str(call.seeds[0] if call.seeds else 0), block="0")
    sampler = (
        implementation.variants.get(call.of, implementation.templates["sample"])
        if call.method == "sample"
        else ""
    )
    one_by_one = " for " in sampler
    rest = {"size": str(call.size), "dims": str(dims(call, call.size)), "rng": "rng" if one_by_one else seed}
    looped = call.each and call.x is not None and len(call.x) != 1
    if call.x is not None:
        rest["x"] = "x" if looped else abridged(call.x[0] if call.each else call.x)
    if call.method == "grad":
        rest["at"] = abridged(point_of_slope(call))
    text = Phrase(
        implementation, call, written(call.inputs, abridged), written(call.other, abridged), **rest
    ).bare()
    if one_by_one:
        return f"rng = {seed}; {text}"
    if sampler and "{rng}" not in sampler and not runtime.compiler:
        return f"{seed}; {text}"
    return f"[{text} for x in {abridged(call.x)}]" if looped else text
