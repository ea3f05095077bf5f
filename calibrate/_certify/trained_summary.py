"""What a trained judge learned, in plain words."""

from collections.abc import Iterator, Mapping
from typing import Any

from calibrate.core.messages import Message, joined, listed, msg, plural, sentences
from calibrate.ensembles.model import Model, Term, Weights
from calibrate.ensembles.text_features import FEATURES


def about_trained(model: Model, *, dev_only: bool) -> Message:
    said = list(_weighed(model, model.weights) if model.weights else _alone(model))
    if model.unreliable:
        said.append(
            msg("Too many calls of {names} failed to weigh them.", names=listed(model.unreliable))
        )
    if model.left_out:
        said.append(
            plural(
                "{n:,} dev item was left out, since it shares a group or its text with a test "
                "sample.",
                "{n:,} dev items were left out, since they share a group or their text with a "
                "test sample.",
                model.left_out,
            )
        )
    if dev_only:
        said.append(
            msg("In its figures here, each item is judged by a model that was trained without it.")
        )
    return sentences(*said)


def _weighed(model: Model, weights: Weights) -> Iterator[Message]:
    total = sum(term.weight for term in (*weights.judges.values(), *weights.text.values()))
    shares = _shares(weights.judges, total)
    if text := {FEATURES[name]: term for name, term in weights.text.items()}:
        shares.append(msg("text features ({shares})", shares=listed(_shares(text, total))))
    yield msg(
        "Trained on {items:,} dev items, it weighs {shares}.",
        items=model.dev_items,
        shares=listed(shares),
    )
    unused = [n for n in model.confidence_from if n not in (*weights.judges, *model.unreliable)]
    if unused:
        yield msg("It gives no weight to {names}.", names=listed(unused))
    yield msg(
        "On held-out dev items its prediction error was {gain:.0%} below that of {best}, its best "
        "member (kappa {weighted:.2f} against {single:.2f}).",
        gain=model.gain,
        best=model.best_single,
        weighted=model.weighted_kappa,
        single=model.single_kappa,
    )


def _shares(terms: Mapping[Any, Term], total: float) -> list[Message]:
    ranked = sorted(terms.items(), key=lambda each: -each[1].weight)
    return [joined(name, f" {term.weight / total:.0%}") for name, term in ranked]


def _alone(model: Model) -> Iterator[Message]:
    yield msg(
        "It fell back to {best}, its best member on {items:,} dev items, and gives that judge's "
        "verdicts: in cross-validation, trained weights predicted the labels no better (kappa "
        "{weighted:.2f} against {single:.2f}).",
        best=model.best_single,
        items=model.dev_items,
        weighted=model.weighted_kappa,
        single=model.single_kappa,
    )
