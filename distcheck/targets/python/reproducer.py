"""Writes a reproducer for a Python target: a script that shows one fault, and needs only it and NumPy.

A check states a `Claim`, which is some calls and a measure of their answers that should lie between two
bounds. The script makes the calls, prints the measure, and exits with status 1 if that is out of bounds. For
a hang or a crash the claim is only that the calls return, and the script makes them in a child process.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from distcheck.libraries.templates import fill
from distcheck.model.calls import Call, Claim
from distcheck.model.implementation import Implementation, Runtime
from distcheck.model.methods import METHODS
from distcheck.targets.process import MEMORY_GROWTH
from distcheck.targets.python import compiled
from distcheck.targets.source import (
    CallSource,
    arguments,
    dims,
    literal,
    object_source,
    point_of_slope,
    serving,
)

WIDTH = 100
"""The column at which comments and long arrays are wrapped."""
LONGEST_INLINE = 40
"""A value whose source has more characters than this gets a variable of its own."""
COMPILE_SECONDS = 20
"""The extra time that a script allows for calls that have to be compiled first."""

# As the first line, this also keeps the comment from being read as an encoding declaration.
TITLE = '"""Exits with a non-zero status for as long as this fault stands."""'

# A script for a hang or a crash is SUPERVISOR. Its child runs the calls between GUARDS and SURVIVED.
GUARDS = """\
import faulthandler, sys
if sys.platform == "linux":  # keep a runaway allocation from taking the machine down
    import resource
    mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**31 if hard < 0 else hard, hard))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
faulthandler.dump_traceback_later({seconds}, exit=True)  # ends native code too"""

SURVIVED = f"""\
if sys.platform == "linux":
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) // 1024
    assert grown <= {MEMORY_GROWTH >> 20}, f"took {{grown}} MB of memory"
print("the calls returned")"""

# The supervisor of a hang looks for the words that this prints, as it does for those of SURVIVED.
REFUSABLE = """\
try:
{calls}
except Exception as error:
    print(f"the calls returned by raising {error!r}, which is allowed")
    raise SystemExit(0)"""

SUPERVISOR = '''\
import subprocess
import sys

CALLS = """
{calls}
"""
child = subprocess.run([sys.executable, "-"], input=CALLS.encode(), stdout=subprocess.PIPE)
returned = child.returncode == 0 and b"the calls returned" in child.stdout
print("observed:", "a return" if returned else f"no return, exit status {child.returncode}")
print("allowed:  a return within {seconds} s")
raise SystemExit(0 if returned else 1)'''


def as_comment(comment: str) -> str:
    """Turn any text into comment lines, from which nothing can escape to be run."""
    lines = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in comment.split("\n"))
    return "\n".join(f"# {part}" for line in lines for part in textwrap.wrap(line, WIDTH))


def _wrapped(line: str) -> str:
    return textwrap.fill(
        line, WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )


def assignment(name: str, value: Any) -> str:
    line = f"{name} = {literal(value)}"
    return _wrapped(line) if isinstance(value, np.ndarray) else line


class _Script:
    """Collects in `lines` the statements that make a claim's calls."""

    def __init__(self, claim: Claim) -> None:
        self.lines: list[str] = []
        self._taken = {*claim.calls, *claim.constants, *claim.steps, *claim.functions}

    def unused_name(self, name: str) -> str:
        """The name, with as many underscores after it as keep it apart from the claim's own variables."""
        return self.unused_name(name + "_") if name in self._taken else name

    def assign(self, name: str, source: str) -> str:
        """Add an assignment, and return the name that its variable was given."""
        self.lines.append(f"{self.unused_name(name)} = {source}")
        return self.unused_name(name)

    def value(self, name: str, value: Any, named: bool = False) -> str:
        """Source for a value: a literal if that is short, and a variable if it is long or must be `named`."""
        if not named and len(text := literal(value)) <= LONGEST_INLINE:
            return text
        self.lines.append(assignment(self.unused_name(name), value))
        return self.unused_name(name)

    def add(self, name: str, implementation: Implementation, call: Call, dist: str = "") -> None:
        """Assign the answer of a call to `name`. `dist` names the object to call, if it is built already."""
        # An argument that is observed needs a variable, so that we can look at it after the call.
        inputs = {k: self.value(k, v, named=k == call.observe) for k, v in arguments(call.inputs).items()}
        if call.before:
            dist = self.assign("one", fill(implementation.build, **inputs))
            for earlier in call.before:
                self.add("_", implementation, earlier, dist if earlier.inputs == call.inputs else "")
        other = {
            k: self.value(f"other_{k}", v, named=k == call.observe) for k, v in arguments(call.other).items()
        }

        # The object and the points get variables too, if the call uses them more than once.
        rest = {"size": str(call.size), "dims": str(dims(call, call.size))}
        template = implementation.templates.get(call.method, "") + implementation.after.get(call.method, "")
        looped = call.each and call.x is not None and call.method != "grad"
        reuses_object = looped or call.seeds or template.count("{dist}") > 1
        if dist:
            rest["dist"] = dist
        elif implementation.build and not call.wrt and reuses_object:
            rest["dist"] = self.assign("dist", object_source(implementation, call, inputs))
        if call.x_source:
            rest["x"] = self.unused_name("x")
            self.lines.append(_wrapped(f"{rest['x']} = ({call.x_source})"))
        elif call.x is not None:
            rest["x"] = self.value("x", call.x, named=call.observe == "x" or template.count("{x}") > 1)
        if call.method == "grad":
            rest["at"] = self.value("at", point_of_slope(call))

        if call.method == "sample":
            rest["rng"] = self.unused_name("rng")
            draw = CallSource(implementation, call, inputs, other, **rest).finished()
            self._add_draws(name, implementation.runtime, call, draw)
        elif looped:
            at_point = CallSource(implementation, call, inputs, other, **rest | {"x": "point"}).finished()
            self.lines.append(f"{name} = {_for_each_point(at_point, rest['x'], call)}")
        else:
            self.lines.append(
                f"{name} = {CallSource(implementation, call, inputs, other, **rest).finished()}"
            )
        if call.observe:
            argument = rest["x"] if call.observe == "x" else (inputs | other)[call.observe]
            self.lines.append(f"{name} = np.array({argument})  # the argument, as the call left it")

    def add_function(self, name: str, implementation: Implementation, call: Call) -> None:
        """Define `name` as the log density, a function of rows of points."""
        inputs = {k: self.value(k, v) for k, v in arguments(call.inputs).items()}
        dist = self.assign("law", fill(implementation.build, **inputs))
        x = "point" if call.each else "x"
        value = CallSource(implementation, call, inputs, other={}, dist=dist, x=x).finished()
        value = f"np.ravel([{value} for point in x])" if call.each else f"np.ravel({value})"
        if not METHODS[call.method].log:
            value = f"np.log({value})"
        self.lines.append(f"{name} = lambda x: {value}")

    def add_compiled(self, name: str, implementation: Implementation, call: Call) -> None:
        """Call the same compiled function as the audit did, since compiling can change the rounding."""
        runtime, values = implementation.runtime, compiled.cast(implementation, call, implementation.dtype)
        texts = {key: self.value(key, value, named=True) for key, value in values.items()}
        source = compiled.call_source(implementation, call, texts)
        function = compiled.function_source(implementation, call)
        # The function is compiled for example arguments. If it takes a point at a time, the first serves.
        args = [f"{text}[0]" if key == "x" and call.each else text for key, text in texts.items()]
        examples = [fill(runtime.seed, seed="0", block="0"), *args] if call.method == "sample" else args
        example_tuple = f"({''.join(example + ', ' for example in examples)})"
        f = self.assign("f", fill(runtime.compiler, function=function, args=example_tuple))
        if call.method == "sample":
            value = self._compiled_draws(f, args, implementation, call)
        elif call.each and "x" in texts:
            each = ", ".join("point" if key == "x" else text for key, text in texts.items())
            value = f"[{f}({each}) for point in {texts['x']}]"
        else:
            value = f"{f}({', '.join(args)})"
        self.lines.append(f"{name} = {source.finished(value)}")
        if call.observe:
            self.lines.append(f"{name} = {texts[call.observe]}  # the argument, as the call left it")

    def _compiled_draws(self, f: str, args: list[str], implementation: Implementation, call: Call) -> str:
        """An expression that draws from the compiled sampler `f` in the same blocks as the audit did."""
        kept, blocks, total = compiled.blocks(implementation, call)
        seed = str(call.seeds[0]) if len(call.seeds) == 1 else "seed"
        rng = fill(implementation.runtime.seed, seed=seed, block="i")
        block = f"{f}({', '.join([rng, *args])})"
        if kept < compiled.block_size(implementation):
            block += f"[:{kept}]"
        draws = f"np.concatenate([{block} for i in range({blocks})])"
        if kept * blocks > total:
            draws += f"[:{total}]"
        if len(call.seeds) > 1:
            draws = f"np.concatenate([{draws} for seed in {self.value('seeds', np.array(call.seeds))}])"
        return draws

    def _add_draws(self, name: str, runtime: Runtime, call: Call, draw: str) -> None:
        """Assign to `name` the draws from all of the call's seeds. `draw` is the source of one request."""
        rng, seed = self.unused_name("rng"), self.unused_name("seed")
        repeated = f"[{draw} for _ in range({call.repeats})]" if call.repeats > 1 else f"[{draw}]"
        if len(call.seeds) == 1:
            self.assign("rng", fill(runtime.seed, seed=str(call.seeds[0])))
            self.lines.append(
                f"{name} = np.concatenate({repeated})" if call.repeats > 1 else f"{name} = {draw}"
            )
            return
        seeds = self.value("seeds", np.array(call.seeds))
        self.lines += [
            f"{name} = []",
            f"for {seed} in {seeds}.tolist():",
            f"    {rng} = {fill(runtime.seed, seed=seed)}",
            f"    {name} += {repeated}",
            f"{name} = np.concatenate({name})",
        ]


def _for_each_point(at_point: str, points: str, call: Call) -> str:
    """An expression that evaluates `at_point` with `point` set to each of `points`, and gives an array."""
    if call.vectors:
        return f"np.array([{at_point} for point in {points}])"
    if np.asarray(call.x).ndim == 1:
        return f"np.array([{at_point} for point in {points}.tolist()])"
    return f"np.reshape([{at_point} for point in {points}.ravel().tolist()], {np.asarray(call.x).shape})"


def _verdict(claim: Claim) -> Iterator[str]:
    """Yield the statements that follow the calls, which judge the answers and set the exit status."""
    if not claim.measure:
        for name, call in claim.calls.items():
            if call.method not in ("update", "fit"):
                yield f'assert {name}.dtype.kind in "biuf", f"observed {{{name}}}, allowed: real numbers"'
        return
    if claim.functions:
        yield 'np.seterr(all="ignore")'
    yield from (assignment(name, value) for name, value in claim.constants.items())
    yield from (f"{name} = {step}" for name, step in claim.steps.items())
    yield f"observed = np.float64({claim.measure})"
    yield f"low, high = {literal(float(claim.low))}, {literal(float(claim.high))}"
    yield 'print(f"observed: {observed}\\nallowed:  {low} to {high}")'
    yield "raise SystemExit(0 if low <= observed <= high else 1)"


def reproducer(implementations: Mapping[str, Implementation], claim: Claim, comment: str) -> str:
    """The whole script for a claim, with `comment` at its top."""
    script, setups = _Script(claim), ["import numpy as np"]
    importable, compiles = True, False
    for name, call in (*claim.calls.items(), *claim.functions.items()):
        implementation = serving(implementations, call)
        runtime = implementation.runtime
        importable = importable and runtime.importable
        compiles = compiles or bool(runtime.compiler)
        # Setups are split into paragraphs, so that those which several calls share are written only once.
        needed = (runtime.setup, implementation.helpers, runtime.gradient if call.wrt else "")
        setups += ["import copy\nimport pickle"] if call.copied else []
        setups += [paragraph for part in needed if part for paragraph in part.strip().split("\n\n")]
        if name in claim.functions:
            script.add_function(name, implementation, call)
        elif runtime.compiler and call.method != "fit":
            script.add_compiled(name, implementation, call)
        else:
            script.add(name, implementation, call)
        if call.method == "sample" and claim.measure:  # NumPy would otherwise round a bound to their type.
            script.lines.append(f"{name} = np.asarray({name}, dtype=float)")
    setup, calls = "\n\n".join(dict.fromkeys(setups)), "\n".join(script.lines)
    if claim.may_raise:
        calls = fill(REFUSABLE, calls=textwrap.indent(calls, "    "))
    if claim.seconds is not None and importable:  # Only a child process can be timed, and survive a crash.
        seconds = f"{claim.seconds + (COMPILE_SECONDS if compiles else 0):g}"
        child = "\n\n".join([setup, fill(GUARDS, seconds=seconds), calls, SURVIVED])
        quoted = child.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
        body = [fill(SUPERVISOR, calls=quoted, seconds=seconds)]
    else:
        body = [setup, calls, "\n".join(_verdict(claim))]
    head = f"{TITLE}\n{as_comment(comment)}".strip()
    return "\n\n".join(part for part in [head, *body] if part) + "\n"
