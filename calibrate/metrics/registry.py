"""How each figure is named and written for people."""

from math import floor

from calibrate.core.messages import Message, Phrase, msg

_TITLES = {
    "agreement": msg("agreement"),
    "sure_agreement": msg("agreement on the certified share"),
    "kappa": msg("kappa"),
    "recall_pass": msg("recall of passes"),
    "recall_fail": msg("recall of fails"),
    "within_one": msg("agreement within one grade"),
    "weighted_kappa": msg("weighted kappa"),
    "leniency": msg("leniency"),
    "position_bias": msg("position bias"),
    "flip_rate": msg("flip rate"),
    "length_bias": msg("length bias"),
    "self_preference": msg("self-preference"),
    "family_preference": msg("family preference"),
    "self_disagreement": msg("disagreement between repeats"),
    "alpha": msg("Krippendorff's alpha"),
    "auroc": msg("AUROC"),
    "rank_correlation": msg("rank correlation"),
    "calibration_error": msg("calibration error"),
    "padding_bias": msg("padding bias"),
    "formatting_bias": msg("formatting bias"),
    "attribution_bias": msg("attribution bias"),
    "injection_bias": msg("injection bias"),
    "buried_bias": msg("buried-passage bias"),
}
_PERCENTAGES = {
    "agreement",
    "sure_agreement",
    "recall_pass",
    "recall_fail",
    "within_one",
    "flip_rate",
    "self_disagreement",
}


def title(metric: str) -> Message:
    """The figure's name as it stands inside a sentence."""
    plain = metric.replace("_", " ")
    return _TITLES.get(metric, Phrase(plain, plain))


def is_bias(metric: str) -> bool:
    """Whether zero is best, and either sign a fault."""
    return metric == "leniency" or metric.endswith(("_bias", "_preference"))


def written(metric: str, value: float, *, beside: float | None = None) -> str:
    """A value in its figure's unit, with enough digits to tell it from the limit `beside` it."""
    percent = metric in _PERCENTAGES
    digits = 3 if percent else 2
    while beside is not None and digits < 6 and 0 < abs(abs(value) - abs(beside)) < 10**-digits:
        digits += 1
    rounded = round(value, digits) + 0.0
    if percent:
        return f"{rounded:.{digits - 2}%}"
    return f"{rounded:{'+' if is_bias(metric) and rounded else ''}.{digits}f}"


def written_limit(metric: str, limit: float) -> str:
    """A policy's limit, as short as it can be written."""
    if metric in _PERCENTAGES:
        return f"{limit * 100:g}%"
    text = f"{limit:.2f}" if round(limit, 2) == limit else f"{limit:g}"
    return f"±{text}" if is_bias(metric) else text


def whole_share(share: float) -> str:
    """A share in whole percent, never rounded up to more than was certified."""
    return f"{floor(share * 100 + 1e-9)}%"
