"""Real people's labels and real models' verdicts, with lengths in place of the text.

README.md in this folder credits the people who labelled each set.
"""

from pathlib import Path

FIGURES = Path(__file__).parent
NAMES = ("llmbar", "mtbench", "mtrag", "pandalm")
