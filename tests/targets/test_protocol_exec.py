"""Users' programs, well and badly behaved."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import distcheck
from distcheck.errors import UsageError
from distcheck.model.calls import Call, Claim, Crashed, OutOfMemory, Raised, Stalled, Unsupported
from distcheck.targets.protocol import target as protocol
from distcheck.targets.protocol.target import open_target
from distcheck.targets.target import TargetSpec

ROOT = Path(__file__).parents[2]

# Its cdf gives back the points, and its rate picks a way to go wrong.
PROGRAM = """
import os, struct, subprocess, sys, time
end = time.monotonic() + 60
print("distcheck 1 mirror float64")
print("implements it's{rate} Exponential cdf")
print("implements table Dirichlet mean covariance logpdf sample")
print("ready", flush=True)
for line in sys.stdin:
    number, method, name, first, *rest = line.split()
    if name == "table":
        size = int(struct.unpack(">d", bytes.fromhex(rest[0]))[0]) if method == "sample" else 1
        answers = {"seed": "", "mean": first, "covariance": first * 2, "sample": first * size}
        if method == "logpdf":
            answers[method] = "".join(rest[0][i : i + 16] for i in range(0, len(rest[0]), 32))
        print(number, "ok", answers[method], flush=True)
        continue
    fault = struct.unpack(">d", bytes.fromhex(first))[0]
    if fault > 1:
        print("last words", file=sys.stderr, flush=True)
    if fault == 2: os._exit(3)
    while fault == 3 and time.monotonic() < end: pass
    if fault == 4: time.sleep(60)
    if fault == 5: print("hello")
    while fault == 6 and time.monotonic() < end: sys.stdout.write("0" * 1000)
    if fault == 7: rest[0] += "0" * 16
    if fault == 8: rest[0] = "z" * len(rest[0])
    if fault == 9: number = int(number) - 1
    while fault == 10 and time.monotonic() < end: sys.stderr.write("last words" * 100)
    if fault == 11:
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        os._exit(3)
    start = time.process_time()
    while fault == 13 and time.process_time() < start + 0.2: pass
    if fault == 14: time.sleep(0.3)
    print(number, *(["error", "ValueError: no"] if fault == 12 else ["ok", rest[0]]), flush=True)
"""
MIRROR = "it's{rate}"


def python(source):
    return "exec:" + shlex.join([sys.executable, "-I", "-S", "-c", source])


def cdf(rate, x=(1.5,), **more):
    return Call(MIRROR, "cdf", {"rate": rate}, np.array(x), **more)


def run(script, folder):
    (path := folder / "reproducer.py").write_text(script, encoding="utf-8")
    return subprocess.run([sys.executable, path], capture_output=True, text=True, timeout=60, cwd=folder)


@pytest.fixture
def mirror():
    target = open_target(TargetSpec(python(PROGRAM)))
    yield target
    target.close()


@pytest.fixture(scope="module")
def rust(tmp_path_factory):
    if not shutil.which("rustc"):
        pytest.skip("rustc is not installed")
    program = tmp_path_factory.mktemp("rust") / "poisson"
    subprocess.run(["rustc", "-O", "-o", program, ROOT / "examples/rust/poisson.rs"], check=True)
    return "exec:" + shlex.quote(str(program))


@pytest.mark.parametrize("each", [False, True])
def test_floats_come_back_exactly_and_in_shape(mirror, each):
    x = np.array([[np.nan, np.inf, -np.inf], [-0.0, 5e-324, 0.1]])
    got = mirror.call(cdf(1, x, each=each), 10)
    assert got.shape == x.shape and got.tobytes() == x.tobytes()
    assert mirror.call(cdf(1, np.arange(3)), 10).tolist() == [0, 1, 2]
    assert mirror.call(cdf(1, []), 10).shape == (0,)


def test_vectors(mirror):
    def ask(method, **more):
        return mirror.call(Call("table", method, {"alpha": [2.0, 3.0]}, **more), 10).tolist()

    assert ask("mean") == [2, 3]
    assert ask("covariance") == [[2, 3], [2, 3]]
    assert ask("logpdf", x=np.array([[0.25, 0.75], [0.5, 0.5]])) == [0.25, 0.5]
    assert ask("sample", size=3, repeats=2, seeds=(1, 2)) == [[2, 3]] * 12


@pytest.mark.parametrize(
    ("fault", "kind", "message"),
    [
        (2, Crashed, "exited with status 3"),
        (3, Stalled, "CPU time"),
        (4, Stalled, "asleep"),
        (5, Crashed, "answered 'hello'"),
        (6, Crashed, "passed the limit of 4112 bytes"),
        (7, Crashed, "32 characters"),
        (8, Crashed, "not all hex"),
        (9, Crashed, "answered '0 ok"),
        (10, Stalled, "no answer"),
        (11, (Crashed, Stalled), "status 3|asleep"),
    ],
)
def test_a_fault_is_named_and_the_next_call_works(mirror, monkeypatch, fault, kind, message):
    if message == "asleep":
        monkeypatch.setattr("distcheck.targets.process.IDLE_SECONDS", 0.5)
    with pytest.raises(kind, match=message) as caught:
        mirror.call(cdf(fault), 0.5)
    assert "last words" in str(caught.value) and str(caught.value).count("its stderr ends") == 1
    assert mirror.call(cdf(1), 10).tolist() == [1.5]


def test_many_tiny_calls_share_few_readings_of_the_cpu_time(mirror, monkeypatch):
    readings, read = [], psutil.Process.cpu_times
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda process: readings.append(1) or read(process))
    waiting, answers = [cdf(1, [point]) for point in range(200)], []
    while len(answers) < len(waiting):
        answers += mirror.call_each(waiting[len(answers) :], 10)
    assert [answer.item() for answer, _ in answers] == list(range(200))
    assert len(readings) < 200  # There are about two, unless the machine is so busy that no call is short.


def test_many_calls_go_on_after_a_refusal_and_end_at_a_stall(mirror):
    mirror.call(cdf(1), 10)
    (refusal, _), (stall, seconds) = mirror.call_each([cdf(12), cdf(3), cdf(1)], 0.2)
    assert isinstance(refusal, Raised) and isinstance(stall, Stalled) and seconds == 0.2


def test_a_long_call_is_timed_by_the_cpu_and_not_by_its_sleep(mirror):
    mirror.call(cdf(13), 10)
    assert 0.15 < mirror.seconds < 0.3
    mirror.call(cdf(14), 10)
    assert mirror.seconds < 0.1


@pytest.mark.parametrize("ending", ["print(1, 'error std::bad_alloc')", "exit('what(): std::bad_alloc')"])
def test_a_failed_allocation_is_told_from_an_exception_and_a_crash(ending):
    greeting = r"print('distcheck 1 it float64\nimplements it Poisson mean\nready', flush=True)"
    target = open_target(TargetSpec(python(f"from sys import exit; {greeting}; input(); {ending}")))
    with pytest.raises(OutOfMemory):
        target.call(Call("it", "mean", {"rate": 1.0}), 10)
    target.close()


def test_a_backslash_escapes_only_where_it_does_not_separate_folders(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr("os.sep", "\\")
        words = protocol.split_command(r"""C:\tools\target.exe "C:\My Files\" \\host\a#1 'b c' """)
    assert words == [r"C:\tools\target.exe", "C:\\My Files\\", r"\\host\a#1", "b c"]
    assert sys.platform == "win32" or protocol.split_command(r"my\ program") == ["my program"]


def test_an_error_answer_keeps_the_program(mirror):
    children = psutil.Process().children()
    with pytest.raises(Raised, match=r"^ValueError: no$"):
        mirror.call(cdf(12), 10)
    with pytest.raises(Unsupported):
        mirror.call(Call(MIRROR, "kl", {"rate": 1}, other={"rate": 2}), 10)
    assert mirror.call(cdf(1), 10).tolist() == [1.5]
    assert psutil.Process().children() == children


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("exec:", {}, "needs a command"),
        ("exec:'open", {}, "no closing quotation"),
        ("exec:./no-such-program", {}, "cannot run ./no-such-program"),
        (python("raise SystemExit('no licence')"), {}, "status 1; its stderr ends: no licence"),
        (python("print('hello', flush=True); input()"), {}, "began with 'hello'"),
        (python("print('x' * 10**6, end='')"), {}, "passed the limit of 4096 bytes"),
        (python("print('distcheck 1 a float64\\nready')"), {}, "has no line 'implements"),
        (python(PROGRAM.replace("Dirichlet", "Dirichelt")), {}, "did you mean 'Dirichlet'"),
        (python(PROGRAM), {"dtype": "float32"}, "--dtype float32 does not apply"),
        (python(PROGRAM), {"device": "cuda"}, "--device cuda does not apply"),
        (python(PROGRAM), {"python": sys.executable}, "--python does not apply"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_program_that_cannot_be_audited_is_explained_and_ended(source, options, message):
    children = psutil.Process().children()
    with pytest.raises(UsageError, match=message):
        open_target(TargetSpec(source, **options))
    assert set(psutil.Process().children()) <= set(children)


def test_a_silent_program_is_given_up(monkeypatch):
    monkeypatch.setattr(protocol, "START_SECONDS", 0.5)
    monkeypatch.setattr("distcheck.targets.process.IDLE_SECONDS", 0.5)
    with pytest.raises(UsageError, match="no answer after"):
        open_target(TargetSpec(python("input()")))


@pytest.mark.parametrize(("high", "status"), [(4, 0), (3, 1)])
def test_reproducer_judges_the_claim(mirror, tmp_path, high, status):
    draws = Call("table", "sample", {"alpha": [2.0, 3.0]}, size=3, repeats=2, seeds=(1, 2))
    calls = {"got": cdf(1, [[0.5, 1], [2, 3]], each=True), "x": draws}
    claim = Claim(calls, "got[0, 1] + np.mean(x[:, 1])", 0, high)
    language, script = mirror.reproducer(claim, "coding: rot13\n'''\"\"\"\rraise SystemExit(9)\0")
    result = run(script, tmp_path)
    assert (language, result.returncode) == ("python", status)
    assert "observed: 4.0" in result.stdout


@pytest.mark.parametrize(("fault", "status"), [(1, 0), (2, 1), (3, 1), (5, 1), (6, 1), (7, 1), (12, 1)])
def test_reproducer_fails_while_the_program_does(mirror, tmp_path, fault, status):
    claim = Claim({"got": cdf(fault)}, seconds=0 if fault == 3 else 30)
    assert run(mirror.reproducer(claim, "")[1], tmp_path).returncode == status


def test_rust_example_is_right_at_a_small_rate(rust):
    target = open_target(TargetSpec(rust))
    call = Call("poisson", "sample", {"rate": 3.5}, size=2**16, seeds=(1, 2, 1))
    first, second, again = target.call(call, 10).reshape(3, -1)
    target.close()
    assert np.array_equal(first, again) and not np.array_equal(first, second)
    assert first.mean() == pytest.approx(3.5, abs=0.06)  # 8 standard errors
    assert target.show(call) == "poisson(rate=3.5).sample(65536, seed=1)"


def test_audit_finds_where_the_rust_example_breaks(rust, tmp_path):
    """It speaks version 1 of the protocol, as does the program above."""
    report = distcheck.audit(rust, profile="quick", checks=["sampling"], jobs=1)
    [finding] = [each for each in report.findings if each.severity == "error" and not each.cause]
    assert (finding.method, finding.kind) == ("sample", "biased")
    assert 735 <= float(re.search(r"rate from (\S+) to", finding.reach)[1]) <= 765
    result = run(finding.reproducer, tmp_path)
    assert result.returncode == 1 and "observed" in result.stdout
