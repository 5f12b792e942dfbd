"""How hard an audit looks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    """How much work a check may do. Changing these changes what is found, never what is true."""

    name: str
    sweep: float
    """The share of its usual sweep that a check runs."""
    examples: int
    """Parameter sets that Hypothesis draws for a check of the usual weight."""
    screen: int
    """Draws with which every case of a sampler is screened."""
    thorough: int
    """Draws for the few cases that get a close look."""
    confirm: int
    """The most fresh draws with which a suspicion is tested."""
    seconds: float
    """The target's CPU time after which a unit stops, and says so."""


_PROFILES = (
    Profile("quick", sweep=0.3, examples=0, screen=2**13, thorough=2**17, confirm=2**20, seconds=10),
    Profile("default", sweep=1, examples=12, screen=2**15, thorough=2**20, confirm=2**22, seconds=30),
    Profile("deep", sweep=5, examples=400, screen=2**18, thorough=3 * 2**25, confirm=2**30, seconds=1800),
)
PROFILES = {profile.name: profile for profile in _PROFILES}
