"""A checksum inside a written file, which shows later that nnsim wrote it and that it is unmodified.

It is stored where the format's readers ignore it, so it follows the file through a copy, a move or a checkout.
"""

import hashlib
import re
import struct
from collections.abc import Callable

_PREFIX = b"nnsim-sha256:"
_DIGEST_LENGTH = 32
_PLACEHOLDER = _PREFIX + b"0" * _DIGEST_LENGTH
_CHECKSUM = re.compile(rb"%b[0-9a-f]{%d}" % (_PREFIX, _DIGEST_LENGTH))
_MAT_HEADER_LENGTH = 116


def add_checksum(contents: bytes, suffix: str) -> bytes:
    """Return `contents` with its checksum, embedded as the format of `suffix` allows."""
    embed = _EMBEDDERS[suffix.lower()]
    return embed(contents, _compute_checksum(embed(contents, _PLACEHOLDER)))


def has_valid_checksum(contents: bytes) -> bool:
    return any(
        match[0] == _compute_checksum(contents[: match.start()] + _PLACEHOLDER + contents[match.end() :])
        for match in _CHECKSUM.finditer(contents)
    )


def _compute_checksum(contents: bytes) -> bytes:
    return _PREFIX + hashlib.sha256(contents).hexdigest()[:_DIGEST_LENGTH].encode()


def _embed_in_json(contents: bytes, checksum: bytes) -> bytes:
    return contents.removesuffix(b"\n}\n") + b',\n  "checksum": "%b"\n}\n' % checksum


def _embed_in_npz(contents: bytes, checksum: bytes) -> bytes:
    """Set the zip comment, whose length is the archive's last field."""
    return contents[:-2] + struct.pack("<H", len(checksum)) + checksum


def _embed_in_mat(contents: bytes, checksum: bytes) -> bytes:
    """Replace the descriptive header, in which scipy writes the platform and the time."""
    return (b"MATLAB 5.0 MAT-file, " + checksum).ljust(_MAT_HEADER_LENGTH) + contents[_MAT_HEADER_LENGTH:]


def _embed_in_onnx(contents: bytes, checksum: bytes) -> bytes:
    """Append a `metadata_props` entry: protobuf merges concatenated messages. Its value is JSON, like the others."""
    from onnx import ModelProto, StringStringEntryProto

    entry = StringStringEntryProto(key="checksum", value=f'"{checksum.decode()}"')
    return contents + bytes(ModelProto(metadata_props=[entry]).SerializeToString())


def _embed_in_pdf(contents: bytes, checksum: bytes) -> bytes:
    """Insert a comment after the trailer, where it shifts no byte offset."""
    body, keyword, end = contents.rpartition(b"startxref")
    return body + b"%" + checksum + b"\n" + keyword + end


def _embed_in_wav(contents: bytes, checksum: bytes) -> bytes:
    """Append an INFO list with a comment. With its terminator, the checksum has the even length that RIFF requires."""

    def pack_chunk(name: bytes, payload: bytes) -> bytes:
        return name + struct.pack("<I", len(payload)) + payload

    return pack_chunk(b"RIFF", contents[8:] + pack_chunk(b"LIST", b"INFO" + pack_chunk(b"ICMT", checksum + b"\0")))


def _make_line_embedder(prefix: bytes) -> Callable[[bytes, bytes], bytes]:
    return lambda contents, checksum: contents + prefix + checksum + b"\n"


_EMBEDDERS: dict[str, Callable[[bytes, bytes], bytes]] = {
    ".json": _embed_in_json,
    ".csv": _make_line_embedder(b"checksum,"),
    ".npz": _embed_in_npz,
    ".mat": _embed_in_mat,
    ".py": _make_line_embedder(b"\n\n# "),
    ".m": _make_line_embedder(b"\n% "),
    ".c": _make_line_embedder(b"\n// "),
    ".h": _make_line_embedder(b"\n// "),
    ".onnx": _embed_in_onnx,
    ".pdf": _embed_in_pdf,
    ".wav": _embed_in_wav,
}
