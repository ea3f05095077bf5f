"""The reasons why a statistic can be undefined, so that the statistics hold no prose."""

from calibrate.core.messages import msg

NO_ITEMS = msg("there are no items to measure it on")
NO_VERDICTS = msg("the judge gave no usable verdict on these items")
NO_CONFIDENCE = msg("the judge gave no confidence on these items")
NO_SUCH_LABEL = msg("people gave no item this label")
NO_CONTRAST = msg("no human label was given to both kinds of answer")
NO_VARIATION = msg("people and the judge gave one and the same label to every item")
CONSTANT_SCORES = msg("the scores or people's labels do not vary")
CONSTANT_RATINGS = msg("the raters gave one and the same label to every item")
ONE_ORDER = msg("no item was judged in both orders")
ONE_RATER = msg("no item has two raters")
