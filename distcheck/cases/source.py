"""NumPy source, which a check evaluates and its reproducer repeats, so that both measure the same thing."""

import functools
from types import CodeType
from typing import Any

import numpy as np


@functools.lru_cache(maxsize=2048)
def compiled(source: str) -> CodeType:
    return compile(source, "<distcheck>", "eval")


def evaluate(source: str, /, **scope: Any) -> Any:
    return eval(compiled(source), {"np": np, **scope})


def column(name: str, index: tuple[int, ...]) -> str:
    """Source for one entry of every event in the array `name`."""
    return f"{name}[:, {', '.join(map(str, index))}]" if index else name
