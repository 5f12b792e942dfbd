"""Hypothesis as the search uses it: to spread cases over a range, and to climb toward a fault.

Positions are built from coin flips. Hypothesis feeds constants of imported modules into the numbers that it
draws, which would make the findings depend on what else is loaded.
"""

import functools
import math
import os
import queue
import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import hypothesis
from hypothesis import strategies as st

from distcheck.search.cube import Box, cells

Position = tuple[float, ...]

ROOM = 64
"""Hypothesis has this many positions to choose from for each example, since it repeats none."""


def positions(sides: int, bits: int) -> st.SearchStrategy[Position]:
    """Places in the unit cube. Each flip chooses between the halves of what is left of a side."""

    def position(flips: tuple[bool, ...]) -> Position:
        halves = (flips[side::sides] for side in range(sides))
        return tuple(sum(flip / 2 ** (n + 1) for n, flip in enumerate(each)) for each in halves)

    return st.tuples(*[st.booleans()] * sides * bits).map(position)


@functools.cache
def _thread(process: int) -> ThreadPoolExecutor:
    """One for each process, since Hypothesis is slow to settle in on a new thread."""
    return ThreadPoolExecutor(1)


def _within(box: Box, position: Position) -> Position:
    return tuple(low + part * (high - low) for (low, high), part in zip(box, position, strict=True))


def _search(sides: int, examples: int, seed: int, score: Callable[[Position], float | None]) -> None:
    """The property never fails, since the first fault would end the search and mask the others."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        backend="hypothesis",
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(positions(sides, math.ceil(math.log2(ROOM * examples) / sides)))
    def search(position: Position) -> None:
        if (reached := score(position)) is not None:
            hypothesis.target(reached)

    search()


def _run(sides: int, examples: int, seed: int, score: Callable[[Position], float | None]) -> None:
    """Hypothesis gets a thread of its own, as it refuses to start inside a user's @given.

    `score` still runs on this thread, which alone can interrupt a target.
    """
    asked: queue.SimpleQueue[Position | None] = queue.SimpleQueue()
    answers: queue.SimpleQueue[float | None] = queue.SimpleQueue()

    def ask(position: Position) -> float | None:
        asked.put(position)
        return answers.get()

    running = _thread(os.getpid()).submit(_search, sides, examples, seed, ask)
    running.add_done_callback(lambda _: asked.put(None))
    try:
        for position in iter(asked.get, None):
            answers.put(score(position))
    finally:
        for _ in range(10 * examples):  # after an error, these let Hypothesis run to its end
            answers.put(None)
    running.result()


@functools.lru_cache(maxsize=32)
def spread(sides: int, count: int, seed: int) -> list[Position]:
    """Positions that fill the cube evenly, one in each of `count` cells. Any beginning is spread out too.

    Hypothesis repeats parts of its examples, and favours simple ones. So each is turned within its cell by a
    random offset, which makes it uniform there whatever was drawn: what a pass covers rests on that.
    """
    if not (sides and count):
        return []
    drawn: list[Position] = []
    _run(sides, count, seed, drawn.append)
    rng = random.Random(seed)
    return [
        _within(cell, tuple((part + rng.random()) % 1 for part in position))
        for cell, position in zip(rng.sample(cells([(0, 1)] * sides, count), count), drawn, strict=False)
    ]


def climb(
    start: Position, reach: float, examples: int, seed: int, score: Callable[[Position], float]
) -> None:
    """Look for the highest score within `reach` of a position."""
    box = [(max(part - reach, 0), min(part + reach, 1)) for part in start]
    _run(len(start), examples, seed, lambda position: score(_within(box, position)))
