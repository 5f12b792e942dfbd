"""The families, one to a file or in groups of short ones. Importing a file adds them to the catalog."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
