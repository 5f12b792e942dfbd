"""A running program that speaks the line protocol."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import psutil
from numpy.typing import NDArray

from distcheck.model.calls import CallFailed, Crashed
from distcheck.targets.process import Process
from distcheck.targets.protocol.greeting import Greeting, read_greeting
from distcheck.targets.protocol.lines import Nonsense, Request, read_answer

START_MEMORY = 4 * 2**30


class Program(Process):
    def __init__(self, command: Sequence[str], env: Mapping[str, str] | None) -> None:
        super().__init__(command, env)
        self._numbers = itertools.count(1)
        self._members: list[psutil.Process] = []

    def greet(self, limit: float) -> Greeting:
        with self._heard(), self.watched(limit, START_MEMORY):
            greeting = read_greeting(self.stdout)
        # Listing a launcher's children is slow, so it is done once.
        with contextlib.suppress(psutil.Error):
            self._members = self._family()
        return greeting

    def ask(self, requests: Iterable[Request], limit: float) -> NDArray[np.float64]:
        """The numbers of all the answers, end to end."""
        answers, answer = [np.empty(0)], None
        with self._heard(), self.watched(limit):
            for request in requests:
                number = next(self._numbers)
                self.stdin.write(request.line(number))
                self.stdin.flush()
                answer = read_answer(self.stdout, number, request.count)
                if isinstance(answer, CallFailed):
                    break  # raised under watch, it would cost a restart
                answers.append(answer)
        if isinstance(answer, CallFailed):
            raise answer
        return np.concatenate(answers)

    def cpu_seconds(self) -> float:
        """So far, to the system's tick. It is 0 once the program has died."""
        with contextlib.suppress(psutil.Error):
            return sum(sum(member.cpu_times()[:4]) for member in self._members)
        return 0.0

    @contextlib.contextmanager
    def _heard(self) -> Iterator[None]:
        """Adds to a failure what the program said on stderr."""
        try:
            yield
        except (Nonsense, CallFailed) as error:
            self._drain.join(timeout=1)
            said = "" if self.stderr in str(error) else f"; its stderr ends: {self.stderr}"
            if isinstance(error, Nonsense):
                raise Crashed(f"the program {error}{said}") from None
            raise type(error)(f"{error}{said}") from None
