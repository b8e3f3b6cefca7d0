"""The `paper` preset: Quishing Shield as published (doi:10.11591/csit.v7i3.p271-290)."""
