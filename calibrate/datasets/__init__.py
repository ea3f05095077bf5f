"""Public sets that people labelled, fetched from their makers and put in the three tables."""
