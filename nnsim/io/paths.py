"""The names of files, as users give them."""

import os
from pathlib import Path

from nnsim.core.errors import InputError
from nnsim.core.messages import listed, tr


def expanded(name: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder."""
    return Path(os.path.expanduser(name))  # noqa: PTH111, since Path's own raises for a name like ~$book.xlsx


def check_suffix(path: str | os.PathLike[str], *suffixes: str) -> None:
    if Path(path).suffix.lower() not in suffixes:
        words = {"name": Path(path).name, "suffixes": listed(suffixes), "n": len(suffixes)}
        raise InputError(
            tr(
                "{name}: the name has to end in {suffixes}.",
                "{name}: the name has to end in one of {suffixes}.",
                **words,
            )
        )
