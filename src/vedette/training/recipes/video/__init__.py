"""TMA-Net and its student, trained on labelled clips."""
