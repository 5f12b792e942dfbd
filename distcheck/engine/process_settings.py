"""Settings of the auditing process that hold only while distcheck is at work."""

import contextlib
import gc
import os
import tempfile
from collections.abc import Iterator, Mapping

GC_THRESHOLDS = 100_000, 5, 10


@contextlib.contextmanager
def default_environment(values: Mapping[str, str]) -> Iterator[None]:
    added = {name: value for name, value in values.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


@contextlib.contextmanager
def own_environment() -> Iterator[None]:
    """For processes of ours: no idle BLAS threads, and no .hypothesis folder in the user's directory."""
    with (
        tempfile.TemporaryDirectory(prefix="distcheck-", ignore_cleanup_errors=True) as scratch,
        default_environment({"OPENBLAS_NUM_THREADS": "1", "HYPOTHESIS_STORAGE_DIRECTORY": scratch}),
    ):
        yield


@contextlib.contextmanager
def seldom_collecting() -> Iterator[None]:
    """An audit makes millions of small objects and few cycles, so that frequent collections are wasted."""
    thresholds = gc.get_threshold()
    gc.set_threshold(*GC_THRESHOLDS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
