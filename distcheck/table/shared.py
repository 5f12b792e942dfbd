"""A decorator for costly properties, whose values all checks at the same parameters then share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from distcheck.table.instance import Instance

T = TypeVar("T")


@dataclass(frozen=True)
class shared(Generic[T]):
    """Like `cached_property`, but the value outlives the object, which each check builds anew.

    The object must have an `instance`, in whose row of the table the value is kept. Objects with a different
    `method` have separate values, and so do trials with different `conditions`.
    """

    work_out: Callable[[Any], T]

    def __get__(self, owner: Any, kind: type | None = None) -> T:
        instance: Instance = owner.instance
        key = self.work_out, instance.trial.conditions, getattr(owner, "method", None)
        return instance.remembered(key, partial(self.work_out, owner))
