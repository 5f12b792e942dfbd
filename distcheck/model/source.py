"""NumPy source, which a check evaluates and its reproducer repeats, so that both measure the same thing."""

import functools
from types import CodeType
from typing import Any

import numpy as np

from distcheck.domains import Params


@functools.lru_cache(maxsize=2048)
def compiled(source: str) -> CodeType:
    return compile(source, "<distcheck>", "eval")


def evaluate(source: str, /, **scope: Any) -> Any:
    return eval(compiled(source), {"np": np, **scope})


def column(name: str, index: tuple[int, ...]) -> str:
    """Source for one entry of every event in the array `name`."""
    return f"{name}[:, {', '.join(map(str, index))}]" if index else name


def as_arrays(params: Params) -> Params:
    return {name: np.array(value) if isinstance(value, list) else value for name, value in params.items()}


def as_argument(value: Any) -> Any:
    """An array as a user's function gets it: a Python number if it has no axes."""
    return value if np.ndim(value) else np.asarray(value).item()


def as_lists(params: Params) -> Params:
    return {name: v.tolist() if isinstance(v, np.ndarray | np.generic) else v for name, v in params.items()}
