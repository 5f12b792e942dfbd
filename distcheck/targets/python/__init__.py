"""Python targets: the worker process, and how calls are made and written out there."""
