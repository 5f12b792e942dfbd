"""Finds the pairs of classes between which a library offers a divergence, by asking it for each."""

from __future__ import annotations

import contextlib
import itertools
from typing import Any

from distcheck.adapters.table import Adapter, Binding
from distcheck.domains import Params
from distcheck.targets.source import arguments, divergence_of, fill


def _are_alike(first: Binding, second: Binding) -> bool:
    """If only one of the two has its values converted, the library compares other laws than we would."""
    return (first.methods.get("sample"), first.after) == (second.methods.get("sample"), second.after)


def offered(
    adapter: Adapter, namespace: dict[str, Any], examples: dict[str, Params]
) -> list[tuple[str, str]]:
    pairs = []
    divergence = eval(f"lambda p, q: {fill(divergence_of(adapter), dist='p', other='q')}", namespace)

    def ask_for_each() -> None:
        objects = []
        for binding in adapter.bindings:
            inputs = arguments(examples[binding.name])
            source = fill(binding.build, **{name: f"_inputs[{name!r}]" for name in inputs})
            with contextlib.suppress(Exception):  # which its own checks report
                objects.append((binding, eval(f"lambda _inputs: {source}", namespace)(inputs)))
        for (first, p), (second, q) in itertools.permutations(objects, 2):
            if _are_alike(first, second) and _is_implemented(divergence, p, q):
                pairs.append((first.name, second.name))

    if adapter.compiler.startswith("jax.jit"):  # tracing tells as much as running, and compiles nothing
        namespace["jax"].eval_shape(ask_for_each)
    else:
        ask_for_each()
    return pairs


def _is_implemented(divergence: Any, p: Any, q: Any) -> bool:
    try:
        divergence(p, q)
    except NotImplementedError:
        return False
    except Exception:
        pass  # the audit judges how it fails
    return True
