"""The essay detector's accuracy and speed."""
