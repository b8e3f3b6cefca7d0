"""From a file, a folder of pictures or a stream to frames."""
