"""Makes calls into libraries that compile their functions, such as JAX.

Compiling takes far longer than a call, and is repeated for each new shape. So parameters are passed as
arguments and not as constants, and points and draws are handled in blocks of a fixed size. The functions
above `CompiledRunner` also serve `reproducer.py`, whose scripts must compile exactly what the audit did.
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
from distcheck.targets.source import CallSource, dims, literal, of_other, point_of_slope

POINTS = 256
"""How many points a compiled function takes at once. More would waste work on padding, and fewer on calls."""
BLOCK, SLOW_BLOCK, STATIC_BLOCK = 2048, 256, 64
"""The draws in a block: usually, for a slow sampler, and for one that needs parameters as constants."""
KEPT_FUNCTIONS = 128
"""How many compiled functions are cached. Each takes memory, so the least recently used is dropped."""


def block_size(implementation: Implementation) -> int:
    """How many draws a compiled sampler makes at once. A second size would cost a second compilation."""
    if implementation.static:
        return STATIC_BLOCK
    return SLOW_BLOCK if implementation.effort < 1 else BLOCK


def blocks(implementation: Implementation, call: Call) -> tuple[int, int, int]:
    """How many draws are kept of each block, how many blocks one seed takes, and how many draws it gives."""
    kept, total = min(call.size, block_size(implementation)), call.size * call.repeats
    return kept, (total + kept - 1) // kept, total


def _constants(implementation: Implementation, call: Call) -> dict[str, str]:
    """Source for the inputs that a sampler cannot take as arguments, and that are compiled into it."""
    return {name: literal(call.inputs[name]) for name in implementation.static if call.method == "sample"}


def _values(implementation: Implementation, call: Call) -> dict[str, Any]:
    """The values that are passed to the compiled function, by name and in order."""
    constants = _constants(implementation, call)
    values = {name: value for name, value in call.inputs.items() if name not in constants}
    values |= of_other(call.other)
    if call.x is not None:
        values["x"] = call.x
    if call.method == "grad":
        values["at"] = point_of_slope(call)
    return values


def cast(implementation: Implementation, call: Call, dtype: str) -> dict[str, Any]:
    """The arguments of the compiled function, each in the dtype or in the integer type of the same width."""
    integer = np.iinfo(np.int64 if dtype == "float64" else np.int32)
    typed = {}
    for name, value in _values(implementation, call).items():
        array = np.asarray(value)
        # A check gives int32 on purpose, to see what the library makes of its own type of integer.
        given_as_integer = array.dtype == np.int32 and integer.dtype == np.int32
        wants_integer = name.removeprefix("other_") in implementation.integers or given_as_integer
        as_integer = wants_integer and np.all((np.abs(array) < integer.max) & (array == np.floor(array)))
        typed[name] = array.astype(integer.dtype if as_integer else dtype)[()]
    return typed


def call_source(implementation: Implementation, call: Call, texts: dict[str, str]) -> CallSource:
    """The source of the call, given in `texts` the source for each argument that `cast` names."""
    texts, size = texts | _constants(implementation, call), block_size(implementation)
    inputs = {name: texts[name] for name in call.inputs}
    other = {name: texts[f"other_{name}"] for name in call.other}
    rest = {name: texts[name] for name in ("x", "at") if name in texts}
    return CallSource(
        implementation, call, inputs, other, size=str(size), dims=str(dims(call, size)), rng="rng", **rest
    )


def function_source(implementation: Implementation, call: Call) -> str:
    """The lambda that is compiled for a call. That of a sampler takes the generator first."""
    names = list(_values(implementation, call))
    body = call_source(implementation, call, {name: name for name in names}).bare()
    parameters = ["rng", *names] if call.method == "sample" else names
    return f"lambda {', '.join(parameters)}: {body}"


class CompiledRunner(Runner):
    """A runner that compiles each function for as few shapes as it can, with the clock stopped meanwhile."""

    def __init__(self, runtime: Runtime, namespace: dict[str, Any], dtype: str, clock: Clock) -> None:
        super().__init__(runtime, namespace, dtype, clock)
        self._compiled: dict[tuple[Any, ...], Callable[..., Any] | Exception] = {}
        self._keeps_shape: dict[tuple[Any, ...], bool] = {}

    def run(self, implementation: Implementation, call: Call) -> Any:
        if call.method == "fit":  # It takes all of its data at once, so they cannot be padded or split.
            return super().run(implementation, call)
        values = cast(implementation, call, self.dtype)
        # A single point is not padded against a batch, because it may broadcast where many would not.
        fewest_padded = 2 if call.batch else 1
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
        elif np.ndim(values.get("x", 0)) and implementation.padded and len(values["x"]) >= fewest_padded:
            answer = self._in_pieces(implementation, call, values)
        else:
            answer = self._compile(implementation, call, tuple(values.values()))(*values.values())
        if call.observe:
            return values[call.observe]
        answer = np.array(answer)
        if call.of or call.method not in implementation.after:
            return answer
        # The conversion to the catalog's convention runs in NumPy, outside the compiled function.
        texts = {name: f"_values[{name!r}]" for name in values}
        source = call_source(implementation, call, texts).finished("_answer")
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
        """Draw whole blocks from each seed, and cut them down to the number of draws that is wanted."""
        function = self._compile(implementation, call, (self._seed(0), *args))
        kept, count, total = blocks(implementation, call)
        runs = []
        for seed in call.seeds:
            drawn = [np.array(function(self._seed(seed, block), *args))[:kept] for block in range(count)]
            runs.append(np.concatenate(drawn)[:total])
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
        """The compiled function for arguments of these shapes and types, from the cache if it is there."""
        source = function_source(implementation, call)
        key = (source, *((arg.shape, arg.dtype) for arg in args))
        function = self._compiled.pop(key, None)  # It is put back last, so the dict is in order of use.
        if function is None:
            with self.clock.paused():
                function = self._try_to_compile(source, args)
            if len(self._compiled) >= KEPT_FUNCTIONS:
                del self._compiled[next(iter(self._compiled))]
        self._compiled[key] = function
        if isinstance(function, Exception):
            raise function.with_traceback(None)
        return function

    def _try_to_compile(self, source: str, args: tuple[Any, ...]) -> Callable[..., Any] | Exception:
        """The compiled function, or else the error, which is cached too since it is as slow to get again."""
        try:
            expression = fill(self.runtime.compiler, function=source, args="_args")
            function: Any = eval(expression, self.namespace, {"_args": args})
            if hasattr(function, "lower"):  # Such a function would otherwise compile during its first call.
                function = function.lower(*args).compile()
        except Exception as error:
            return error
        ready: Callable[..., Any] = function
        return ready
