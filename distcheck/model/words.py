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
    if text == "1" and value < 1:
        return f"1 - {short(1 - value, 2)}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def apart(first: Any, second: Any) -> tuple[str, str]:
    """Two values with enough digits to tell them apart."""
    differ = [short(first, digits) != short(second, digits) for digits in range(18)]
    digits = next((d for d in range(4, 17) if differ[d - 1] and differ[d]), 17)
    return short(first, digits), short(second, digits)


def exactly(value: Any) -> str:
    """A parameter or a point, with the digits that it was given in either dtype."""
    if np.ndim(value):
        return "[" + ", ".join(map(exactly, value)) + "]"
    value = float(value)
    single = abs(value) < 1e38 and float(np.float32(value)) == value and not value.is_integer()
    written = str(np.float32(value) if single else value).split("e")[0]
    return short(value, min(max(len(written.replace(".", "").strip("-0")), 6 if abs(value) > 1 else 1), 17))


def assignments(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={exactly(value)}" for name, value in params.items())


def range_covered(cases: int) -> str:
    """What so many cases, spread at random, cover: all miss a share s at most (1 - s)^cases of the time."""
    percent = 100 * (1 - (1 / 20) ** (1 / cases))
    share = math.ceil(percent) if percent > 0.9 else math.ceil(10 * percent) / 10
    return f"a fault in {share}% of the range would have been met 19 times in 20"


def entry(index: tuple[int, ...]) -> str:
    """A subscript, or nothing for a scalar."""
    return f"[{', '.join(map(str, index))}]" if index else ""


class NotJudged(str):
    """A note on something that no check looks at. A report repeats such notes beside its verdict."""
