"""No loop, leak or child of a target escapes the limits. Every specimen here has a bound of its own."""

import shlex
import subprocess
import sys
import time

import psutil
import pytest
from checks.auditing import audit

from distcheck.model.calls import Call, OutOfMemory, Stalled
from distcheck.targets.connect import close_all, connect, specs

MB = 2**20
WAYS = """
import os, signal, subprocess, sys, time

KEPT = []

def python(source):
    return [sys.executable, "-IS", "-c", source]

HUNGRY = python("import time; kept = b'x' * (250 * 2**20); time.sleep(20)")

def for_a_while(step):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        step()

def import_absent():
    try:
        import absent_module
    except ImportError:
        time.sleep(0.01)

def allocate_unwatched():
    parent, blocks = os.getppid(), []
    os.kill(parent, signal.SIGSTOP)
    try:
        while len(blocks) < 40:
            blocks.append(bytes(100 * 2**20))  # These pages are never touched.
    except MemoryError:
        pass
    finally:
        os.kill(parent, signal.SIGCONT)
    return 100 * len(blocks)

def leak():
    if len(KEPT) < 30:
        KEPT.append(b"x" * (20 * 2**20))
    time.sleep(0.01)

WAYS = {
    "pid": os.getpid,
    "sleeping children": lambda: for_a_while(lambda: subprocess.run(python("import time; time.sleep(0.1)"))),
    "busy children": lambda: for_a_while(lambda: subprocess.run(python("sum(range(10**6))"))),
    "imports": lambda: for_a_while(import_absent),
    "leak": leak,
    "child": lambda: time.sleep(0.2) or subprocess.run(HUNGRY),
    "background": lambda: subprocess.Popen(HUNGRY).pid,
    "orphan": lambda: subprocess.run(python(f"import subprocess; subprocess.Popen({HUNGRY})")).returncode,
    "hidden": lambda: subprocess.Popen(["/bin/sleep", "20"], env={}, start_new_session=True).pid,
    "unwatched": allocate_unwatched,
}

def go(rate):
    return list(WAYS.values())[int(rate)]() or 0
"""
NAMES = [line.split('"')[1] for line in WAYS.splitlines() if line.startswith('    "')]
CLASS = """
import distcheck

@distcheck.implements("Poisson")
class Subject:
    def __init__(self, rate):
        self.rate = rate

    def mean(self):
        return go(self.rate)
"""
PROGRAM = """
import struct
print("distcheck 1 it float64", "implements Subject Poisson mean", "ready", sep="\\n", flush=True)
for line in sys.stdin:
    number, _, _, rate = line.split()
    print(number, "ok", struct.pack(">d", go(*struct.unpack(">d", bytes.fromhex(rate)))).hex(), flush=True)
"""


@pytest.fixture(params=["class", "program"])
def source(request, tmp_path):
    path = tmp_path / "subject.py"
    path.write_text(WAYS + (CLASS if request.param == "class" else PROGRAM))
    return str(path) if request.param == "class" else f"exec:{shlex.join([sys.executable, '-IS', str(path)])}"


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr("distcheck.targets.process.IDLE_SECONDS", 0.4)
    for module in ("python.target", "protocol.program"):
        monkeypatch.setattr(f"distcheck.targets.{module}.MEMORY_GROWTH", 100 * MB)
        monkeypatch.setattr(f"distcheck.targets.{module}.TOTAL_GROWTH", 150 * MB)


@pytest.fixture
def target(source, low_limits):
    yield connect(specs([source])[0])
    close_all()


def ask(target, way, limit=10):
    return target.call(Call("Subject", "mean", {"rate": NAMES.index(way)}), limit)


def soon(condition):
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def in_another_process(source, last_lines):
    script = f"""
import os, time
from distcheck.model.calls import Call
from distcheck.targets.connect import connect, specs
target = connect(specs([{source!r}])[0])
ask = lambda way: int(target.call(Call("Subject", "mean", dict(rate={NAMES}.index(way))), 10))
{last_lines}
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, timeout=60)
    return int(run.stdout)


def test_a_loop_that_starts_children_or_tries_imports_is_a_hang(target):
    for way in ("sleeping children", "busy children", "imports"):
        with pytest.raises(Stalled):
            ask(target, way, 0.1)


def test_a_leak_gets_the_process_replaced(target):
    for _ in range(20):
        ask(target, "leak")
    assert 1 <= target.memory_restarts <= 2


def test_a_hungry_child_is_stopped_during_a_call_and_after_it(target):
    with pytest.raises(OutOfMemory):
        ask(target, "child")
    for way in ("background", "orphan") if sys.platform != "win32" else ("background",):
        pid = ask(target, "pid")
        try:
            ask(target, way)
        except OutOfMemory:  # On a busy machine the child may grow before the call has returned.
            continue
        assert soon(lambda pid=pid: has_ended(pid))
    assert ask(target, "pid") != pid and target.memory_restarts == target.restarts > 1


def test_the_report_tells_of_a_leak(tmp_path, low_limits):
    # To save time, only the first process leaks.
    first = "FIRST = not os.path.exists(seen := __file__ + '.seen')\nopen(seen, 'w').close()\n"
    leaky = CLASS.replace("go(self.rate)", "FIRST and leak() or self.rate")
    (path := tmp_path / "leaky.py").write_text(WAYS + first + leaky)
    report = audit(path, "accuracy.statistics", profile="small")
    assert report.ok and "Memory: the process of Subject was replaced" in str(report)
    assert "The process of Subject was replaced" in report.write(tmp_path).read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="only there does the system hold a process to a limit")
def test_memory_is_limited_while_the_auditing_process_is_stopped(source):
    assert 1000 < in_another_process(source, "print(ask('unwatched'))") <= 2100


@pytest.mark.skipif(sys.platform == "win32", reason="there every environment can be read")
def test_a_child_with_no_environment_and_its_own_session_does_not_outlive_the_audit(source):
    pid = in_another_process(source, "print(ask('hidden'), flush=True); time.sleep(0.3); os._exit(0)")
    assert soon(lambda: has_ended(pid))
