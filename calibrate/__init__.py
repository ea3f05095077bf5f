"""Measure LLM judges against human labels, and certify which may run unattended."""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed once, in __init__.pyi. Each loads on first use, so that
# `calibrate --help` does not wait for pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
