"""What the user should hear about a judge's replies."""

from calibrate.core.messages import Phrase, counted, in_chinese, msg
from calibrate.runner.jobs import Seen


def warnings_about(name: str, seen: Seen) -> tuple[str, ...]:
    """A change of model, anything odd about the calls, and the cause of each kind of failure."""
    warnings = []
    if len(seen.models) > 1:
        models = ", ".join(f"{model} ({calls:,})" for model, calls in seen.models.items())
        warnings.append(
            msg(
                "The model behind '{name}' changed between calls: {models}. Name a dated "
                "snapshot, or ask afresh with --round.",
                name=name,
                models=models,
            )
        )
    for warning, calls in seen.warnings.items():
        warnings.append(
            Phrase(
                f"'{name}', on {counted(calls, 'call')}: {warning}",
                f"“{name}”的 {calls:,} 次调用：{in_chinese(warning)}",
            )
        )
    for kind, (calls, cause) in seen.failures.items():
        first = " ".join("".join(c if c.isprintable() else " " for c in cause[:700]).split())
        some = counted(calls, "call")
        if kind == "error":
            english = f"{some} of '{name}' got no reply; the same command asks again."
            chinese = f"“{name}”有 {calls:,} 次调用未得到回复，再次运行同一命令会重新询问。"
        else:
            english = f"{some} of '{name}' gave no verdict ({kind})."
            chinese = f"“{name}”有 {calls:,} 次调用未给出判定（{kind}）。"
        warnings.append(Phrase(f"{english} The first: {first}", f"{chinese}第一次：{first}"))
    return tuple(warnings)
