import contextlib
import re
import subprocess
import sys

import pytest
from front_project import essence, python, saved

SUITE = "import distcheck\ntest_waits = distcheck.suite('waits.py')\n"
DEATH = """
import os, pytest

@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    if "Right-sampling.fit" in item.name:
        os._exit(1)
"""


def run_pytest(folder, *words):
    return python("-m", "pytest", "-q", "-p", "no:cacheprovider", *words, cwd=folder)


@pytest.fixture
def suite(project):
    (project / "test_waits.py").write_text(SUITE)
    return project


def test_items_fail_on_new_errors_and_workers_give_the_command_lines_report(suite, cli):
    ran = run_pytest(suite, "-n", "2", "-rfs", "--distcheck-seed=random", "--testrunuid=nightly-42")
    merged = saved(suite / "reports/latest")
    cli("audit", "waits.py", "--seed", merged["seed"], "--out", "cli")
    assert essence(merged) == essence(saved("cli")) and not merged["partial"]
    assert merged["false_alarm_bound"] == pytest.approx(saved("cli")["false_alarm_bound"], abs=0)

    statuses = [result["status"] for result in merged["results"]]
    failed = {f"{r['implementation']}-{r['check']}" for r in merged["results"] if r["status"] == "fail"}
    assert ran.returncode == 1 and set(re.findall(r"FAILED \S+\[(.+?)\]", ran.stdout)) == failed
    assert f"{statuses.count('pass') + statuses.count('warn')} passed" in ran.stdout.splitlines()[-1]
    assert "To reproduce it" in ran.stdout


def test_known_findings_pass_and_k_selects(suite, cli):
    cli("baseline", "write", "waits.py")
    ran = run_pytest(suite, "-k", "Wrong", "--distcheck-baseline=distcheck-baseline.json")
    report = saved(suite / "reports/latest")
    assert ran.returncode == 0 and not report["partial"]
    assert {result["implementation"] for result in report["results"]} == {"Wrong"}


def test_the_advice_of_pytest_leads_to_a_baseline_when_only_a_suite_names_the_target(project, cli):
    options = "', checks='accuracy.statistics', baseline='known.json')"
    (project / "test_waits.py").write_text(SUITE.replace("')", options))
    command = "distcheck baseline write reports/latest/report.json"
    (project / "known.json").write_text('{"format": 3, "known": []}')
    assert f"To accept what was found: {command} --baseline known.json" in run_pytest(project).stdout
    ran = cli("baseline", "write")
    assert ran.status == 0 and "known.json: 2 known findings" in ran.out
    assert cli("audit", "waits.py", "--check", "accuracy.statistics", "--baseline", "known.json").status == 0


def test_a_run_that_stops_early_is_partial(suite):
    run_pytest(suite, "-x", "-k", "Wrong")
    report = saved(suite / "reports/latest")
    assert report["partial"] and "The run stopped before" in report["problems"][0]


def test_misuse_is_a_message_and_not_a_traceback(project):
    (project / "test_none.py").write_text("import distcheck\ntest_none = distcheck.suite()\n")
    (project / "test_typo.py").write_text(SUITE.replace("')", "', checks='samplng')"))
    (project / "test_absent.py").write_text(SUITE.replace("')", "', baseline='known.json')"))
    ran = run_pytest(project)
    assert ran.returncode == 2 and "pytest_suite.py" not in ran.stdout
    assert "this suite has no target" in ran.stdout and "did you mean 'sampling'" in ran.stdout
    assert "`pytest --distcheck-baseline=` and then `distcheck baseline write reports/" in ran.stdout


def test_a_project_without_a_suite_pays_nothing(project):
    (project / "test_plain.py").write_text(
        "import sys\n"
        "def test_plain():\n"
        "    ours = {name for name in sys.modules if name.startswith('distcheck')}\n"
        "    assert all('distcheck.frontends.pytest.plugin'.startswith(name) for name in ours)\n"
    )
    assert run_pytest(project).returncode == 0
    assert not (project / "reports").exists()


def test_workers_over_sockets_give_one_report_that_names_what_a_dead_one_lost(suite, tmp_path_factory):
    (suite / "conftest.py").write_text(DEATH)
    with contextlib.ExitStack() as stack:
        options, copies = [], []
        for _ in range(2):
            copies.append(copy := tmp_path_factory.mktemp("machine"))
            for name in ("waits.py", "test_waits.py", "conftest.py", "pyproject.toml"):
                (copy / name).write_bytes((suite / name).read_bytes())
            command = [sys.executable, "-u", "-m", "execnet.script.socketserver", "127.0.0.1:0"]
            server = stack.enter_context(
                subprocess.Popen(command, cwd=copy, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(server.kill)
            port = re.search(r"'127.0.0.1', (\d+)", next(line for line in server.stdout if "Accept" in line))[
                1
            ]
            options += ["--tx", f"socket=127.0.0.1:{port}//chdir={copy}"]
        ran = run_pytest(suite, "--dist=load", "--max-worker-restart=0", *options)

    report = saved(suite / "reports/latest")
    assert ran.returncode == 1 and report["partial"] and report["results"]
    assert "Right-sampling.fit]: its worker died" in report["problems"][0]
    assert (suite / "reports/latest/report.html").exists()
    assert not any((copy / "reports").exists() for copy in copies)


RIGHT = "import distcheck\nfrom waits import Right\ntest_right = distcheck.suite(Right, checks='accuracy')\n"
LIMITED = """
@distcheck.implements("Exponential", limits=[distcheck.limit("rate > 0", "all of it", "sample")])
class Limited(Right):
    pass
"""


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("test_idle = distcheck.suite(Right, checks='normalization')", "this suite judges nothing"),
        ("test_idle = distcheck.suite(Right, checks='gradients')", "this suite judges nothing"),
        ("test_idle = distcheck.suite(Right, families='Poisson')", "this suite judges nothing"),
        (LIMITED + "test_idle = distcheck.suite(Limited, checks='sampling')", "test_idle judged nothing"),
        (LIMITED + "test_gap = distcheck.suite(Limited)", "Gap: Limited sample was not judged"),
    ],
    ids=["it lacks the method", "no check applies", "no family", "no verdict", "a gap"],
)
def test_a_suite_that_judges_nothing_or_has_a_gap_fails_beside_one_that_passes(project, more, said):
    (project / "test_more.py").write_text(RIGHT + more)
    ran = run_pytest(project)
    assert (ran.returncode, said in ran.stdout) == (1, True), ran.stdout


def test_a_run_whose_only_suite_has_no_target_of_its_own_fails_if_it_judges_nothing(project):
    (project / "test_any.py").write_text("import distcheck\ntest_any = distcheck.suite(checks='gradients')\n")
    ran = run_pytest(project, "--distcheck-target=waits.py")
    assert (ran.returncode, "Nothing was judged" in ran.stdout) == (1, True)


def test_a_suite_that_the_user_skips_fails_nothing(project):
    (project / "test_skipped.py").write_text(
        RIGHT + "import pytest\ntest_right = pytest.mark.skip(test_right)"
    )
    ran = run_pytest(project)
    assert (ran.returncode, "3 skipped" in ran.stdout) == (0, True), ran.stdout


def test_a_suite_works_inside_a_test_class(project):
    (project / "test_class.py").write_text(RIGHT.replace("test_right", "class TestWaits:\n    test_right"))
    ran = run_pytest(project)
    assert (ran.returncode, "1 passed" in ran.stdout) == (0, True), ran.stdout


@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_broken_import_leaves_no_stale_result(project, workers):
    (project / "test_right.py").write_text(RIGHT)
    assert run_pytest(project).returncode == 0 and saved("reports/latest")
    (project / "waits.py").write_text("import absent_module")
    assert run_pytest(project, "-n", workers).returncode != 0
    assert not list((project / "reports/latest").iterdir())
