"""`estimate`: pass rates, corrected by labels."""
