"""The demo: the whole job on public data, in a lab of its own."""
