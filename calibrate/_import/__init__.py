"""Other tools' traces and results, turned into the three tables."""
