import pytest

from calibrate.core.errors import InputError
from calibrate.core.text_files import read_text, replacing, write_text

CHINESE = ["id,label\n1,是\n", "id,label\n" + "sample-1,通过\nsample-2,不通过\n" * 99, "a\n√\n×\n"]
WESTERN = ["id,rater\n1,José\n", "id,answer\n1,It’s “fine” – 5 €\n", "id,answer\n1,Watson™ £5\n"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, name) for text in CHINESE + WESTERN for name in ("utf-8", "utf-8-sig", "utf-16")]
    + [(text, "gbk") for text in CHINESE]
    + [(text, "cp1252") for text in WESTERN]
    + [("", "utf-8"), ("a\r\n\x1b[0m通过\x00", "utf-8")],
    ids=lambda value: ascii(value[-12:]),
)
def test_short_files_are_read_in_their_own_encoding(saved, text, encoding):
    assert read_text(saved(text, encoding=encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_a_file_longer_than_the_detection_sample_is_read_whole(saved, encoding, monkeypatch):
    monkeypatch.setattr("calibrate.core.text_files._DETECTED_FROM_BYTES", 20_000)
    text = "退货政策,七天之内可以退货。\n" * 800
    assert read_text(saved(text, encoding=encoding)) == text


def test_a_named_encoding_is_obeyed_or_refused(saved):
    path = saved("Привет", encoding="koi8-r")
    assert read_text(path, "koi8-r") == "Привет"
    with pytest.raises(InputError, match="not utf-8 text"):
        read_text(path, "utf-8")


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "new" / "notes.txt"
    write_text(path, "旧\n")
    with pytest.raises(InputError, match="No space left"), replacing(path):
        raise OSError(28, "No space left on device")
    assert path.read_bytes() == "旧\n".encode()
    assert list(path.parent.iterdir()) == [path]


def test_a_place_that_cannot_be_written_is_named(saved):
    with pytest.raises(InputError, match=r"inner\.txt: cannot be written"):
        write_text(saved("a file") / "inner.txt", "text")
