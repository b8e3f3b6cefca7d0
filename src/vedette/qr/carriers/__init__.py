"""From a file to the pictures in it."""
