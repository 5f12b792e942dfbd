"""Writes a claim about a Python target as a script that needs only the target and NumPy."""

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
from distcheck.targets.source import Phrase, arguments, built, dims, literal, point_of_slope, serving

WIDTH = 100
LONGEST_INLINE = 40
COMPILE_SECONDS = 20

# As the first line, this also keeps the comment from being read as an encoding declaration.
TITLE = '"""Exits with a non-zero status for as long as this fault stands."""'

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


def inert(comment: str) -> str:
    """Turn any text into comment lines, from which nothing can escape to be run."""
    lines = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in comment.split("\n"))
    return "\n".join(f"# {part}" for line in lines for part in textwrap.wrap(line, WIDTH))


def assignment(name: str, value: Any) -> str:
    line = f"{name} = {literal(value)}"
    if isinstance(value, np.ndarray):
        return textwrap.fill(
            line, WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
        )
    return line


class _Script:
    """The statements of one reproducer."""

    def __init__(self, claim: Claim) -> None:
        self.lines: list[str] = []
        self._taken = {*claim.calls, *claim.constants, *claim.steps, *claim.functions}

    def spare(self, name: str) -> str:
        """A variable that the claim does not use."""
        return self.spare(name + "_") if name in self._taken else name

    def bind(self, name: str, source: str) -> str:
        self.lines.append(f"{self.spare(name)} = {source}")
        return self.spare(name)

    def value(self, name: str, value: Any, named: bool = False) -> str:
        """Source for a value: itself if it is short, or else a variable."""
        if not named and len(text := literal(value)) <= LONGEST_INLINE:
            return text
        self.lines.append(assignment(self.spare(name), value))
        return self.spare(name)

    def add(self, name: str, implementation: Implementation, call: Call, dist: str = "") -> None:
        """Assign the answer of a call to `name`. `dist` names the object to call, if it is built already."""
        inputs = {k: self.value(k, v, k == call.observe) for k, v in arguments(call.inputs).items()}
        if call.before:
            dist = self.bind("one", fill(implementation.build, **inputs))
            for earlier in call.before:
                self.add("_", implementation, earlier, dist if earlier.inputs == call.inputs else "")
        other = {k: self.value(f"other_{k}", v, k == call.observe) for k, v in arguments(call.other).items()}
        rest = {"size": str(call.size), "dims": str(dims(call, call.size))}
        uses = implementation.templates.get(call.method, "") + implementation.after.get(call.method, "")
        looped = call.each and call.x is not None and call.method != "grad"
        if dist:
            rest["dist"] = dist
        elif implementation.build and not call.wrt and (looped or call.seeds or uses.count("{dist}") > 1):
            rest["dist"] = self.bind("dist", built(implementation, call, inputs))
        if call.x is not None:
            rest["x"] = points = self.value("x", call.x, call.observe == "x" or uses.count("{x}") > 1)
        if call.method == "grad":
            rest["at"] = self.value("at", point_of_slope(call))
        if call.method == "sample":
            rest["rng"] = self.spare("rng")
            self._draws(
                name,
                implementation.runtime,
                call,
                Phrase(implementation, call, inputs, other, **rest).finished(),
            )
        elif looped:
            one = Phrase(implementation, call, inputs, other, **rest | {"x": "point"}).finished()
            if call.vectors:
                self.lines.append(f"{name} = np.array([{one} for point in {points}])")
            elif np.asarray(call.x).ndim == 1:
                self.lines.append(f"{name} = np.array([{one} for point in {points}.tolist()])")
            else:
                flat = f"[{one} for point in {points}.ravel().tolist()]"
                self.lines.append(f"{name} = np.reshape({flat}, {np.asarray(call.x).shape})")
        else:
            self.lines.append(f"{name} = {Phrase(implementation, call, inputs, other, **rest).finished()}")
        if call.observe:
            left = points if call.observe == "x" else (inputs | other)[call.observe]
            self.lines.append(f"{name} = np.array({left})  # the argument, as the call left it")

    def add_function(self, name: str, implementation: Implementation, call: Call) -> None:
        """Define `name` as the log density, a function of rows of points."""
        inputs = {k: self.value(k, v) for k, v in arguments(call.inputs).items()}
        dist = self.bind("law", fill(implementation.build, **inputs))
        value = Phrase(
            implementation, call, inputs, {}, dist=dist, x="point" if call.each else "x"
        ).finished()
        value = f"np.ravel([{value} for point in x])" if call.each else f"np.ravel({value})"
        self.lines.append(f"{name} = lambda x: {value if METHODS[call.method].log else f'np.log({value})'}")

    def add_compiled(self, name: str, implementation: Implementation, call: Call) -> None:
        """Call the same compiled function as the audit did, since compiling can change the rounding."""
        runtime, values = implementation.runtime, compiled.cast(implementation, call, implementation.dtype)
        texts = {key: self.value(key, value, named=True) for key, value in values.items()}
        finish = compiled.phrase(implementation, call, texts).finished
        function = compiled.function_source(implementation, call)
        args = [text + "[0]" * (key == "x" and call.each) for key, text in texts.items()]
        if call.method == "sample":
            args.insert(0, fill(runtime.seed, seed="0", block="0"))
        f = self.bind(
            "f", fill(runtime.compiler, function=function, args=f"({''.join(a + ', ' for a in args)})")
        )
        if call.method == "sample":
            kept, blocks, total = compiled.blocks(implementation, call)
            seed = str(call.seeds[0]) if len(call.seeds) == 1 else "seed"
            block = f"{f}({', '.join([fill(runtime.seed, seed=seed, block='i'), *args[1:]])})"
            block += f"[:{kept}]" * (kept < compiled.block_size(implementation))
            value = f"np.concatenate([{block} for i in range({blocks})])" + f"[:{total}]" * (
                kept * blocks > total
            )
            if len(call.seeds) > 1:
                value = f"np.concatenate([{value} for seed in {self.value('seeds', np.array(call.seeds))}])"
        elif call.each and "x" in texts:
            each = ", ".join("point" if key == "x" else text for key, text in texts.items())
            value = f"[{f}({each}) for point in {texts['x']}]"
        else:
            value = f"{f}({', '.join(args)})"
        self.lines.append(f"{name} = {finish(value)}")
        if call.observe:
            self.lines.append(f"{name} = {texts[call.observe]}  # the argument, as the call left it")

    def _draws(self, name: str, runtime: Runtime, call: Call, draw: str) -> None:
        rng, seed = self.spare("rng"), self.spare("seed")
        repeated = f"[{draw} for _ in range({call.repeats})]" if call.repeats > 1 else f"[{draw}]"
        if len(call.seeds) == 1:
            self.bind("rng", fill(runtime.seed, seed=str(call.seeds[0])))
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


def _verdict(claim: Claim) -> Iterator[str]:
    if not claim.measure:
        for name, call in claim.calls.items():
            if call.method != "update":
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
    script, setups, slow = _Script(claim), ["import numpy as np"], False
    importable = True
    for name, call in (*claim.calls.items(), *claim.functions.items()):
        implementation = serving(implementations, call)
        runtime = implementation.runtime
        importable &= runtime.importable
        needed = (runtime.setup, implementation.helpers, runtime.gradient if call.wrt else "")
        setups += [paragraph for part in needed if part for paragraph in part.strip().split("\n\n")]
        slow |= bool(runtime.compiler)
        add = script.add_compiled if runtime.compiler else script.add
        (script.add_function if name in claim.functions else add)(name, implementation, call)
        if call.method == "sample" and claim.measure:  # NumPy would otherwise round a bound to their type.
            script.lines.append(f"{name} = np.asarray({name}, dtype=float)")
    setup, calls = "\n\n".join(dict.fromkeys(setups)), "\n".join(script.lines)
    if claim.seconds is not None and importable:  # Only a child process can be timed, and survive a crash.
        seconds = f"{claim.seconds + slow * COMPILE_SECONDS:g}"
        child = "\n\n".join([setup, fill(GUARDS, seconds=seconds), calls, SURVIVED])
        quoted = child.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
        body = [fill(SUPERVISOR, calls=quoted, seconds=seconds)]
    else:
        body = [setup, calls, "\n".join(_verdict(claim))]
    return "\n\n".join(part for part in [f"{TITLE}\n{inert(comment)}".strip(), *body] if part) + "\n"
