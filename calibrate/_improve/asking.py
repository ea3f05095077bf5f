"""Every call of one improvement, through the reply store and within one budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from calibrate._improve.dev_items import DevItems
from calibrate._improve.guidance import rubric_text
from calibrate._improve.mistakes import Cause, find_causes
from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError, StoppedError, suggest
from calibrate.core.messages import joined, msg, sentences
from calibrate.core.records import Verdicts
from calibrate.core.scales import Scale
from calibrate.core.text_files import write_text
from calibrate.judges.chat.client import Prompt
from calibrate.judges.config import JudgeConfig
from calibrate.judges.kinds import find_kind
from calibrate.judges.registry import build_judge, profile_of
from calibrate.metrics.judged import JudgedItems
from calibrate.runner.free_text import Writer, Written
from calibrate.runner.run_state import RunOptions
from calibrate.runner.runner import Runner
from calibrate.runner.session import RESUME
from calibrate.runner.store import Store
from calibrate.runner.verdict_frames import verdict_frame
from calibrate.study.load import Study

REWRITE_TOKENS = 1000
"""The likely length of a rewriting model's reply."""
CHECK_ROUND = "improve: held out"
"""The check asks the old rubric afresh too. Dev items are often picked for its stored errors, and
against those, any second asking would look like a gain."""


@dataclass(frozen=True)
class Trial:
    """How one guidance did on some of the dev items."""

    guidance: str
    judged: JudgedItems
    causes: list[Cause]


@dataclass
class Asker:
    judge: JudgeConfig
    rewriter: JudgeConfig
    dev: DevItems
    store: Store
    options: RunOptions
    scratch: Path
    """A folder for the rubrics that are being tried."""

    def __post_init__(self) -> None:
        self.rubric = build_judge(self.judge).rubric
        self.scale = Scale.parse(self.judge.scale)

    def with_guidance(self, guidance: str) -> JudgeConfig:
        if guidance == self.rubric.guidance:
            return self.judge
        path = self.scratch / f"{self.rubric.name}.yaml"
        write_text(path, rubric_text(self.rubric, guidance))
        return self.judge.model_copy(update={"rubric": str(path)})

    def trial(self, guidance: str, part: Flags, round_name: str | None = None) -> Trial:
        name, rows = self.judge.name, self.dev.rows_in(part)
        options = replace(self.options, round=round_name)
        config = self.with_guidance(guidance)
        with Runner([config], self.store, options) as runner:
            runner.ask(rows)
            runner.raise_if_stopped()
            # A call with no reply counts as an error, so an outage could make or hide a gain.
            for cause in runner.outages(name, rows).values():
                raise _no_reply(name, cause)
            table = verdict_frame(runner.read(name, rows, count=False))
            self.options = replace(self.options, spent=runner.spent)
        judged = self.dev.judged(Verdicts(table, (profile_of(config),)), name, part)
        return Trial(guidance, judged, find_causes(self.dev, judged, table))

    def rewrite(self, prompt: Prompt) -> Written:
        with self.writer() as writer:
            [written] = writer.write([prompt])
            if writer.met_outage(prompt):
                raise _no_reply(self.rewriter.name, written.text)
            self.options = replace(self.options, spent=writer.spent)
        return written

    def writer(self) -> Writer:
        options = replace(self.options, progress=None)
        return Writer(self.rewriter, self.store, options, reply_tokens=REWRITE_TOKENS)


def rewriter_for(study: Study, judge: JudgeConfig, typed: str | None) -> JudgeConfig:
    """The settings of the model that rewrites: a judge's, by its name or model, or the usual."""
    named = [each for each in study.judges if each.name == typed]
    named += [each for each in (judge, *study.judges) if typed in (None, each.model)]
    if not named and find_kind(str(typed)) is None:
        problem = msg(
            "--rewriter takes a judge of the study, or a chat model such as openai/gpt-6-luna, and "
            "got '{typed}'.",
            typed=typed,
        )
        raise InputError(sentences(problem, suggest(str(typed), study.names)))
    settings = {"name": typed, "model": typed, "folder": judge.folder}
    config = named[0] if named else JudgeConfig.parse(settings, "--rewriter")
    # A limit that was set for verdicts would cut the guidance off.
    room = config.max_tokens and max(config.max_tokens, 2 * REWRITE_TOKENS)
    return config.model_copy(update={"max_tokens": room, "logprobs": None})


def why_not_ready(configs: Sequence[JudgeConfig]) -> str | None:
    """What keeps one of these from being called, such as a missing key."""
    try:
        for config in configs:
            if client := config.kind.chat_client:
                client(config).check_ready()
    except InputError as error:
        return str(error)
    return None


def _no_reply(name: str, cause: str) -> StoppedError:
    problem = msg("'{name}' gave no reply: {cause}", name=name, cause=cause)
    return StoppedError(joined(problem, RESUME, by="\n"))
