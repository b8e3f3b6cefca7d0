"""Cheap searches for signs of a code that zxing-cpp missed. Most pictures need no more."""
