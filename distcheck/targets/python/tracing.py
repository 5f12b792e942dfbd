"""Which lines of a user's code have run, by coverage.py."""

from __future__ import annotations

import dis
import importlib
import linecache
import os
import re
from collections.abc import Iterable, Mapping
from types import CodeType


def _lines_of(code: CodeType) -> set[int]:
    """Those of a function's body. An instruction that only enters the function is on no line of it."""
    entry = {each.offset for each in dis.get_instructions(code) if each.opname == "RESUME" and not each.arg}
    first = max(entry, default=-1) + 2
    return {line for _, end, line in code.co_lines() if line and end > first}


class Tracer:
    def __init__(self, functions: Mapping[str, Iterable[CodeType]]) -> None:
        """`functions` has the code of each implementation. Only what has a source file can be followed."""
        self._lines = {
            name: sorted(
                {
                    (code.co_filename, line)
                    for code in codes
                    if os.path.isfile(code.co_filename)
                    for line in _lines_of(code)
                }
            )
            for name, codes in functions.items()
        }
        files = {file for lines in self._lines.values() for file, _ in lines}
        self._coverage = importlib.import_module("coverage").Coverage(
            data_file=None, config_file=False, include=[re.sub(r"[][*?]", "?", file) for file in files]
        )
        self._coverage.set_option("run:disable_warnings", ["no-data-collected", "already-imported"])
        self._running = False

    def start(self) -> None:
        self._coverage.start()
        self._running = True

    def stop(self) -> None:
        if self._running:
            self._running = False
            self._coverage.stop()

    def unreached(self, name: str) -> list[tuple[str, int, str]] | None:
        if not self._lines[name]:
            return None
        data = self._coverage.get_data()
        reached = {file: {*(data.lines(os.path.realpath(file)) or ())} for file in dict(self._lines[name])}
        missed = [(file, line) for file, line in self._lines[name] if line not in reached[file]]
        return [(file, line, linecache.getline(file, line).strip()) for file, line in missed]
