"""What the paper preset does not share with the default."""
