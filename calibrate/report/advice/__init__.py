"""What to do next: a command to run, or a line to add and where."""
