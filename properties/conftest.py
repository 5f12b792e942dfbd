"""Run this folder with `pytest properties --distcheck-target=mine.py`.

For SciPy or NumPy add `--distcheck-family=catalog`, since baseline.json holds the faults of those families.
"""

from pathlib import Path

from hypothesis import Phase, settings

EXAMPLES = {"quick": 10, "default": 50, "deep": 1000}


def pytest_configure(config):
    if config.option.distcheck_baseline is None:
        config.option.distcheck_baseline = str(Path(__file__).with_name("baseline.json"))
    examples = EXAMPLES.get(config.option.distcheck_profile, EXAMPLES["default"])
    # As in an audit, every run tries the same cases unless it is given another seed.
    steady = config.option.distcheck_seed is None
    phases = (
        Phase.explicit,
        Phase.generate,
        Phase.shrink,
    )  # explaining a failure would take hundreds of calls more
    settings.register_profile(
        "properties", max_examples=examples, derandomize=steady, database=None, phases=phases
    )
    settings.load_profile("properties")
