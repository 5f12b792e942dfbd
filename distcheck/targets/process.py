"""The child process in which a target runs. It is killed if it stalls or takes too much memory.

An *exchange* is one request to the process and the wait for its answer. The caller blocks on the pipe inside
`Process.watched`, while a second thread polls the process's CPU time and memory. If a limit is passed, that
thread records why and kills the process. That closes the pipe, and `watched` raises the recorded reason.

Memory has two more limits. A process that has grown much over many calls is replaced. And in case the thread
is too late, or is not running at all, the system itself refuses to allocate far beyond what it last saw.
"""

import contextlib
import math
import os
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, cast

import psutil

from distcheck.model.calls import CallFailed, Crashed, Killed, OutOfMemory, Stalled
from distcheck.targets import guardian
from distcheck.targets.allocation import is_allocation_failure
from distcheck.targets.tree import Tree

MEMORY_GROWTH = 600 * 2**20
"""Bytes by which one call may grow the process."""
TOTAL_GROWTH = 2**30
"""Bytes by which all calls together may grow it before it is replaced, as after a leak."""
LEAST_HEADROOM = 2**31
"""The system allows at least this many more bytes, since a call may allocate much that it never touches."""
IDLE_SECONDS = 3.0
"""A call may sleep, using no CPU, for this long or for its limit, whichever is longer."""
IDLE_SHARE = 0.1
"""A call is asleep if it uses less than this share of the CPU time that a busy thread gets."""
POLL_SECONDS = 0.025
"""How often the process is looked at. An exchange that is shorter than this is never measured."""
POLLS_PER_SURVEY = 4
"""New children and the total growth are looked at only at every so many polls, since that is costly."""
SAFE_PATH = {"PYTHONSAFEPATH": "distcheck"}
"""The engine sets this for its own processes. The value tells it from a user's, so that no target gets it."""
STDERR_CHUNKS, CHUNK_BYTES = 4, 65536
"""Only the last few reads of stderr are kept, since a process may write without end."""
QUOTED_STDERR = 1000
"""How many characters from the end of stderr are quoted in a message."""
LAST_LINES = 3
"""So many lines at the end of stderr may say why a process died."""
PIPE_BYTES = 2**18
"""A large pipe carries a sample with few switches between the two processes."""
SENT_FROM_OUTSIDE = (1, 2, 9, 15)
"""SIGHUP, SIGINT, SIGKILL and SIGTERM. A death by one of these is probably not the target's own fault."""


@dataclass
class Watch:
    """The limits on one exchange."""

    cpu_limit: float
    memory_limit: int
    verdict: CallFailed | None = None
    """Which limit was passed, if one was. The watching thread sets it."""


def _available_cpu_share() -> float:
    """The share of a core that a busy thread gets just now.

    We measure it by spinning for a moment. It tells a sleeping process from one that a loaded machine
    starves, which the status of the process would do only on Linux.
    """
    cpu, wall = time.thread_time(), time.perf_counter()
    while time.thread_time() < cpu + 4 * POLL_SECONDS:
        pass
    return (time.thread_time() - cpu) / (time.perf_counter() - wall)


class Process:
    """A running command with pipes to it. Killing it also kills every process that it has started."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        given = (os.environ if env is None else env).items() - SAFE_PATH.items()
        pipe, env = subprocess.PIPE, dict(given) | guardian.mark()
        earlier = psutil.pids()
        # A session of its own keeps the terminal's Ctrl-C from the child, where it would look like a crash.
        self._popen = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=env,
            start_new_session=True,
            bufsize=CHUNK_BYTES,
            pipesize=PIPE_BYTES,
        )
        self._tree = Tree(self._popen.pid, earlier)
        self.stdin, self.stdout = cast(IO[bytes], self._popen.stdin), cast(IO[bytes], self._popen.stdout)
        self._stderr: deque[bytes] = deque(maxlen=STDERR_CHUNKS)
        self._watch: Watch | None = None
        self._exchanges = self._polls = 0
        self._headroom = 0
        """How many more bytes the system lets each process allocate, or 0 for any number."""
        self._ceiling = math.inf
        """The bytes beyond which the process is to be replaced."""
        self._was_over_ceiling = False
        self.too_large = False
        """Whether it has been ended, or has to be, for the memory that it took."""
        self.forks = False
        """Whether a child of the process does the work, and is replaced if it gets SIGUSR2."""
        self._drain = threading.Thread(target=self._drain_stderr, daemon=True)
        self._drain.start()
        threading.Thread(target=self._supervise, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._popen.poll() is None

    @property
    def stderr(self) -> str:
        """The end of what the process wrote to stderr."""
        return b"".join(self._stderr).decode(errors="replace")[-QUOTED_STDERR:].strip()

    def with_stderr(self, message: str) -> str:
        """The message, followed by the last words of a process that has been ended."""
        self._drain.join(timeout=1)
        return f"{message}; its stderr ends: {self.stderr}" if self.stderr else message

    def limit_allocations(self, growth: int) -> None:
        """From now on, have the system refuse to allocate far more than an exchange's `growth` in bytes."""
        headroom = max(2 * growth, LEAST_HEADROOM)
        if headroom != self._headroom:
            self._headroom = headroom
            self._tree.limit_memory(headroom)

    def limit_total_growth(self, growth: int) -> None:
        """The process has started up, and is to be replaced once it has grown by so many bytes."""
        self._tree.refresh()
        self._ceiling = self._tree.memory() + growth

    def has_outgrown_limit(self) -> bool:
        """Whether the process is to be replaced after an exchange. What a call has freed does not count."""
        if self._was_over_ceiling and self._tree.takes_over(self._ceiling):
            self.too_large = True
        return self.too_large

    @contextlib.contextmanager
    def watched(self, cpu_limit: float, memory_limit: int = MEMORY_GROWTH) -> Iterator[Watch]:
        """Guard one blocking exchange. If a pipe closes during it, raise the reason why the process ended."""
        self._exchanges += 1
        self._watch = watch = Watch(cpu_limit, memory_limit)
        try:
            yield watch
        except (EOFError, OSError):
            raise watch.verdict or self._death() from None
        except BaseException:
            self.kill()  # After half an exchange, the next answer would belong to this request.
            raise
        finally:
            self._watch = None

    def kill(self) -> None:
        self._tree.kill()
        self._popen.wait()

    def close(self) -> None:
        self.kill()
        for stream in (self.stdin, self.stdout):
            with contextlib.suppress(OSError):
                stream.close()

    def _death(self) -> Crashed:
        """The failure to report for a process whose pipe closed although we did not kill it."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._popen.wait(timeout=1)
        status = self._popen.returncode
        self.kill()
        if status is None:
            how = "closed its output"
        elif status < 0:
            how = f"died of signal {-status} ({signal.strsignal(-status)})"
        else:
            how = f"exited with status {status}"
        message = self.with_stderr(f"the process {how}")
        if status is not None and -status in SENT_FROM_OUTSIDE:
            return Killed(message)
        # Native code often aborts when the system refuses it memory.
        last_words = "\n".join(self.stderr.splitlines()[-LAST_LINES:])
        return OutOfMemory(message) if is_allocation_failure(last_words) else Crashed(message)

    def _drain_stderr(self) -> None:
        with cast(IO[bytes], self._popen.stderr) as stream:
            while chunk := os.read(stream.fileno(), CHUNK_BYTES):
                self._stderr.append(chunk)

    def _supervise(self) -> None:
        """The loop of the watching thread. It follows any exchange that lasts longer than one poll."""
        while self.alive:
            watch, exchanges = self._watch, self._exchanges
            self._poll()
            if watch is not None and watch is self._watch:
                watch.verdict = self._follow(watch)
                if watch.verdict and not (self.forks and self._end_forked_copy(watch)):
                    self.too_large = isinstance(watch.verdict, OutOfMemory)
                    self.kill()
            elif watch is None and exchanges == self._exchanges and self.has_outgrown_limit():
                break  # A thread or a child of the process is taking memory between calls.
        self.kill()  # A child that outlives the process would hold its pipes open.

    def _poll(self) -> None:
        """Wait for the next poll, and at times bring up to date what is known and allowed of the memory."""
        time.sleep(POLL_SECONDS)
        self._polls += 1
        if self._polls % POLLS_PER_SURVEY:
            return
        self._tree.refresh()
        if self._headroom:
            self._tree.limit_memory(self._headroom)
        self._was_over_ceiling = self._tree.memory() > self._ceiling

    def _end_forked_copy(self, watch: Watch) -> bool:
        """End only the forked copy that does the work. False if the exchange does not end after that."""
        with contextlib.suppress(psutil.Error):
            for child in self._tree.root.children():
                child.send_signal(signal.SIGUSR2)
        deadline = time.monotonic() + IDLE_SECONDS
        while watch is self._watch and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        return watch is not self._watch

    def _follow(self, watch: Watch) -> CallFailed | None:
        """Poll until the exchange ends, and return None, or until it passes a limit, and return the failure.

        A call that sleeps never reaches a limit on CPU time. So we also time each stretch in which it uses
        next to no CPU, and give up if one outlasts our patience.
        """
        tree = self._tree
        tree.refresh()
        first_cpu, first_memory = tree.cpu_seconds(), tree.memory()
        patience = max(IDLE_SECONDS, watch.cpu_limit)
        cpu, cpu_before_idling, idled = first_cpu, first_cpu, 0.0
        while watch is self._watch:
            cpu = max(cpu, tree.cpu_seconds())  # The sum falls when a child ends that nobody waits for.
            idled += POLL_SECONDS  # A clock would run on while the machine is suspended.
            if tree.takes_over(first_memory + watch.memory_limit):
                return OutOfMemory(f"the call took over {watch.memory_limit >> 20} MB of memory")
            if cpu - first_cpu > watch.cpu_limit:
                return Stalled(f"no answer after {watch.cpu_limit:.3g} s of CPU time")
            if cpu - cpu_before_idling > IDLE_SHARE * patience:
                cpu_before_idling, idled = cpu, 0.0
            if idled > patience:
                is_asleep = (cpu - cpu_before_idling) / idled < IDLE_SHARE * _available_cpu_share()
                if is_asleep and watch is self._watch:  # The answer may have come while we measured.
                    return Stalled(f"no answer after {idled:.0f} s, asleep")
                cpu_before_idling, idled = cpu, 0.0
            self._poll()
        return None
