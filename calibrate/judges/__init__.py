"""The judge interface, and each kind of judge."""
