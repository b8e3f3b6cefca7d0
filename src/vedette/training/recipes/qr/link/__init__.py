"""The link model: it judges a link from its text alone."""
