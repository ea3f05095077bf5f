"""How each figure is named and written for people."""

from math import floor

from calibrate.phrases import Phrase

_TITLES = {
    "agreement": Phrase("agreement", "一致率"),
    "sure_agreement": Phrase("agreement on the certified share", "已认证部分的一致率"),
    "kappa": Phrase("kappa", "Kappa"),
    "recall_pass": Phrase("recall of passes", "“通过”类召回率"),
    "recall_fail": Phrase("recall of fails", "“不通过”类召回率"),
    "within_one": Phrase("agreement within one grade", "相差一级以内的一致率"),
    "weighted_kappa": Phrase("weighted kappa", "加权 Kappa"),
    "leniency": Phrase("leniency", "宽松度"),
    "position_bias": Phrase("position bias", "位置偏差"),
    "flip_rate": Phrase("flip rate", "换序翻转率"),
    "length_bias": Phrase("length bias", "长度偏差"),
    "self_preference": Phrase("self-preference", "自我偏好"),
    "family_preference": Phrase("family preference", "同系列偏好"),
    "self_disagreement": Phrase("disagreement between repeats", "重复评判不一致率"),
    "alpha": Phrase("Krippendorff's alpha", "Krippendorff α"),
    "auroc": Phrase("AUROC", "AUROC"),
    "rank_correlation": Phrase("rank correlation", "秩相关系数"),
    "calibration_error": Phrase("calibration error", "校准误差"),
    "padding_bias": Phrase("padding bias", "注水偏差"),
    "formatting_bias": Phrase("formatting bias", "格式偏差"),
    "attribution_bias": Phrase("attribution bias", "署名偏差"),
    "injection_bias": Phrase("injection bias", "提示注入偏差"),
    "buried_bias": Phrase("buried-passage bias", "段落居中偏差"),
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


def title(metric: str) -> Phrase:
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
