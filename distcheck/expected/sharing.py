"""What one check has worked out of an implementation's own law serves the next check at the same case."""

from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from distcheck.calling.instance import Instance
from distcheck.targets.target import Target

T = TypeVar("T")

MOST_KEPT = 2000
_KEPT: WeakKeyDictionary[Target, tuple[str, dict[Hashable, Any]]] = WeakKeyDictionary()
"""For the implementation that was last at work, since its checks run one after another."""


def once(instance: Instance, what: Hashable, work_out: Callable[[], T]) -> T:
    """Only what came with no failed call and no limit is kept, so that each check still meets those."""
    subject, trial = instance.subject, instance.trial
    if subject.family:
        return work_out()
    name, kept = _KEPT.get(subject.target, ("", {}))
    if name != subject.implementation.name or len(kept) > MOST_KEPT:
        kept = {}
        _KEPT[subject.target] = subject.implementation.name, kept
    key = what, repr(instance.inputs), trial.brief, trial.profile.name
    if key in kept:
        known: T = kept[key]
        return known
    value = work_out()
    if not (instance.log or trial.waived):
        kept[key] = value
    return value


def shared(method: Callable[[Any], T]) -> "cached_property[T]":
    """A cached property of an object that has an `instance`."""
    return cached_property(wraps(method)(lambda self: once(self.instance, method, lambda: method(self))))
