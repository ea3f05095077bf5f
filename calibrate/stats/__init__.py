"""Pure statistics: arrays in, figures out."""
