"""Runs a check at many cases side by side, so that their calls can travel to the target together.

A check is written for one case, and asks for one value after another. Each case runs in a greenlet, which is
set aside when it asks for a value. Once all cases are waiting, their requests are served at once. Nothing
runs concurrently, and the order of events does not depend on any clock.
"""

import contextvars
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from greenlet import getcurrent, greenlet

T = TypeVar("T")
Serve = Callable[[dict[int, Any]], Iterable[tuple[int, Any]]]
"""Gives an answer to each request, under the same number."""
_TURN = object()
"""The request of a case that waits for all earlier cases to end."""


class _Task(greenlet):
    """A case that `side_by_side` runs. The type tells it from any other greenlet, which cannot wait."""


def wait_for(request: object) -> Any:
    """The answer to a request, or None if this case runs alone and must get the answer itself."""
    current = getcurrent()
    return current.parent.switch(request) if isinstance(current, _Task) and current.parent else None


def wait_for_turn() -> None:
    """Wait until all earlier cases have ended, for work whose outcome depends on what they found."""
    wait_for(_TURN)


def side_by_side(tasks: Sequence[Callable[[], T]], serve: Serve) -> list[T]:
    """The result of each task, in order. Their requests are answered by `serve`."""
    if len(tasks) == 1:
        return [tasks[0]()]
    running = {index: _Task(task) for index, task in enumerate(tasks)}
    waiting: dict[int, Any] = {}
    results: dict[int, T] = {}

    def resume(index: int, *answer: Any) -> None:
        outcome = running[index].switch(*answer)
        if running[index].dead:
            del running[index]
            results[index] = outcome
        else:
            waiting[index] = outcome

    try:
        for index in range(len(tasks)):
            running[index].gr_context = contextvars.copy_context()  # It holds NumPy's handling of errors.
            resume(index)
        while running:
            earliest = next(iter(running))  # A dict keeps the order in which the tasks were put in.
            if waiting[earliest] is _TURN:
                del waiting[earliest]
                resume(earliest, None)
                continue
            requests = {index: waiting.pop(index) for index in running if waiting[index] is not _TURN}
            for index, answer in serve(requests):
                resume(index, answer)
    finally:
        for task in running.values():
            task.throw()
    return [results[index] for index in range(len(tasks))]
