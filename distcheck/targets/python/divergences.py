"""Finds the pairs of classes between which a library offers a KL divergence, by asking it for each."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Mapping
from typing import Any

from distcheck.domains import Params
from distcheck.libraries.templates import fill
from distcheck.model.implementation import Implementation
from distcheck.targets.python.runner import Runner
from distcheck.targets.source import divergence_of, evaluated


def _share_a_convention(first: Implementation, second: Implementation) -> bool:
    """Whether the values of both are converted alike, from the library's convention to the catalog's.

    If they are not, the library's divergence is between other laws than the two that we would compare.
    """
    return (first.templates.get("sample"), first.after) == (second.templates.get("sample"), second.after)


def offered(
    implementations: Mapping[str, Implementation], runner: Runner, examples: dict[str, Params]
) -> list[tuple[str, str]]:
    """The ordered pairs of names that have a divergence. `examples` has inputs at which to build each."""
    pairs, namespace = [], runner.namespace
    divergence = eval(f"lambda p, q: {fill(divergence_of(implementations), dist='p', other='q')}", namespace)

    def ask_for_each() -> None:
        objects = []
        for name, implementation in implementations.items():
            inputs = examples[name]
            with contextlib.suppress(Exception):  # The checks of that implementation report the failure.
                objects.append((implementation, evaluated(implementation.build, inputs, namespace)))
        for (first, p), (second, q) in itertools.permutations(objects, 2):
            if _share_a_convention(first, second) and _is_implemented(divergence, p, q):
                pairs.append((first.name, second.name))

    # A dry run tells as much as a real one here, and compiles nothing.
    asking = fill(runner.runtime.dry_run or "{function}()", function="_ask", args="()")
    eval(asking, namespace, {"_ask": ask_for_each})
    return pairs


def _is_implemented(divergence: Any, p: Any, q: Any) -> bool:
    try:
        divergence(p, q)
    except NotImplementedError:
        return False
    except Exception:
        pass  # The audit will report the failure.
    return True
