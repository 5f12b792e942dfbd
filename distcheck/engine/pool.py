"""Runs the units of a plan, in this process or in a pool of others.

A unit is one check on one implementation, and goes by its position in the plan. A job is a process that runs
units, and a batch is the units that a job takes at once.
"""

from __future__ import annotations

import atexit
import contextlib
import errno
import os
import queue
import signal
import threading
import time
import traceback
import warnings
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from distcheck.engine.options import Options
from distcheck.engine.process_settings import default_environment, own_environment
from distcheck.errors import UsageError, refused

if TYPE_CHECKING:
    from distcheck.engine.plan import Unit
    from distcheck.results import Known, Result

MOST_JOBS = 8
"""Each job holds a copy of the target, so more than this must be asked for."""
FEW_IMPLEMENTATIONS = 4
"""A quick audit of fewer is over before a pool has started."""
BATCHES_PER_JOB = 3
"""With fewer batches than this for each job, one long batch would leave the others idle."""
MOST_IN_A_BATCH = 4
"""The most implementations in one batch."""
EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE, errno.ENOMEM)
"""The system has run out of something, which is no fault of distcheck."""
ORPHAN_SECONDS = 0.5
"""How often a job looks whether the process that started it still runs."""
_current_target: str | None = None


@dataclass(frozen=True)
class InternalError:
    """A unit that failed through a fault in distcheck."""

    message: str
    traceback: str = ""


def _by_implementation(units: Mapping[int, Unit]) -> list[dict[int, Unit]]:
    groups: dict[tuple[str, str, str], dict[int, Unit]] = {}
    for position, unit in units.items():
        groups.setdefault((unit.target, unit.implementation, unit.dtype), {})[position] = unit
    return list(groups.values())


def batches(units: Mapping[int, Unit], jobs: int) -> list[dict[int, Unit]]:
    """Divide the units into batches, for so many jobs.

    The checks of an implementation share its answers, and the implementations of a family share the exact
    values. So they stay together, as far as that leaves work for every job.
    """
    groups = _by_implementation(units)
    if len(groups) < jobs:
        return [{position: unit} for position, unit in units.items()]
    families: dict[tuple[str, str, str], list[dict[int, Unit]]] = {}
    for group in groups:
        first = next(iter(group.values()))
        families.setdefault((first.target, first.family, first.dtype), []).append(group)
    size = min(max(len(groups) // (BATCHES_PER_JOB * jobs), 1), MOST_IN_A_BATCH)
    return [
        {position: unit for group in alike[start : start + size] for position, unit in group.items()}
        for alike in families.values()
        for start in range(0, len(alike), size)
    ]


def run_units(
    units: Mapping[int, Unit], options: Options, known: Sequence[Known], jobs: int | None
) -> Generator[tuple[int, Result | InternalError], None, None]:
    """Each unit's position and outcome, as it finishes. Closing the generator ends the pool."""
    # A target that was given as Python objects exists only in this process.
    movable = {position: unit for position, unit in units.items() if not unit.spec.objects}
    jobs = min(jobs or default_jobs(movable, options), len(movable))
    pooled = movable if jobs > 1 else {}
    for batch in batches({at: unit for at, unit in units.items() if at not in pooled}, 1):
        yield from _run_here(batch, options, known)
    if pooled:
        yield from _run_in_pool(pooled, options, known, jobs)


def default_jobs(units: Mapping[int, Unit], options: Options) -> int:
    if options.device not in (None, "cpu"):
        return 1  # each job would take its own share of the device's memory
    implementations = len(_by_implementation(units))
    is_deep = options.profile == "deep"
    fewest_for_a_pool = FEW_IMPLEMENTATIONS if options.profile == "quick" else 2
    if implementations < fewest_for_a_pool and not is_deep:
        return 1
    import loky

    jobs = min(int(loky.cpu_count()), MOST_JOBS)
    return jobs if is_deep else min(jobs, implementations)


def _run_here(
    units: Mapping[int, Unit], options: Options, known: Sequence[Known]
) -> Iterator[tuple[int, Result | InternalError]]:
    from distcheck.engine.unit import run_unit
    from distcheck.targets.connect import close_targets

    global _current_target
    for position, unit in units.items():
        if _current_target not in (None, unit.target):
            close_targets()  # units come target by target, so the last one's memory can go
        _current_target = unit.target
        outcome: Result | InternalError
        try:
            outcome = run_unit(unit, options, known)
        except UsageError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.errno in EXHAUSTED:
                raise refused(error) from None
            outcome = InternalError(f"{type(error).__name__}: {error}", traceback.format_exc())
        yield position, outcome


def _run_in_pool(
    units: Mapping[int, Unit], options: Options, known: Sequence[Known], jobs: int
) -> Iterator[tuple[int, Result | InternalError]]:
    """Run the units in `jobs` processes, each of which claims the next batch when it is free.

    This process is one of them, since its target runs while the others are still starting. Each of the others
    is fed by a thread here.
    """
    import loky

    from distcheck.targets import guardian
    from distcheck.targets.process import SAFE_PATH

    waiting = deque(batches(units, jobs))
    unreported = len(waiting)
    finished = queue.SimpleQueue[Any]()  # It holds each batch that the pool ran, with its future.

    def claim_batches() -> Iterator[dict[int, Unit]]:
        with contextlib.suppress(IndexError):
            while True:
                yield waiting.popleft()

    def feed(started: Future[Any]) -> None:
        """Keeps one process of the pool busy. If the pool breaks, this process does the rest."""
        if started.exception():
            return
        for batch in claim_batches():
            names = {unit.implementation for unit in batch.values()}
            try:
                task = pool.submit(
                    _run_batch, batch, options, [e for e in known if e.implementation in names]
                )
            except RuntimeError as error:
                task = Future()
                task.set_exception(error)
            failed = task.exception()  # This waits until the batch has ended.
            finished.put((batch, task))
            if failed:
                return

    # loky's processes would otherwise take a random.py in the working directory for the standard one.
    with own_environment(), default_environment(SAFE_PATH), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="loky")  # it says so when it renews a process that has grown
        pool = loky.ProcessPoolExecutor(
            jobs - 1, initializer=_start_worker, initargs=[os.getpid()], env=guardian.mark()
        )
        starting = [pool.submit(_warm_up, next(iter(units.values())), options) for _ in range(jobs - 1)]
        try:
            for started in starting:
                threading.Thread(target=feed, args=[started], daemon=True).start()
            for batch in claim_batches():
                yield from _run_here(batch, options, known)
                unreported -= 1
                while not finished.empty():
                    yield from _outcomes(*finished.get())
                    unreported -= 1
            for _ in range(unreported):
                yield from _outcomes(*finished.get())
        except KeyboardInterrupt:
            # The other jobs may have finished batches while this one was busy, and the report keeps those.
            while not finished.empty():
                yield from _outcomes(*finished.get())
            raise
        finally:
            waiting.clear()
            pool.shutdown(kill_workers=True)


def _outcomes(batch: Mapping[int, Unit], task: Future[Any]) -> list[tuple[int, Result | InternalError]]:
    if isinstance(task.exception(), BrokenExecutor):
        lost = InternalError("one of its worker processes died, perhaps for lack of memory: try a lower -j")
        return [(position, lost) for position in batch]
    return list(task.result())


def release_targets() -> None:
    """End this process's targets, so that the next audit sees the code as it is then."""
    from distcheck.table.subject import forget_subjects
    from distcheck.targets.connect import close_all

    global _current_target
    _current_target = None
    forget_subjects()
    close_all()


def _run_batch(
    units: Mapping[int, Unit], options: Options, known: Sequence[Known]
) -> list[tuple[int, Result | InternalError]]:
    return list(_run_here(units, options, known))


def _start_worker(parent: int) -> None:
    # Ctrl-C is the parent's to handle. Unlike SIG_IGN, a handler is not inherited by the target.
    signal.signal(signal.SIGINT, lambda *_: None)
    atexit.register(release_targets)
    if os.name == "posix":
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    """Exit once the parent has gone, since its guardian cannot find us if the system hides environments."""
    while os.getppid() == parent:
        time.sleep(ORPHAN_SECONDS)
    os._exit(1)


def _warm_up(unit: Unit, options: Options) -> None:
    """Start the target in a process of the pool, before that process claims any batch."""
    from distcheck.engine.unit import target_of

    target_of(unit, options)
