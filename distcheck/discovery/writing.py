"""Writes declarations as source, for an audit to run or for `distcheck init` to save.

Whatever comes from the target is an identifier, a quoted string or a comment here, so none of it can run.
"""

import ast
import json
import keyword
import os
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from distcheck.declare.loading import import_root_and_name, is_path
from distcheck.discovery.records import Discovered, Place
from distcheck.discovery.trying.supports import Ends
from distcheck.domains import Count, Domain, Probability, Real, Scalar, Shaped
from distcheck.model.implementation import Exclusion

WIDTH = 100
OWN_NAMES = ("distcheck", "math", "sys", "runpy", "Path", "SimpleNamespace")
"""The names that the file imports for itself."""


@dataclass
class Keywords:
    """The arguments of `distcheck.distribution`."""

    name: str
    params: Mapping[str, Domain]
    reference: str = ""
    support: str = ""
    """Source for the support."""
    build: str = ""
    methods: dict[str, str] | list[str] = field(default_factory=list)
    dtype: str = ""
    limits: list[Exclusion] = field(default_factory=list)


def _quoted(text: str) -> str:
    """A Python string in double quotes, which JSON's is if it has no escapes beyond ASCII."""
    return json.dumps(text) if text.isascii() else ascii(text)


def _number(value: float) -> str:
    return str(int(value)) if value == int(value) else repr(float(value))


def _domain_source(domain: Domain) -> str:
    if isinstance(domain, Shaped):
        entry = f"{_domain_source(domain.by)}, " if domain.form in ("vector", "ordered") else ""
        return f"distcheck.{domain.form}({entry}{domain.shape[0]})"
    assert isinstance(domain, Scalar)
    kinds = ((Count, "count"), (Probability, "probability"), (Real, "real"))
    function = next((name for kind, name in kinds if isinstance(domain, kind)), "positive")
    return f"distcheck.{function}({_number(domain.low)}, {_number(domain.high)})"


def support_source(ends: Ends, names: Sequence[str]) -> str:
    call = f"distcheck.{'integers' if ends.discrete else 'interval'}({ends.low}, {ends.high})"
    mentioned = {node.id for node in ast.walk(ast.parse(call)) if isinstance(node, ast.Name)}
    used = [name for name in names if name in mentioned]
    return f"lambda {', '.join(used)}: {call}" if used else call


def _limit_source(limit: Exclusion) -> str:
    methods = f", [{', '.join(map(_quoted, limit.methods))}]" if limit.methods else ""
    return f"distcheck.limit({_quoted(limit.when)}, {_quoted(limit.reason)}{methods})"


def _collection(name: str, brackets: str, items: Sequence[str]) -> str:
    """A keyword whose value is a list or a dict: on one line if it fits, and otherwise an item on each."""
    line = f"{name}={brackets[0]}{', '.join(items)}{brackets[1]}"
    if len(line) <= WIDTH - len("    ,"):
        return line
    return "\n".join([f"{name}={brackets[0]}", *(f"    {item}," for item in items), brackets[1]])


def decorator_source(keywords: Keywords) -> str:
    parts = [f"name={_quoted(keywords.name)}"]
    if keywords.params:
        items = [f"{_quoted(name)}: {_domain_source(domain)}" for name, domain in keywords.params.items()]
        parts.append(_collection("params", "{}", items))
    parts += [f"support={keywords.support}"] if keywords.support else []
    texts = {"reference": keywords.reference, "dtype": keywords.dtype, "build": keywords.build}
    parts += [f"{name}={_quoted(text)}" for name, text in texts.items() if text]
    if isinstance(keywords.methods, dict):
        items = [f"{_quoted(method)}: {_quoted(call)}" for method, call in keywords.methods.items()]
        parts.append(_collection("methods", "{}", items))
    else:
        parts.append(_collection("methods", "[]", [*map(_quoted, keywords.methods)]))
    if keywords.limits:
        parts.append(_collection("limits", "[]", [*map(_limit_source, keywords.limits)]))
    return "distcheck.distribution(\n" + textwrap.indent(",\n".join(parts), "    ") + ",\n)"


def _comment(text: str) -> list[str]:
    printable = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return [f"# {line}" for line in textwrap.wrap(printable, WIDTH - 2)]


def _imports(modules: Sequence[str], folder: Path) -> tuple[list[str], dict[str, str]]:
    """The statements that import the modules into a file in `folder`, and the source that then names each."""
    lines, names = [], {}
    for module in modules:
        dotted, is_importable = module, True
        if is_path(module):
            root, dotted = import_root_and_name(Path(module))
            is_importable = dotted.partition(".")[0] not in (*OWN_NAMES, *sys.stdlib_module_names)
            is_importable &= all(
                each.isidentifier() and not keyword.iskeyword(each) for each in dotted.split(".")
            )
            if root != folder or not is_importable:
                lines += [
                    "import sys",
                    "from pathlib import Path",
                    f"sys.path.append(str({_beside(root, folder)}))",
                ]
        if is_importable:
            names[module] = dotted
            lines.append(f"import {dotted}")
        else:
            names[module] = "target"
            run = f"target = SimpleNamespace(**runpy.run_path(str({_beside(Path(module), folder)})))"
            lines += ["import runpy", "from types import SimpleNamespace", run]
    return [*dict.fromkeys(lines)], names


def _beside(path: Path, folder: Path) -> str:
    """Source for a path, from the place of the file that is being written."""
    relative = Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
    return f"Path(__file__).parent / {_quoted(relative)}"


def _declarations(found: Discovered, names: Mapping[str, str]) -> Iterator[str]:
    def subject(place: Place) -> str:
        return ".".join(filter(None, (names[place.module], place.attribute)))

    for draft in found.drafts:
        comments = [line for doubt in draft.doubts for line in _comment(doubt)]
        yield "\n".join([*comments, f"{draft.decorator}({subject(draft.place)})"])
    if found.left_out:
        reasons = [line for name, why in found.left_out.items() for line in _comment(f"{name}: {why}.")]
        yield "\n".join(["# These were left out. Declare by hand those that you want audited.", *reasons])


def file_source(found: Discovered, folder: Path) -> str:
    """The whole file of declarations, which is to lie in `folder`."""
    imports, names = _imports([*dict.fromkeys(draft.place.module for draft in found.drafts)], folder)
    uses_math = any("math." in draft.decorator for draft in found.drafts)
    head = '"""Declarations that `distcheck init` inferred. Check each reference, and widen the ranges."""'
    opening = "\n".join([*(["import math", ""] if uses_math else []), "import distcheck", *imports])
    return "\n\n".join([head, opening, *_declarations(found, names)]) + "\n"
