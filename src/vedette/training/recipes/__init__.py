"""One recipe per detector."""

import os

# The Hugging Face hub's client reads this once, as it loads.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
