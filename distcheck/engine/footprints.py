"""Records in which parts of the range a search saw an error, so that a later audit can tell a new one.

The witnesses are too few to show a second fault of the same method in another part of the range. So the range
is cut into equal cells, and an error's `Footprint` has those in or near which it was seen or may have been
missed. Every case of that search in any other cell was right.

A later search that fails in such a cell may only have been luckier than the first. So the nearest cases of
the first search are run again, just as they were then. If one of them fails now, the code has changed.
"""

import functools
from collections.abc import Iterable

import numpy as np

from distcheck.domains import Params
from distcheck.engine.ledger import Entry
from distcheck.engine.trials import Trials
from distcheck.engine.witnesses import is_clean
from distcheck.model.known import GROWTH
from distcheck.model.ledger import Signature
from distcheck.model.precision import Array
from distcheck.model.profiles import PROFILES, Profile
from distcheck.results import Footprint
from distcheck.search.cube import cells, position_of
from distcheck.search.space import Point
from distcheck.table.trial import derived_seed

CELLS = 256
NEAR = 0.05
"""A cell is near a failing case if it comes within this share of every parameter's range of it."""
MOST_REPLAYS = 24
"""At most this many cases of the earlier search are run again."""


@functools.cache
def _cells(sides: int) -> Array:
    """The lower and the upper corner of each cell."""
    return np.transpose(cells([(0, 1)] * sides, CELLS), (2, 0, 1))


def _touched(position: Array, reach: float = 0) -> int:
    """The cells that come within `reach` of a position, as the bits of a number."""
    low, high = _cells(len(position))
    touched = np.all((low - reach <= position) & (position <= high + reach), axis=1)
    return int.from_bytes(np.packbits(touched).tobytes(), "big")


class Footprints:
    """The footprints of the errors that one check finds in one implementation."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        ends = [(name, *map(float, trials.space.typical(name))) for name in trials.space.axes]
        self.ranges = f"{derived_seed(ends):x}"[:8]
        """A digest of the ranges. Other ranges have other cells and other cases."""

    def _position(self, params: Params) -> Array:
        return np.array(position_of(self._trials.space, params))

    def _cells_of(self, entries: Iterable[Entry], reach: float = 0) -> int:
        touched = 0
        for entry in entries:
            touched |= _touched(self._position(entry.params), reach)
        return touched

    def _is_plain(self, entry: Entry, signature: Signature) -> bool:
        """Whether a case shows the fault by more than another order of the arithmetic could explain."""
        fault = entry.faults.get(signature)
        return fault is not None and (self._trials.check.draws or fault.size > GROWTH * fault.floor)

    def of(self, signature: Signature) -> Footprint | None:
        """Where this search saw a fault. None for a warning, a hang or a check with parameters of its own."""
        trials, ledger = self._trials, self._trials.ledger
        if not signature.is_error or signature.is_fatal or trials.variant or not trials.space.axes:
            return None
        searched = [entry for entry in ledger.searched if entry.region == "ordinary"]
        near = self._cells_of((entry for entry in ledger.entries if signature in entry.faults), NEAR)
        unknown = self._cells_of(entry for entry in searched if not is_clean(entry, signature))
        plain = self._cells_of(entry for entry in searched if self._is_plain(entry, signature))
        return Footprint(
            seed=trials.seed,
            profile=trials.profile.name,
            ranges=self.ranges,
            cells=f"{near | unknown:x}",
            failing=f"{plain:x}",
        )

    def far_counterexample(self, before: Footprint, signature: Signature) -> Entry | None:
        """A case that was right in the earlier search, lies far from all that were not, and fails now."""
        trials, profile = self._trials, PROFILES.get(before.profile)
        if before.ranges != self.ranges or profile is None:
            return None

        def is_far(params: Params) -> bool:
            return not _touched(self._position(params)) & int(before.cells, 16)

        suspects = [
            self._position(entry.params)
            for entry in trials.ledger.searched
            if _may_fail(entry, signature) and is_far(entry.params)
        ]
        if not suspects:
            return None

        def params_at(point: Point) -> Params:
            return trials.space.rounded(trials.space.exact(point))

        def distance(point: Point) -> float:
            return float(np.abs(self._position(params_at(point)) - suspects).max(axis=1).min())

        selection = trials.selection(before.seed, profile)
        earlier = [
            (point, is_brief)
            for is_brief, by_source in ((False, selection.full), (True, selection.brief))
            for points in by_source.values()
            for point in points
            if is_far(params_at(point))
        ]
        trials.budget.is_timed = False  # These cases are few, and the search may have used up the time.
        try:
            nearest = sorted(earlier, key=lambda each: distance(each[0]))[:MOST_REPLAYS]
            replays = (
                self._replay(trials.at(p), brief, before.seed, profile, signature) for p, brief in nearest
            )
            return next((entry for entry in replays if entry and is_far(entry.params)), None)
        finally:
            trials.budget.is_timed = True

    def _replay(
        self, at: Params, brief: bool, seed: int, profile: Profile, signature: Signature
    ) -> Entry | None:
        """Run a case as the earlier search did. If it fails now, the result is the evidence to report."""
        trials = self._trials
        (entry,) = trials.scan([at], "baseline", brief, seed, profile)
        if not entry or not _may_fail(entry, signature):
            return None
        full = trials.run(at, seed, profile, source="baseline")
        fault = full.faults.get(signature) if full else None
        if signature not in entry.faults:
            # No verdict was spent on the brief look, so the fault must be one that it could not have missed.
            is_gross = fault and fault.size > fault.floor * profile.screen / profile.brief
            return full if is_gross and trials.check.draws else None
        shown = full if fault else trials.without_broadcast(entry)
        return shown if shown and self._is_plain(shown, signature) else None


def _may_fail(entry: Entry, signature: Signature) -> bool:
    """Whether a case shows the fault, or its draws looked wrong and went untested to save verdicts."""
    untested = any(
        each.method == signature.method and each.reason == "failed" and each.voids for each in entry.unjudged
    )
    return entry.region == "ordinary" and (untested or signature in entry.faults)
