"""What opening any Python target involves: finding its implementations, and getting ready to call them.

This happens in the process where the target runs. `LibraryOpener` does it for a library, and
`DeclarationOpener` for a user's code. Each implementation has a *runtime*, whose `setup` is source with the
imports and definitions that its calls need. We run that in a namespace, and give the namespace to a `Runner`.
"""

from __future__ import annotations

import importlib
import platform
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from distcheck.domains import Params, Support
from distcheck.errors import UsageError, described
from distcheck.libraries.templates import fill
from distcheck.model.implementation import Implementation, Runtime
from distcheck.targets.python.clock import Clock
from distcheck.targets.python.compiled import CompiledRunner
from distcheck.targets.python.runner import Runner
from distcheck.targets.python.tracing import Tracer
from distcheck.targets.target import TargetSpec


@dataclass(frozen=True)
class Opened:
    """What the auditing process learns of a target. Each implementation has its dtype and its runtime."""

    implementations: dict[str, Implementation]
    versions: dict[str, str]
    notes: tuple[str, ...]
    left_out: dict[str, str]


class Opener(ABC):
    """Opens a target in two steps, between which the auditing process consults the catalog.

    A worker that replaces a lost one is sent only the second step.
    """

    def __init__(self, spec: TargetSpec, clock: Clock) -> None:
        self.spec, self.clock = spec, clock
        self.runners: dict[str, Runner] = {}
        """What makes the calls of each implementation, once the target is open."""

    @abstractmethod
    def read(self) -> Any:
        """The first step, which finds out what the target has."""

    @abstractmethod
    def open(self, prepared: Any) -> Opened:
        """The second step, which makes the target ready for calls.

        `prepared` is what the auditing process made of the result of `read`.
        """

    @abstractmethod
    def support(self, name: str, params: Params) -> Support:
        """The support of an implementation outside the catalog, at these parameters."""

    @abstractmethod
    def numbers(self, name: str, params: Params) -> list[float]:
        """The numbers in an implementation's code, which the search tries because it may branch at them."""

    def tracer(self) -> Tracer | None:
        """A tracer of the target's lines, if a report should list those that no call reached."""
        return None

    def configured(self, runtime: Runtime, dtype: str) -> Runtime:
        """The runtime with the dtype and the device filled in."""
        device = self.spec.device or "cpu"
        if device != "cpu" and not runtime.devices:
            raise UsageError(f"{self.spec.source} cannot be put on a device: leave out --device {device}")
        kind, _, index = device.partition(":")
        if not (index or "0").isdecimal():
            raise UsageError(f"{device!r} is not a device: give a name such as cpu, cuda or cuda:1")
        texts = {"device": ascii(device), "platform": ascii(kind), "index": str(int(index or 0))}
        return replace(
            runtime, setup=fill(runtime.setup, dtype=dtype, double=str(dtype == "float64"), **texts)
        )

    def set_up(self, runtime: Runtime, names: Mapping[str, Any]) -> dict[str, Any]:
        """Run the runtime's setup among these names, and return the namespace."""
        spec, namespace = self.spec, {"np": np, **names}
        try:
            exec(runtime.setup, namespace)
        except ModuleNotFoundError as error:
            raise UsageError(
                f"{spec.source} is not installed for {sys.executable} ({error}): "
                f"pip install 'distcheck[{spec.source}]', or name another interpreter with --python"
            ) from None
        except Exception as error:
            blames_device = spec.device and not isinstance(error, ImportError)
            where = f" on the device {spec.device!r}" if blames_device else ""
            raise UsageError(f"{spec.source} cannot run{where}: {described(error)}") from None
        return namespace

    def install(self, implementations: list[Implementation], namespace: dict[str, Any]) -> None:
        """Give one runner to implementations that share a runtime and a dtype."""
        runtime, dtype = implementations[0].runtime, implementations[0].dtype
        for source in dict.fromkeys([runtime.gradient, *(each.helpers for each in implementations)]):
            exec(source, namespace)
        runner_class = CompiledRunner if runtime.compiler else Runner
        runner = runner_class(runtime, namespace, dtype, self.clock)
        self.runners.update((each.name, runner) for each in implementations)


def versions(packages: Mapping[str, str]) -> dict[str, str]:
    """The versions of Python, NumPy and these packages, which map a name for the report to a module.

    A module of the standard library has no version of its own, and gets that of Python.
    """
    python = platform.python_version()
    modules = {
        name: importlib.import_module(module) for name, module in {**packages, "numpy": "numpy"}.items()
    }
    return {"python": python} | {name: str(getattr(m, "__version__", python)) for name, m in modules.items()}
