"""Writes a reproducer in Python for a program that speaks the line protocol. It needs only NumPy.

The script opens with a *launcher*, which is source that starts the program and defines `ask` to send it one
request. Each call of the claim is then described as if it were a call of `ask` in a Python library, so that
the writer of Python reproducers can do the rest.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from distcheck.model.calls import Call, Claim
from distcheck.model.implementation import Implementation, Runtime
from distcheck.targets.protocol.calls import Layout, values_of
from distcheck.targets.protocol.lines import DIGITS, TEXT_LIMIT
from distcheck.targets.python.reproducer import reproducer

LAUNCH_SECONDS = 2
"""The time that a reproducer allows for starting the program, on top of that for its calls."""

START = """\
import atexit, itertools, subprocess

{preparation}program = subprocess.Popen({command}, stdin=subprocess.PIPE, stdout=subprocess.PIPE{options})
atexit.register(program.kill)
{deadline}while (greeting := program.stdout.readline()).strip() != b"ready":
    assert greeting, "the program did not start"
numbers = itertools.count(1)


def ask(request, shape, *arrays):
    number, count = next(numbers), int(np.prod(shape))
    fields = [np.asarray(array, ">f8").tobytes().hex() for array in arrays]
    program.stdin.write(" ".join([str(number), request, *fields]).encode() + b"\\n")
    program.stdin.flush()
    answer = program.stdout.readline({digits} * count + {text_limit}).decode()
    assert answer.split()[:2] == [str(number), "ok"], f"the answer was {{answer[:200]!r}}"
    return np.frombuffer(bytes.fromhex(answer.partition("ok")[2]), ">f8").astype(float).reshape(shape)
"""

SERVER = """\
import pathlib, tempfile

folder = tempfile.TemporaryDirectory()
server = pathlib.Path(folder.name, {name!r})
server.write_text(r'''{source}''')
"""

DEADLINE = """\
import os, threading

timer = threading.Timer({0}, lambda: (print("no answer in {0} s", flush=True), program.kill(), os._exit(1)))
timer.daemon = True
timer.start()
"""


def launcher(command: Sequence[str], directory: str, seconds: float | None) -> str:
    """Source that starts a user's program as the audit did."""
    return _start(
        preparation="", command=ascii(list(command)), options=f", cwd={directory!a}", seconds=seconds
    )


def server_launcher(command: Sequence[str], name: str, source: str, seconds: float | None) -> str:
    """Source that writes a library's server, whose code is `source`, to a temporary file and starts it."""
    preparation = SERVER.format(name=name, source=source)
    return _start(preparation, command=f"[*{list(command)}, server]", options="", seconds=seconds)


def _start(preparation: str, command: str, options: str, seconds: float | None) -> str:
    deadline = "" if seconds is None else DEADLINE.format(math.ceil(seconds + LAUNCH_SECONDS))
    parts = {"preparation": preparation, "command": command, "options": options, "deadline": deadline}
    return START.format(**parts, digits=DIGITS, text_limit=TEXT_LIMIT)


def record_for(setup: str, layout: Layout, call: Call, method: str, inputs: Sequence[str]) -> Implementation:
    """An implementation with a template for this one call, as if the program were a Python library.

    `setup` is the launcher, `method` is the program's word for the method, and `inputs` names the parameters
    that it takes.
    """

    def ask(word: str, shape: tuple[int, ...] | str, names: Sequence[str]) -> str:
        request = ascii(f"{word} {call.implementation}").replace("{", r"\x7b")  # A brace is no placeholder.
        return f"ask({', '.join([request, str(shape), *(f'{{{name}}}' for name in names)])})"

    shape = layout.answer_shape(call)
    if call.method == "sample":
        template = ask(method, (call.size, *shape[1:]), [*inputs, "size"])
    elif call.x is None:
        template = ask(method, shape, inputs)
    elif call.vectors and not call.each:  # A claim may call a density at any number of points.
        template = ask(method, "len({x})", [*inputs, "x"])
    else:
        template = ask(method, () if call.each else shape, [*inputs, "x"])
    runtime = Runtime(setup, seed=ask("seed", (0,), ["seed"]), result="{value}")
    return Implementation(call.implementation, None, {call.method: template}, runtime=runtime)


def script(records: Mapping[str, Implementation], claim: Claim, comment: str) -> str:
    """The whole reproducer. `records` has one from `record_for` for each call, under that call's name.

    The launcher enforces the claim's time limit, because it has to end the program too.
    """

    def redirected(calls: Mapping[str, Call]) -> dict[str, Call]:
        return {
            name: replace(call, implementation=name, inputs=values_of(call), other={})
            for name, call in calls.items()
        }

    calls, functions = redirected(claim.calls), redirected(claim.functions)
    # The reproducer builds an object for each function. A program has no objects, so it builds None.
    records = {**records, **{name: replace(records[name], build="None") for name in functions}}
    return reproducer(records, replace(claim, calls=calls, functions=functions, seconds=None), comment)
