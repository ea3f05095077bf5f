"""Sentences that the report can show in English or Chinese."""


class Phrase(str):
    """English text that carries its Chinese wording along."""

    zh: str

    def __new__(cls, english: str, chinese: str) -> "Phrase":
        phrase = super().__new__(cls, english)
        phrase.zh = chinese
        return phrase

    def __reduce__(self) -> tuple[type["Phrase"], tuple[str, str]]:
        return Phrase, (str(self), self.zh)


def in_chinese(text: str) -> str:
    """The Chinese wording of a phrase; other text is returned as it is."""
    return text.zh if isinstance(text, Phrase) else text


def counted(count: int, noun: str) -> str:
    """`1 row`, `2 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
