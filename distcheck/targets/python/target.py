"""Python targets as the engine sees them, from the auditing process.

The target's code is run by a `Host`. A request is a tuple of the name of one of the host's methods and its
arguments. `IsolatedTarget` sends requests to a host in a worker process, which it replaces after a hang or a
crash. `InProcessTarget` has the host in this process, for objects that no other can import and for debuggers.
"""

import contextlib
import os
import sys
import warnings
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from distcheck.declare import loading
from distcheck.discovery.records import Discovered
from distcheck.domains import Params, Support
from distcheck.errors import UsageError
from distcheck.model.calls import (
    DEADLINE,
    Answer,
    Call,
    CallFailed,
    Claim,
    Crashed,
    DeviceFull,
    Killed,
    Stalled,
)
from distcheck.targets import source
from distcheck.targets.process import MEMORY_GROWTH, POLL_SECONDS, TOTAL_GROWTH, Process
from distcheck.targets.python import wire
from distcheck.targets.python.clock import Clock
from distcheck.targets.python.host import Host
from distcheck.targets.python.opening import Opened
from distcheck.targets.python.reproducer import reproducer
from distcheck.targets.target import Target, TargetSpec

SETUP_SECONDS = 180.0
SETUP_MEMORY = 4 * 2**30
"""The limits on starting a target, and on an import or a compilation within a call."""
KERNEL_SECONDS = 20.0
"""The extra time for each call on a GPU, which loads or compiles a kernel whenever one is first used."""
KERNEL_NOTICED = 0.05
"""A call on a GPU that takes more seconds than this may have loaded a kernel, so it is timed again."""
GRACE_SECONDS = 0.25
"""How long the worker has to interrupt a call itself before it is killed."""
OPENING_REQUESTS = ("undeclared", "explore", "read", "open")
"""The requests in which a target may be imported."""

# The worker loads distcheck by its path. It must not see the packages beside it, which may have been built
# for another interpreter.
BOOTSTRAP = """\
import sys
sys.path[:] = [entry for entry in sys.path if entry]
if sys.version_info < (3, 10):
    sys.exit("a target needs Python 3.10 or later")
import importlib.util
spec = importlib.util.spec_from_file_location("distcheck", sys.argv.pop())
sys.modules["distcheck"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["distcheck"])
from distcheck.targets.python.worker import main
main()
"""
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NPROC"), "1"
)


class PythonTarget(Target):
    """Turns each method of a `Target` into a request. A subclass delivers the requests, in `_ask`."""

    def __init__(self, spec: TargetSpec, is_library: bool) -> None:
        self._spec = spec
        self._opening: tuple[Any, ...] = ()
        """The request that brings a new process to where this one is, once the target is open."""
        self._supports: dict[tuple[str, str], Support] = {}
        self.name = Path(spec.source).name if loading.is_path(spec.source) else spec.source
        self.device = spec.device or "cpu"
        try:
            if is_library:
                survey = self._ask(("read",))
                opened = self._open(survey)
            else:
                opened = self._open_declarations()
        except BaseException as error:
            self.close()
            if isinstance(error, CallFailed):
                raise UsageError(f"{self.name} did not start: {' '.join(str(error).split())}") from None
            raise
        self.implementations, self.notes = opened.implementations, opened.notes
        self.versions, self.left_out = opened.versions, opened.left_out
        dtypes = Counter(each.dtype for each in self.implementations.values())
        self.dtype = dtypes.most_common(1)[0][0]

    @abstractmethod
    def _ask(self, request: tuple[Any, ...], limit: float | None = None) -> Any:
        """Call a method of the `Host`. `limit` is the CPU time allowed, if the request calls the target."""

    def _open(self, prepared: Any) -> Opened:
        opened: Opened = self._ask(("open", prepared))
        self._opening = "open", prepared
        return opened

    def _discover(self) -> Discovered | None:
        """Work out declarations for what the user has not declared, if there is any such thing."""
        spec, names = self._spec, self._ask(("undeclared",))
        if names is None:
            return None
        from distcheck.discovery.search import discover  # It needs the catalog, which is slow to load.

        def explore(*request: Any, limit: float | None = None) -> Any:
            return self._ask(("explore", *request), limit)

        found = discover(explore, "" if spec.objects else spec.source, only=names, families=spec.families)
        if spec.objects and found.left_out:
            raise UsageError("; ".join(f"{name}: {why}" for name, why in found.left_out.items()))
        if not (found.drafts or found.left_out or names):
            raise UsageError(
                f"{spec.source} declares nothing, and nothing in it has the usual methods of a distribution, "
                'such as pdf, cdf or sample: decorate a class, as with @distcheck.implements("Gamma")'
            )
        return found

    def _open_declarations(self) -> Opened:
        """Have the host read a user's code, check that against the catalog, and have the host open it."""
        self.discovered = self._spec.discovered or self._discover()
        self._spec = replace(self._spec, discovered=self.discovered)  # A worker that replaces this needs it.
        declared, extends_distcheck = self._ask(("read", self.discovered))
        # The catalog is slow to load.
        from distcheck.catalog.family import own_name
        from distcheck.declare.validation import validated

        if extends_distcheck and self.isolated:  # Its own families and checks are needed in this process.
            loading.load(self._spec.source)
        domains, examples = {}, {}
        for each in declared:
            domains[each.name], examples[each.name] = validated(each, self._spec.dtype)
        opened = self._open(examples)
        narrowed = {
            name: replace(each, domains=domains[name], family=each.family and own_name(each.family))
            for name, each in opened.implementations.items()
        }
        return replace(opened, implementations=narrowed)

    def call(self, call: Call, limit: float) -> Any:
        if self.device == "cpu":
            return self._ask(("call", call, limit), limit)
        limit += KERNEL_SECONDS
        answer = self._ask(("call", call, limit), limit)
        if self.seconds > KERNEL_NOTICED:  # Only a second call shows what the call itself costs.
            answer = self._ask(("call", call, limit), limit)
        return answer

    def call_each(self, calls: Sequence[Call], limit: float) -> list[Answer]:
        if self.device != "cpu":  # There any call may have to load a kernel, which `call` allows for.
            return super().call_each(calls, limit)
        return list(self._ask(("call_each", calls, limit), limit + DEADLINE))

    def support(self, implementation: str, params: Params) -> Support:
        """Supports are cached, since every check asks for them and the worker may have to build an object."""
        key = implementation, repr(params)
        if key not in self._supports:
            self._supports[key] = self._ask(("support", implementation, params))
        return self._supports[key]

    def divergences(self, examples: dict[str, Params]) -> list[tuple[str, str]]:
        return list(self._ask(("divergences", examples)))

    def numbers(self, implementation: str, params: Params) -> list[float]:
        return list(self._ask(("numbers", implementation, params)))

    def warning(self, call: Call, limit: float) -> str | None:
        with contextlib.suppress(CallFailed):
            warned: str | None = self._ask(("warning", call, limit), limit)
            return warned
        return None

    def unreached(self, implementation: str) -> list[tuple[str, int, str]] | None:
        declared = self.implementations[implementation].declared
        return self._ask(("unreached", implementation)) if declared else None

    def show(self, call: Call) -> str:
        return source.show(source.serving(self.implementations, call), call)

    def reproducer(self, claim: Claim, comment: str) -> tuple[str, str]:
        return "python", reproducer(self.implementations, claim, comment)


class IsolatedTarget(PythonTarget):
    """A target in a worker process. After that is lost or ended, the next request starts a new one."""

    def __init__(self, spec: TargetSpec, is_library: bool) -> None:
        self._process: Process | None = None
        # A user's module may import what only this process's path leads to, as under pytest.
        self._path = [] if is_library or spec.python else [os.path.abspath(entry) for entry in sys.path]
        self._is_library = is_library
        self._forks = False
        """Whether calls are served by a forked copy of the worker, which is quick to replace."""
        super().__init__(spec, is_library)
        # On macOS, system libraries do not survive a fork.
        self._forks = sys.platform == "linux" and all(
            each.runtime.forks for each in self.implementations.values()
        )

    def close(self) -> None:
        if self._process:
            self._process.close()
            self.restarts += 1
            self.memory_restarts += self._process.too_large
        self._process = None

    def _ask(self, request: tuple[Any, ...], limit: float | None = None) -> Any:
        try:
            return self._ask_once(request, limit)
        except Killed:  # The machine may have run out of memory, so only a second death counts.
            return self._ask_once(request, limit)

    def _ask_once(self, request: tuple[Any, ...], limit: float | None) -> Any:
        """Make a request, and end the worker if the outcome leaves it unfit for the next one."""
        try:
            answer, self.seconds = self._exchange(self._process or self._start(), request, limit)
        except BaseException:
            self.seconds = limit or 0.0
            self.close()
            raise
        # Of several calls, one that stalls or breaks the device is the last to be answered.
        last = answer[-1][0] if request[0] == "call_each" and isinstance(answer, list) else answer
        if isinstance(last, Killed | DeviceFull):  # Only a new process gets a sound and empty device.
            self.close()
        if isinstance(last, Stalled) and any(each.runtime.compiler for each in self.implementations.values()):
            self.close()  # The interrupted computation may go on in another thread.
        if self._process and self._process.has_outgrown_limit():
            self.close()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _start(self) -> Process:
        """Start a worker. If it replaces a lost one, open the target in it again."""
        python = self._spec.python or sys.executable
        command = [python, "-c", BOOTSTRAP, str(sys.modules["distcheck"].__file__)]
        # JAX would otherwise reserve most of a GPU for the first of several workers.
        env = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", **os.environ, **ONE_THREAD}
        try:
            process = Process(command, env)
        except OSError as error:
            raise UsageError(f"cannot run the interpreter {python}: {error.strerror}") from None
        self._process = process
        try:
            with process.watched(SETUP_SECONDS, SETUP_MEMORY):
                if wire.GREETING not in process.stdout:  # Start-up scripts may print before the greeting.
                    raise EOFError
                wire.send(process.stdin, (self._spec, self._is_library, self._path))
        except Killed:
            raise
        except CallFailed as error:
            cause = process.stderr.splitlines()[-1] if process.stderr else error
            raise UsageError(f"{python} cannot run a target, which takes Python and NumPy: {cause}") from None
        if self._opening:
            answer, _ = self._exchange(process, self._opening, None)
            if isinstance(answer, Exception):
                raise Crashed(f"the target did not start again: {answer}")
        return process

    def _exchange(self, process: Process, request: tuple[Any, ...], limit: float | None) -> Any:
        """Send one request and wait for the reply, which is the answer and the CPU time that it took.

        The process is watched meanwhile. Between the worker's messages PAUSE and RESUME it is importing or
        compiling, so the generous limits of a setup replace those of the call.
        """
        setup_limits = SETUP_SECONDS, SETUP_MEMORY
        growth = MEMORY_GROWTH if self.device == "cpu" else SETUP_MEMORY  # Kernels take host memory too.
        grace = POLL_SECONDS if self._forks else GRACE_SECONDS  # A forked copy costs little to replace.
        request_limits = setup_limits if limit is None else (limit + grace, growth)
        if self._forks and limit is not None and not process.forks:
            self._exchange(process, ("fork",), None)
            process.forks = True
        allocations = SETUP_MEMORY if request[0] in OPENING_REQUESTS else growth
        process.limit_allocations(allocations)
        with process.watched(*request_limits) as watch:
            wire.send(process.stdin, request)
            reply = wire.receive(process.stdout)
        while reply in (wire.PAUSE, wire.RESUME) and not watch.verdict:
            limits = setup_limits if reply == wire.PAUSE else request_limits
            process.limit_allocations(SETUP_MEMORY if reply == wire.PAUSE else allocations)
            with process.watched(*limits) as watch:
                reply = wire.receive(process.stdout)
        if isinstance(reply, wire.Replaced) and watch.verdict:  # We ended a forked copy, but not the worker.
            if request[0] == "call_each" and isinstance(watch.verdict, Stalled):
                return self._up_to_stall(process, request, reply.position, watch.verdict), limit
            return watch.verdict, limit
        if watch.verdict:  # The answer arrived just as we ended the process.
            raise watch.verdict
        if isinstance(reply, wire.Replaced):
            raise Killed("the process was ended from outside")
        if request[0] == "open":
            process.limit_total_growth(max(TOTAL_GROWTH, growth))
        return reply

    def _up_to_stall(self, process: Process, request: tuple[Any, ...], position: int, stall: Stalled) -> Any:
        """The answers to several calls, of which the one at `position` stalled and took the others' with it.

        Those before it are quick and are made again, so that nobody has to wait for the stall a second time.
        """
        action, calls, limit = request
        answers, _ = self._exchange(process, (action, calls[:position], limit), limit + DEADLINE)
        are_complete = isinstance(answers, list) and len(answers) == position
        return [*answers, (stall, limit)] if are_complete else answers


class InProcessTarget(PythonTarget):
    """A target in the auditing process. A crash here ends the audit, and only Python code can be interrupted.

    `timed` is false under a debugger, and then calls are neither interrupted nor traced.
    """

    isolated = False

    def __init__(self, spec: TargetSpec, is_library: bool, timed: bool) -> None:
        self._clock, self._timed = Clock(), timed
        self._host = Host(spec, is_library, self._clock, traced=timed)
        super().__init__(spec, is_library)

    def close(self) -> None:
        pass

    def _ask(self, request: tuple[Any, ...], limit: float | None = None) -> Any:
        interrupts = self._clock.interrupting() if self._timed else contextlib.nullcontext()
        try:
            with interrupts, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                return getattr(self._host, request[0])(*request[1:])
        finally:
            self.seconds = self._clock.seconds
