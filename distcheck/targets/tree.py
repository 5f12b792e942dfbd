"""A process together with those that it has started, which are measured, limited and killed as one.

A member may end at any moment, so whatever the system refuses to say of one is left out.
"""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable

import psutil

from distcheck.targets import guardian

LIMIT_STEP = 2**26
"""A limit on memory is a multiple of this many bytes, so that it seldom has to be set again."""


class Tree:
    """The leader of a session and its descendants, including those whose own parent has ended."""

    def __init__(self, root: int, earlier: Iterable[int]) -> None:
        """`earlier` has the ids of the processes that ran before the root, and so cannot descend from it."""
        self.root = psutil.Process(root)
        self._members = {root: self.root}
        self._seen = {*earlier, root}
        self._limits: dict[int, int] = {}
        """The limit on memory that was last set for each member."""
        self._lock = threading.RLock()
        guardian.watch(root)

    def refresh(self) -> None:
        """Bring the members up to date. Only processes that are new since the last time are examined."""
        with self._lock:
            running = set(psutil.pids())
            for pid in self._members.keys() - running - {self.root.pid}:
                del self._members[pid]
                self._limits.pop(pid, None)
                guardian.forget(pid)
            new = []
            for pid in running - self._seen:
                with contextlib.suppress(psutil.Error):
                    process = psutil.Process(pid)
                    new.append((process.create_time(), pid, process))
            self._seen = running
            for _, pid, process in sorted(new):  # In this order a parent comes before its children.
                with contextlib.suppress(psutil.Error, OSError):
                    in_session = sys.platform != "win32" and os.getsid(pid) == self.root.pid
                    if in_session or process.ppid() in self._members:
                        self._members[pid] = process
                        guardian.watch(pid)

    def cpu_seconds(self) -> float:
        """The user and system time of the members, and of the children that they have waited for."""
        return self._total(lambda member: sum(member.cpu_times()[:4]))

    def memory(self) -> int:
        """The resident bytes of all members. A page that several of them share is counted for each."""
        return int(self._total(lambda member: member.memory_info().rss))

    def takes_over(self, limit: float) -> bool:
        """Whether the members have more bytes than this in memory.

        A forked child shares most of its pages with its parent. Leaving those out is slow, so it is done only
        if the plain sum is too large.
        """

        def unshared(member: psutil.Process) -> float:
            if member is not self.root:
                with contextlib.suppress(psutil.AccessDenied):
                    return member.memory_full_info().uss
            return member.memory_info().rss

        return self.memory() > limit and self._total(unshared) > limit

    def limit_memory(self, headroom: int) -> None:
        """Have the system refuse each member more than `headroom` bytes beyond what it has allocated so far.

        The limit is on data, and not on address space, of which runtimes and GPU drivers reserve far more
        than they use. Children inherit it. Only Linux lets us set it, and applies it to every allocation.
        """
        if sys.platform != "linux":
            return
        import resource

        # A lower limit that the user has set, as with `ulimit -d`, stays in force.
        users, hard = resource.getrlimit(resource.RLIMIT_DATA)
        with self._lock:
            for pid, member in self._members.items():
                with contextlib.suppress(psutil.Error, OSError):
                    limit = (member.memory_info().data + headroom) // LIMIT_STEP * LIMIT_STEP
                    if users != resource.RLIM_INFINITY:
                        limit = min(limit, users)
                    if limit != self._limits.get(pid):
                        member.rlimit(resource.RLIMIT_DATA, (limit, hard))
                        self._limits[pid] = limit

    def kill(self) -> None:
        """Kill every member. Only the first call does so, since the ids may then go to other processes."""
        with self._lock:
            if not self._members:
                return
            self.refresh()
            for member in self._members.values():
                with contextlib.suppress(psutil.Error):
                    member.kill()
            if sys.platform != "win32":  # This reaches the children that were started in the meantime.
                with contextlib.suppress(OSError):
                    os.killpg(self.root.pid, signal.SIGKILL)
            for pid in self._members:
                guardian.forget(pid)
            self._members.clear()

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        total = 0.0
        for member in list(self._members.values()):
            with contextlib.suppress(psutil.Error):
                total += measure(member)
        return total
