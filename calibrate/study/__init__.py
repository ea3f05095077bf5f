"""The study file, and the lab around it."""
