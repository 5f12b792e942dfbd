"""The form in which a language is described, so that servers and reproducers can be written in it.

A *server* is a program that offers a library's functions through the line protocol, and a *reproducer* is a
script that shows one fault. Most fields of a `Language` are templates for `str.format`, and `r.py` is an
example.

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
    # How to run it.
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
    """How a reproducer loads the package {0}. The server loads packages itself."""

    # Its syntax.
    keywords: str
    """The words that no variable may be named, with spaces between them."""
    comment: str
    assign: str
    """Assigns {1} to the new variable {0}."""
    first_index: int
    finite: Callable[[float], str]
    """Writes a finite float so that the language reads it back exactly."""
    infinity: str
    to_integer: str = "{0}"
    """Converts a float to the integer that a library wants for a count."""
    vector: str
    """Makes an array of {0}, which is entries with commas between them."""
    matrix: str
    """Makes a symmetric matrix of its flat entries."""
    function: str
    """A function with the parameters {0} and the body {1}."""
    table: str
    table_entry: str
    """These two make the dictionary in which a server looks up the function for a request."""
    argument: str
    """Picks number {0} from the arrays of a request, which the server holds in the list `a`."""

    # How to call a library at many points, and how to draw from it.
    vectorised: bool = False
    """Whether the library's univariate functions take a whole vector of points."""
    each_point: str
    each_event: str = ""
    """Both evaluate {body} with `point` set to each of {points}: to a number, or to a vector of {k}."""
    flatten: str
    """Converts draws, or a statistic of a vector, to a flat array of floats."""
    stream: str
    """Evaluates {body} after {seeding}."""
    streams: str
    """Joins {repeats} evaluations of {body} after each {seeding}, with `seed` set to each of {seeds}."""

    # How a reproducer computes and judges its result.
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
        if math.isnan(value):
            return "NaN"
        return f"-{self.infinity}" if value < 0 else self.infinity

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
