"""From a file to the text of each essay in it."""
