"""The labels that a queue needs, and how often it certifies wrongly."""
