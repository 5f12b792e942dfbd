"""The reference has a derivative wherever a family is smooth, or gradients would go unjudged there."""

import pytest

from distcheck.catalog import FAMILIES, Multivariate, derivatives
from distcheck.catalog.reference import Reference
from distcheck.search.space import Space

UNIVARIATE = [
    name for name, family in FAMILIES.items() if not (issubclass(family, Multivariate) or family.costly)
]


@pytest.mark.parametrize("name", UNIVARIATE)
@pytest.mark.parametrize("method", ["logpdf", "cdf"])
def test_a_derivative_is_the_slope_of_the_values(name, method):
    family = FAMILIES[name]
    space = Space.of(dict(family.parameters), "float64")
    params, step = space.example(), 1e-6
    reference = Reference(family, params)
    centre = reference.centre
    x = min(int(centre), reference.support[1] - 1) if family.discrete else centre + reference.width / 100
    for each, value in params.items():
        if isinstance(value, float) and not space.is_whole(each):
            ends = [Reference(family, params | {each: value + h}).at(method, [x])[0] for h in (step, -step)]
            exact = derivatives.of_point(reference, derivatives.Variable(each), x, method)
            assert exact == pytest.approx((ends[0] - ends[1]) / (2 * step), abs=1e-7), each
