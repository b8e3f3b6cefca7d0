"""From a payload to a verdict with reasons. Pure: no files, clocks or native code but numpy."""
