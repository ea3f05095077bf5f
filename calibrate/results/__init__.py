"""What a study found, and the folder that keeps it."""
