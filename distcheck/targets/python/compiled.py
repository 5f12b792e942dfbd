"""Calls into libraries that compile.

Compiling takes far longer than a call, and is repeated for each new shape. So parameters are passed as
arguments and not as constants, and points and draws are handled in blocks of a fixed size.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from distcheck.libraries.templates import fill
from distcheck.model.calls import Call
from distcheck.model.implementation import Implementation, Runtime
from distcheck.targets.python.clock import Clock
from distcheck.targets.python.runner import Runner
from distcheck.targets.source import Phrase, dims, literal, of_other, point_of_slope

POINTS = 256
BLOCK, SLOW_BLOCK, STATIC_BLOCK = 2048, 256, 64
KEPT_FUNCTIONS = 128


def block_size(implementation: Implementation) -> int:
    """How many draws a compiled sampler makes at once. A second size would cost a second compilation."""
    return STATIC_BLOCK if implementation.static else SLOW_BLOCK if implementation.effort < 1 else BLOCK


def blocks(implementation: Implementation, call: Call) -> tuple[int, int, int]:
    """How many draws are kept of each block, how many blocks one seed takes, and how many draws it gives."""
    kept, total = min(call.size, block_size(implementation)), call.size * call.repeats
    return kept, -(-total // kept), total


def _constants(implementation: Implementation, call: Call) -> dict[str, str]:
    return {name: literal(call.inputs[name]) for name in implementation.static if call.method == "sample"}


def _values(implementation: Implementation, call: Call) -> dict[str, Any]:
    constants = _constants(implementation, call)
    values = {name: value for name, value in call.inputs.items() if name not in constants}
    values |= of_other(call.other)
    if call.x is not None:
        values["x"] = call.x
    if call.method == "grad":
        values["at"] = point_of_slope(call)
    return values


def cast(implementation: Implementation, call: Call, dtype: str) -> dict[str, Any]:
    """The arguments of the compiled function, in order."""
    whole = np.iinfo(np.int64 if dtype == "float64" else np.int32)
    typed = {}
    for name, value in _values(implementation, call).items():
        array = np.asarray(value)
        # A check gives int32 on purpose, to see what the library makes of its own type of integer.
        counts = (
            name.removeprefix("other_") in implementation.integers or array.dtype == np.int32 == whole.dtype
        )
        fits = counts and np.all((np.abs(array) < whole.max) & (array == np.floor(array)))
        typed[name] = array.astype(whole.dtype if fits else dtype)[()]
    return typed


def phrase(implementation: Implementation, call: Call, texts: dict[str, str]) -> Phrase:
    """`texts` has the source for each argument that `cast` names."""
    texts, size = texts | _constants(implementation, call), block_size(implementation)
    inputs = {name: texts[name] for name in call.inputs}
    other = {name: texts[f"other_{name}"] for name in call.other}
    rest = {name: texts[name] for name in ("x", "at") if name in texts}
    return Phrase(
        implementation, call, inputs, other, size=str(size), dims=str(dims(call, size)), rng="rng", **rest
    )


def function_source(implementation: Implementation, call: Call) -> str:
    names = list(_values(implementation, call))
    body = phrase(implementation, call, {name: name for name in names}).bare()
    return f"lambda {', '.join(['rng'] * (call.method == 'sample') + names)}: {body}"


class CompiledRunner(Runner):
    def __init__(self, runtime: Runtime, namespace: dict[str, Any], dtype: str, clock: Clock) -> None:
        super().__init__(runtime, namespace, dtype, clock)
        self._compiled: dict[tuple[Any, ...], Callable[..., Any] | Exception] = {}
        self._keeps_shape: dict[tuple[Any, ...], bool] = {}

    def run(self, implementation: Implementation, call: Call) -> Any:
        values = cast(implementation, call, self.dtype)
        if call.method == "sample":
            answer = self._draw(implementation, call, tuple(values.values()))
        elif self._is_elementwise(implementation, call, values):
            parts = values["x"].reshape((-1, 1) if call.each else (1, -1))
            answers = [self._in_pieces(implementation, call, values | {"x": part}) for part in parts]
            answer = np.concatenate(answers).reshape(values["x"].shape)
        elif "x" in values and call.each:
            rows = [tuple((values | {"x": point}).values()) for point in values["x"]]
            function = self._compile(implementation, call, rows[0])
            answer = np.array([function(*row) for row in rows])
        elif np.ndim(values.get("x", 0)) and implementation.padded and len(values["x"]) > bool(call.batch):
            # A single point is not padded, because it may broadcast against a batch where many would not.
            answer = self._in_pieces(implementation, call, values)
        else:
            answer = self._compile(implementation, call, tuple(values.values()))(*values.values())
        if call.observe:
            return values[call.observe]
        answer = np.array(answer)
        if call.of or call.method not in implementation.after:
            return answer
        texts = {name: f"_values[{name!r}]" for name in values}
        source = phrase(implementation, call, texts).finished("_answer")
        return eval(source, self.namespace, {"_values": values, "_answer": answer})

    def _is_elementwise(self, implementation: Implementation, call: Call, values: dict[str, Any]) -> bool:
        """Whether the function for a row of points can serve single points or a 2-d array.

        A dry run shows that the library accepts their shape and keeps it, and costs far less than compiling.
        """
        traceable = self.runtime.dry_run and implementation.padded
        if not traceable or call.x is None or not call.x.size or call.batch or call.method == "grad":
            return False
        if call.vectors or not (call.each or call.x.ndim > 1):
            return False
        x = values["x"].flat[0] if call.each else values["x"]
        args, source = tuple((values | {"x": x}).values()), function_source(implementation, call)
        key = (source, *((arg.shape, arg.dtype) for arg in args))
        if key not in self._keeps_shape:
            with self.clock.paused():
                traced = eval(
                    fill(self.runtime.dry_run, function=source, args="_args"), self.namespace, {"_args": args}
                )
            self._keeps_shape[key] = traced.shape == x.shape
        return self._keeps_shape[key]

    def _draw(self, implementation: Implementation, call: Call, args: tuple[Any, ...]) -> Any:
        function = self._compile(implementation, call, (self._seed(0), *args))
        kept, count, total = blocks(implementation, call)
        runs = [
            np.concatenate([np.array(function(self._seed(seed, i), *args))[:kept] for i in range(count)])[
                :total
            ]
            for seed in call.seeds
        ]
        return np.concatenate(runs)

    def _in_pieces(self, implementation: Implementation, call: Call, values: dict[str, Any]) -> Any:
        """Evaluate a fixed number of points at a time. The last point fills up the last piece."""
        length, pieces, function = len(values["x"]), [], None
        for start in range(0, length, POINTS):
            rows = np.minimum(np.arange(start, start + POINTS), length - 1)
            args = tuple(value[rows] if name in ("x", "at") else value for name, value in values.items())
            function = function or self._compile(implementation, call, args)
            pieces.append(np.array(function(*args)))
            if pieces[-1].shape[:1] != (POINTS,):
                return pieces[-1]  # The shape is wrong, which a check will report.
        return np.concatenate(pieces)[:length]

    def _compile(
        self, implementation: Implementation, call: Call, args: tuple[Any, ...]
    ) -> Callable[..., Any]:
        source = function_source(implementation, call)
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
        """The compiled function. An error is returned to be kept too, since it is as slow to get again."""
        try:
            expression = fill(self.runtime.compiler, function=source, args="_args")
            function: Any = eval(expression, self.namespace, {"_args": args})
            if hasattr(function, "lower"):  # Such a function would otherwise compile during its first call.
                function = function.lower(*args).compile()
        except Exception as error:
            return error
        ready: Callable[..., Any] = function
        return ready
