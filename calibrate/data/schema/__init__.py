"""Tables of cells to samples, labels and verdicts."""
