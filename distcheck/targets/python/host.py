"""A Python target as seen from the process in which it runs. This side needs only NumPy."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import os
import platform
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from distcheck.adapters.rest import whole_of
from distcheck.adapters.table import Adapter, Binding, adapter_of
from distcheck.declare import constants, loading
from distcheck.declare.decorators import DECLARED, Declaration, Example, Terms
from distcheck.domains import Params, Support
from distcheck.errors import UsageError, described, unknown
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
from distcheck.targets.python import binder, discovery, divergences, posterior, scipy_classes, survey
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.python.compiled import CompiledRunner
from distcheck.targets.python.runner import Runner, failure, is_allocation_failure, numeric
from distcheck.targets.python.tracing import Tracer
from distcheck.targets.source import paired
from distcheck.targets.target import TargetSpec

ALWAYS_TRACED = 64
"""Points or draws."""
LONGEST_WARNING = 200
REPORTED = ("numpy", "scipy", "torch", "jax", "numpyro")
"""Libraries whose versions are reported when a user's code has imported them."""


@dataclass(frozen=True)
class Offer:
    """Adapters that are ready to run: each has one dtype, and a setup with nothing left to fill in."""

    adapters: tuple[Adapter, ...]
    versions: dict[str, str]
    left_out: dict[str, str] = field(default_factory=dict)


class Host:
    def __init__(self, spec: TargetSpec, clock: Clock, traced: bool = True) -> None:
        self._spec, self._clock, self._traced = spec, clock, traced
        self._jax_excused = False
        self._declarations: dict[str, Declaration] = {}
        self._may_leave_out = False
        self._left_out: dict[str, str] = {}
        self._tracer: Tracer | None = None
        self._slow: set[tuple[str, str]] = set()
        """The implementations and methods whose large calls are no longer traced."""
        self._entries: dict[str, tuple[Runner, Binding]] = {}
        self._doubles: dict[str, Runner] = {}

    def survey_library(self) -> survey.Survey:
        """Apart from opening it, so that a new process need not look through the library again."""
        whole = whole_of(self._spec.source) if self._spec.whole else None
        if not whole:
            return survey.Survey()
        adapter, namespace = self._library()
        return survey.survey(adapter, whole, self._spec.only, namespace, self._clock)

    def _library(self) -> tuple[Adapter, dict[str, Any]]:
        spec = self._spec
        adapter = adapter_of(spec.source)
        dtype = spec.dtype or adapter.dtypes[0]
        if dtype not in adapter.dtypes:
            raise UsageError(f"{spec.source} computes only in {adapter.dtypes[0]}: leave out --dtype {dtype}")
        self._require_device(adapter)
        adapter = binder.configured(adapter, dtype, spec.device)
        return adapter, self._set_up(adapter, {})

    def open_library(self, rest: survey.Survey) -> Offer:
        adapter, namespace = self._library()
        bindings = (b for b in (*adapter.bindings, *rest.bindings) if adapter.dtypes[0] in b.dtypes)
        present = tuple(binding for binding in bindings if _holds(binding.requires, namespace))
        adapter = replace(adapter, bindings=present, notes=(*adapter.notes, *rest.notes))
        self._install(adapter, namespace)
        return Offer((adapter,), _versions(adapter.packages), rest.left_out)

    def read_declarations(self) -> tuple[list[Terms], bool]:
        """What is declared, and whether importing it has extended the catalog or the checks."""
        spec = self._spec
        if spec.objects:
            found = [discovery.declaration_for(subject) for subject in spec.objects]
        else:
            scope = vars(loading.load(spec.source))
            found = [declaration for declaration in DECLARED if declaration.scope is scope]
            if missing := tuple({*spec.only} - {declaration.terms.name for declaration in found}):
                found += discovery.declarations_in(scope, missing)
            if not found:
                found = discovery.declarations_in(scope)
                self._may_leave_out = not spec.only and (
                    "__path__" in scope or not loading.is_path(spec.source)
                )
                if "__path__" in scope:
                    found = [form for each in found for form in discovery.in_both_forms(each)]
        if not found:
            raise UsageError(
                f"{spec.source} declares nothing, and holds no distribution of SciPy, torch or NumPyro: "
                'decorate a class, as with @distcheck.implements("Gamma")'
            )
        for name in spec.only:
            if name not in (names := [declaration.terms.name for declaration in found]):
                raise unknown(f"declaration in {spec.source}", name, names)
        found = [declaration for declaration in found if not spec.only or declaration.terms.name in spec.only]
        for name, times in Counter(declaration.terms.name for declaration in found).items():
            if times > 1:
                raise UsageError(
                    f"{spec.source} has {times} declarations named {name}: give each its own, with name="
                )
        for declaration in found:
            with self._leaving_out(declaration):
                self._declarations[declaration.terms.name] = binder.completed(declaration)
        extends = "distcheck.catalog" in sys.modules or "distcheck.checks" in sys.modules
        return [declaration.terms for declaration in self._declarations.values()], extends

    @contextlib.contextmanager
    def _leaving_out(self, declaration: Declaration) -> Iterator[None]:
        """A class that cannot be audited ends the audit of a user's file, but not that of a module."""
        name = declaration.terms.name
        try:
            yield
        except UsageError as why:
            if not self._may_leave_out:
                raise
            self._declarations.pop(name, None)
            self._left_out[name] = str(why).removeprefix(f"{name}: ")

    def _open_declaration(self, declaration: Declaration, example: Example) -> Adapter:
        spec, name, alias = self._spec, declaration.terms.name, binder.alias_of(declaration)
        self._excuse_jax()
        if declaration.terms.posterior:
            adapter, support = posterior.bind(declaration, alias, self._clock)
            self._declarations[name] = replace(declaration, support=support)
        else:
            adapter = binder.bind(declaration, example, spec.dtype, spec.device, self._clock)
        if spec.dtype not in (None, adapter.dtypes[0]):
            raise UsageError(f"{name} computes in {adapter.dtypes[0]}: leave out --dtype {spec.dtype}")
        self._require_device(adapter)
        names = {alias: declaration.subject, binder.FUNCTIONS: declaration.mapped}
        self._install(adapter, self._set_up(adapter, names))
        if spec.objects and (stock := scipy_classes.stock_source(declaration.subject)):
            origin = f"from scipy import stats\n{alias} = stats.{stock}"
        elif spec.objects and not _in_a_file(declaration):
            origin = f"{loading.UNREACHABLE}: run this where {alias} is defined."
        else:
            origin = loading.import_source(declaration, alias, binder.FUNCTIONS)
        return replace(adapter, setup=f"{origin}\n{adapter.setup}")

    def open_declarations(self, examples: dict[str, Example]) -> Offer:
        adapters = []
        for name, declaration in list(self._declarations.items()):
            with self._leaving_out(declaration):
                adapters.append(self._open_declaration(declaration, examples[name]))
        if not adapters:
            name, why = next(iter(self._left_out.items()))
            raise UsageError(f"no distribution of {self._spec.source} can be audited. Of {name}: {why}")
        # A debugger needs the hook that tracing would take.
        own = not any(declaration.in_a_package for declaration in self._declarations.values())
        if own and self._traced:
            unused = {binding.name: binding.unknown for adapter in adapters for binding in adapter.bindings}
            self._tracer = Tracer(
                {
                    name: constants.code_in(d.subject, d.mapped, unused[name])
                    for name, d in self._declarations.items()
                }
            )
        versions = _versions({name: name for name in REPORTED if name in sys.modules})
        return Offer(tuple(adapters), versions, dict(sorted(self._left_out.items())))

    def call(self, call: Call, limit: float) -> Any:
        runner, binding = self._entries[call.implementation]
        binding = paired(runner.adapter, binding, call)
        self._excuse_jax()
        if (call.of if call.method == "grad" else call.method) not in binding.methods:
            raise Unsupported(f"{binding.name} has no {call.of or call.method}")
        try:
            if call.double:
                runner = self._doubles[binding.name]
                with runner.namespace["doubled"]():
                    return numeric(self._run(runner, binding, call, limit))
            return numeric(self._run(runner, binding, call, limit))
        except Overdue:
            runner.forget()
            raise Stalled(f"no answer after {limit:.3g} s of CPU time") from None
        except (Exception, SystemExit) as error:
            raise self._on_device(runner, error) or failure(error, call) from None

    def _run(self, runner: Runner, binding: Binding, call: Call, limit: float) -> Any:
        """Tracing triples the time of pure Python, so it ends once a call proves slow."""
        tracer, key = self._tracer, (binding.name, call.method)
        if not tracer or (key in self._slow and call.count > ALWAYS_TRACED):
            return self._clock.run(limit, runner.run, binding, call)

        def too_slow() -> None:
            self._slow.add(key)
            tracer.stop()

        tracer.start()
        try:
            return self._clock.run(limit, runner.run, binding, call, on_slow=too_slow)
        finally:
            tracer.stop()

    def warning(self, call: Call, limit: float) -> str | None:
        """The first warning that a user would see on making the call."""
        with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn", under="ignore"):
            warnings.simplefilter("always")
            with contextlib.suppress(CallFailed):
                self.call(call, limit)
        for each in caught:
            # Arithmetic in a template is ours, while a library may name its caller as a warning's place.
            ours = each.filename == "<string>" and "encountered in" in str(each.message)
            if not (ours or issubclass(each.category, DeprecationWarning | FutureWarning)):
                return f"{each.category.__name__}: {' '.join(str(each.message).split())[:LONGEST_WARNING]}"
        return None

    def unreached(self, name: str) -> list[tuple[str, int, str]] | None:
        return self._tracer.unreached(name) if self._tracer else None

    def call_each(self, calls: Sequence[Call], limit: float) -> list[Answer]:
        return until_deadline(calls, lambda call: self.call(call, limit), lambda: self._clock.seconds)

    def _on_device(self, runner: Runner, error: BaseException) -> CallFailed | None:
        """A failure that says more about the device than about this call."""
        if self._spec.device in (None, "cpu"):
            return None
        if is_allocation_failure(error) and not isinstance(error, MemoryError):
            return DeviceFull(described(error))
        try:
            eval(runner.adapter.probe, runner.namespace)
        except Exception:
            return Killed(f"it left the device unusable, with {described(error)}")
        return None

    def support(self, name: str, params: Params) -> Support:
        if name in self._declarations:
            return binder.support_of(self._declarations[name], params)
        runner, binding = self._entries[name]
        return survey.support_of(binding, params, runner.namespace)

    def divergences(self, examples: dict[str, Params]) -> list[tuple[str, str]]:
        runner, _ = self._entries[next(iter(examples))]
        return divergences.offered(runner.adapter, runner.namespace, examples)

    def numbers(self, name: str, params: Params) -> list[float]:
        if name in self._declarations and self._declarations[name].terms.posterior:
            return []  # its parameter is only the number of a data set
        if name in self._declarations:
            return binder.numbers_of(self._declarations[name], params, self._clock)
        return constants.numbers_in_library(name)

    def _excuse_jax(self) -> None:
        """Stop the clock while JAX compiles of its own accord, as it does in users' code."""
        monitoring = None if self._jax_excused else sys.modules.get("jax.monitoring")
        if not (monitoring and hasattr(monitoring, "register_scalar_listener")):
            return

        def on_compile(action: Callable[[], None]) -> Callable[..., None]:
            return lambda event, *args, **more: action() if event.startswith("/jax/core/compile/") else None

        monitoring.register_scalar_listener(on_compile(self._clock.pause))
        monitoring.register_event_duration_secs_listener(on_compile(self._clock.resume))
        self._jax_excused = True

    def _require_device(self, adapter: Adapter) -> None:
        if self._spec.device not in (None, "cpu") and not adapter.devices:
            raise UsageError(
                f"{self._spec.source} cannot be put on a device: leave out --device {self._spec.device}"
            )

    def _set_up(self, adapter: Adapter, names: dict[str, Any]) -> dict[str, Any]:
        spec, namespace = self._spec, {"np": np, **names}
        try:
            exec(adapter.setup, namespace)
        except ModuleNotFoundError as error:
            raise UsageError(
                f"{spec.source} is not installed for {sys.executable} ({error}): "
                f"pip install 'distcheck[{spec.source}]', or name another interpreter with --python"
            ) from None
        except Exception as error:
            where = (
                f" on the device {spec.device!r}"
                if spec.device and not isinstance(error, ImportError)
                else ""
            )
            raise UsageError(f"{spec.source} cannot run{where}: {described(error)}") from None
        return namespace

    def _install(self, adapter: Adapter, namespace: dict[str, Any]) -> None:
        for source in dict.fromkeys([adapter.gradient, *(binding.helpers for binding in adapter.bindings)]):
            exec(source, namespace)
        runner = (CompiledRunner if adapter.compiler else Runner)(
            adapter, namespace, adapter.dtypes[0], self._clock
        )
        self._entries.update({binding.name: (runner, binding) for binding in adapter.bindings})
        if adapter.double:
            exec(adapter.double, namespace := dict(namespace))
            self._doubles[adapter.bindings[0].name] = type(runner)(adapter, namespace, "float64", self._clock)


def importable(declaration: Declaration) -> bool:
    """Whether another process gets this declaration by importing a file."""
    scope = declaration.scope
    module = sys.modules.get(scope.get("__name__", "__main__"))
    if module is None or vars(module) is not scope or scope["__name__"] in ("__main__", "__mp_main__"):
        return False
    local = "<locals>" in getattr(declaration.subject, "__qualname__", "")
    return bool(scope.get("__file__")) and not (
        local and all(v is not declaration.subject for v in scope.values())
    )


def _in_a_file(declaration: Declaration) -> bool:
    """Whether a reproducer can get the object, if need be by running the script that defines it."""
    scope = declaration.scope
    named = any(value is declaration.subject for value in scope.values())
    return importable(declaration) or (named and os.path.isfile(scope.get("__file__", "")))


def _holds(condition: str, namespace: dict[str, Any]) -> bool:
    try:
        return bool(eval(condition or "True", namespace))
    except AttributeError:
        return False


def _versions(packages: Mapping[str, str]) -> dict[str, str]:
    python = platform.python_version()  # which is also the version of a standard module
    modules = {
        name: importlib.import_module(module) for name, module in {**packages, "numpy": "numpy"}.items()
    }
    return {"python": python} | {name: str(getattr(m, "__version__", python)) for name, m in modules.items()}
