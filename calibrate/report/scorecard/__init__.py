"""A scorecard in words, as a page, and as a sheet for the terminal and Markdown."""
