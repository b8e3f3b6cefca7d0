"""Lists of known bad links and domains, imported from files or downloaded whole."""
