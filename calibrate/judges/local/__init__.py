"""Hugging Face models that run on this machine."""
