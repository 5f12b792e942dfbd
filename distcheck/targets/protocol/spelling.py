"""Writes a call into a user's program as text, for reports. None of this text is ever run.

In its greeting, a program may say how a call is spelt in its own language, with a template such as
"gamma_cdf({x}, {shape}, {rate})". A call that has no such template is shown in a neutral notation, such as
"Gamma(shape=2.0, rate=1.0).cdf([0.5])".
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from distcheck.errors import unknown
from distcheck.libraries.templates import fill
from distcheck.model.calls import Call
from distcheck.model.methods import METHODS
from distcheck.targets.protocol.calls import OTHER, Layout, values_of
from distcheck.targets.source import LEADING_ENTRIES, SHOWN_ENTRIES, abridged


def validated_template(template: str, method: str, parameters: Collection[str]) -> str:
    """The template as it is. Raises UsageError if a name in braces means nothing in this method."""
    allowed = [*parameters]
    if method == "sample":
        allowed += ["seed", "size"]
    elif method == "kl":
        allowed += [OTHER + name for name in parameters]
    elif METHODS[method].role != "statistic":
        allowed += ["x"]
    for name in re.findall(r"\{([A-Za-z_]\w*)\}", template):
        if name not in allowed:
            raise unknown("placeholder", name, allowed or ["none"])
    return template


def in_own_language(template: str, layout: Layout, call: Call) -> str:
    """The call, filled into the program's template. An array is given as its entries, with no brackets."""
    texts = {name: _entries(value, whole=name in layout.whole) for name, value in values_of(call).items()}
    if call.method == "sample":
        text = fill(template, **texts, size=str(call.size), seed=str(call.seeds[0] if call.seeds else 0))
        return text + (f" (for each seed in {_listed(map(str, call.seeds))})" if len(call.seeds) > 1 else "")
    if call.x is None:
        return fill(template, **texts)
    rows = call.x.reshape(-1, *layout.event_shape(call))
    # One point more than can be shown is enough for `_listed` to see that the list must be cut short.
    points = [_entries(row, whole=call.x.dtype.kind == "i") for row in rows[: SHOWN_ENTRIES + 1]]
    if len(points) == 1:
        return fill(template, **texts, x=points[0])
    points = [f"({point})" for point in points] if rows.ndim > 1 else points
    return f"{fill(template, **texts, x='x')} (for each x in {_listed(points)})"


def in_neutral_notation(word: str, call: Call) -> str:
    """The call as a method of an object. `word` is the program's name for the method."""
    if call.method == "sample":
        argument = f"{call.size}, seed={call.seeds[0] if call.seeds else 0}"
    elif call.method == "kl":
        argument = _object(call.implementation, call.other)
    else:
        argument = "" if call.x is None else abridged(call.x)
    return f"{_object(call.implementation, call.inputs)}.{word}({argument})"


def _object(name: str, params: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={abridged(value)}' for key, value in params.items())})"


def _entries(value: Any, whole: bool) -> str:
    """The numbers in a value, with commas between them. If they are `whole`, they have no ".0"."""
    numbers = np.asarray(value, dtype=float).ravel().tolist()
    return ", ".join(str(int(v)) if whole and v.is_integer() else repr(v) for v in numbers)


def _listed(texts: Iterable[str]) -> str:
    entries = list(texts)
    return ", ".join(entries if len(entries) <= SHOWN_ENTRIES else [*entries[:LEADING_ENTRIES], "..."])
