"""`score` and `load_judge`: a certified judge at work."""
