"""Reference expressions: text that states a law, by its log density or by composing the catalog's families.

`translate.py` checks the text and turns it into calls of the functions in `functions.py`. `landmarks.py`
reads from a density where an integral of it must be cut.
"""

from distcheck.catalog.expressions.translate import Expression

__all__ = ["Expression"]
