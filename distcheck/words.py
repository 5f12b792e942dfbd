"""Numbers and parameters as they read in a message."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np


def short(value: Any, digits: int = 6) -> str:
    """A number or an array to `digits` significant digits, as in 0.25, 30000 and 1e-8."""
    if np.ndim(value):
        return "[" + ", ".join(short(entry, digits) for entry in value) + "]"
    text = f"{float(value):.{digits}g}"
    if text == "1" and value < 1 and digits < 17:
        return f"1 - {short(1 - value, 2)}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def apart(first: Any, second: Any) -> tuple[str, str]:
    """Two values with enough digits to tell them apart."""
    digits = next((d for d in range(4, 17) if short(first, d - 1) != short(second, d - 1)), 17)
    return short(first, digits), short(second, digits)


def assignments(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={short(value)}" for name, value in params.items())
