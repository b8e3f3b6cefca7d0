"""One recipe per detector."""
