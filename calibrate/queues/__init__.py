"""Labelling queues: drawing one from a judged pool, and reading labels by it."""
