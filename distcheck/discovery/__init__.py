"""Works out declarations for code that has none.

`finding/` lists what looks like a distribution, by names and signatures. It runs where the target does, and
so does `explorer.py`, which makes the trial calls. The rest runs in the auditing process, which has the
catalog and survives a crash of the target. `trying/` finds out how to call the code, and at which parameters.
`identifying/` recognises its law by the values. `drafting.py` puts these together, and `writing.py` turns the
result into the source of an ordinary declaration, which an audit runs and `distcheck init` prints.
"""
