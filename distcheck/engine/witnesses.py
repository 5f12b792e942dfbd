"""The size of a fault at cases that no seed or profile changes, against what the baseline accepted."""

from collections.abc import Sequence
from functools import cached_property

from distcheck.domains import Params
from distcheck.engine.ledger import Entry
from distcheck.engine.trials import Trials
from distcheck.model.known import as_before, change
from distcheck.model.ledger import Fault, Signature
from distcheck.model.methods import BY_LABEL
from distcheck.model.profiles import PROFILES
from distcheck.results import Extent, Known
from distcheck.search.sweep import extreme_sweep, ordinary_sweep
from distcheck.table.trial import Effort

ORDINARY, EXTREME = 24, 8
"""How many cases from the start of each sweep are witnesses."""
OF_DRAWS = 12
"""Each witness of a sampler takes a thorough look, so there are fewer."""


def signature_of(entry: Known) -> Signature:
    assert entry.kind != "unjudged"
    return Signature(BY_LABEL[entry.method].name, entry.kind, entry.region)


def is_same(first: Signature, second: Signature) -> bool:
    return first == second or (first.is_fatal and second.is_fatal and first[::2] == second[::2])


def fault_in(entry: Entry | None, signature: Signature) -> Fault | None:
    faults = entry.faults if entry else {}
    return next((fault for other, fault in faults.items() if is_same(other, signature)), None)


class Witnesses:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials

    @cached_property
    def _sweeps(self) -> tuple[list[Params], list[Params]]:
        trials = self._trials
        extreme = extreme_sweep(trials.space)[:EXTREME] if trials.subject.in_catalog else []
        return [*map(trials.at, ordinary_sweep(trials.space)[:ORDINARY])], [*map(trials.at, extreme)]

    @property
    def all(self) -> list[Params]:
        """The same for every check of an implementation, but for those with parameters of their own."""
        return [] if self._trials.variant else [*self._sweeps[0], *self._sweeps[1]]

    def _look(self, stored: Params | None) -> Entry | None:
        trials = self._trials
        at = None if stored is None else trials.as_given(stored)
        effort: Effort | None = "thorough" if trials.check.draws else None
        return None if at is None else trials.run(at, 0, PROFILES["quick"], effort=effort)

    def _wanted(self, signature: Signature) -> list[bool]:
        """Only those that the default search tries anyway, and that can show a fault of this region."""
        trials, (ordinary, extreme) = self._trials, self._sweeps
        quota, far = trials.quota(PROFILES["default"]), signature.region == "extreme"
        if trials.check.draws and not signature.is_error:
            return [False] * len(self.all)
        most = min(quota.ordinary, OF_DRAWS) if trials.check.draws else quota.ordinary
        return [not far and i < most for i in range(len(ordinary))] + [
            far and i < quota.extreme for i in range(len(extreme))
        ]

    def extent(self, signature: Signature, witnesses: Sequence[Params | None] | None = None) -> Extent:
        """At our own witnesses, or at those of a baseline entry."""
        trials = self._trials
        if witnesses is None:
            witnesses = [
                at if wanted else None for at, wanted in zip(self.all, self._wanted(signature), strict=False)
            ]
        entries = [self._look(at) for at in witnesses]
        faults = [fault_in(entry, signature) for entry in entries]
        found = [fault for fault in faults if fault]
        return Extent(
            [_size(entry, fault, signature) for entry, fault in zip(entries, faults, strict=True)],
            sum(fault.values for fault in found),
            _rounded(max((fault.floor for fault in found), default=0)),
            0 if trials.check.draws else min(trials.quota(PROFILES["quick"]).ordinary, len(self._sweeps[0])),
        )

    def change(self, known: Known, replayed: Fault | None) -> str | None:
        """How the fault differs from what an entry accepts. Its counterexample is one more witness."""
        signature, stored = signature_of(known), known.extents.get(self._trials.name)
        if stored:
            cases = known.witnesses
            pairs = zip(cases, stored.sizes, strict=False)
            now = self.extent(signature, [None if size is None else at for at, size in pairs])
        else:
            cases, now = self.all, self.extent(signature)
        before = as_before(known, self._trials.name, now) if stored or cases == known.witnesses else None
        before, count = before or Extent([None] * len(now.sizes)), len(now.sizes)
        if replayed and known.size:
            before = Extent([*before.sizes[:count], known.size], before.values, before.floor)
            now, cases = (
                Extent([*now.sizes, replayed.size], now.values, now.floor),
                [*cases[:count], known.at],
            )
        return change(before, now, cases)


def _rounded(size: float) -> float:
    return float(f"{size:.2g}")


def _size(entry: Entry | None, fault: Fault | None, signature: Signature) -> float | None:
    if fault:
        return _rounded(fault.size)
    return 0.0 if entry and is_clean(entry, signature) else None


def is_clean(entry: Entry, signature: Signature) -> bool:
    """Whether the method was judged at this case in such a way that the fault would have shown."""
    method = signature.method
    cut_short = any(
        each.method == method and each.region in ("ordinary", signature.region) and each.reason != "limit"
        for each in entry.unjudged
    )
    return bool(entry.values(method)) and not cut_short and not fault_in(entry, signature)
