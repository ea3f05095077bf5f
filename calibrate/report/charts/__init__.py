"""Matplotlib charts."""
