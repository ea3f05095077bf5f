"""Pure statistics: arrays in, intervals out."""
