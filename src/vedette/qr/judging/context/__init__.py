"""What the words and the picture around a code say about it."""
