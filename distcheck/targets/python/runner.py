"""Makes calls into a Python target, in the process where it runs.

An implementation holds each method as a *template* of source, such as "{dist}.cdf({x})". A `Runner` turns a
template into a function the first time that it is needed, and calls that with the values of each `Call`. The
docstring of `Call` explains its fields. This module also sorts a target's exceptions into kinds of failure.
"""

from __future__ import annotations

import copy
import numbers
import pickle
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from distcheck.errors import described
from distcheck.libraries.templates import fill
from distcheck.model.calls import Call, CallFailed, OutOfMemory, Raised, Unsupported
from distcheck.model.implementation import Implementation, Runtime
from distcheck.model.methods import METHODS
from distcheck.targets.allocation import is_allocation_failure
from distcheck.targets.python.clock import Clock
from distcheck.targets.source import CallSource, arguments, dims, object_source, point_of_slope

# Libraries often raise a general error for a missing derivative, so only its wording tells the cause.
MISSING_DERIVATIVES = (
    "not implemented",
    "not supported",
    "differentiation does not work",
    "nulltypegrad",
    "tracer",
    "traced array",
    "tensor that requires grad",
)


def _is_missing_method(error: BaseException, method: str) -> bool:
    """Whether the error says that the method itself is missing, and not some attribute that it needs."""
    name = error.name if isinstance(error, AttributeError) else None
    return (name or "").replace("_", "") in (method, *METHODS[method].aliases)


def failure(error: BaseException, call: Call) -> CallFailed:
    """The kind of failure that an exception from the target stands for."""
    text = described(error)
    if call.wrt and any(words in text.lower() for words in MISSING_DERIVATIVES):
        return Unsupported(text)
    # `expand` may give an object of another class, which lacks the method.
    if call.expanded and _is_missing_method(error, call.method):
        return Unsupported(text)
    if is_allocation_failure(error):
        return OutOfMemory(text)
    return Unsupported(text) if isinstance(error, NotImplementedError) else Raised(text)


def numeric(answer: Any) -> Any:
    """The answer as an array of real numbers, or as a dict of such arrays. Raises TypeError otherwise."""
    if isinstance(answer, dict):
        return {str(name): numeric(value) for name, value in answer.items()}
    answer = np.asarray(answer)
    if answer.dtype.kind in "iuf":
        return answer
    if answer.dtype.kind == "b":
        return answer.astype(np.int64)
    # An array of Python objects will do if they are all numbers, such as fractions or very large integers.
    if answer.dtype.kind == "O" and all(isinstance(entry, numbers.Real | Decimal) for entry in answer.flat):
        return answer.astype(float)
    raise TypeError(f"returned {answer.tolist()!r:.80}, which is not real numbers")


class Runner:
    """Runs the calls of implementations that share a namespace, in which their library has been imported."""

    def __init__(self, runtime: Runtime, namespace: dict[str, Any], dtype: str, clock: Clock) -> None:
        self.runtime, self.namespace, self.dtype, self.clock = runtime, namespace, dtype, clock
        namespace.update(copy=copy, pickle=pickle)  # The source of a call that is `copied` uses these.
        self._functions: dict[tuple[Any, ...], Callable[..., Any]] = {}
        self._built: dict[str, tuple[bytes, Any]] = {}
        """The latest object of each implementation, after a fingerprint of what it was built from."""
        seeding = fill(runtime.seed, seed="seed", block="block")
        self._seed = eval(f"lambda seed, block=0: {seeding}", namespace)

    def doubled(self) -> Runner:
        """A runner of the same code in float64. Use it within the context `doubled()` of its namespace."""
        namespace = dict(self.namespace)
        exec(self.runtime.double, namespace)
        return type(self)(self.runtime, namespace, "float64", self.clock)

    def prepared(self, implementation: Implementation, call: Call) -> Callable[[], Any]:
        """A function that makes the call.

        A user's code is traced, and under a tracer each function of ours costs more than a tiny call does.
        So a simple call on a new object is one expression, for which everything is looked up beforehand.
        """
        is_simple = call.method != "sample" and not (call.wrt or call.each or call.before or call.observe)
        if self.runtime.reuse or self.runtime.compiler or not is_simple:
            return partial(self.run, implementation, call)
        function = self._function(implementation, call, builds=True)
        x = None if call.x is None else np.array(call.x)
        other = arguments(call.other) if call.other else {}
        return partial(function, arguments(call.inputs), other, None, x)

    def run(self, implementation: Implementation, call: Call) -> Any:
        """Build the object, make any calls that are to come `before` this one, and then make this one."""
        inputs = arguments(call.inputs)
        # For a derivative, the object is built inside the function that is differentiated.
        dist = self._build(implementation, call, inputs) if implementation.build and not call.wrt else None
        for earlier in call.before:
            if earlier.inputs == call.inputs:
                self._apply(implementation, earlier, inputs, dist)
            else:
                self.run(implementation, earlier)
        return self._apply(implementation, call, inputs, dist)

    def _apply(self, implementation: Implementation, call: Call, inputs: dict[str, Any], dist: Any) -> Any:
        """Call the method on the object `dist`: once, or once for each seed or point if the call says so."""
        function, other = self._function(implementation, call), arguments(call.other)
        x: Any = None if call.x is None else np.array(call.x)
        if call.method == "sample":
            shape = dims(call, call.size)
            parts = [
                function(inputs, other, dist, size=call.size, dims=shape, rng=rng)
                for rng in map(self._seed, call.seeds)
                for _ in range(call.repeats)
            ]
            answer = parts[0] if len(parts) == 1 else np.concatenate(parts)
        elif call.method == "grad":
            answer = function(inputs, other, dist, x, at=point_of_slope(call))
        elif call.each and x is not None:
            points = x if call.vectors else x.ravel().tolist()
            answer = np.array([function(inputs, other, dist, point) for point in points])
            if x.ndim > 1 and not call.vectors:
                answer = answer.reshape(x.shape)
        else:
            answer = function(inputs, other, dist, x)
        if call.observe:  # The check wants to see whether the call changed this argument.
            return (inputs | other | {"x": x})[call.observe]
        return answer

    def forget(self) -> None:
        """Drop the built objects, which an interrupted call may have left in any state."""
        self._built.clear()

    def _function(
        self, implementation: Implementation, call: Call, builds: bool = False
    ) -> Callable[..., Any]:
        """The template as a function. With `builds`, it makes its own object and ignores the one passed."""
        expansion = (call.expanded, call.batch) if call.expanded else ()
        variant = call.of, call.part, call.wrt, call.against, call.copied
        key = implementation.name, call.method, variant, expansion, builds
        function = self._functions.get(key)
        if function is None:
            rest = {name: name for name in ("x", "size", "dims", "rng", "at")}
            if not call.wrt:
                rest["dist"] = "_dist"
            inputs = {name: f"_inputs[{name!r}]" for name in call.inputs}
            other = {name: f"_other[{name!r}]" for name in call.other}
            body = CallSource(implementation, call, inputs, other, **rest).finished()
            if builds and implementation.build:
                body = f"(_dist := {object_source(implementation, call, inputs)}, {body})[1]"
            head = "_inputs, _other, _dist, x=None, size=0, dims=(), rng=None, at=None"
            function = self._functions[key] = eval(f"lambda {head}: {body}", self.namespace)
        return function

    def _build(self, implementation: Implementation, call: Call, inputs: dict[str, Any]) -> Any:
        """The object on which the call is made. The last one is reused, if that is allowed and it fits."""
        key = implementation.name, call.batch if "dist" in call.expanded else None
        if key not in self._functions:
            body = object_source(implementation, call, {name: f"_inputs[{name!r}]" for name in inputs})
            self._functions[key] = eval(f"lambda _inputs: {body}", self.namespace)
        if call.observe or call.before or call.copied or not self.runtime.reuse:
            return self._functions[key](inputs)
        fingerprint = pickle.dumps((key, call.inputs))  # Equality would take 1 for 1.0, and 0.0 for -0.0.
        last_fingerprint, dist = self._built.get(implementation.name, (None, None))
        if fingerprint != last_fingerprint:
            dist = self._functions[key](inputs)
            self._built[implementation.name] = fingerprint, dist
        return dist
