"""Gets the values of a method at many points, even if it raises at some of them or takes only scalars.

All points are first asked for in one call. If that fails, ever smaller calls find the points at fault, so
that the rest can still be judged.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from distcheck.model.calls import Call, CallFailed, Raised
from distcheck.model.ledger import NoVerdict
from distcheck.model.precision import Array
from distcheck.results import Region
from distcheck.table.caller import Caller, Misshapen
from distcheck.table.pace import LIMIT, TOO_SLOW

ISOLATED = 32
"""A call on at most this many points that raises is repeated for each of them. A longer one is halved."""
THIN_ABOVE, THIN_TO = LIMIT / 2, LIMIT / 4
"""A call that would take more seconds than the first is cut to the second, well within its time limit."""
FEWEST_POINTS = 3
"""However slow the method is, a call is not cut to fewer points than this."""


class Part(NamedTuple):
    """The answer to one call: the indices of its points among all, and the values there."""

    indices: Array
    values: Array


class Gathering:
    """The work on one call at many points. `gather` leaves its outcome in `parts` and `failures`."""

    def __init__(self, caller: Caller, call: Call, region: Region) -> None:
        assert call.x is not None
        self.caller, self.call, self.x, self.region = caller, call, call.x, region
        self.parts: list[Part] = []
        self.failures: list[tuple[Call, CallFailed]] = []
        """The smallest calls that raised or gave the wrong shape."""

    def gather(self, indices: Array, thin: bool) -> None:
        """Ask for these points or, with `thin`, for an evenly spaced few of them if the method is slow."""
        method = self.call.method
        seconds = self.caller.subject.pace.expected_seconds(method, len(indices))
        if thin and seconds > THIN_ABOVE:
            count = max(int(len(indices) * THIN_TO / seconds), FEWEST_POINTS)
            indices = indices[np.unique(np.linspace(0, len(indices) - 1, count).astype(int))]
        elif seconds > self.caller.longest_wait:
            raise NoVerdict("slow", TOO_SLOW, method)
        self._fill(indices)

    def _fill(self, indices: Array) -> bool:
        """Get what values can be had at these points, and return whether one call on them all succeeded."""
        subject = self.caller.subject
        # Code for one vector may index it, as in x[0]. Given an array of as many vectors as each has entries,
        # it would raise nothing and give wrong values of the right shape. So that is found out beforehand.
        if subject.is_joint:
            self._switch_if_scalar_only(self.x[indices])
        call = self.call if len(indices) == len(self.x) else replace(self.call, x=self.x[indices])
        try:
            self.parts.append(Part(indices, self._ask(call)))
        except (Raised, Misshapen) as failure:
            if self._switch_if_scalar_only(self.x[indices]):
                return self._fill(indices)
            if self._fill_in_pieces(indices):  # No smaller call fails, so this is the one to report.
                self.failures.append((call, failure))
            return False
        if len(indices) > 1 and not call.each:
            subject.takes_arrays.setdefault(call.method, True)
        return True

    def _ask(self, call: Call) -> Any:
        return self.caller.ask(call, (call.count,), self.region)

    def _fill_in_pieces(self, indices: Array) -> bool:
        """Repeat a failed call as smaller ones, and return whether none of those failed."""
        if len(indices) == 1:
            return True
        if len(indices) <= ISOLATED:
            pieces = np.array_split(indices, len(indices))
        elif any(self._fill(indices[[i]]) for i in (0, -1, len(indices) // 2)):
            pieces = np.array_split(indices, 2)
        else:  # It fails at both ends and in the middle, so it probably fails everywhere.
            return False
        succeeded = [self._fill(piece) for piece in pieces]  # A list, so that every piece is tried.
        return all(succeeded)

    def _switch_if_scalar_only(self, x: Array) -> bool:
        """Go over to one point at a time if a user's method needs that, and return whether this call did so.

        It does if it answers for a point alone, but fails on an array of copies of that point.
        """
        subject, method = self.caller.subject, self.call.method
        if not subject.implementation.declared or self.call.each:
            return False
        if method not in subject.takes_arrays:
            copies = x[[0] * (x[0].size + 1)]  # One more than a point has entries, so the axes differ.
            if self._works(copies, each=False):
                subject.takes_arrays[method] = True
            elif self._works(x[:1], each=True):
                subject.takes_arrays[method] = False
        if not subject.takes_arrays.get(method, True):
            self.call = replace(self.call, each=True)
        return self.call.each

    def _works(self, x: Array, each: bool) -> bool:
        try:
            self._ask(replace(self.call, x=x, each=each))
        except CallFailed:
            return False
        return True
