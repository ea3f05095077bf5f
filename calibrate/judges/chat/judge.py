"""A chat model as a judge: it is sent a rubric and a sample, and answers with one JSON object."""

from dataclasses import replace
from functools import cached_property

from calibrate.core.messages import msg
from calibrate.judges.chat.client import ChatClient, Prompt, estimate_tokens
from calibrate.judges.chat.logprobs import verdict_probability
from calibrate.judges.chat.server_errors import dig
from calibrate.judges.config import CHAT
from calibrate.judges.interface import Json, Judge, ParsedReply, Sample
from calibrate.judges.kinds import JudgeKind
from calibrate.judges.parsing.replies import read_reply
from calibrate.rubrics.prompts import PROMPT_FORMAT, instructions_and_schema, user_message
from calibrate.rubrics.rubric import Rubric

_CUT_PROMPT = msg(
    "The server counted far fewer input tokens than were sent, so it probably cut the prompt. "
    "Raise its context length (in Ollama, num_ctx), then ask afresh with --round."
)


def chat_kind(client: type[ChatClient]) -> JudgeKind:
    """The kind of judge that asks its model through this client."""
    return JudgeKind(
        build=lambda config, rubric: ChatJudge(client(config), rubric),
        settings=(CHAT,),
        check_settings=client.check_settings,
        paid_by_token=True,
        chat_client=client,
    )


class ChatJudge(Judge):
    client: ChatClient

    def __init__(self, client: ChatClient, rubric: Rubric) -> None:
        super().__init__(client.config, rubric)
        self.client = client
        self.versions = {"prompt_format": PROMPT_FORMAT}

    @cached_property
    def _instructions_and_schema(self) -> tuple[str, Json]:
        reasoning_first = self.config.reasoning_first
        return instructions_and_schema(self.rubric, self.scale, reasoning_first=reasoning_first)

    def request(self, sample: Sample) -> Json:
        system, schema = self._instructions_and_schema
        user = user_message(self.rubric, self.scale, sample)
        return self.client.request(Prompt(system, user, schema))

    def read(self, request: Json, reply: Json, sample: Sample) -> ParsedReply:
        text, failure = self.client.read(reply)
        if failure:
            parsed = ParsedReply(failure=failure, explanation=text)
        else:
            parsed = read_reply(text, self.rubric, self.config, sample)
        model, tokens = reply.get("model"), self.client.tokens(reply)
        return replace(
            parsed,
            confidence=_confidence(reply, parsed),
            model=model if model and isinstance(model, str) else None,
            tokens=tokens,
            warning=_CUT_PROMPT if _was_cut(request, tokens.input_tokens) else None,
        )


def _confidence(reply: Json, parsed: ParsedReply) -> float | None:
    logprobs = dig(reply, "choices", 0, "logprobs", "content")
    if not logprobs or parsed.verdict is None or parsed.details:
        return None
    return verdict_probability(logprobs, parsed.verdict)


def _was_cut(request: Json, counted: int) -> bool:
    texts = [message.get("content") for message in request.get("messages", ())]
    sent = " ".join(text for text in texts if isinstance(text, str))
    # No tokeniser needs under half the estimate, once runs of spaces are set aside.
    if not counted or len(sent) < max(2 * counted, 2000):
        return False
    return estimate_tokens(" ".join(sent.split())) > max(2 * counted, 2000)
