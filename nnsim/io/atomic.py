"""Write a file so that a failure leaves the old one whole."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nnsim.core.errors import InputError, in_file
from nnsim.core.messages import tr
from nnsim.io.paths import expanded

STALE_SECONDS = 3600
"""A draft that nothing has been written to for so long was left by a kill."""


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    target = expanded(path).resolve()
    draft = target.with_name(f".nnsim-{os.urandom(6).hex()}.part")
    with in_file(path):
        # Renaming asks only the folder's permission.
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(tr("This file is read-only. Choose another name."))
        _clear_drafts(target.parent)
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _clear_drafts(folder: Path) -> None:
    for draft in folder.glob(".nnsim-*.part"):
        with suppress(OSError):  # it may be another user's, or gone by now
            if draft.stat().st_mtime < time.time() - STALE_SECONDS:
                draft.unlink()
