import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from front_project import FIXTURES, MENDED, WAITS, ended, essence, python, saved, wait_until

STUCK = """
import pathlib, time
import distcheck

@distcheck.implements("Normal")
class Stuck:
    def __init__(self, mu, sigma):
        self.mu, self.sigma = mu, sigma
    def mean(self):
        return self.mu
    def sample(self, n, rng):
        if n > 1000:
            pathlib.Path("stuck").touch()
            time.sleep(120)
        return rng.normal(self.mu, self.sigma, n)
"""


def test_errors_lead_the_summary_and_give_status_1(cli):
    ran = cli("audit", "waits.py")
    lines = ran.out.splitlines()
    assert (ran.status, ran.err) == (1, "")
    assert lines[0] == "error Wrong mean: wrong"
    assert lines[-1] == f"Report: {os.path.join('reports', 'latest', 'report.html')}"
    report = saved("reports/latest")
    assert report["schema"] == 1 and 0 < report["false_alarm_bound"] <= 1e-6
    assert {result["implementation"] for result in report["results"] if result["status"] == "fail"} == {
        "Wrong"
    }


def test_the_recorded_command_repeats_the_run(cli):
    ran = cli("audit", "--seed", "random", "waits.py", "--check", "moments", "--exit-zero", "--out", "a")
    first = saved("a")
    words = shlex.split(first["command"])
    assert ran.status == 0 and str(first["seed"]) in words and "--out" not in words
    assert cli(*words[1:], "--out", "b").status == 1
    assert essence(saved("b")) == essence(first)


def test_a_pool_and_shards_give_the_findings_of_one_process(cli, project):
    cli("audit", "waits.py", "--out", "one")
    whole = saved("one")
    (project / "random.py").write_text("# A user's module, which must not pass for the standard one.")
    assert python("-Pm", "distcheck", "audit", "waits.py", "-j2", "--out", "two", cwd=project).stderr == ""
    (project / "random.py").unlink()
    assert essence(saved("two")) == essence(whole)
    assert not (project / ".hypothesis").exists()

    for index in (1, 2, 3):
        cli("audit", "waits.py", "--shard", f"{index}/3", "--out", f"s{index}")
    assert cli("merge", "s3", "s1/report.json", "s2", "--out", "merged").status == 1
    merged = saved("merged")
    assert essence(merged) == essence(whole)
    assert merged | {"results": None} == whole | {"results": None}

    (project / "other.json").write_text(json.dumps(saved("s3") | {"seed": 5}))
    for reports, said in {
        ("s1", "s3"): "missing shard 2/3",
        ("s1", "s2", "s2", "s3"): "shard 2/3 is given more than once",
        ("s1", "s2", "other.json"): "differ in the seed (0 and 5)",
        ("one",): "not the report of a shard",
    }.items():
        ran = cli("merge", *reports)
        assert ran.status == 2 and said in ran.err


def test_diff_says_what_was_fixed_and_what_broke(cli, project):
    cli("audit", "waits.py", "--out", "old")
    (project / "waits.py").write_text(MENDED)
    assert cli("audit", "waits.py", "--out", "new").status == 0
    forward, back = cli("diff", "old", "new"), cli("diff", "new", "old")
    assert (forward.status, back.status) == (0, 1)
    assert "error Wrong mean: wrong" in forward.out.partition("\nFixed: ")[2]
    assert "error Wrong mean: wrong" in back.out.partition("\nBroken: ")[2]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("adit", "did you mean 'audit'"),
        ("audit", "nothing to audit"),
        ("audit scipi", "did you mean 'scipy'"),
        ("audit waits.py --profil quick", "did you mean '--profile'"),
        ("audit waits.py --family Exponentail", "did you mean 'Exponential'"),
        ("audit waits.py --check samplng", "did you mean 'sampling'"),
        ("audit waits.py --family Poisson", "nothing to check in waits.py for Poisson"),
        ("audit waits.py --seed x", "seed must be"),
        ("audit waits.py -j 0", "jobs must be"),
        ("audit waits.py --shard 3/2", "is not I/N"),
        ("audit waits.py --out waits.py/out", "cannot write to the folder"),
        ("audit waits.py --baseline absent.json", "absent.json does not exist"),
        ("baseline wirte", "did you mean 'write'"),
        ("list familes", "did you mean 'families'"),
        ("report absent.json", "cannot read the report absent.json"),
        ("baseline write", "If your targets are in distcheck.suite, run pytest first"),
    ],
)
def test_misuse_gets_one_line_and_status_2(cli, project, command, said):
    ran = cli(*command.split())
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert said in ran.err and not (project / "reports").exists()


@pytest.mark.skipif(os.name != "posix", reason="makes links")
@pytest.mark.parametrize(("name", "said"), [("n" * 300, "too long"), ("loop", "link")], ids=["long", "loop"])
def test_a_path_that_cannot_exist_gets_one_line(cli, project, name, said):
    for link in ("loop", "loop.py", "loop.json"):
        (project / link).symlink_to(link)
    for command in (
        f"audit {name}.py",
        f"audit waits.py --out {name}",
        f"audit waits.py --baseline {name}.json",
        f"baseline write waits.py --baseline {name}/known.json",
        f"report {FIXTURES / 'report-1.json'} --out {name}",
        f"merge {name}",
    ):
        ran = cli(*command.split())
        assert (ran.status, ran.err.count("\n"), said in ran.err) == (2, 1, True), ran.err


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("1e400", "out of range"),
        ("1" + "0" * 400, "out of range"),
        ("[" * 400 + "]" * 400, "got `array`"),
        ("[" * 10**5 + "]" * 10**5, "nested too deeply"),
        ("[[1], 2]", "neither a vector nor a matrix"),
    ],
    ids=["1e400", "10**400", "deep", "deeper", "ragged"],
)
def test_a_stored_value_that_is_no_number_gets_one_line_and_the_file_stays(cli, project, value, said):
    for fixture, command in (("baseline-2", "baseline write waits.py --baseline"), ("report-1", "report")):
        text = (FIXTURES / f"{fixture}.json").read_text(encoding="utf-8")
        text = re.sub(r'("at": ?\{"\w+": ?)[\d.e+-]+', rf"\g<1>{value}", text, count=1)
        (project / "bad.json").write_text(text, encoding="utf-8")
        ran = cli(*command.split(), "bad.json")
        assert (ran.status, ran.err.count("\n"), said in ran.err) == (2, 1, True), ran.err
        assert (project / "bad.json").read_text(encoding="utf-8") == text


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("words", [["--help"], ["diff", *[FIXTURES / "report-1.json"] * 2]])
def test_a_full_standard_output_gets_one_line(words):
    with open("/dev/full", "w") as full:
        ran = subprocess.run([sys.executable, "-m", "distcheck", *words], stdout=full, stderr=subprocess.PIPE)
    assert ran.returncode == 2
    assert ran.stderr == b"distcheck: cannot write to the standard output: No space left on device\n"


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_baseline_that_cannot_be_written_stays_as_it_was(project):
    import resource

    (project / "known.json").write_text(empty := '{"format": 3, "known": []}')
    words = ["baseline", "write", FIXTURES / "report-1.json", "--baseline", "known.json"]
    before = set(project.iterdir())
    ran = subprocess.run(
        [sys.executable, "-Bm", "distcheck", *words],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8)),
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, ran.stderr) == (2, "distcheck: cannot write known.json: File too large\n")
    assert (project / "known.json").read_text() == empty and set(project.iterdir()) == before


def test_an_audit_that_judges_nothing_is_status_2(cli):
    ran = cli("audit", "waits.py", "--check", "accuracy.quantiles", "--exit-zero")
    assert ran.status == 2 and "nothing was judged" in ran.out and "ppf" in ran.out


def test_a_fault_of_ours_is_status_2_and_keeps_the_rest(cli, monkeypatch):
    from distcheck.engine import unit

    def faulty(work, *rest, real=unit.run_unit):
        return 1 / 0 if work.implementation == "Right" else real(work, *rest)

    monkeypatch.setattr(unit, "run_unit", faulty)
    ran = cli("audit", "waits.py", "--exit-zero")
    report = saved("reports/latest")
    assert ran.status == 2 and "distcheck itself failed" in ran.err and "ZeroDivisionError" in ran.out
    assert report["partial"] and {result["implementation"] for result in report["results"]} == {"Wrong"}


DEADLY = """
import multiprocessing, os, pathlib, time
import distcheck

def die_or_wait(case):
    if multiprocessing.parent_process():
        pathlib.Path("died").touch()
        os._exit(1)
    while not os.path.exists("died"):
        time.sleep(0.05)
    return []

distcheck.check("deadly")(die_or_wait)
"""


def test_a_dead_pool_worker_is_status_2_with_a_partial_report(project):
    (project / "deadly.py").write_text(DEADLY)
    ran = python("-m", "distcheck", "audit", "waits.py", "-j2", "--plugin", "deadly.py", cwd=project)
    assert ran.returncode == 2 and "worker processes died" in ran.stdout, ran.stderr
    assert saved("reports/latest")["partial"]


def test_list_shows_families_checks_and_targets(cli):
    out = cli("list").out
    assert all(name in out for name in ("Gamma(shape, rate)", "Beta-Bernoulli", "sampling.fit", "scipy"))
    assert "Gamma" not in cli("list", "targets").out


def test_help_loads_nothing_heavy(project):
    ran = python("-X", "importtime", "-m", "distcheck", "--help", cwd=project)
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "audit" in ran.stdout and "argparse" in loaded
    assert not loaded & {"numpy", "rich", "msgspec", "hypothesis", "pytest"}


def as_at_a_terminal():
    """A child inherits ignored signals, and a background job ignores SIGINT, as nohup does SIGHUP."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "jobs"), [("SIGINT", 2), ("SIGTERM", 1), ("SIGKILL", 2)])
def test_a_stopped_audit_leaves_no_process_and_keeps_what_was_finished(project, name, jobs):
    (project / "stuck.py").write_text(STUCK)
    # Whichever job gets stuck has first finished one of these two classes, so both have a fault.
    (project / "waits.py").write_text(WAITS.replace("return 1 / self.rate", "return 2 / self.rate"))
    command = [sys.executable, "-m", "distcheck", "audit", "waits.py", "stuck.py", f"-j{jobs}", "--exit-zero"]
    with subprocess.Popen(
        command, start_new_session=True, stderr=subprocess.PIPE, text=True, preexec_fn=as_at_a_terminal
    ) as audit:
        wait_until(lambda: (project / "stuck").exists() or audit.poll() is not None)
        family = psutil.Process(audit.pid).children(recursive=True)
        # Ctrl-C reaches the whole process group.
        (os.killpg if name == "SIGINT" else os.kill)(audit.pid, getattr(signal, name))
        errors = audit.communicate(timeout=120)[1]
    wait_until(lambda: all(map(ended, family)))
    assert family
    if name != "SIGKILL":
        report = saved("reports/latest")
        assert (audit.returncode, errors, report["partial"]) == (2, "", True)
        assert any(result["status"] == "fail" for result in report["results"])


WITH_A_CHILD = """
import pathlib, subprocess, sys
import distcheck

@distcheck.implements("Poisson")
class Parent:
    def __init__(self, rate):
        self.rate = rate
    def mean(self):
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], start_new_session=True)
        pathlib.Path("stuck").touch()
        sum(range(3 * 10**9))
"""
SPINNING = """
import pathlib, sys
print("distcheck 1 spinner float64", "implements spinner Poisson mean", "ready", sep="\\n", flush=True)
sys.stdin.readline()
pathlib.Path("stuck").touch()
sum(range(3 * 10**9))
"""


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("name", ["SIGHUP", "SIGKILL"])
@pytest.mark.parametrize("source", [WITH_A_CHILD, SPINNING], ids=["a child of the target", "a program"])
def test_nothing_outlives_an_audit(project, source, name, jobs):
    (project / "busy.py").write_text(source)
    target = "busy.py" if source is WITH_A_CHILD else f"exec:{shlex.join([sys.executable, 'busy.py'])}"
    command = [sys.executable, "-m", "distcheck", "audit", target, f"-j{jobs}"]
    with subprocess.Popen(command, preexec_fn=as_at_a_terminal) as audit:
        wait_until(lambda: (project / "stuck").exists() or audit.poll() is not None)
        family = psutil.Process(audit.pid).children(recursive=True)
        audit.send_signal(getattr(signal, name))
    try:
        wait_until(lambda: all(map(ended, family)), seconds=20)
    finally:
        for process in family:
            with contextlib.suppress(psutil.Error):
                process.kill()
    assert family


def test_an_audit_that_cannot_start_leaves_no_stale_result(cli, project):
    (project / "waits.py").write_text(MENDED)
    assert cli("audit", "waits.py", "--check", "accuracy").status == 0
    (project / "reports/latest/mine.txt").touch()
    (project / "waits.py").write_text("import absent_module")
    assert cli("audit", "waits.py").status == 2
    assert os.listdir("reports/latest") == ["mine.txt"]


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_diff_reads_reports_near_the_limit_in_a_gigabyte(cli, project):
    import resource

    cli("audit", "waits.py", "--out", "small")
    report = saved("small")
    results = json.dumps(report.pop("results"))[1:-1]
    with Path("large.json").open("w") as stream:
        stream.write(json.dumps(report)[:-1] + ', "results": [' + results)
        while stream.tell() < 245e6:
            stream.write(", " + results.replace('"Wrong"', f'"Wrong{stream.tell()}"'))
        stream.write("]}")
    ran = subprocess.run(
        [sys.executable, "-m", "distcheck", "diff", "large.json", "large.json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
        capture_output=True,
        text=True,
    )
    Path("large.json").unlink()
    assert (ran.returncode, ran.stderr, "Unchanged" in ran.stdout) == (0, "", True)
