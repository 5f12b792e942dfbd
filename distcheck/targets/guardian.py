"""Ends every process that distcheck started, however distcheck itself ends.

The guardian is a process that waits for the pipe from its parent to close, which the system does even after
SIGKILL. It then kills every process that has a marking variable in its environment, which children inherit.
Since a program may clear its environment, it also kills the process groups that the parent has told it of.
"""

import contextlib
import os
import signal
import subprocess
import sys
import uuid

SWEEPS = 20
"""How often we look for processes to end, since one may start another while it is being ended."""

_running: tuple[subprocess.Popen[bytes], str] | None = None
"""The guardian, once it has been started, and the name of its marking variable."""


def mark() -> dict[str, str]:
    """What to add to the environment of a process that must not outlive this one. Starts the guardian."""
    global _running
    if _running is None:
        name, nowhere = f"DISTCHECK_GUARD_{uuid.uuid4().hex.upper()}", subprocess.DEVNULL
        # A session of its own spares the guardian the signals that end its parent.
        guardian = subprocess.Popen(
            [sys.executable, "-P", __file__, name],
            stdin=subprocess.PIPE,
            stdout=nowhere,
            stderr=nowhere,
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


def watch(group: int) -> None:
    """Have the guardian kill this process group too."""
    _tell(f"+{group}")


def forget(group: int) -> None:
    """Stop guarding a group that has ended, since the system may give its number to another process."""
    _tell(f"-{group}")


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


def _guard(name: str) -> None:
    """The guardian's own code. It reads lines "+GROUP" and "-GROUP" until they end, and then kills."""
    groups: set[int] = set()
    while line := sys.stdin.readline().strip():
        if line[0] == "+":
            groups.add(int(line[1:]))
        else:
            groups.discard(int(line[1:]))
    import psutil

    if sys.platform != "win32":
        for group in groups:
            with contextlib.suppress(OSError):
                os.killpg(group, signal.SIGKILL)
    for _ in range(SWEEPS):
        marked = [each for each in psutil.process_iter(["environ"]) if name in (each.info["environ"] or ())]
        for process in marked:
            with contextlib.suppress(psutil.Error):
                process.kill()
        if not marked:
            break


if __name__ == "__main__":
    _guard(sys.argv[1])
