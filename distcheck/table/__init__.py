"""Calls an implementation, and keeps its answers in a table that all checks share.

`instance.py` is the way in: it gives the values at one set of parameters, from the table or by a new call.
"""
