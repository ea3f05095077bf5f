"""A chat model's text to a verdict."""
