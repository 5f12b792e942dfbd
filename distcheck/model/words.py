"""Numbers and parameters as they read in a message."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np


def short(value: Any, digits: int = 6) -> str:
    """A number or an array to `digits` significant digits, as in 0.25, 30000 and 1e-8."""
    if np.ndim(value):
        return "[" + ", ".join(short(entry, digits) for entry in value) + "]"
    text = f"{float(value):.{digits}g}"
    if text == "1" and value < 1:  # A probability just below 1 must not read as 1.
        return f"1 - {short(1 - value, 2)}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text)  # "1e+08" becomes "1e8".


def apart(first: Any, second: Any) -> tuple[str, str]:
    """Two values as text, with one digit more than it takes to tell them apart, and at least four."""
    differ = [short(first, digits) != short(second, digits) for digits in range(18)]
    digits = next((d for d in range(4, 17) if differ[d - 1] and differ[d]), 17)
    return short(first, digits), short(second, digits)


def exactly(value: Any) -> str:
    """A parameter or a point, with the fewest digits that identify it as a float32 or a float64."""
    if np.ndim(value):
        return "[" + ", ".join(map(exactly, value)) + "]"
    value = float(value)
    is_float32 = abs(value) < 1e38 and float(np.float32(value)) == value and not value.is_integer()
    written = str(np.float32(value) if is_float32 else value).split("e")[0]
    significant = len(written.replace(".", "").strip("-0"))
    fewest = 6 if abs(value) > 1 else 1  # With fewer, 30000 would read as 3e4.
    return short(value, min(max(significant, fewest), 17))


def assignments(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={exactly(value)}" for name, value in params.items())


def range_covered(cases: int) -> str:
    """Say how large a faulty part of the range would probably be met by so many random cases.

    All of them miss a share s of the range at most (1 - s)^cases of the time.
    """
    percent = 100 * (1 - (1 / 20) ** (1 / cases))
    share = math.ceil(percent) if percent > 0.9 else math.ceil(10 * percent) / 10
    return f"a fault in {share}% of the range would have been met 19 times in 20"


def entry(index: tuple[int, ...]) -> str:
    """A subscript, or nothing for a scalar."""
    return f"[{', '.join(map(str, index))}]" if index else ""


class NotJudged(str):
    """A note on something that no check looks at. A report repeats such notes beside its verdict."""
