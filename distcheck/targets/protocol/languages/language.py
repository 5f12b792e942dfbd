"""What must be known of a language to write in it. Templates are for `str.format`.

An array of any shape is held flat, in row-major order, so that the languages' own ideas of axes and
broadcasting play no part. Only a parameter that is a matrix becomes one.
"""

from __future__ import annotations

import math
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from distcheck.targets.python.reproducer import WIDTH


@dataclass(frozen=True, kw_only=True)
class Language:
    name: str
    command: tuple[str, ...]
    """The command that runs a file, whose name is appended."""
    install: str
    """How to get the program that `command` starts."""
    server: str
    """The file beside this one that holds the protocol's loop."""
    compile_seconds: float = 0.0
    """The CPU time that a first use of a function, or of a package, may take on top of its work."""
    load: str = ""
    """How a reproducer loads the package that a binding `requires`. The server loads packages itself."""
    keywords: str

    comment: str
    assign: str
    origin: int
    """The index of an array's first entry."""
    finite: Callable[[float], str]
    infinity: str
    whole: str = "{0}"
    """A float as the integer that a library wants for a count."""
    vector: str
    matrix: str
    """Makes a symmetric matrix of its flat entries."""
    function: str
    table: str
    table_entry: str
    argument: str
    """Array number {0} of a request, which is called `a`."""

    vectorised: bool = False
    """Whether the library's univariate functions take a whole vector of points."""
    each_point: str
    each_event: str = ""
    """Both evaluate {body} with `point` set to each of {points}; an event has {k} entries."""
    flatten: str
    """Draws, or a statistic of a vector, as a flat array of floats."""
    stream: str
    """Evaluates {body} after {seeding}."""
    streams: str
    """Joins {repeats} evaluations of {body} after each {seeding}, with `seed` set to each of {seeds}."""

    entry: str = "{0}"
    gather: str = "{0}"
    """If operators take only scalars, `entry` is an array's entry `i`, and `gather` makes an array of {n}
    entries from a formula in `i`."""
    operations: Mapping[str, str]
    """The source for each node of Python's ast and each NumPy function. `translate` describes the rest."""
    helpers: Mapping[str, str]
    """Definitions by name, which a script has only if it uses them."""
    verdict: str
    """Prints {observed}, and exits non-zero unless it is from {low} to {high}."""
    deadline: str
    """Runs {body}, and exits non-zero if it fails or takes over {seconds}."""

    def number(self, value: float) -> str:
        if math.isfinite(value):
            return self.finite(float(value))
        return "NaN" if math.isnan(value) else "-" * (value < 0) + self.infinity

    def literal(self, value: Any) -> str:
        """A number, or an array of any shape as a flat one."""
        array = np.asarray(value, dtype=float)
        if array.ndim == 0:
            return self.number(float(array))
        entries = ", ".join(map(self.number, array.ravel().tolist()))
        return self.vector.format("\n  ".join(textwrap.wrap(entries, WIDTH, break_on_hyphens=False)))


def shortest(value: float) -> str:
    """The shortest decimal that rounds to `value`."""
    return repr(value).removesuffix(".0")
