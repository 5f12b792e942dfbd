"""A Hypothesis strategy for a family's parameters, which draws them as an audit's search does.

It has two sources. The sweep is a fixed list of boundaries and round numbers. The other is a random position
in the unit cube, mapped onto the ranges of the parameters.
"""

from collections.abc import Mapping

import numpy as np
from hypothesis import strategies as st

from distcheck.catalog import Family, Law
from distcheck.declare.validation import narrowed
from distcheck.domains import Domain, Params
from distcheck.errors import UsageError
from distcheck.laws.exact import Exact
from distcheck.search.cube import point_at, sides
from distcheck.search.running import positions
from distcheck.search.space import Point, Space
from distcheck.search.sweep import extreme_sweep, ordinary_sweep

BITS = 14
"""The coin flips that place each coordinate of a random position."""


def parameters_in(
    family: type[Family] | None,
    domains: Mapping[str, Domain],
    ranges: Mapping[str, Domain],
    dtype: str,
    extreme: bool,
) -> st.SearchStrategy[Params]:
    """Valid parameters within `domains`, as narrowed by `ranges`. `family` is None outside the catalog.

    A quarter of them come from the sweep, whose round numbers are what a failure shrinks to.
    """
    for name, domain in {**domains, **ranges}.items():
        if not isinstance(domain, Domain):
            raise UsageError(
                f"the range of {name} is {domain!r}: give one such as distcheck.positive(0.1, 100)"
            )
    space = Space.of({**domains, **{n: narrowed(n, domains, given) for n, given in ranges.items()}}, dtype)
    if not space.axes:
        return st.builds(dict)

    def params_at(point: Point) -> Params:
        return space.rounded(space.exact(point))

    def is_wanted(params: Params) -> bool:
        if any(np.isnan(np.asarray(value, dtype=float)).any() for value in params.values()):
            return False
        valid = Exact.of(Law(family, params), dtype).valid if family else space.admits(params)
        return valid and (space.region(params) != "ordinary") == extreme

    swept = st.sampled_from((extreme_sweep if extreme else ordinary_sweep)(space) or [space.start()])
    drawn = positions(sides(space), BITS).map(lambda position: point_at(space, position, extreme))
    # Both flips are false a quarter of the time, and that is also what Hypothesis shrinks toward.
    points = st.tuples(st.booleans(), st.booleans()).flatmap(lambda flips: drawn if any(flips) else swept)
    return points.map(params_at).filter(is_wanted)
