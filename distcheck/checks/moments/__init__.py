"""Moment formulas agree with the law and with the draws."""
