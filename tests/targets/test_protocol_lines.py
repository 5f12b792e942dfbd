"""The parser alone: whatever bytes arrive, the outcome is one that the caller handles."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from distcheck.catalog import FAMILIES
from distcheck.errors import UsageError
from distcheck.model.calls import CallFailed, Raised, Unsupported
from distcheck.model.methods import METHODS
from distcheck.targets.protocol.greeting import GREETING_LINES, read_greeting
from distcheck.targets.protocol.lines import TEXT_LIMIT, Nonsense, Request, read_answer

HELLO = b"distcheck 1 mine float64\n"
GREETING = HELLO + b"version lib 1.0 beta\nimplements pois Poisson logpmf sample\nready\n"
SECOND = b"""distcheck 2 mine float64
distribution a pdf sample
parameter a top positive(1, 5)
support a interval(0, top, atoms=[top])
limit a pdf where x > 2 * top or outside: why
accuracy a pdf 1e-3
spell a pdf f({x}, {top})
ready
"""
ANSWER = b"7 ok 3ff8000000000000fff0000000000000\n"

fuzz = settings(max_examples=400, derandomize=True, database=None, deadline=None)


def damaged(original):
    """Noise, or the original with a few spans replaced."""
    words = st.sampled_from([b"", b" ", b"\n", b"\r", b"\0", b"\xff", b"error", *original.split()])
    edit = st.tuples(st.integers(0, len(original)), st.integers(0, 17), words | st.binary(max_size=4))

    def apply(edits):
        text = original
        for start, length, insert in edits:
            text = text[:start] + insert + text[start + length :]
        return text

    return st.lists(edit, max_size=3).map(apply) | st.binary(max_size=40)


@fuzz
@given(damaged(GREETING) | damaged(SECOND))
def test_any_greeting_is_valid_or_refused(text):
    try:
        greeting = read_greeting(io.BytesIO(text))
    except (Nonsense, UsageError, EOFError) as error:
        assert str(error).isprintable()
    else:
        assert greeting.dtype in ("float32", "float64") and greeting.name.isprintable()
        for name, implementation in greeting.implementations.items():
            assert implementation.family in FAMILIES or implementation.support
            assert set(greeting.words[name]) <= set(METHODS)


@fuzz
@given(damaged(ANSWER))
def test_any_answer_is_exact_or_refused(text):
    try:
        answer = read_answer(io.BytesIO(text), 7, 2)
    except (Nonsense, EOFError) as error:
        assert str(error).isprintable()
    else:
        if not isinstance(answer, CallFailed):
            assert answer.shape == (2,)
            assert text.lower().startswith(b"7 ok " + answer.astype(">f8").tobytes().hex().encode())


@fuzz
@given(st.lists(st.integers(0, 2**64 - 1), max_size=5))
def test_every_bit_pattern_survives(bits):
    values = np.array(bits, dtype=np.uint64).view(np.float64)
    field = Request("cdf", "name", (values,), len(bits)).line(1).split(b" ")[3]
    assert read_answer(io.BytesIO(b"1 ok " + field), 1, len(bits)).view(np.uint64).tolist() == bits


def test_greeting_with_windows_line_ends():
    greeting = read_greeting(io.BytesIO(GREETING.replace(b"\n", b"\r\n")))
    assert greeting.versions == {"lib": "1.0 beta"}
    assert greeting.words["pois"] == {"logpdf": "logpmf", "sample": "sample"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"Compiling...\n", "began with 'Compiling...'"),
        (b"distcheck 3 mine float64\n", "version '3'"),
        (HELLO + b"note hello\n", "needs 'distcheck 2'"),
        (b"distcheck 1 mine float46\n", "did you mean 'float64'"),
        (HELLO + b"implements p Poison pdf\n", "did you mean 'Poisson'"),
        (HELLO + b"implements p Poisson varience\n", "did you mean 'variance'"),
        (HELLO + b"implements p Poisson\n", "implements NAME FAMILY METHOD"),
        (HELLO + b"implements p Poisson pdf\n" * 2, "two implementations"),
        (HELLO + b"version a \x1b[31m\n", "control characters"),
        (HELLO + b"version a 1\n" * GREETING_LINES, "not ready after 1000 lines"),
    ],
)
def test_a_wrong_greeting_is_explained(text, message):
    with pytest.raises((Nonsense, UsageError), match=message):
        read_greeting(io.BytesIO(text))


@pytest.mark.parametrize(("status", "kind"), [(b"error", Raised), (b"unsupported", Unsupported)])
def test_refusals(status, kind):
    answer = read_answer(io.BytesIO(b"7 " + status + b" not  today\n"), 7, 2)
    assert type(answer) is kind and str(answer) == "not  today"


def test_a_long_line_is_refused_at_the_limit():
    stream = io.BytesIO(b"7 ok " + b"0" * 10**6)
    with pytest.raises(Nonsense, match="passed the limit"):
        read_answer(stream, 7, 2)
    assert stream.tell() == TEXT_LIMIT + 32
    with pytest.raises(Nonsense, match="passed the limit"):
        read_greeting(stream)
    assert stream.tell() == 2 * TEXT_LIMIT + 32
