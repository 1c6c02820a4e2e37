"""The lines of a text file, in the given encoding or the one that chardet detects."""

import codecs
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import TextIO

from nnsim.core import language, messages
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.resources import RESOURCES
from nnsim.io.tabular.lines import Lines, file_changed

DETECTION_BYTES = 10_000_000
_UNICODE_AND_GBK = ("utf-8", "utf-8-sig", "utf-16", "gb18030")


class DecodingError(InputError):
    """The file is not text in the encoding that was given or detected."""


def decode_lines(path: Path, encoding: str | None) -> Lines:
    """A file of up to DETECTION_BYTES is kept in memory, so that later changes to it have no effect."""
    with path.open("rb") as file:
        start = file.read(DETECTION_BYTES + 1)
    whole, before = start if len(start) <= DETECTION_BYTES else None, path.stat()
    if encoding is None:
        codec = "utf-8" if path.is_relative_to(RESOURCES) else _detect_encoding(start)
    else:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding

    def open_text() -> TextIO:
        if whole is not None:
            return TextIOWrapper(BytesIO(whole), codec)
        if (now := path.stat()).st_mtime_ns != before.st_mtime_ns and now.st_size <= before.st_size:  # a log may grow
            raise file_changed()
        return path.open(encoding=codec)

    try:
        return Lines(open_text)
    except LookupError, UnicodeError:
        raise DecodingError(
            tr("encoding: the file is not valid {encoding} text.", encoding=encoding)
            if encoding
            else tr(
                "This kind of file cannot be read. If it is text, set encoding. "
                "Otherwise save the data as UTF-8 CSV, a spreadsheet or a .mat file."
            )
        ) from None


def _detect_encoding(start: bytes) -> str:
    from chardet import detect

    # A few Chinese words in GBK are valid Windows-1252 too, so the locale chooses between them.
    is_chinese = messages.LANGUAGE == language.CHINESE or language.get_system_locale().lower().startswith(
        ("zh", "chinese")
    )
    candidates, default = (_UNICODE_AND_GBK, "gb18030") if is_chinese else ((*_UNICODE_AND_GBK, "cp1252"), "utf-8")
    result = detect(start, max_bytes=DETECTION_BYTES, include_encodings=candidates, no_match_encoding=default)
    return result["encoding"] or ""
