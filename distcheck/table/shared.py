"""Properties that all checks of a case work out only once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from distcheck.table.instance import Instance

T = TypeVar("T")


@dataclass(frozen=True)
class shared(Generic[T]):
    """Like `cached_property`, for an object that has an `instance`. The value is kept in that case's row."""

    work_out: Callable[[Any], T]

    def __get__(self, owner: Any, kind: type | None = None) -> T:
        instance: Instance = owner.instance
        key = self.work_out, instance.trial.brief, getattr(owner, "method", None)
        return instance.remembered(key, partial(self.work_out, owner))
