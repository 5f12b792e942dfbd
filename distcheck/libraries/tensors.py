"""What the adapters of torch and NumPyro share, since NumPyro's classes follow the design of torch's.

An adapter tells distcheck how to call the distributions of a user's code, and the library's own families
outside the catalog, its *members*. Here that comes down to choosing among the library's *templates*, the
source of a call for each method, by trying them on a `Specimen`: an object built at example parameters.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.domains import Domain, Support
from distcheck.errors import UsageError
from distcheck.libraries import adapter_for, constraints
from distcheck.libraries.adapter import Adapter, Specimen
from distcheck.libraries.templates import fill
from distcheck.model.implementation import Implementation
from distcheck.model.methods import METHODS

OTHER_MEANINGS = {
    **dict.fromkeys(("Categorical", "CategoricalProbs", "CategoricalLogits"), ("mean", "variance", "std")),
    "VonMises": ("variance", "std"),
    "ProjectedNormal": ("mean",),
    "MultivariateStudentT": ("covariance",),
}
"""Methods that mean something else for a family or a base class. Categories have NaN for moments by design,
directions have circular moments, and the `covariance_matrix` of a Student t is its scale."""
WEIGHTS_BY_LOGITS = "[exp(logits[0]), exp(logits[1]), exp(logits[2])]"
"""In the language of `reference=`, the weights of a mixture that is given three logits."""


def mixture_of(component: str, weights: str) -> str:
    """The reference for a mixture of three laws of one family. `component` has `@` for the index of each."""
    components = ", ".join(component.replace("@", str(index)) for index in range(3))
    return f"mixture([{components}], {weights})"


class TensorAdapter(Adapter):
    """Reads ranges and supports from a class's constraints, and finds its methods by calling them."""

    bases = (*Adapter.bases, "ExponentialFamily", "TorchDistribution")
    templates: Mapping[str, str]
    """The library's template for every method that one of its classes may have."""

    def parameters(self, name: str, subject: Any) -> dict[str, Domain]:
        return self.member_parameters(name, subject, {}) if isinstance(subject, type) else {}

    def member_parameters(self, name: str, member: Any, given: Mapping[str, Domain]) -> dict[str, Domain]:
        return constraints.parameters(name, member, given)

    def other_forms(self, name: str, subject: Any) -> dict[str, dict[str, Domain]]:
        if isinstance(subject, type):
            with contextlib.suppress(UsageError):
                by_logits = constraints.parameters(name, subject, {}, by_logits=True)
                if by_logits.keys() != self.parameters(name, subject).keys():
                    return {"logits": by_logits}
        return {}

    def support(self, built: Any) -> Support | None:
        return constraints.support(built)

    def is_subclass(self, subject: Any) -> bool:
        """Whether the subject is a subclass of the library's, as opposed to a function or an object.

        A subclass gets our tensors, which we can stack and differentiate by. A function makes its own.
        """
        return isinstance(subject, type) and adapter_for(subject) is self

    def with_methods(
        self, implementation: Implementation, specimen: Specimen, names: dict[str, Any]
    ) -> Implementation:
        """Add the templates that a user's object answers. `names` are those that the templates use."""
        templates = {
            method: template
            for method, template in self._candidates(implementation, specimen.built).items()
            if method != "kl" and _is_implemented(specimen, template, names)
        }
        if not templates:
            raise UsageError(f"{implementation.name} has nothing to check: give it log_prob or sample")
        return replace(implementation, templates=templates)

    def with_member_methods(
        self, implementation: Implementation, specimen: Specimen, names: dict[str, Any], trial: str = "@"
    ) -> Implementation:
        """Add the templates that one of the library's own classes answers.

        To try a template, we evaluate the source `trial` with the template in place of its `@`. A law of
        vectors gets only the methods that are defined for vectors.
        """
        templates = {
            method: template
            for method, template in self._candidates(implementation, specimen.built).items()
            if (not specimen.built.event_shape or METHODS[method].event_axes is not None)
            and _is_implemented(specimen, trial.replace("@", template), names)
        }
        differentiable = (implementation.differentiable or implementation.batched) and "logpdf" in templates
        return replace(implementation, templates=templates, differentiable=differentiable)

    def takes_batches(self, specimen: Specimen) -> bool:
        """Whether a user's class accepts stacked parameters. One that does not is not held to batches."""
        params = specimen.params
        with contextlib.suppress(Exception):
            stacked = self.build(specimen.subject, {name: np.array([v] * 2) for name, v in params.items()})
            # Code that is written for one vector may accept a matrix without complaint, and mean no batch.
            return bool(params) and (stacked.batch_shape == (2,) or not any(map(np.ndim, params.values())))
        return False

    def _candidates(self, implementation: Implementation, built: Any) -> dict[str, str]:
        """The templates of the library's methods, without those that mean something else for this object."""
        templates = dict(self.templates)
        if len(built.event_shape) == 1:
            templates["covariance"] = "{dist}.covariance_matrix"
        kinds = [implementation.family or "", *(base.__name__ for base in type(built).__mro__)]
        unlike = [method for kind in kinds for method in OTHER_MEANINGS.get(kind, ())]
        return {method: template for method, template in templates.items() if method not in unlike}


def _is_implemented(specimen: Specimen, template: str, names: dict[str, Any]) -> bool:
    """Whether the specimen has the method that a template calls.

    The base class defines every method, so only calling one tells whether it is implemented.
    """
    built = specimen.built
    if "{size}" in template:  # A sampler can be slow to compile, so we only look for its definition.
        own = [base for base in type(built).__mro__ if base.__name__ != "Distribution"]
        return any(name in vars(base) for base in own for name in ("sample", "rsample"))
    try:
        specimen.evaluate(fill(template, dist="dist", other="dist", x="0.5"), {"dist": built, **names})
    except (NotImplementedError, ImportError):
        return False
    except AttributeError as error:
        # Any other missing attribute is a fault inside the method.
        method_is_missing = error.obj is built and f".{error.name}" in template
        return not method_is_missing
    except Exception:
        pass  # The audit will report the failure.
    return True
