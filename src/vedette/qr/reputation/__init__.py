"""What is known about links beyond the model: lists, feeds, the cache and opt-in look-ups."""
