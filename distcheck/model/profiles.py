"""How hard an audit looks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    """How much work a check may do. Changing these changes what is found, never what is true."""

    name: str
    sweep: float
    """The share of its usual sweep that a check runs."""
    cover: int
    """How many cases are spread evenly over the ordinary range. Each gets a brief look."""
    close: int
    """How many of them get a full look in a check of the usual weight, and how many steps a climb takes."""
    brief: int
    """Draws for a brief look."""
    screen: int
    """Draws for a full look."""
    thorough: int
    """Draws for the few cases that get a thorough look."""
    confirm: int
    """The most fresh draws with which a suspicion is tested."""
    seconds: float
    """The target's CPU time after which a unit stops, and says so."""


# fmt: off
_PROFILES = (
    Profile("quick", sweep=0.3, cover=64, close=2, seconds=10,
            brief=2**11, screen=2**13, thorough=2**17, confirm=2**20),
    Profile("default", sweep=1, cover=320, close=12, seconds=30,
            brief=2**11, screen=2**15, thorough=2**20, confirm=2**22),
    Profile("deep", sweep=5, cover=3200, close=200, seconds=1800,
            brief=2**14, screen=2**18, thorough=3 * 2**25, confirm=2**30),
)
# fmt: on
PROFILES = {profile.name: profile for profile in _PROFILES}
