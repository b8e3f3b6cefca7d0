"""The student of TMA-Net, which `video train` makes from labelled clips."""
