"""Keeps a slow target from making a slow audit, by avoiding what lies beyond a slow call."""

from dataclasses import dataclass, field

from distcheck.results import REGIONS, Region

LIMIT = 1.0
"""CPU seconds after which a call is stopped. Outside the ordinary region, that is a hang."""
ORDINARY_LIMIT = 15.0
"""An error needs more: a call on one point, or for one draw, that passes this."""
BRIEF = 0.3
"""The limit where a hang would not be reported."""
SLOW: dict[Region, float] = {"ordinary": 0.15, "tail": 0.05, "extreme": 0.05}
TWINS = {"sf": "cdf", "logcdf": "cdf", "logsf": "cdf", "isf": "ppf", "median": "ppf"}
"""Methods that usually share their code, so that one's stall spares the wait for the others."""
MOST_STALLS = 2


def _lead(position: list[float], mark: list[float]) -> float:
    """By how many decades a position lies beyond a mark, on the axis on which the mark is farthest out."""
    here, there = max(zip(position, mark, strict=True), key=lambda pair: abs(pair[1]), default=(0, 0))
    return (here - there) * (1 if there > 0 else -1) if abs(there) > 0.5 else 0.0


@dataclass
class _History:
    first_seconds: float | None = None
    slow: list[tuple[Region, list[float]]] = field(default_factory=list)
    stalled: list[tuple[Region, list[float]]] = field(default_factory=list)
    closed: bool = False


class Backoff:
    def __init__(self) -> None:
        self.reports_hangs = True
        """False in a check that leaves hangs to another one, and so need not wait for them."""
        self._histories: dict[str, _History] = {}

    def _of(self, method: str) -> _History:
        return self._histories.setdefault(TWINS.get(method, method), _History())

    def has_stalled(self, method: str, region: Region) -> bool:
        return any(where == region for where, _ in self._of(method).stalled)

    def limit(self, method: str, region: Region, base: float = LIMIT) -> float:
        """More for a method that is slow even at the example, and less where a hang is already known."""
        if not self.reports_hangs or (region != "ordinary" and self.has_stalled(method, region)):
            base = BRIEF
        return min(max(base, 100 * (self._of(method).first_seconds or 0)), 10 * base)

    def avoids(self, method: str, region: Region, position: list[float]) -> bool:
        history, rank = self._of(method), REGIONS.index(region)

        def leads(marks: list[tuple[Region, list[float]]]) -> list[float]:
            return [_lead(position, mark) for where, mark in marks if REGIONS.index(where) <= rank]

        stalls = leads(history.stalled)
        if history.closed or len(stalls) >= MOST_STALLS or any(lead > -2 for lead in stalls):
            return True
        # Far beyond a slow call lies a hang, which is worth finding once.
        return any(lead > -0.01 and (lead < 2 or bool(stalls)) for lead in leads(history.slow))

    def answered(self, method: str, region: Region, position: list[float], seconds: float) -> None:
        history = self._of(method)
        if history.first_seconds is None:
            history.first_seconds = seconds
        if seconds > max(SLOW[region], 20 * history.first_seconds):
            self.slow(method, region, position)

    def slow(self, method: str, region: Region, position: list[float]) -> None:
        self._of(method).slow.append((region, position))

    def stalled(self, method: str, region: Region, position: list[float]) -> None:
        self._of(method).stalled.append((region, position))

    def close(self, method: str) -> None:
        """After a hang or a crash at ordinary parameters, the method has failed, and is called no more."""
        self._of(method).closed = True
