"""A library of one Exponential, for the checks and the calls that only a library gets."""

import sys
from types import SimpleNamespace

from distcheck.libraries import LIBRARIES
from distcheck.libraries.library import Library
from distcheck.libraries.templates import fill
from distcheck.model.implementation import FITTED_DENSITY, Implementation, Runtime
from distcheck.targets import connect

TEMPLATES = {
    "logpdf": "np.where(np.real({x}) >= 0, np.log({rate}) - {rate} * {x}, -np.inf)",
    "mean": "1 / np.asarray({rate})",
    "sample": "{rng}.standard_exponential({dims}) / {rate}",
    "kl": "np.log({dist}) - np.log({other}) + {other} / {dist} - 1",
    "fit": "1 / np.mean({x})",
}
COMPLEX_STEP = """
def gradient(function, at, *more):
    return np.imag(function(at + 1e-30j, *more)) * 1e30
"""


def installed(monkeypatch, changes):
    """Installs the library with some templates changed, and gives its name."""
    templates = TEMPLATES | changes
    implementation = Implementation(
        "toy.expon",
        "Exponential",
        templates,
        "{rate}",
        batched=True,
        broadcasts=True,
        differentiable=True,
        fits_by_likelihood=True,
        variants={FITTED_DENSITY: fill(TEMPLATES["logpdf"], rate=f"({templates['fit']})")},
    )
    toy = Library(Runtime("", gradient=COMPLEX_STEP), (implementation,))
    monkeypatch.setitem(sys.modules, "distcheck.libraries.toy", SimpleNamespace(LIBRARY=toy))
    monkeypatch.setitem(LIBRARIES, "toy", "a library of one family")
    monkeypatch.setattr(connect, "debugging", lambda: True)  # A worker could not import the library.
    return "toy"
