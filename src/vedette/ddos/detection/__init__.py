"""From traffic to the rows that belong to an attack."""
