"""How items were sampled, and how the error rate is spent."""
