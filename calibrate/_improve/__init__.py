"""From a judge's errors on dev items to a better rubric."""
