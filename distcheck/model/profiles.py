"""How much work an audit does: the quick, default and deep profiles.

A check takes its cases from the sweep, which is a fixed list of parameters, and from the cover, which has one
random case in each of many equal cells of the parameter range. It runs a case at one of three levels of
effort: brief, full or thorough. `engine/quota.py` turns a profile into numbers of cases.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    """How much work a check may do. More work finds more faults, and has no bearing on false alarms."""

    name: str
    sweep: float
    """The factor by which the number of cases that a check takes from the sweep is scaled."""
    cover: int
    """How many cases the cover has. Each is run at brief effort."""
    full_cover: int
    """The most cases of the cover that are also run at full effort.

    It is also the number of steps that Hypothesis takes from the case that came nearest to a fault.
    """
    brief: int
    """The number of draws at brief effort."""
    screen: int
    """The number of draws at full effort."""
    thorough: int
    """The number of draws at thorough effort, which only a few cases get."""
    closer: int
    """A screen whose draws look a little odd is repeated with this many times as many."""
    confirm: int
    """The most fresh draws with which a suspected fault of a sampler is tested."""
    seconds: float
    """The target's CPU time after which one check of one implementation stops, and says so."""


# fmt: off
_PROFILES = (
    Profile("quick", sweep=0.3, cover=64, full_cover=2, seconds=10,
            brief=2**11, screen=2**13, thorough=2**17, closer=1, confirm=2**20),
    Profile("default", sweep=1, cover=320, full_cover=12, seconds=30,
            brief=2**11, screen=2**15, thorough=2**20, closer=8, confirm=2**22),
    Profile("deep", sweep=5, cover=3200, full_cover=200, seconds=1800,
            brief=2**14, screen=2**18, thorough=3 * 2**25, closer=8, confirm=2**30),
)
# fmt: on
PROFILES = {profile.name: profile for profile in _PROFILES}
