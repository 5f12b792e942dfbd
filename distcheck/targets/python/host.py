"""Serves the requests to a Python target, in the process where it runs. This side needs only NumPy."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from distcheck.domains import Params, Support
from distcheck.errors import described
from distcheck.model.calls import (
    Answer,
    Call,
    CallFailed,
    DeviceFull,
    Killed,
    Stalled,
    Unsupported,
    until_deadline,
)
from distcheck.model.implementation import Implementation
from distcheck.targets.python import divergences
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.python.declared import DeclarationOpener
from distcheck.targets.python.library import LibraryOpener
from distcheck.targets.python.opening import Opened
from distcheck.targets.python.runner import Runner, failure, is_allocation_failure, numeric
from distcheck.targets.python.tracing import Tracer
from distcheck.targets.source import serving
from distcheck.targets.target import TargetSpec

ALWAYS_TRACED = 64
"""A call for at most this many points or draws is traced even if its method has proved slow."""
LONGEST_WARNING = 200


class Host:
    """Each public method is a request that the auditing process can make."""

    def __init__(self, spec: TargetSpec, is_library: bool, clock: Clock, traced: bool = True) -> None:
        """`traced` is false under a debugger, which needs the hook that tracing would take."""
        self._spec, self._clock, self._traced = spec, clock, traced
        self._opener = (LibraryOpener if is_library else DeclarationOpener)(spec, clock)
        self._implementations: dict[str, Implementation] = {}
        self._runners = self._opener.runners
        self._doubles: dict[str, Runner] = {}
        self._tracer: Tracer | None = None
        self._slow: set[tuple[str, str]] = set()
        """The implementations and methods whose large calls are no longer traced."""

    def read(self) -> Any:
        return self._opener.read()

    def open(self, prepared: Any) -> Opened:
        opened = self._opener.open(prepared)
        self._implementations = opened.implementations
        self._doubles = {name: each.doubled() for name, each in self._runners.items() if each.runtime.double}
        self._tracer = self._opener.tracer() if self._traced else None
        return opened

    def support(self, name: str, params: Params) -> Support:
        return self._opener.support(name, params)

    def numbers(self, name: str, params: Params) -> list[float]:
        return self._opener.numbers(name, params)

    def divergences(self, examples: dict[str, Params]) -> list[tuple[str, str]]:
        return divergences.offered(self._implementations, self._runners[next(iter(examples))], examples)

    def unreached(self, name: str) -> list[tuple[str, int, str]] | None:
        return self._tracer.unreached(name) if self._tracer else None

    def call_each(self, calls: Sequence[Call], limit: float) -> list[Answer]:
        return until_deadline(calls, lambda call: self.call(call, limit), lambda: self._clock.seconds)

    def call(self, call: Call, limit: float) -> Any:
        implementation, runner = serving(self._implementations, call), self._runners[call.implementation]
        if (call.of if call.method == "grad" else call.method) not in implementation.templates:
            raise Unsupported(f"{implementation.name} has no {call.of or call.method}")
        try:
            if call.double:
                runner = self._doubles[implementation.name]
                with runner.namespace["doubled"]():
                    return numeric(self._run(runner, implementation, call, limit))
            return numeric(self._run(runner, implementation, call, limit))
        except Overdue:
            runner.forget()
            raise Stalled(f"no answer after {limit:.3g} s of CPU time") from None
        except (Exception, SystemExit) as error:
            raise self._on_device(runner, error) or failure(error, call) from None

    def _run(self, runner: Runner, implementation: Implementation, call: Call, limit: float) -> Any:
        """Make the call under the clock. Tracing triples the time of pure Python, so a slow call ends it."""
        function, tracer = runner.prepared(implementation, call), self._tracer
        key = implementation.name, call.method
        if not tracer or (key in self._slow and call.count > ALWAYS_TRACED):
            return self._clock.run(limit, function)

        def too_slow() -> None:
            self._slow.add(key)
            tracer.give_up()

        return self._clock.run(limit, tracer.run, function, on_slow=too_slow)

    def warning(self, call: Call, limit: float) -> str | None:
        """The first warning that a user would see on making the call."""
        with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn", under="ignore"):
            warnings.simplefilter("always")
            with contextlib.suppress(CallFailed):
                self.call(call, limit)
        for each in caught:
            # NumPy warns of arithmetic in our templates too. The place alone does not tell those warnings
            # apart, because a library may give its caller as the place of its own.
            ours = each.filename == "<string>" and "encountered in" in str(each.message)
            if not (ours or issubclass(each.category, DeprecationWarning | FutureWarning)):
                return f"{each.category.__name__}: {' '.join(str(each.message).split())[:LONGEST_WARNING]}"
        return None

    def _on_device(self, runner: Runner, error: BaseException) -> CallFailed | None:
        """The failure to report if the device is full or broken, which this call may not have caused."""
        if self._spec.device in (None, "cpu"):
            return None
        if is_allocation_failure(error) and not isinstance(error, MemoryError):
            return DeviceFull(described(error))
        try:
            eval(runner.runtime.probe, runner.namespace)
        except Exception:
            return Killed(f"it left the device unusable, with {described(error)}")
        return None
