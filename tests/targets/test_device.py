"""On a GPU, what the device does is not blamed on a call. These need torch with CUDA."""

import subprocess
import sys

import pytest

import distcheck
from distcheck.engine.options import Options
from distcheck.engine.pool import default_jobs

WAIT = """
import torch
import distcheck

@distcheck.implements("Exponential")
class Wait(torch.distributions.Exponential):
    def entropy(self):
        if self.rate.is_cuda:
            {}
        return super().entropy()
"""
CHECKS = ["accuracy.statistics", "accuracy.points"]


@pytest.fixture(scope="module")
def cuda():
    probe = "import torch; assert torch.cuda.is_available()"
    if subprocess.run([sys.executable, "-c", probe], capture_output=True, check=False).returncode:
        pytest.skip("there is no GPU that torch can use")


def audit(tmp_path, statement):
    (tmp_path / "wait.py").write_text(WAIT.format(statement))
    return distcheck.audit(tmp_path / "wait.py", checks=CHECKS, profile="quick", device="cuda")


def statuses(report):
    return {account.method: account.status for account in report.methods}


def test_one_job_has_a_device_to_itself():
    assert default_jobs({}, Options(device="cuda")) == 1


def test_torch_error_that_sticks_is_blamed_on_its_own_method_alone(cuda, tmp_path):
    report = audit(tmp_path, "torch.zeros(2, device='cuda')[torch.tensor([5], device='cuda')].cpu()")
    assert {(finding.method, finding.kind) for finding in report.failures} == {("entropy", "crash")}
    assert {statuses(report)[method] for method in ("mean", "mode", "variance", "cdf")} == {"judged"}


def test_torch_out_of_device_memory_is_a_gap_and_no_finding(cuda, tmp_path):
    report = audit(tmp_path, "torch.empty(2**42, device='cuda')")
    assert not report.failures
    assert [gap.method for gap in report.gaps] == ["entropy"]
    assert "the device ran out of memory" in str(report)


def test_torch_compiling_a_kernel_late_is_no_hang(cuda, tmp_path):
    # Each new magnitude compiles a new kernel, also at extreme parameters.
    source = "f'template <typename T> T f(T x) {{ return x + {float(self.rate.log10().nan_to_num())}; }}'"
    report = audit(tmp_path, f"torch.cuda.jiterator._create_jit_fn({source})(self.rate)")
    assert not [finding for finding in report.findings if finding.kind in ("hang", "crash", "exception")]
    assert statuses(report)["entropy"] == "judged"
