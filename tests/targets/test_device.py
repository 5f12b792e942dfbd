"""What a device does is not blamed on a call.

To distcheck, "cpu:0" is a device like any other. There, the target brings about what a GPU does by itself.
"""

import pytest

import distcheck
from distcheck.engine.options import Options
from distcheck.engine.pool import default_jobs

WAIT = """
import time
import torch
import distcheck

def break_down(*args, **more):
    torch.as_tensor = break_down
    raise RuntimeError("CUDA error: an illegal memory access was encountered")

def load_kernel(loaded=[]):
    loaded.append(time.process_time() + 2)
    while time.process_time() < loaded[0]:
        pass

@distcheck.implements("Exponential")
class Wait(torch.distributions.Exponential):
    def entropy(self):
        if self.rate.dtype == torch.float32:  # and not while distcheck looks which methods there are
            {}
        return super().entropy()
"""
STICKY = {
    "cpu:0": "break_down()",
    "cuda": "torch.zeros(2, device='cuda')[torch.tensor([5], device='cuda')].cpu()",
}


@pytest.fixture(params=STICKY)
def device(request):
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU that torch can use")
    return request.param


def audit(tmp_path, device, statement):
    (tmp_path / "wait.py").write_text(WAIT.format(statement))
    return distcheck.audit(tmp_path / "wait.py", checks="accuracy.statistics", profile="quick", device=device)


def statuses(report):
    return {account.method: account.status for account in report.methods}


def test_one_job_has_a_device_to_itself():
    assert default_jobs({}, Options(device="cuda")) == 1


def test_torch_error_that_sticks_is_blamed_on_its_own_method_alone(device, tmp_path):
    report = audit(tmp_path, device, STICKY[device])
    assert {(finding.method, finding.kind) for finding in report.failures} == {("entropy", "crash")}
    assert {statuses(report)[method] for method in ("mean", "mode", "variance")} == {"judged"}


def test_torch_out_of_device_memory_is_a_gap_and_no_finding(device, tmp_path):
    report = audit(tmp_path, device, "torch.empty(2**55, device=self.rate.device)")
    assert not report.failures and [gap.method for gap in report.gaps] == ["entropy"]
    assert "the device ran out of memory" in str(report)


def test_torch_loading_a_kernel_late_is_no_hang(device, tmp_path):
    report = audit(tmp_path, device, "self.rate > 1e7 and load_kernel()")
    assert not [finding for finding in report.findings if finding.kind == "hang"]
    assert statuses(report)["entropy"] == "judged" and "too much time" not in str(report.results[0].reason)
