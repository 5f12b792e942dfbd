from dataclasses import replace

from distcheck.model.profiles import PROFILES

# Most tests plant a fault that shows at every case, and would gain nothing from a search over the range.
PROFILES["small"] = replace(PROFILES["quick"], name="small", cover=8)
