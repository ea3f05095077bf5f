"""Public data sets that people labelled."""
