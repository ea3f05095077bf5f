"""Users' files and DataFrames, read as samples, labels and verdicts."""
