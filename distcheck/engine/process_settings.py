"""Settings of the auditing process that hold only while distcheck is at work."""

import contextlib
import gc
import os
import tempfile
from collections.abc import Iterator, Mapping

GC_THRESHOLDS = 200_000, 10, 10
"""For `gc.set_threshold`. The first is the number of new objects after which a collection starts."""


@contextlib.contextmanager
def default_environment(values: Mapping[str, str]) -> Iterator[None]:
    """Set those of the environment variables that are not set already, for the length of the block."""
    added = {name: value for name, value in values.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


@contextlib.contextmanager
def own_environment() -> Iterator[None]:
    """Keep our processes from starting idle BLAS threads, or leaving a .hypothesis folder behind."""
    with (
        tempfile.TemporaryDirectory(prefix="distcheck-", ignore_cleanup_errors=True) as scratch,
        default_environment({"OPENBLAS_NUM_THREADS": "1", "HYPOTHESIS_STORAGE_DIRECTORY": scratch}),
    ):
        yield


@contextlib.contextmanager
def seldom_collecting() -> Iterator[None]:
    """Collect garbage seldom, since an audit makes millions of small objects and few cycles."""
    thresholds = gc.get_threshold()
    gc.set_threshold(*GC_THRESHOLDS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
