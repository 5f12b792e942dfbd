"""Runs Hypothesis for the search, so that what it chooses depends on the seed alone.

Strategies are built from coin flips. Hypothesis feeds the constants of imported modules into the numbers that
it draws, which would make the findings depend on what else is loaded.
"""

import functools
import os
import queue
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import hypothesis
from hypothesis import strategies as st

from distcheck.search.cube import Position

T = TypeVar("T")
Score = Callable[[T], float | None]
"""Takes an example. Hypothesis steers toward the examples for which it gives higher numbers."""


def positions(sides: int, bits: int) -> st.SearchStrategy[Position]:
    """A strategy for places in the unit cube. Each of a side's `bits` flips halves what is left of it."""

    def position(flips: tuple[bool, ...]) -> Position:
        halves = (flips[side::sides] for side in range(sides))
        return tuple(sum(flip / 2 ** (n + 1) for n, flip in enumerate(each)) for each in halves)

    return st.tuples(*[st.booleans()] * sides * bits).map(position)


@functools.cache
def _thread(process: int) -> ThreadPoolExecutor:
    """The one thread on which a process runs Hypothesis, which is slow to start on a new one."""
    return ThreadPoolExecutor(1)


def _search(strategy: st.SearchStrategy[T], examples: int, seed: int, score: Score[T]) -> None:
    """Run Hypothesis on a property that never fails, since a failure would end the search at one fault."""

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
    @hypothesis.given(strategy)
    def search(example: T) -> None:
        reached = score(example)
        if reached is not None:
            hypothesis.target(reached)

    search()


def run(strategy: st.SearchStrategy[T], examples: int, seed: int, score: Score[T]) -> None:
    """Call `score` on so many examples of a strategy.

    Hypothesis gets a thread of its own, as it refuses to start inside a user's @given. `score` still runs on
    the calling thread, which alone can interrupt a target. Two queues carry the examples and their scores.
    """
    asked: queue.SimpleQueue[T | None] = queue.SimpleQueue()
    answers: queue.SimpleQueue[float | None] = queue.SimpleQueue()

    def ask(example: T) -> float | None:
        asked.put(example)
        return answers.get()

    running = _thread(os.getpid()).submit(_search, strategy, examples, seed, ask)
    running.add_done_callback(lambda _: asked.put(None))
    try:
        for example in iter(asked.get, None):
            answers.put(score(example))
    finally:
        for _ in range(10 * examples):  # After an error, these let Hypothesis run to its end.
            answers.put(None)
    running.result()
