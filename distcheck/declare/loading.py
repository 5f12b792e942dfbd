"""Imports a user's file or module, and writes the statements with which a reproducer can do the same.

A *reproducer* is a script that shows one fault, and should run without distcheck. A *declaration* is a user's
decorated class or function, and its `scope` is the globals of the module that declared it.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import os
import sys
import sysconfig
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from distcheck.declare.decorators import Declaration
from distcheck.errors import UsageError, described

STUB = """\
import importlib.util
import sys
from unittest.mock import Mock

if not importlib.util.find_spec("distcheck"):  # its decorators change nothing
    keep = Mock(return_value=lambda subject: subject)
    decorators = "implements", "distribution", "updates", "posterior", "kernel"
    sys.modules["distcheck"] = Mock(**dict.fromkeys(decorators, keep))"""
"""Lets a reproducer import the user's file, which imports distcheck, where distcheck is not installed."""

FROM_HERE = "# Paths start at the folder in which the audit ran."

_ADDED: list[str] = []
"""The folders that we have put on `sys.path`, which a reproducer may need there too."""


def is_path(source: str) -> bool:
    return source.endswith(".py") or os.sep in source or "/" in source


def add_to_path(folder: str) -> None:
    """Let imports find `folder` before installed packages, but never in place of the standard library."""
    if folder not in sys.path:
        standard = os.path.dirname(os.__file__), sysconfig.get_config_var("DESTSHARED")
        standard_places = [
            i
            for i, entry in enumerate(sys.path)
            if entry in standard or entry.endswith(("lib-dynload", "DLLs"))
        ]
        sys.path.insert(max(standard_places, default=-1) + 1, folder)
        _ADDED.append(folder)
        importlib.invalidate_caches()


def load(source: str) -> ModuleType:
    """The module for a path or a dotted name. It is imported only once."""
    try:
        if is_path(source):
            return _load_file(Path(source).resolve())
        add_to_path(os.getcwd())
        return importlib.import_module(source)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A file may call sys.exit, or pytest.skip.
        cause = str(error) if isinstance(error, UsageError) else described(error)
        raise UsageError(f"cannot import {source}: {_error_location(error)}{cause}") from None


def _error_location(error: BaseException) -> str:
    """The last line of the user's own code that the error passed through, as "file:line: "."""
    if isinstance(error, SyntaxError) and error.filename and os.path.exists(error.filename):
        return f"{error.filename}:{error.lineno}: "
    # These begin the file names of generated code, of distcheck and of the standard library.
    foreign = ("<", os.path.dirname(os.path.dirname(__file__)) + os.sep, os.path.dirname(os.__file__))
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(foreign)]
    own = [frame for frame in frames if "-packages" not in frame.filename] or frames
    return f"{own[-1].filename}:{own[-1].lineno}: " if own else ""


def import_root_and_name(path: Path) -> tuple[Path, str]:
    """The folder from which a file is imported, and its dotted name there."""
    folder = path.parent
    parts = [] if path.stem == "__init__" else [path.stem]
    while (folder / "__init__.py").is_file() and folder.name.isidentifier():
        parts, folder = [folder.name, *parts], folder.parent
    return folder, ".".join(parts)


def _load_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise UsageError("it is a folder, not a Python file" if path.is_dir() else "there is no such file")
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.endswith(path.name) and Path(file).resolve() == path:
            return module
    # Python takes cached bytecode for current after an edit within the same second that kept the file's size.
    # So we read none, and leave none for a reproducer to read.
    _drop_bytecode(path)
    try:
        return _import_file(path)
    finally:
        _drop_bytecode(path)


def _drop_bytecode(path: Path) -> None:
    with contextlib.suppress(OSError):
        os.unlink(importlib.util.cache_from_source(str(path)))


def _import_file(path: Path) -> ModuleType:
    """Import a file under its proper name if that leads to it, and otherwise under a made-up one."""
    folder, name = import_root_and_name(path)
    add_to_path(str(folder))
    if all(part.isidentifier() for part in name.split(".")) and _found_in(name.partition(".")[0], folder):
        return importlib.import_module(name)
    # The file's name is no identifier, or it would import another module, such as a standard one.
    name = f"_distcheck_file_{len(sys.modules)}"
    loader = SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _found_in(name: str, folder: Path) -> bool:
    """Whether importing this top-level name would load a file or a package in `folder`."""
    spec = None if name == "__main__" else importlib.util.find_spec(name)
    origin = Path(spec.origin).resolve() if spec and spec.origin else None
    return origin in (folder / f"{name}.py", folder / name / "__init__.py")


def _from_here(path: str | Path) -> str:
    """A relative path, since users share reproducers. Only a path on another drive stays absolute."""
    here = Path.cwd().resolve()
    return Path(os.path.relpath(path, here) if Path(path).drive == here.drive else path).as_posix()


def is_importable(declaration: Declaration) -> bool:
    """Whether another process gets this declaration by importing a file."""
    scope = declaration.scope
    module = sys.modules.get(scope.get("__name__", "__main__"))
    if module is None or vars(module) is not scope or scope["__name__"] in ("__main__", "__mp_main__"):
        return False
    local = "<locals>" in getattr(declaration.subject, "__qualname__", "")
    return bool(scope.get("__file__")) and (not local or _is_in_a_global(declaration))


def is_in_a_file(declaration: Declaration) -> bool:
    """Whether a reproducer can get the object, if need be by running the script that defines it."""
    file = declaration.scope.get("__file__", "")
    return is_importable(declaration) or (_is_in_a_global(declaration) and os.path.isfile(file))


def _is_in_a_global(declaration: Declaration) -> bool:
    return any(value is declaration.subject for value in declaration.scope.values())


def import_source(declaration: Declaration, alias: str, functions: str) -> str:
    """Statements with which a script gets the declared object, as the variable `alias`.

    If the declaration maps methods to functions, the script gets that map too, as the variable `functions`.
    """
    scope, subject = declaration.scope, declaration.subject
    module, path = scope["__name__"], Path(scope["__file__"]).resolve()
    folders = _folders_to_import_from(module, path)
    lines = [STUB, FROM_HERE, *(f"sys.path.append({folder!a})" for folder in folders), ""]
    name = next((name for name, value in scope.items() if value is subject), None)
    by_path = module.startswith("_distcheck_file_") or module == "__main__"
    home, own_name = getattr(subject, "__module__", ""), getattr(subject, "__name__", "")
    if isinstance(subject, ModuleType) and vars(subject) is scope:
        members = f"runpy.run_path({_from_here(path)!a})"
        run = f"import runpy\nimport types\n{alias} = types.SimpleNamespace(**{members})"
        return "\n".join([*lines, run if by_path else f"import {module} as {alias}"])
    if name is None and getattr(sys.modules.get(home), own_name, None) is subject:
        # The object was declared here, but another module defines it, from which it can be imported.
        module, name, by_path = home, own_name, False
    if name is None or any(map(callable, declaration.mapped.values())):
        # No variable holds what the script needs, so it has to look up the declaration.
        lines += ["from distcheck.declare import decorators, loading", f"loading.load({_from_here(path)!a})"]
        found = f"(d.subject, d.mapped) for d in decorators.DECLARED if d.name == {declaration.name!a}"
        lines.append(f"{alias}, {functions} = [{found}][-1]")
    elif by_path:
        # pickle looks up a class by the name of its module, which for runpy is "<run_path>".
        script = f"types.SimpleNamespace(**runpy.run_path({_from_here(path)!a}))"
        lines += ["import runpy", "import types", f'sys.modules["<run_path>"] = {script}']
        lines.append(f'{alias} = getattr(sys.modules["<run_path>"], {name!a})')
    else:
        lines.append(f"from {module} import {name}" + (f" as {alias}" if alias != name else ""))
    return "\n".join(lines)


def _folders_to_import_from(module: str, path: Path) -> list[str]:
    """The folders that a script needs on `sys.path`, to import the module at `path` and what that imports."""
    depth = module.count(".")
    if path.stem == "__init__":
        depth += 1
    candidates = dict.fromkeys([str(path.parents[depth]), *_ADDED])
    loaded = [getattr(entry, "__dict__", {}).get("__file__") for entry in list(sys.modules.values())]
    used = [folder for folder in candidates if any(str(file).startswith(folder + os.sep) for file in loaded)]
    return [_from_here(folder) for folder in used if not folder.endswith(("site-packages", "dist-packages"))]
