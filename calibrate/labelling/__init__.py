"""Blind labelling, in Label Studio or a spreadsheet, and what is worth labelling."""
