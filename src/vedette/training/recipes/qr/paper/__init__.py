"""The `paper` preset: Quishing Shield as published (doi:10.11591/csit.v7i3.p271-290)."""

import os

# The hub's client reads this once, as it loads.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
