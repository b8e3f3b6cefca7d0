"""What is known about domains without asking anyone."""
