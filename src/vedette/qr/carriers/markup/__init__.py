"""HTML and XML, laid out just far enough to show a code."""
