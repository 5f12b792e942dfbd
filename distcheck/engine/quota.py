"""Works out how many cases one check takes from each source of the search.

The sweep is a fixed list of parameters. The cover has one random case in each of many equal cells of the
parameter range. A check declares how much of each it wants, and the profile scales that.
"""

import math

from distcheck.checks.registry import Check
from distcheck.model.profiles import Profile
from distcheck.search.selection import Quota
from distcheck.search.space import Space
from distcheck.search.sweep import extreme_sweep, ordinary_sweep
from distcheck.table.subject import Subject

LARGE_CHECK_CASES = 80
"""A check that asks for this many cases of the sweep runs `Profile.full_cover` of the cover in full.

One that asks for fewer runs proportionally fewer.
"""
SMALL_CHECK_CASES = 8
"""A check that asks for fewer cases tests how calls are made, and not their values over the range."""
REDUCED_SHARE = 0.25
"""The share of its cases that a check keeps if they are costly, or if the accuracy checks overlap with it."""
MOST_COSTLY_CASES = 40
"""The most cases of the sweep at which a costly reference is asked for values out to the far tails."""
FEWEST_CLIMB_STEPS = 10
"""Hypothesis does not start to steer toward higher scores with fewer examples."""


def quota_of(check: Check, subject: Subject, space: Space, profile: Profile) -> Quota:
    implementation, in_catalog = subject.implementation, subject.in_catalog
    is_costly = implementation.recompiles and check.judges_only_draws
    share = REDUCED_SHARE if is_costly or (check.overlaps and in_catalog) else 1
    cases = check.cases * share
    if in_catalog and subject.is_costly and not check.draws:
        cases = min(cases, MOST_COSTLY_CASES)
    extremes = check.extremes * (REDUCED_SHARE if subject.is_costly else share) if in_catalog else 0
    if subject.family and subject.family.costly:  # Its integrals are slowest at extreme parameters.
        extremes *= REDUCED_SHARE
    is_small = cases < SMALL_CHECK_CASES
    is_short_run = profile.sweep < 1
    screened = 0 if is_costly else check.share_screened(subject)
    if check.judges_gradients and implementation.declared and implementation.runtime.compiler:
        # A user's class may have to be differentiated step by step, which takes longer than a check has.
        screened *= 0 if is_short_run else REDUCED_SHARE
    full_cover_cases = math.ceil(profile.full_cover * min(cases, LARGE_CHECK_CASES) / LARGE_CHECK_CASES)
    return Quota(
        sweep_cases=math.ceil(min(cases, len(ordinary_sweep(space))) * profile.sweep),
        every_boundary=not in_catalog and not is_small,
        extreme_sweep_cases=math.ceil(min(extremes, len(extreme_sweep(space))) * profile.sweep**2),
        cover_cells=profile.cover,
        full_cover_cases=0 if is_small and is_short_run else full_cover_cases,
        brief_cover_cases=math.ceil(profile.cover * screened),
        extreme_cover_cases=full_cover_cases // 2,
        climb_steps=profile.full_cover if profile.full_cover >= FEWEST_CLIMB_STEPS else 0,
    )
