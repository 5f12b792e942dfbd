"""`distcheck init`, which writes the declarations that discovery infers as a file to edit."""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

from distcheck.discovery.vocabulary import short_names
from distcheck.discovery.writing import file_source
from distcheck.errors import UsageError, refused, unknown
from distcheck.libraries import LIBRARIES
from distcheck.model import files
from distcheck.reporting.text import count, one_line
from distcheck.targets.connect import connect, specs


def _default_path(target: str) -> Path:
    path = Path(target)
    stem = path.resolve().parent.name if path.name == "__init__.py" else path.name.removesuffix(".py")
    return Path(re.sub(r"\W", "_", stem or path.resolve().name) + "_declarations.py")


def initialise(target: str, out: str | None, python: str | None, families: tuple[str, ...]) -> str:
    """Write the file, and return what to tell the user."""
    if target in LIBRARIES or target.startswith("exec:"):
        raise UsageError(f"{target} needs no declarations: run `distcheck audit {shlex.quote(target)}`")
    path = Path(out) if out else _default_path(target)
    if path.suffix != ".py":
        raise UsageError(f"--out {path} is no Python file: give a name that ends in .py")
    exists = UsageError(f"{path} exists, and init overwrites nothing: name another file with --out")
    if files.exists(path) or os.path.islink(path):
        raise exists
    opened = connect(replace(specs([target], python=python)[0], families=families))
    found = opened.discovered
    if found is None:
        raise UsageError(f"{target} has declarations already: run `distcheck audit {shlex.quote(target)}`")
    for name in families:
        if not any(name in short_names(each) for each in (*opened.implementations, *opened.left_out)):
            raise unknown("distribution", name, [*opened.implementations])
    drafts = tuple(draft for draft in found.drafts if draft.name in opened.implementations)
    source = file_source(replace(found, drafts=drafts, left_out=opened.left_out), path.resolve().parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(source)
    except FileExistsError:
        raise exists from None
    except OSError as error:
        raise refused(error) from None
    left_out = f", and names {len(opened.left_out):,} that were left out" if opened.left_out else ""
    option = f" --python {shlex.quote(python)}" if python else ""
    keyword = f", python={python!r}" if python else ""
    written = f"{one_line(str(path))} has {count(len(drafts), 'declaration')}{left_out}"
    return "\n".join(
        [
            f"{written}. Read its comments, then run:",
            "",
            f"    distcheck audit {shlex.quote(str(path))}{option}",
            "",
            "To run the same checks in pytest, put this in a file such as test_distributions.py:",
            "",
            "    import distcheck",
            "",
            f"    test_distributions = distcheck.suite({path.as_posix()!r}{keyword})",
        ]
    )
