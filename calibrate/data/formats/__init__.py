"""File formats to tables of cells, and back."""
