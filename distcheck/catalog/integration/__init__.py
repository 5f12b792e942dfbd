"""Integrals and sums of an exact density, for the values that a family has no closed formula for.

`Table` is the interface. It cuts the support into the pieces of `pieces.py`, and integrates over each by the
rule of `rule.py`. The radius of each result includes an estimate of the error, which is no proof.
"""

from distcheck.catalog.integration.peak import highest_point
from distcheck.catalog.integration.table import Integrand, Table, settled

__all__ = ["Integrand", "Table", "highest_point", "settled"]
