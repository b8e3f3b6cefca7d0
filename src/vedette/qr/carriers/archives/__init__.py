"""ZIP, gzip and tar."""
