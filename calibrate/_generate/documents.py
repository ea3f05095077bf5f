"""Folders of text and Markdown, and tables of passages, as documents cut into passages."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from semantic_text_splitter import MarkdownSplitter, TextSplitter

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, plural
from calibrate.core.text_files import read_text
from calibrate.data.cells import quoted, trimmed
from calibrate.data.column_names import Names, column_key, keys_of
from calibrate.data.options import ReadOptions, TableSource
from calibrate.data.schema.generated import model_written
from calibrate.data.schema.passages import read_passages
from calibrate.data.sources import load_table
from calibrate.data.table import Table, check_named_columns, with_our_names
from calibrate.data.words import plain
from calibrate.rubrics.sentences import content_words, is_chinese

_MARKDOWN = (".md", ".markdown", ".mdx")
_TEXT = (*_MARKDOWN, ".txt", ".text", ".rst")
_TO_CONVERT = (".pdf", ".doc", ".docx", ".ppt", ".pptx", ".html", ".htm", ".rtf", ".epub")
# About 300 to 500 tokens either way, so that five passages fit a context of 4,096.
_CHARACTERS, _CHINESE_CHARACTERS = 1200, 500
_FEWEST_WORDS = 4
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n---\n", re.DOTALL)
_HEADING = re.compile(r"(?m)^#{1,6} +(.*)$")
_KANA = re.compile(r"[\u3041-\u30fa]")
_ENGLISH = re.compile(r"(?i)\b(?:the|and|of|to|is|are|with|that|for|by|from|be|you|it|must)\b")


def _ranks(names: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(map(column_key, rank.split())) for rank in names.split("|"))


_COLUMNS: Names = {
    "contexts": _ranks(
        "text | passage page_content chunk chunk_text 段落 文本 正文 | content contents body 内容 "
        "| contexts context passages 上下文 | document documents 文档"
    ),
    "group": _ranks(
        "group | document_id doc_id 文档id 文档编号 | source metadata.source 来源 "
        "| file filename file_name path 文件 文件名 文档名 | url | document doc 文档 | title 标题"
    ),
}


@dataclass(frozen=True)
class Document:
    name: str
    title: str
    language: str
    """`en`, `zh` or `other`."""
    passages: tuple[str, ...]
    as_indexed: bool = False
    """Whether the passages are the user's own, so that a retriever may return these very texts."""


def is_text_source(source: TableSource) -> bool:
    """Whether it is a document or a folder of them, rather than a table."""
    if isinstance(source, pd.DataFrame):
        return False
    path = Path(source).expanduser()
    return path.is_dir() or path.suffix.lower() in (*_TEXT, *_TO_CONVERT)


def read_documents(
    sources: Sequence[TableSource], options: ReadOptions, warnings: list[str]
) -> list[Document]:
    """Each document that has something to ask about. A passage that repeats counts once."""
    found: list[Document] = []
    for source in sources:
        if not isinstance(source, pd.DataFrame) and is_text_source(source):
            given = Path(source).expanduser()
            folder = given if given.is_dir() else given.parent
            for path in _files(given, warnings):
                name = path.relative_to(folder) if len(sources) == 1 else path
                found.append(_file_document(path, name.as_posix(), options))
        else:
            table = load_table(source, "passages", _knowing_headers(options))
            found += _table_documents(table, options)
            warnings += table.warnings
    documents = list(_worth_asking(found, warnings))
    if not documents:
        raise InputError(
            msg(
                "There is no text to ask about. Give .md or .txt files, a folder of them, or a "
                "table of passages. Convert PDF, Word and HTML files to Markdown first."
            )
        )
    return documents


def _knowing_headers(options: ReadOptions) -> ReadOptions:
    """The table reader finds the sheet and the header row by the names under `columns`."""
    usual = sorted(keys_of(_COLUMNS))
    return options.model_copy(update={"columns": {**options.columns, "usual": usual}})


def _files(given: Path, warnings: list[str]) -> list[Path]:
    paths = [given]
    if given.is_dir():
        paths = []
        for folder, inner, names in os.walk(given):
            inner[:] = [name for name in inner if not name.startswith(".")]
            paths += [Path(folder, name) for name in names if not name.startswith((".", "~$"))]
    paths.sort(key=Path.as_posix)
    if others := [path.name for path in paths if path.suffix.lower() not in _TEXT]:
        warnings.append(
            plural(
                "{n:,} file is neither text nor Markdown, and was not read: {names}.",
                "{n:,} files are neither text nor Markdown, and were not read: {names}.",
                len(others),
                names=quoted(others),
            )
        )
    return [path for path in paths if path.suffix.lower() in _TEXT]


def _file_document(path: Path, name: str, options: ReadOptions) -> Document:
    text = _tidied(read_text(path, options.encoding))
    if "\0" in text:
        raise InputError(msg("{path} is not plain text. Save it as UTF-8.", path=path))
    text, is_markdown = _FRONT_MATTER.sub("", text), path.suffix.lower() in _MARKDOWN
    heading = _HEADING.search(text) if is_markdown else None
    language = _language(text)
    splitter = (MarkdownSplitter if is_markdown else TextSplitter)(_capacity(language))
    title = heading[1] if heading else path.stem
    return Document(name, title, language, tuple(splitter.chunks(text)))


def _table_documents(table: Table, options: ReadOptions) -> Iterator[Document]:
    if model_written(table.frame).any():
        raise InputError(
            msg(
                "{name} holds questions already, so leave out --model. To have your RAG system "
                "answer them, give `--system MODULE:FUNCTION`.",
                name=table.name,
            )
        )
    headers, table = table.frame.columns, with_our_names(table, _COLUMNS, options)
    check_named_columns(table, _COLUMNS, options)
    if "contexts" not in table:
        raise InputError(
            msg(
                "{name} has no column 'text' with the passages; it has {columns}. Name theirs with "
                "`--column contexts=YOUR_COLUMN`.",
                name=table.name,
                columns=quoted(headers, 20),
            )
        )
    frame = table.frame
    if table.sources.get("group") in (None, table.sources["contexts"]):
        frame = frame.assign(group=None)
        table.warn(
            msg(
                "no column names each passage's document, so each row counts as one. If rows "
                "share a document, name that column with `--column group=YOUR_COLUMN`."
            )
        )
    texts: defaultdict[str, list[str]] = defaultdict(list)
    titles: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for at, (group, cell) in enumerate(
        zip(trimmed(frame["group"]), frame["contexts"], strict=True)
    ):
        name = group if isinstance(group, str) else f"{Path(table.name).name}, {table.at(at)}"
        # One document under two spellings would pass for two independent ones.
        name = spellings.setdefault(plain(name).rstrip(".。"), name)
        titles.setdefault(name, group if isinstance(group, str) else "")
        texts[name] += map(_tidied, read_passages(cell))
    for name, rows in texts.items():
        language = _language("\n".join(rows))
        # A row is left whole unless it is plainly a document rather than a passage.
        longest, cut = 3 * _capacity(language)[1], MarkdownSplitter(_capacity(language)).chunks
        passages = [part for row in rows for part in (cut(row) if len(row) > longest else [row])]
        yield Document(name, titles[name], language, tuple(passages), passages == rows)


def _worth_asking(documents: Sequence[Document], warnings: list[str]) -> Iterator[Document]:
    seen: set[str] = set()
    empty: list[str] = []
    rows_left_out = 0
    for document in documents:
        kept = []
        for text in document.passages:
            body = " ".join(_HEADING.sub("", text).split())
            if body not in seen and len(content_words(body)) >= _FEWEST_WORDS:
                kept.append(text)
            seen.add(body)
        if kept:
            rows_left_out += (len(document.passages) - len(kept)) * document.as_indexed
            yield replace(document, passages=tuple(kept))
        else:
            empty.append(document.name)
    if rows_left_out:
        warnings.append(
            plural(
                "{n:,} passage is too short or repeats another, and was left out.",
                "{n:,} passages are too short or repeat others, and were left out.",
                rows_left_out,
            )
        )
    if empty:
        warnings.append(
            plural(
                "{n:,} document is too short or repeats another, and was left out: {names}.",
                "{n:,} documents are too short or repeat others, and were left out: {names}.",
                len(empty),
                names=quoted(empty),
            )
        )


def _tidied(text: str) -> str:
    """The same text from any system, so that the stored replies are found again."""
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return "\n".join(map(str.rstrip, text.replace("\ufeff", "").splitlines())).strip()


def _capacity(language: str) -> tuple[int, int]:
    most = _CHINESE_CHARACTERS if language == "zh" else _CHARACTERS
    return most // 2, most


def _language(text: str) -> str:
    prose = re.sub(r"(?s)```.*?```|https?://[!-~]+", "", text[:50_000])
    if is_chinese(prose):
        return "other" if 10 * len(_KANA.findall(prose)) > len(prose) else "zh"
    words, letters = len(prose.split()), "".join(filter(str.isalpha, prose))
    is_english = 20 * len(_ENGLISH.findall(prose)) >= words or (words < 50 and letters.isascii())
    return "en" if is_english else "other"
