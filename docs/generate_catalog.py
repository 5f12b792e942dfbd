"""Writes the catalog's page to catalog.md beside this script, or to the path that is given."""

import inspect
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from distcheck.catalog import (
    FAMILIES,
    PAIRS,
    RELATIONS,
    Construction,
    Defined,
    Family,
    Identity,
    Limit,
    Multivariate,
    Pair,
)
from distcheck.catalog.reference import Reference
from distcheck.domains import Covariance, Direction, Domain, Matrix, Relative, Scalar, Shaped, Simplex, Vector

PAGE = Path(__file__).with_name("catalog.md")

TEMPLATE = """\
# The catalog

<!-- Written by `python docs/generate_catalog.py`. Edit the catalog or that script, not this page. -->

The laws that distcheck knows exactly, and the statements that tie them together.

## Families

`@distcheck.implements` and `--family` take these names or the others below them, and parameters are passed by
keyword under the names shown. Each parameter's range is its ordinary one; other valid values are searched
too, and count as extreme.
An "offset" or "multiple" is measured from, or in units of, the parameters before it or the dimension.

{families}

## Relations

`--check relations.NAME` selects one.

### Identities

Two laws that agree exactly, as they are or after a one-to-one map.

{identities}

### Constructions

A function of independent draws from one family, which must fit another.

{constructions}

### Limits

At each step n, the two cdfs must be within a proven bound of each other.

{limits}

## Conjugate pairs

`@distcheck.updates` takes these names. An update receives the prior's parameters, the data, and the known
constants by keyword. It returns the posterior's parameters under the prior's names.

{pairs}
"""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def summary(documented: object) -> str:
    return " ".join((inspect.getdoc(documented) or "").split("\n\n")[0].split())


def number(value: float) -> str:
    return f"{value:.5g}".replace("e+0", "e").replace("e-0", "e-").replace("e+", "e")


def span(domain: Domain) -> str:
    if isinstance(domain, Scalar):
        text = f"{number(domain.low)} to {number(domain.high)}"
        if domain.typical("float32") != domain.typical("float64"):
            text += " (float32: {} to {})".format(*map(number, domain.typical("float32")))
        return text + "".join(f", {number(value)}" for value in domain.boundary)
    assert isinstance(domain, Relative | Vector | Simplex | Covariance | Shaped)
    if isinstance(domain, Relative):
        scaled = "multiple" if domain.unit is not Relative.unit else ""
        kind = "offset" if domain.origin is not Relative.origin else scaled
    else:
        kind = {
            Vector: "entries",
            Direction: "unit vector with entries",
            Matrix: "matrix with entries",
            Shaped: "rising entries",
            Simplex: "probabilities",
            Covariance: "matrix with deviations",
        }[type(domain)]
    text = f"{kind} {span(domain.by)}".lstrip()
    if isinstance(domain, Relative) and domain.unbounded:
        lower, least = domain.unbounded.lower, domain.unbounded.least
        text += f"; from {least['float64']} (float32: {least['float32']}) if `{lower}` is -inf"
    return text


def example(domains: Mapping[str, Domain]) -> dict[str, Any]:
    shares = [0.2, 0.3, 0.5]
    params: dict[str, Any] = {}
    for name, domain in domains.items():
        if isinstance(domain, Relative):
            earlier = params | {"dim": len(shares)}
            value = domain.origin(earlier) + domain.unit(earlier) * domain.by.example
            params[name] = round(value) if domain.whole else value
        elif isinstance(domain, Scalar):
            params[name] = domain.example
        else:
            params[name] = np.diag(shares).tolist() if isinstance(domain, Covariance) else shares
    return params


def support(family: type[Family]) -> str:
    if issubclass(family, Multivariate):
        return summary(family.contains).removesuffix(".").lower()
    params = example(family.parameters)
    low, high = map(number, Reference(family, params).support)
    at = ", ".join(
        f"{name}={value if isinstance(value, list) else number(value)}" for name, value in params.items()
    )
    return f"{'integers' if family.discrete else 'reals'} {low} to {high}" + (f" at `{at}`" if at else "")


def composition(family: type[Family]) -> str:
    """How a family follows from others, if that is how it is defined."""
    if not (issubclass(family, Defined) and family.expression("definition").kind == "law"):
        return ""
    law = family.law
    scaled = "" if law.scale == "1" else f" times `{law.scale}`"
    return f" It is `{law.definition}`{scaled}{'' if law.loc == '0' else f' plus `{law.loc}`'}."


def family_row(name: str, family: type[Family]) -> list[str]:
    ranges = "<br>".join(f"`{parameter}`: {span(domain)}" for parameter, domain in family.parameters.items())
    names = "<br>".join([f"**{name}**", *family.aliases])
    return [names, summary(family) + composition(family), ranges, support(family)]


def statements(kind: type) -> str:
    chosen = (relation for relation in RELATIONS.values() if isinstance(relation, kind))
    return table(["Name", "Statement"], ([f"`{one.name}`", one.statement] for one in chosen))


def unknown(pair: Pair) -> str:
    """The likelihood's parameter that the unknown stands for, found by passing one through the link."""
    rng, prior_family = np.random.default_rng(0), cast(Any, pair.prior)
    prior = example(pair.parameters)
    constants, theta = pair.constants(rng, prior), prior_family.draw(rng, 1, **prior)[0]
    before, after = (pair.link(value, **constants) for value in (theta, 2 * theta))
    name = next(name for name in before if not np.array_equal(before[name], after[name]))
    power = round(1 / np.log2(np.ravel(after[name])[0] / np.ravel(before[name])[0]))
    return f"`{name}`" if power == 1 else f"`{name}^{power}`"


def render() -> str:
    limits = (relation for relation in RELATIONS.values() if isinstance(relation, Limit))
    return TEMPLATE.format(
        families=table(
            ["Family", "Law", "Parameters", "Support"],
            (family_row(*item) for item in sorted(FAMILIES.items())),
        ),
        identities=statements(Identity),
        constructions=statements(Construction),
        limits=table(
            ["Name", "Statement", "Steps", "Bound"],
            ([f"`{one.name}`", one.statement, ", ".join(map(str, one.steps)), one.theorem] for one in limits),
        ),
        pairs=table(
            ["Pair", "The prior is on", "Known constants"],
            (
                [f"`{name}`", unknown(pair), ", ".join(f"`{known}`" for known in pair.known)]
                for name, pair in PAIRS.items()
            ),
        ),
    )


if __name__ == "__main__":
    Path(sys.argv[1] if sys.argv[1:] else PAGE).write_text(render(), encoding="utf-8")
