from dataclasses import replace

import pytest

from distcheck.model.profiles import PROFILES
from distcheck.table import caller, sampler

# Most tests plant a fault that shows at every case, and would gain nothing from a search over the range.
PROFILES["small"] = replace(PROFILES["quick"], name="small", cover=8)


@pytest.fixture
def short_waits(monkeypatch):
    """A call counts as hung after 1.5 seconds, or after 5 if it is the first, which may import a library."""
    for module in (caller, sampler):
        monkeypatch.setattr(module, "PATIENT_LIMIT", 1.5)
    monkeypatch.setattr(caller, "FIRST_LIMIT", 5.0)
