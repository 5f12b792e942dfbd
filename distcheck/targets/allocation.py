"""Recognizes an allocation that failed, and spares the system's allocator needless work."""

import functools

ALLOCATION_FAILURES = (
    "array is too big",
    "maximum allowed size exceeded",
    "can't allocate memory",
    "cannot allocate",
    "could not allocate",
    "allocation failed",
    "memory allocation of",
    "out of memory",
    "memoryerror",
    "resource_exhausted",
    "bad_alloc",
    "alloc_failed",
)
"""Few runtimes have a type of error for a failed allocation, so the wording has to tell."""
KEPT_BYTES = 48 * 2**20


def is_allocation_failure(error: BaseException | str) -> bool:
    return isinstance(error, MemoryError) or any(words in str(error).lower() for words in ALLOCATION_FAILURES)


@functools.cache
def keep_freed_memory() -> None:
    """Have the C library reuse the memory of one sample for the next.

    By default glibc hands a large block back to the system, which then has to clear fresh pages for the next
    array. Once it has freed a block of some size, it keeps up to twice as much. Elsewhere this does nothing.
    """
    bytes(KEPT_BYTES // 2)
