"""Calls into libraries that compile. Inputs are traced and shapes are few, so that little is compiled."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from distcheck.adapters.table import Adapter, Binding
from distcheck.model.calls import Call
from distcheck.targets.python.clock import Clock
from distcheck.targets.python.runner import Runner
from distcheck.targets.source import Phrase, dims, fill, literal, of_other, point_of_slope

POINTS = 256
BLOCK, SLOW_BLOCK, STATIC_BLOCK = 2048, 256, 64
KEPT_FUNCTIONS = 128


def block_size(binding: Binding) -> int:
    """How many draws a compiled sampler makes at once. A second size would cost a second compilation."""
    return STATIC_BLOCK if binding.static else SLOW_BLOCK if binding.effort < 1 else BLOCK


def blocks(binding: Binding, call: Call) -> tuple[int, int, int]:
    """For each seed: the draws kept of a block, the number of blocks, and the draws wanted."""
    kept, total = min(call.size, block_size(binding)), call.size * call.repeats
    return kept, -(-total // kept), total


def _constants(binding: Binding, call: Call) -> dict[str, str]:
    return {name: literal(call.inputs[name]) for name in binding.static if call.method == "sample"}


def _values(binding: Binding, call: Call) -> dict[str, Any]:
    constants = _constants(binding, call)
    values = {name: value for name, value in call.inputs.items() if name not in constants}
    values |= of_other(call.other)
    if call.x is not None:
        values["x"] = call.x
    if call.method == "grad":
        values["at"] = point_of_slope(call)
    return values


def cast(binding: Binding, call: Call, dtype: str) -> dict[str, Any]:
    """The arguments of the compiled function, in order."""
    whole = np.iinfo(np.int64 if dtype == "float64" else np.int32)
    typed = {}
    for name, value in _values(binding, call).items():
        array = np.asarray(value)
        # A check gives int32 on purpose, to see what the library makes of its own type of integer.
        counts = name.removeprefix("other_") in binding.integers or array.dtype == np.int32 == whole.dtype
        fits = counts and np.all((np.abs(array) < whole.max) & (array == np.floor(array)))
        typed[name] = array.astype(whole.dtype if fits else dtype)[()]
    return typed


def phrase(binding: Binding, call: Call, texts: dict[str, str]) -> Phrase:
    """`texts` has the source for each argument that `cast` names."""
    texts, size = texts | _constants(binding, call), block_size(binding)
    inputs = {name: texts[name] for name in call.inputs}
    other = {name: texts[f"other_{name}"] for name in call.other}
    rest = {name: texts[name] for name in ("x", "at") if name in texts}
    return Phrase(binding, call, inputs, other, size=str(size), dims=str(dims(call, size)), rng="rng", **rest)


def function_source(binding: Binding, call: Call) -> str:
    names = list(_values(binding, call))
    body = phrase(binding, call, {name: name for name in names}).bare()
    return f"lambda {', '.join(['rng'] * (call.method == 'sample') + names)}: {body}"


class CompiledRunner(Runner):
    def __init__(self, adapter: Adapter, namespace: dict[str, Any], dtype: str, clock: Clock) -> None:
        super().__init__(adapter, namespace, dtype, clock)
        self._compiled: dict[tuple[Any, ...], Callable[..., Any] | Exception] = {}
        self._keeps_shape: dict[tuple[Any, ...], bool] = {}

    def run(self, binding: Binding, call: Call) -> Any:
        values = cast(binding, call, self.dtype)
        if call.method == "sample":
            answer = self._draw(binding, call, tuple(values.values()))
        elif self._is_elementwise(binding, call, values):
            parts = values["x"].reshape((-1, 1) if call.each else (1, -1))
            answers = [self._in_pieces(binding, call, values | {"x": part}) for part in parts]
            answer = np.concatenate(answers).reshape(values["x"].shape)
        elif "x" in values and call.each:
            rows = [tuple((values | {"x": point}).values()) for point in values["x"]]
            function = self._compile(binding, call, rows[0])
            answer = np.array([function(*row) for row in rows])
        elif np.ndim(values.get("x", 0)) and binding.padded and len(values["x"]) > bool(call.batch):
            # One point may broadcast against a batch, which more of them would not.
            answer = self._in_pieces(binding, call, values)
        else:
            answer = self._compile(binding, call, tuple(values.values()))(*values.values())
        if call.observe:
            return values[call.observe]
        answer = np.array(answer)
        if call.of or call.method not in binding.after:
            return answer
        texts = {name: f"_values[{name!r}]" for name in values}
        source = phrase(binding, call, texts).finished(self.adapter, "_answer")
        return eval(source, self.namespace, {"_values": values, "_answer": answer})

    def _is_elementwise(self, binding: Binding, call: Call, values: dict[str, Any]) -> bool:
        """Whether the function for a row of points can serve single points or a 2-d array.

        Tracing shows that the library accepts their shape and keeps it, and costs far less than compiling.
        """
        traceable = self.adapter.compiler.startswith("jax.jit") and binding.padded
        if not traceable or call.x is None or not call.x.size or call.batch or call.method == "grad":
            return False
        if call.vectors or not (call.each or call.x.ndim > 1):
            return False
        x = values["x"].flat[0] if call.each else values["x"]
        args, source = tuple((values | {"x": x}).values()), function_source(binding, call)
        key = (source, *((arg.shape, arg.dtype) for arg in args))
        if key not in self._keeps_shape:
            with self.clock.paused():
                traced = eval(f"jax.eval_shape({source}, *_args)", self.namespace, {"_args": args})
            self._keeps_shape[key] = traced.shape == x.shape
        return self._keeps_shape[key]

    def _draw(self, binding: Binding, call: Call, args: tuple[Any, ...]) -> Any:
        function = self._compile(binding, call, (self._seed(0), *args))
        kept, count, total = blocks(binding, call)
        runs = [
            np.concatenate([np.array(function(self._seed(seed, i), *args))[:kept] for i in range(count)])[
                :total
            ]
            for seed in call.seeds
        ]
        return np.concatenate(runs)

    def _in_pieces(self, binding: Binding, call: Call, values: dict[str, Any]) -> Any:
        """Evaluate a fixed number of points at a time. The last point fills up the last piece."""
        length, pieces, function = len(values["x"]), [], None
        for start in range(0, length, POINTS):
            rows = np.minimum(np.arange(start, start + POINTS), length - 1)
            args = tuple(value[rows] if name in ("x", "at") else value for name, value in values.items())
            function = function or self._compile(binding, call, args)
            pieces.append(np.array(function(*args)))
            if pieces[-1].shape[:1] != (POINTS,):
                return pieces[-1]  # a wrong shape, which is the engine's to judge
        return np.concatenate(pieces)[:length]

    def _compile(self, binding: Binding, call: Call, args: tuple[Any, ...]) -> Callable[..., Any]:
        source = function_source(binding, call)
        key = (source, *((arg.shape, arg.dtype) for arg in args))
        function = self._compiled.pop(key, None)
        if function is None:
            with self.clock.paused():
                function = self._prepared(source, args)
            if len(self._compiled) >= KEPT_FUNCTIONS:
                del self._compiled[next(iter(self._compiled))]
        self._compiled[key] = function
        if isinstance(function, Exception):
            raise function.with_traceback(None)
        return function

    def _prepared(self, source: str, args: tuple[Any, ...]) -> Callable[..., Any] | Exception:
        """The function with all compiling done, or the error, which would be as slow to get again."""
        try:
            expression = fill(self.adapter.compiler, function=source, args="_args")
            function: Any = eval(expression, self.namespace, {"_args": args})
            if hasattr(function, "lower"):  # JAX compiles on first use unless it is asked sooner
                function = function.lower(*args).compile()
        except Exception as error:
            return error
        ready: Callable[..., Any] = function
        return ready
