"""The worker survives, or is replaced after, whatever a target does."""

import os
import subprocess
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest

from distcheck.errors import UsageError
from distcheck.libraries import LIBRARIES
from distcheck.model.calls import Call, Crashed, OutOfMemory, Raised, Stalled, Unsupported
from distcheck.targets.connect import close_all, connect, specs

TROUBLE = """
import ctypes, os, sys, threading, time
import numpy as np
import distcheck

def spin():
    for _ in range(10**9):
        try:
            pass
        except Exception:
            pass

def hoard():
    kept = []
    while len(kept) < 40:
        kept.append(np.ones(4_000_000))
    time.sleep(10)

def flood():
    for descriptor in (1, 2):
        os.write(descriptor, b"noise" * 500_000)
    print("noise" * 500_000)
    return 1.0

def lacking():
    raise NotImplementedError

def slow_import():
    import slow_to_import
    return 1.0

WAYS = [
    os.getpid, spin, lambda: sum(range(3 * 10**9)), lambda: ctypes.string_at(0), lambda: os._exit(0), hoard,
    lambda: np.empty(2**55), flood, lambda: len(sys.stdin.read()), lacking, sys.exit, lambda: None,
    lambda: "text", lambda: np.zeros((2, 1), np.float32), slow_import, lambda: threading.Event().wait(60),
]

@distcheck.implements("Poisson")
class Trouble:
    def __init__(self, rate):
        self.rate = rate

    def mean(self):
        return WAYS[self.rate]()

    def cdf(self, x):
        x *= 2
        return x

    def pmf(self, x):
        return type(x) is int and type(self.rate) is float
"""
(
    PID,
    SPIN,
    NATIVE,
    SEGFAULT,
    EXIT,
    HOARD,
    HUGE,
    FLOOD,
    STDIN,
    LACKING,
    SYS_EXIT,
    NONE,
    TEXT,
    SHAPED,
    IMPORT,
    DEADLOCK,
) = range(16)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trouble")
    (folder / "slow_to_import.py").write_text(
        "import time\nstart = time.process_time()\nwhile time.process_time() < start + 0.8: pass"
    )
    (folder / "trouble.py").write_text(TROUBLE)
    return str(folder / "trouble.py")


@pytest.fixture
def target(path):
    return connect(specs([path])[0])


def ask(target, way, limit=10):
    return target.call(Call("Trouble", "mean", {"rate": way}), limit)


def ended(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    ("way", "failure", "words", "survives"),
    [
        (SPIN, Stalled, "CPU time", hasattr(os, "fork")),
        (NATIVE, Stalled, "CPU time", False),
        (SEGFAULT, Crashed, "died|exited", False),
        (EXIT, Crashed, "status 0", False),
        (HOARD, OutOfMemory, "MB", False),
        (HUGE, OutOfMemory, "MemoryError", True),
        (LACKING, Unsupported, "NotImplementedError", True),
        (SYS_EXIT, Raised, "SystemExit", True),
        (NONE, Raised, "None, which is not real numbers", True),
        (TEXT, Raised, "not real numbers", True),
    ],
)
def test_a_failure_is_named_and_the_next_call_is_answered(target, way, failure, words, survives):
    before = ask(target, PID)
    with pytest.raises(failure, match=words):
        ask(target, way, 0.1 if failure is Stalled else 20)
    assert (ask(target, PID) == before) == survives


def test_each_call_of_a_request_has_its_own_limit_and_a_stall_is_the_last_answer(target):
    calls = [Call("Trouble", "mean", {"rate": way}) for way in [SHAPED] * 40 + [LACKING, SPIN, SHAPED]]
    *answered, (refusal, _), (stall, seconds) = target.call_each(calls, 0.1)
    assert [answer.shape for answer, _ in answered] == [(2, 1)] * 40
    assert isinstance(refusal, Unsupported) and isinstance(stall, Stalled)
    assert seconds > 0.05  # The timer counts whole ticks, so on a busy machine it may be early.
    assert ask(target, SHAPED).shape == (2, 1)


@pytest.mark.parametrize("status", [psutil.STATUS_RUNNING, psutil.STATUS_SLEEPING])
def test_a_deadlock_is_seen_whatever_status_the_system_reports(target, monkeypatch, status):
    monkeypatch.setattr(psutil.Process, "status", lambda process: status)
    monkeypatch.setattr("distcheck.targets.process.IDLE_SECONDS", 0.5)
    with pytest.raises(Stalled, match="asleep"):
        ask(target, DEADLOCK, 0.1)


def test_the_channel_is_out_of_the_targets_reach(target):
    assert ask(target, FLOOD) == 1
    assert ask(target, STDIN) == 0


def test_an_import_does_not_count_toward_the_limit(target):
    assert ask(target, IMPORT, limit=0.2) == 1


def test_answers_keep_their_shape_and_dtype(target):
    answer = ask(target, SHAPED)
    assert (answer.shape, answer.dtype) == ((2, 1), np.float32)


def test_arguments_are_writable_copies_that_can_be_observed(target):
    x = np.array([1, 2], np.int32)
    x.flags.writeable = False
    left = target.call(Call("Trouble", "cdf", {"rate": 1.0}, x, observe="x"), 10)
    assert (left.tolist(), left.dtype, x.tolist()) == ([2, 4], np.int32, [1, 2])


def test_each_point_can_arrive_as_a_python_number(target):
    call = Call("Trouble", "pdf", {"rate": 1.0}, np.array([[1], [2]]), each=True)
    assert target.call(call, 10).tolist() == [[1], [1]]


def test_a_worker_outlives_the_thread_that_started_it(path):
    close_all()
    pids = []
    thread = threading.Thread(target=lambda: pids.append(ask(connect(specs([path])[0]), PID)))
    thread.start()
    thread.join()
    assert ask(connect(specs([path])[0]), PID) == pids[0]


def test_only_the_two_latest_targets_stay_alive(target):
    pid = int(ask(target, PID))
    for spec in specs(["numpy", "random"]):
        assert connect(spec) is connect(spec)
    assert ended(pid)


def test_a_worker_stuck_in_native_code_dies_with_its_parent(path):
    script = f"""
import os, threading
from distcheck.model.calls import Call
from distcheck.targets.connect import connect, specs
target = connect(specs([{path!r}])[0])
print(target.call(Call("Trouble", "mean", dict(rate={PID})), 10), flush=True)
threading.Timer(0.2, os._exit, [0]).start()
target.call(Call("Trouble", "mean", dict(rate={NATIVE})), 1000)
"""
    assert ended(int(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout))


def test_the_worker_needs_nothing_but_numpy():
    script = """
import sys, numpy, numpy.typing
before = set(sys.modules)
import distcheck.targets.python.worker
from distcheck.libraries import LIBRARIES, library_named
list(map(library_named, LIBRARIES))
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - set(sys.stdlib_module_names))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert {name for name in run.stdout.split() if not name.startswith("_")} <= {"distcheck", "numpy"}


def test_a_plain_class_loads_no_table_of_a_library(path):
    script = f"""
import sys
from distcheck.declare.decorators import Example
from distcheck.targets.python.worker import Clock, Host
from distcheck.targets.target import TargetSpec
Host(TargetSpec({path!r}), False, Clock()).open(dict(Trouble=Example(dict(rate=0), discrete=True)))
print(*sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {f"distcheck.libraries.{name}" for name in LIBRARIES} & {*run.stdout.split()}


def test_an_interpreter_that_cannot_serve_is_named(tmp_path):
    with pytest.raises(UsageError, match="cannot run the interpreter"):
        connect(specs(["numpy"], python=str(tmp_path / "absent"))[0])
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    python = tmp_path / "bare" / ("Scripts" if os.name == "nt" else "bin") / "python"
    with pytest.raises(UsageError, match="No module named 'numpy'"):
        connect(specs(["numpy"], python=str(python))[0])


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a library served by forked copies")
def test_a_library_is_not_imported_again_after_a_hang_in_native_code():
    target = connect(specs(["numpy"])[0])
    draw = Call(
        "numpy.random.Generator.multinomial", "sample", {"n": 5, "probs": [0.5, 0.5]}, size=3, seeds=(0,)
    )
    endless = replace(draw, inputs={"n": 20 * 10**4, "probs": [1e-4] * 10**4}, size=6000)
    try:
        before = target.call(draw, 5)
        for _ in range(2):
            with pytest.raises(Stalled):
                target.call(endless, 0.01)
            assert np.array_equal(target.call(draw, 5), before) and target.restarts == 0
        # Among several calls, the one that hung is known, so that nobody has to wait for it again.
        (first, _), (stall, _) = target.call_each([draw, endless, draw], 0.01)
        assert np.array_equal(first, before) and isinstance(stall, Stalled)
    finally:
        close_all()
