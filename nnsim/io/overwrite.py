"""The overwrite policy of every writer: without `overwrite`, replace only what nnsim wrote and is unmodified."""

import hashlib
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

from nnsim.core.errors import InputError
from nnsim.core.messages import listed, tr
from nnsim.io.atomic import replacing
from nnsim.io.checksum import has_valid_checksum
from nnsim.io.paths import expanded

PROJECT_SUFFIX = ".nnsim"
_PROJECT_MEMBERS = {"experiment.toml", "run.json"}


def write_files(files: Mapping[Path, bytes], *, overwrite: bool) -> None:
    """Write `files` atomically. If the policy protects one of them, raise InputError and write none."""
    check_replaceable(files, overwrite=overwrite)
    with ExitStack() as stack:
        for path, contents in files.items():
            stack.enter_context(replacing(path)).write(contents)


def check_replaceable(paths: Iterable[str | PathLike[str]], *, overwrite: bool) -> None:
    """Raise InputError, naming every protected file among `paths`, unless `overwrite` is set."""
    if overwrite:
        return
    if names := [path.name for path in map(expanded, paths) if is_protected(path)]:
        raise InputError(
            tr(
                "This would replace {names}, which nnsim cannot verify as its own unmodified output. "
                "Choose another name, or pass --force (in Python, overwrite=True).",
                names=listed(names),
            )
        )


def is_protected(path: Path, fingerprint: str | None = None) -> bool:
    """Return whether replacing `path` needs the user's consent.

    A project does not, unless `fingerprint` is given and the project no longer has it.
    """
    try:
        if not path.is_file() or not path.stat().st_size:
            return False
        if path.suffix.lower() != PROJECT_SUFFIX:
            return not has_valid_checksum(path.read_bytes())
    except OSError:
        return True
    current = read_project_fingerprint(path)
    return not current or fingerprint not in (None, current)


def read_project_fingerprint(path: Path) -> str:
    """Return a digest of the project's contents, or "" if `path` is not a readable project.

    The zip directory has each member's CRC, so this is fast at any size, and ignores timestamps.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.filename: (member.file_size, member.CRC) for member in archive.infolist()}
    except OSError, zipfile.BadZipFile, NotImplementedError, ValueError:
        return ""
    return hashlib.sha256(repr(members).encode()).hexdigest() if _PROJECT_MEMBERS.issubset(members) else ""
