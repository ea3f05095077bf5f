"""Typed results, and the folder that keeps them."""
