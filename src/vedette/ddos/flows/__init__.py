"""Flows in the style of CICFlowMeter: measured, written and judged."""
