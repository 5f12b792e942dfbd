"""Tells from the wording of an error that an allocation failed, since few runtimes have a type for that."""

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


def is_allocation_failure(error: BaseException | str) -> bool:
    return isinstance(error, MemoryError) or any(words in str(error).lower() for words in ALLOCATION_FAILURES)
