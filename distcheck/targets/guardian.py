"""Ends every process that distcheck started, however distcheck itself ends.

The guardian is a process that waits for the pipe from its parent to close, which the system does even after
SIGKILL. It then kills the processes that the parent has told it of, with their descendants and process
groups. It also kills every process that has a marking variable in its environment, which children inherit.
Neither way is enough alone. The parent may not have seen a process yet, a program may clear its environment,
and macOS hides that of some programs.
"""

import contextlib
import os
import signal
import subprocess
import sys
import uuid

import psutil

SWEEPS = 20
"""How often we look for processes to end, since one may start another while it is being ended."""
MARK = "DISTCHECK_GUARD_"
"""How the name of a marking variable begins."""

_running: tuple[subprocess.Popen[bytes], str] | None = None
"""The guardian, once it has been started, and the name of its marking variable."""


def mark() -> dict[str, str]:
    """What to add to the environment of a process that must not outlive this one. Starts the guardian."""
    global _running
    if _running is None:
        name, nowhere = f"{MARK}{uuid.uuid4().hex.upper()}", subprocess.DEVNULL
        # The guardian of a process further up must not kill this one before it has done its own work.
        unmarked = {key: value for key, value in os.environ.items() if not key.startswith(MARK)}
        # A session of its own spares the guardian the signals that end its parent.
        guardian = subprocess.Popen(
            [sys.executable, "-P", __file__, name],
            stdin=subprocess.PIPE,
            stdout=nowhere,
            stderr=nowhere,
            env=unmarked,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        _running = guardian, name
    return {_running[1]: "1"}


def _tell(line: str) -> None:
    if _running and _running[0].stdin:
        with contextlib.suppress(OSError, ValueError):
            _running[0].stdin.write(f"{line}\n".encode())


def watch(pid: int) -> None:
    """Have the guardian kill this process too, and the process group if it leads one."""
    _tell(f"+{pid}")


def forget(pid: int) -> None:
    """Stop guarding a process that has ended, since the system may give its id to another."""
    _tell(f"-{pid}")


def dismiss() -> None:
    """End whatever is left now."""
    if _running:
        _tell("")  # Closing the pipe would not do, because a forked child may still hold it open.
        _running[0].communicate()
    disown()


def disown() -> None:
    """Forget the guardian without ending it, as a forked child must do with its parent's."""
    global _running
    _running = None


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _guard(name: str) -> None:
    """The guardian's own code. It reads lines "+PID" and "-PID" until they end, and then kills."""
    groups: set[int] = set()
    watched: dict[int, psutil.Process] = {}  # Such an object can tell if its id has gone to another process.
    while line := sys.stdin.readline().strip():
        pid = int(line[1:])
        if line[0] == "+":
            groups.add(pid)
            with contextlib.suppress(psutil.Error):
                watched[pid] = psutil.Process(pid)
        else:
            groups.discard(pid)
            watched.pop(pid, None)
    for process in watched.values():
        with contextlib.suppress(psutil.Error):
            _kill([process, *process.children(recursive=True)])
    if sys.platform != "win32":
        for group in groups:
            with contextlib.suppress(OSError):
                os.killpg(group, signal.SIGKILL)
    for _ in range(SWEEPS):
        marked = [each for each in psutil.process_iter(["environ"]) if name in (each.info["environ"] or ())]
        _kill(marked)
        if not marked:
            break


if __name__ == "__main__":
    _guard(sys.argv[1])
