"""Starts the code that is under audit, and makes calls into it. `target.py` has the interface.

The worker process imports this package with only NumPy installed, so this file imports nothing.
"""
