"""Records which lines of a user's code have run, so that a report can list those that no call reached."""

from __future__ import annotations

import dis
import linecache
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from types import CodeType, FrameType
from typing import Any


def _lines_of(code: CodeType) -> set[int]:
    """The lines of a function's body. An instruction that only enters the function is on none of them."""
    # From Python 3.11, the body begins after the instruction RESUME 0. An instruction takes two bytes.
    entry = {each.offset for each in dis.get_instructions(code) if each.opname == "RESUME" and not each.arg}
    body_offset = max(entry, default=-1) + 2
    return {line for _, end, line in code.co_lines() if line and end > body_offset}


class Tracer:
    """Follows a function only while some of its lines have yet to run, so that tracing soon costs little."""

    def __init__(self, functions: Mapping[str, Iterable[CodeType]]) -> None:
        """`functions` has the code of each implementation. We follow only code that has a source file."""
        self._codes = {
            name: [code for code in codes if os.path.isfile(code.co_filename)]
            for name, codes in functions.items()
        }
        # The keys are ids, because a code object is slow to hash and the hook runs at every function call.
        self._lines = {id(code): _lines_of(code) for codes in self._codes.values() for code in codes}
        self._waiting = {key: set(lines) for key, lines in self._lines.items() if lines}
        """The lines that have yet to run, for each function that has any."""
        self._displaced: Any = None
        """The trace function that was set before ours, to be put back."""

    def is_needed(self, name: str) -> bool:
        """Whether some line of an implementation has yet to run."""
        return not self._waiting.keys().isdisjoint(map(id, self._codes[name]))

    def run(self, function: Callable[[], Any]) -> Any:
        """Call the function, and note which of the user's lines it runs."""
        self._displaced = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            return function()
        finally:
            sys.settrace(self._displaced)

    def give_up(self) -> None:
        """Let the function that is running go on untraced."""
        if sys.gettrace() == self._on_call:
            sys.settrace(self._displaced)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        return self._on_line if id(frame.f_code) in self._waiting else None

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        waiting = self._waiting.get(id(frame.f_code))
        if event == "line" and waiting:
            waiting.discard(frame.f_lineno)
            if not waiting:
                del self._waiting[id(frame.f_code)]
        return self._on_line

    def unreached(self, name: str) -> list[tuple[str, int, str]] | None:
        """The file, number and text of each line that has not run. None if there is no source to follow."""
        missed: set[tuple[str, int]] = set()
        reached: set[tuple[str, int]] = set()
        for code in self._codes[name]:
            for line in self._lines[id(code)]:
                if line in self._waiting.get(id(code), ()):
                    missed.add((code.co_filename, line))
                else:
                    reached.add((code.co_filename, line))
        if not (missed or reached):
            return None
        return [
            (file, line, linecache.getline(file, line).strip()) for file, line in sorted(missed - reached)
        ]
