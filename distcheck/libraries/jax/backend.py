"""How a user's own code runs if it computes with JAX.

A user's class need not derive from any library to take JAX's keys and return its arrays. `targets/python/`
then asks `JaxBackend` how to seed, call and differentiate it. The strings here are Python source, and the
base class describes each. JAX is taken from `sys.modules`, since the user's code has imported it.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from distcheck.libraries.adapter import Backend
from distcheck.libraries.jax.runtime import RUNTIME
from distcheck.model.implementation import Implementation

EAGER = replace(RUNTIME, compiler="{function}", dry_run="")
"""The runtime of a user's code, whose `compiler` gives back the function as it is.

A user's code is not put under jit, because it may branch on its parameters.
"""


class JaxBackend(Backend):
    key_names = ("key", "rng_key")
    key = "jnp.asarray({rng})"
    key_from_seed = "jax.random.PRNGKey(seed)"
    setup = "import jax"

    def is_array(self, value: Any) -> bool:
        return isinstance(value, sys.modules["jax"].Array)

    def default_dtype(self) -> str:
        return "float64" if sys.modules["jax"].config.jax_enable_x64 else "float32"

    def adapt(self, implementation: Implementation, discrete: bool) -> Implementation:
        integers = (*implementation.integers, "x") if discrete else implementation.integers
        return replace(
            implementation,
            runtime=EAGER,
            dtype=implementation.dtype or self.default_dtype(),
            integers=integers,
            differentiable=True,
        )

    def watch_compiler(self, begins: Callable[[], None], ends: Callable[[], None]) -> None:
        def on_compile(action: Callable[[], None]) -> Callable[..., None]:
            def listener(event: str, *args: Any, **more: Any) -> None:
                if event.startswith("/jax/core/compile/"):
                    action()

            return listener

        monitoring: Any = sys.modules.get("jax.monitoring")
        if hasattr(monitoring, "register_scalar_listener"):  # Older releases announce only the end.
            monitoring.register_scalar_listener(on_compile(begins))
            monitoring.register_event_duration_secs_listener(on_compile(ends))
