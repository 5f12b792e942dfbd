"""Serves the requests to a Python target, in the process where the target runs.

That is usually a worker process, which may have no package but NumPy and the target's own. The requests come
from `PythonTarget`, and `targets/target.py` describes what most of them mean.
"""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from distcheck.discovery.records import Discovered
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
from distcheck.targets.allocation import is_allocation_failure
from distcheck.targets.python import divergences
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.python.declared import DeclarationOpener
from distcheck.targets.python.explorer import Explorer
from distcheck.targets.python.library import LibraryOpener
from distcheck.targets.python.opening import Opened
from distcheck.targets.python.runner import Runner, failure, numeric
from distcheck.targets.python.tracing import Tracer
from distcheck.targets.source import serving
from distcheck.targets.target import TargetSpec

ALWAYS_TRACED = 64
"""A call for at most this many points or draws is traced even if its method has proved slow."""
LONGEST_WARNING = 200
"""How many characters of a target's warning are passed on."""


class Host:
    """Makes calls into an open target. Each public method is a request that `PythonTarget` can send."""

    def __init__(self, spec: TargetSpec, is_library: bool, clock: Clock, traced: bool = True) -> None:
        """`traced` is false under a debugger, which needs the hook that tracing would take."""
        self._spec, self._clock, self._traced = spec, clock, traced
        self._opener = LibraryOpener(spec, clock) if is_library else DeclarationOpener(spec, clock)
        self._explorer = Explorer(spec, clock)
        self._implementations: dict[str, Implementation] = {}
        self._runners = self._opener.runners
        self._float64_runners: dict[str, Runner] = {}
        """For code that is audited in float32, the runners that repeat a call in float64."""
        self._tracer: Tracer | None = None
        self._slow: set[tuple[str, str]] = set()
        """The implementations and methods whose large calls are no longer traced."""

    def undeclared(self) -> tuple[str, ...] | None:
        assert isinstance(self._opener, DeclarationOpener)
        return self._opener.undeclared()

    def explore(self, request: str, *arguments: Any) -> Any:
        """Serve a request of discovery, which is the name of a method of `Explorer` with its arguments."""
        return getattr(self._explorer, request)(*arguments)

    def read(self, discovered: Discovered | None = None) -> Any:
        if discovered and isinstance(self._opener, DeclarationOpener):
            self._opener.adopt(discovered)
        return self._opener.read()

    def open(self, prepared: Any) -> Opened:
        opened = self._opener.open(prepared)
        self._implementations = opened.implementations
        self._float64_runners = {
            name: each.doubled() for name, each in self._runners.items() if each.runtime.double
        }
        self._tracer = self._opener.tracer() if self._traced else None
        return opened

    def support(self, name: str, params: Params) -> Support:
        return self._opener.support(name, params)

    def numbers(self, name: str, params: Params) -> list[float]:
        return self._opener.numbers(name, params)

    def divergences(self, examples: dict[str, Params]) -> list[tuple[str, str]]:
        runner = self._runners[next(iter(examples))]  # All implementations of a library share one runner.
        return divergences.offered(self._implementations, runner, examples)

    def unreached(self, name: str) -> list[tuple[str, int, str]] | None:
        return self._tracer.unreached(name) if self._tracer else None

    def call_each(self, calls: Iterable[Call], limit: float) -> list[Answer]:
        return until_deadline(calls, lambda call: self.call(call, limit), lambda: self._clock.seconds)

    def call(self, call: Call, limit: float) -> Any:
        """The answer to a call, as real numbers. Any failure is raised as the fitting kind of CallFailed."""
        implementation, runner = serving(self._implementations, call), self._runners[call.implementation]
        needed = call.of if call.method == "grad" else call.method
        if needed not in implementation.templates:
            raise Unsupported(f"{implementation.name} has no {call.of or call.method}")
        try:
            if call.double:
                runner = self._float64_runners[implementation.name]
                with runner.namespace["doubled"]():
                    return numeric(self._run(runner, implementation, call, limit))
            return numeric(self._run(runner, implementation, call, limit))
        except Overdue:
            runner.forget()
            raise Stalled(f"no answer after {limit:.3g} s of CPU time") from None
        except (Exception, SystemExit) as error:
            raise self._device_failure(runner, error) or failure(error, call) from None

    def _run(self, runner: Runner, implementation: Implementation, call: Call, limit: float) -> Any:
        """Make the call under the clock, and trace its lines if it is a user's code.

        Tracing triples the time of pure Python, so it is given up in a call that turns out to be slow.
        """
        function, tracer = runner.prepared(implementation, call), self._tracer
        key = implementation.name, call.method
        is_too_slow = key in self._slow and call.count > ALWAYS_TRACED
        if not tracer or is_too_slow or not tracer.is_needed(implementation.name):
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

    def _device_failure(self, runner: Runner, error: BaseException) -> CallFailed | None:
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
