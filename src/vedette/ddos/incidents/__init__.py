"""From the rows of an attack to what an operator acts on."""
