import json
import math

import pytest
from front_project import FIXTURES, MENDED, saved
from msgspec.structs import replace

from distcheck import UsageError
from distcheck.frontends.baseline import file as baseline
from distcheck.model.known import entry_key

FROZEN = (FIXTURES / "baseline-1.json").read_text(encoding="utf-8")


def test_a_fault_is_recorded_then_known_then_fixed_then_pruned(cli, project):
    audit = ("waits.py", "--baseline", "known.json")
    path = project / "known.json"
    assert cli("baseline", "write", *audit).status == 0
    written = path.read_bytes()
    assert ("waits.py", "Wrong", "float64", "mean", "wrong", "ordinary") in map(
        entry_key, baseline.load(path)
    )

    ran = cli("audit", *audit)
    assert (ran.status, "no new errors" in ran.out, "Fixed" in ran.out) == (0, True, False)
    findings = [finding for result in saved("reports/latest")["results"] for finding in result["findings"]]
    assert findings and all(finding["known"] for finding in findings)
    assert cli("baseline", "write", "reports/latest/report.json", "--baseline", path).status == 0
    assert path.read_bytes() == written

    (project / "waits.py").write_text(MENDED)
    assert "Fixed: Wrong mean" in cli("audit", *audit).out
    assert path.read_bytes() == written
    assert "fixed: Wrong mean" in cli("baseline", "prune", *audit).out
    assert "mean" not in {entry.method for entry in baseline.load(path)}


def test_notes_and_entries_outside_a_subset_survive(cli, project):
    path = project / "distcheck-baseline.json"
    path.write_text(FROZEN, encoding="utf-8")
    others = baseline.load(path)
    cli("baseline", "write", "waits.py")
    noted = [replace(entry, note=entry.note or "mine ✓") for entry in baseline.load(path)]
    baseline.save(path, noted)
    assert len(noted) > len(others)
    for action in ("write", "prune"):
        for subset in ((), ("--check", "support")):
            assert cli("baseline", action, "waits.py", *subset).status == 0
            assert baseline.load(path) == noted


def test_a_run_without_the_baseline_cannot_prune_it(cli, project):
    (project / "distcheck-baseline.json").write_text(FROZEN, encoding="utf-8")
    cli("audit", "waits.py", "--check", "support")
    ran = cli("baseline", "prune", "reports/latest")
    assert ran.status == 2 and "only a run with --baseline" in ran.err


def test_the_first_format_always_loads_whole(tmp_path):
    entries = baseline.load(FIXTURES / "baseline-1.json")
    assert entries[0].at == {"low": -math.inf, "n": 10, "rate": 2.0}
    assert [type(value) for value in entries[0].at.values()] == [float, int, float]
    baseline.save(tmp_path / "again.json", reversed(entries))
    again = json.loads((tmp_path / "again.json").read_text(encoding="utf-8"))
    assert again["format"] == 3 and baseline.load(tmp_path / "again.json") == entries
    for old, new in zip(json.loads(FROZEN)["known"], again["known"], strict=True):
        assert old.items() <= new.items()


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "b.json").write_bytes(FROZEN.replace("\n", "\r\n").encode("utf-8-sig"))
    assert baseline.load(tmp_path / "b.json") == baseline.load(FIXTURES / "baseline-1.json")


def twice():
    first = json.loads(FROZEN)["known"][0]
    return json.dumps({"format": 1, "known": [first, first | {"note": "other"}]})


DAMAGED = {
    "not valid JSON.*line": FROZEN[:200].encode(),
    "nested too deeply": b"[" * 200_000,
    "save it as UTF-8": FROZEN.encode("utf-16"),
    "entry 1: unknown key 'notes': did you mean 'note'": FROZEN.replace('"note"', '"notes"').encode(),
    "entry 1: Invalid enum value 'wrng'": FROZEN.replace('"wrong"', '"wrng"').encode(),
    "entry 2: unknown method 'Sampel'": FROZEN.replace('"sample"', '"Sampel"').encode(),
    "entry 2 repeats": twice().encode(),
    "format 4, not 3: upgrade": b'{"format": 4}',
    "entry 1: its witnesses None": FROZEN.replace('"note"', '"extents": {}, "note"').encode(),
    'keys "format" and "known"': b"[]",
}


@pytest.mark.parametrize("said", DAMAGED)
def test_a_damaged_file_is_named_and_left_alone(cli, project, said):
    path = project / "known.json"
    path.write_bytes(DAMAGED[said])
    with pytest.raises(UsageError, match=said):
        baseline.load(path)
    ran = cli("baseline", "write", "waits.py", "--baseline", "known.json")
    assert (ran.status, "known.json" in ran.err, path.read_bytes()) == (2, True, DAMAGED[said])


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.json").open("wb") as stream:
        stream.truncate(baseline.SIZE_LIMIT + 1)
    with pytest.raises(UsageError, match="limit of 32 MB"):
        baseline.load(tmp_path / "big.json")
