"""Faults to plant in answers that people passed, which a judge ought to catch."""
