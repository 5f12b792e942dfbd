import pytest
from front_project import python, saved

import distcheck


def test_a_local_class_is_audited_in_this_process(project):
    @distcheck.implements("Poisson")
    class Counts:
        def __init__(self, rate):
            self.rate = rate

        def variance(self):
            return self.rate**0.5

    report = distcheck.audit(Counts, profile="quick", seed=3, jobs=2, out=project / "out")
    assert not report.ok and not report.targets[0].isolated
    assert {finding.method for finding in report.findings} == {"variance"}
    assert report.command == "distcheck.audit(Counts, profile='quick', seed=3)"
    assert saved(project / "out")["seed"] == 3


def test_a_pool_works_from_a_script_with_no_main_guard(project):
    (project / "script.py").write_text(
        "import distcheck, waits\n"
        "print(repr(distcheck.audit(waits.Right, profile='quick', checks='moments', jobs=2)))\n"
    )
    ran = python("script.py", cwd=project)
    assert (ran.stderr, ran.stdout.count("<Report"), "no errors" in ran.stdout) == ("", 1, True)


def test_misuse_raises_a_usage_error():
    with pytest.raises(distcheck.UsageError, match="nothing to audit"):
        distcheck.audit()
    with pytest.raises(distcheck.UsageError, match="did you mean 'quick'"):
        distcheck.audit("scipy", profile="quik")
