"""Writes the Python source of one call. The same source is run, shown in reports and put in reproducers.

An implementation holds each method as a *template*, which is source with names in braces for its values, such
as "{dist}.cdf({x})". `CallSource` fills one in for a `Call`. Its callers choose what stands for each value: a
variable if the source is to be run, an exact `literal` in a reproducer, or an `abridged` one in a report.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distcheck.libraries.templates import fill
from distcheck.model.calls import Call
from distcheck.model.implementation import Implementation
from distcheck.model.methods import METHODS

SHOWN_ENTRIES = 8
"""A list with more entries than this is cut short in a report."""
LEADING_ENTRIES = 3
"""How many entries of such a list are shown, before "..."."""
LEAST_REPEATED = 1000
"""An array of at least this length is written as a repetition, if it is one."""
_SEQUENCES = (list, tuple, np.ndarray)


def _repetition(value: NDArray[Any]) -> str | None:
    """Short source for a long array that repeats a few entries along its last axis, or along its diagonal."""
    length = value.shape[-1] if value.ndim else 0
    if length < LEAST_REPEATED:
        return None
    for period in (period for period in range(1, SHOWN_ENTRIES + 1) if not length % period):
        copies, start = length // period, value[..., :period]
        if np.array_equal(np.tile(start, copies), value):
            return f"np.tile({literal(start)}, {copies})"
        is_square = value.shape == (length, length) and value.dtype == np.float64
        if is_square and np.array_equal(np.kron(np.eye(copies), start[:period]), value):
            return f"np.kron(np.eye({copies}), {literal(start[:period])})"
    return None


def literal(value: Any) -> str:
    """Source that gives back exactly this value."""
    if isinstance(value, np.ndarray):
        dtype = "" if value.dtype in (np.float64, np.int64) else f", dtype='{value.dtype}'"
        if not value.size:
            return f"np.empty({value.shape}, dtype='{value.dtype}')"
        if repetition := _repetition(value):
            return repetition
        if value.ndim == 1 and len(value) > SHOWN_ENTRIES and value.dtype.kind == "i":
            start = int(value[0])  # A long run of consecutive integers is written as a range.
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
        entries = ", ".join(map(literal, value))
        return f"({entries},)" if len(value) == 1 else f"({entries})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!a}: {literal(entry)}" for key, entry in value.items()) + "}"
    return ascii(value)


def abridged(value: Any) -> str:
    """A value for reading: arrays as lists, and long ones cut short."""
    if isinstance(value, np.ndarray):
        if repetition := _repetition(value):
            return repetition
        if value.dtype == np.float32:  # The type is then the point of the call.
            return f"np.float32({abridged(value.astype(float))})"
        # One entry more than can be shown is enough to tell that the array is too long.
        value = value[: SHOWN_ENTRIES + 1].tolist() if value.ndim else value.item()
    if not isinstance(value, list):
        return literal(value)
    if len(value) > SHOWN_ENTRIES:
        return f"[{', '.join(map(abridged, value[:LEADING_ENTRIES]))}, ...]"
    return f"[{', '.join(map(abridged, value))}]"


def arguments(params: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters as a target receives them: numbers as they are, and vectors as new arrays."""
    copied = dict(params)
    for name, value in params.items():
        if isinstance(value, _SEQUENCES):
            copied[name] = np.array(value)
    return copied


def dims(call: Call, size: int) -> tuple[int, ...]:
    """The shape to ask of a sampler, for `size` draws from each distribution of the call's batch."""
    return (size, *call.batch)


def point_of_slope(call: Call) -> Any:
    """The value at which `grad` differentiates. It is copied for each point, so one pass gives all slopes."""
    value = call.x if call.wrt == "x" else [(call.inputs | of_other(call.other))[call.wrt]] * call.count
    return np.array(value, dtype=float)


def of_other(values: Mapping[str, Any]) -> dict[str, Any]:
    """The inputs of a second object, under names that differ from those of the first."""
    return {f"other_{name}": value for name, value in values.items()}


def object_source(
    implementation: Implementation, call: Call, inputs: Mapping[str, str], role: str = "dist"
) -> str:
    """Source that builds the object that a call is made on or, in the role "other", its second object."""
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


class CallSource:
    """The Python expression for one call, given the source that stands for each value in it.

    `inputs` has the source for each parameter, and `other` the same for the second object of a divergence.
    `rest` has whichever of these the method needs: the points `x`, a sampler's `size`, `dims` and `rng`, the
    value `at` which a derivative is taken, and the object `dist` if it is built already.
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
        # For a derivative, the call becomes the body of a lambda whose parameter is the input `call.wrt`.
        # The library's runtime defines `gradient` for a method's value, and `pathwise` for draws.
        if call.method == "grad":
            variables = {call.wrt: rest["at"]}
            if call.x is not None:
                variables.setdefault("x", rest["x"])
            self._derivative = (
                f"gradient(lambda {', '.join(variables)}: {{value}}, {', '.join(variables.values())})"
            )
            inputs, rest = inputs | {call.wrt: call.wrt}, rest | {"x": "x"}
            other = {name: call.wrt if call.wrt == f"other_{name}" else text for name, text in other.items()}
        elif call.wrt:
            given = ", ".join([inputs[call.wrt], rest["size"], rest["rng"]])
            self._derivative = f"pathwise(lambda {call.wrt}, rng: {{value}}, {given})"
            inputs, rest = inputs | {call.wrt: call.wrt}, rest | {"rng": "rng"}
        self._texts = {
            **other,
            **of_other(other),
            **inputs,
            "prior": "{" + ", ".join(f"{name!r}: {text}" for name, text in inputs.items()) + "}",
            "dist": object_source(implementation, call, inputs),
            "other": object_source(implementation, call, other, role="other"),
            **rest,
        }
        if call.copied:
            new = object_source(implementation, call, inputs)
            self._texts["dist"] = fill(call.copied, dist=self._texts["dist"], new=new)
        if call.method == "update":  # A known constant may share its name with a parameter of the prior.
            self._texts.update(other)

    def bare(self) -> str:
        """The call as a user of the library would write it."""
        call, templates = self._call, {**self._implementation.templates, **self._implementation.variants}
        template = fill(templates[call.of or call.method], x=METHODS[call.method].argument or "{x}")
        value = fill(template, **self._texts)
        return fill(self._derivative, value=value) if call.wrt else value

    def finished(self, value: str | None = None) -> str:
        """The call, or `value` in its place, as NumPy arrays in the catalog's convention."""
        value = value or self.bare()
        conversion = "{value}"
        if not self._call.of:  # A derivative, or a variant of a method, is not converted.
            conversion = self._implementation.after.get(self._call.method, conversion)
        if self._call.method == "update" or (self._call.method == "fit" and self._implementation.declared):
            named = fill(conversion, **self._texts | {"value": value})
            return f"{{name: np.array(value) for name, value in {named}.items()}}"
        array = fill(self._implementation.runtime.result, value=value)
        converted = fill(conversion, **self._texts | {"value": array})
        return METHODS[self._call.method].part_of(converted, self._call.part)


def _abridged_each(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: abridged(value) for name, value in arguments(values).items()}


def show(implementation: Implementation, call: Call) -> str:
    """The call on one line, as a user of the library would write it."""
    runtime = implementation.runtime
    seeding = fill(runtime.seed, seed=str(call.seeds[0] if call.seeds else 0), block="0")
    sampler = ""
    if call.method == "sample":
        sampler = implementation.variants.get(call.of, implementation.templates["sample"])
    draws_in_a_loop = " for " in sampler  # The generator must then be made once, before the loop.
    rng = "rng" if draws_in_a_loop else seeding
    rest = {"size": str(call.size), "dims": str(dims(call, call.size)), "rng": rng}
    loops_over_points = call.each and call.x is not None and len(call.x) != 1
    if loops_over_points:
        rest["x"] = "x"
    elif call.x is not None:
        rest["x"] = abridged(call.x[0].tolist() if call.each else call.x)
    if call.method == "grad":
        rest["at"] = abridged(point_of_slope(call))
    inputs, other = _abridged_each(call.inputs), _abridged_each(call.other)
    if implementation.posterior:  # A simulated state or data set is of use only if it is given in full.
        other = {name: literal(value) for name, value in call.other.items()}
    text = CallSource(implementation, call, inputs, other, **rest).bare()
    if draws_in_a_loop:
        return f"rng = {seeding}; {text}"
    if sampler and "{rng}" not in sampler and not runtime.compiler:  # It draws from a global generator.
        return f"{seeding}; {text}"
    return f"[{text} for x in {abridged(call.x)}]" if loops_over_points else text
