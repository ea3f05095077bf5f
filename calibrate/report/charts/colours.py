"""The colours of the charts."""

INK, MUTED, RULE, SHADE = "#1c2430", "#5b6675", "#d5dae1", "#e7f3ec"
GOOD, UNSURE, BAD, ACCENT = "#17703f", "#8f5b00", "#b3261e", "#1f5fae"
