"""Turns what a user asks to audit into running targets.

`specs` makes a `TargetSpec` of each name, path or Python object, and `connect` starts the target that a spec
describes. A spec can be sent to other processes, each of which connects for itself.
"""

import atexit
import difflib
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from distcheck.domains import DTYPES
from distcheck.errors import UsageError, unknown
from distcheck.libraries import LIBRARIES, library_named
from distcheck.model import files
from distcheck.targets import guardian
from distcheck.targets.target import Target, TargetSpec

KEPT_ALIVE = 2
"""How many targets a process keeps running. More would save restarts, but each may hold a large library."""
TYPO_SIMILARITY = 0.75
"""An unknown name that is this similar to that of a library, from 0 to 1, is taken for a typo."""

_open: dict[TargetSpec, Target] = {}
"""The running targets, with the least recently used first."""


def debugging() -> bool:
    """Whether a debugger is attached, whose breakpoints a worker process would not see."""
    trace = sys.gettrace()
    home = getattr(trace, "__module__", None) or type(trace).__module__
    monitoring = getattr(sys, "monitoring", None)
    attached = monitoring is not None and monitoring.get_tool(monitoring.DEBUGGER_ID) is not None
    return attached or "bdb" in home or "pdb" in home or "pydev" in home


def specs(
    targets: Sequence[str | object],
    dtype: str | None = None,
    device: str | None = None,
    python: str | None = None,
) -> list[TargetSpec]:
    """One spec for each name, and one for the declared objects of each module."""
    from distcheck.declare.loading import is_importable
    from distcheck.targets.python.subjects import declaration_for

    if dtype not in (None, *DTYPES):
        raise unknown("dtype", str(dtype), DTYPES)
    # Objects that a worker can import and objects that it cannot get separate specs, even from one source.
    found: dict[tuple[Literal["worker", "here"], str], TargetSpec] = {}
    for target in targets:
        target = getattr(target, "__file__", target)  # A module stands for its file.
        if isinstance(target, str | os.PathLike):
            source = _source(target, python)
            found["worker", source] = TargetSpec(source, dtype, device, python)
            continue
        declaration = declaration_for(target)
        name = declaration.name
        if is_importable(declaration) and (python or not debugging()):
            source = os.path.abspath(declaration.scope["__file__"])
            spec = found.get(("worker", source))
            if spec is None or spec.only:  # Otherwise the whole file is wanted already.
                only = tuple(dict.fromkeys([*(spec.only if spec else ()), name]))
                found["worker", source] = TargetSpec(source, dtype, device, python, only=only)
        elif python:
            raise UsageError(f"{python} cannot import {name}: move it to the top level of a module")
        else:
            source = str(
                declaration.scope["__name__"]
                if declaration.discovered
                else getattr(target, "__module__", name)
            )
            spec = found.get(("here", source), TargetSpec(source, dtype, device))
            found["here", source] = replace(spec, objects=tuple(dict.fromkeys([*spec.objects, target])))
    return list(found.values())


def _source(target: "str | os.PathLike[str]", python: str | None) -> str:
    """The `source` of a spec, for a name or a path. Raises UsageError if there is no such target."""
    from distcheck.declare.loading import is_path

    name = os.fspath(target)
    if isinstance(target, str) and (name in LIBRARIES or name.startswith("exec:")):
        return name
    if not isinstance(target, str) or is_path(name):
        path = Path(name).absolute()
        files.exists(name)  # This refuses a name that is too long, or a loop of links.
        if path.is_dir() and (path / "__init__.py").is_file():
            path /= "__init__.py"
        if path.is_file():
            return str(path)
        if path.is_dir():
            raise UsageError(f"{name} is a folder: name a Python file in it")
        close = difflib.get_close_matches(path.name, [file.name for file in path.parent.glob("*.py")], n=1)
        raise UsageError(f"there is no file {name}" + (f": did you mean {close[0]}?" if close else ""))
    top = name.partition(".")[0]
    if top in LIBRARIES and library_named(top).runtime.language == "python":
        raise UsageError(f"unknown target {name!r}: did you mean {top!r}?")
    if all(part.isidentifier() for part in name.split(".")):
        # With --python we cannot tell which modules exist, so we refuse only a likely typo for a library.
        if python and not difflib.get_close_matches(name.lower(), LIBRARIES, cutoff=TYPO_SIMILARITY):
            return name
        if top in sys.modules or find_spec(top) or PathFinder.find_spec(top, [os.getcwd()]):
            return name
    error = unknown("target", name, LIBRARIES)
    raise UsageError(f"{error} (a target is a library, a Python file or module, or exec:COMMAND)")


def connect(spec: TargetSpec) -> Target:
    """The running target for a spec. It is started if need be, and may then displace an older one."""
    target = _open.pop(spec, None)
    while len(_open) >= KEPT_ALIVE:
        _open.pop(next(iter(_open))).close()
    if target is None:
        target = _start(spec)
    _open[spec] = target
    return target


def _start(spec: TargetSpec) -> Target:
    is_library = not spec.objects and spec.source in LIBRARIES
    in_another_language = is_library and library_named(spec.source).runtime.language != "python"
    if spec.source.startswith("exec:") or in_another_language:
        from distcheck.targets.protocol.target import open_target

        return open_target(spec)
    from distcheck.targets.python.target import InProcessTarget, IsolatedTarget

    if spec.objects or (debugging() and not spec.python):
        return InProcessTarget(spec, is_library, timed=not debugging())
    return IsolatedTarget(spec, is_library)


def close_targets() -> None:
    while _open:
        _open.popitem()[1].close()


def close_all() -> None:
    """End every process that this one has started."""
    close_targets()
    guardian.dismiss()


atexit.register(close_all)
if hasattr(os, "register_at_fork"):  # A forked child must not talk to its parent's workers.
    os.register_at_fork(after_in_child=_open.clear)
    os.register_at_fork(after_in_child=guardian.disown)
