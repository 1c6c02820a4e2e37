"""Which language to speak. It is settled without Qt, since the command line and the API speak it too."""

import locale
import os
from contextlib import suppress
from pathlib import Path

import click

ENGLISH, CHINESE = LANGUAGES = "en", "zh"
SYSTEM = ""
VARIABLE = "NNSIM_LANGUAGE"


def wanted() -> str:
    name = os.environ.get(VARIABLE) or chosen() or get_system_locale()
    return CHINESE if name.lower().startswith((CHINESE, "chinese")) else ENGLISH


def chosen() -> str:
    """What was last chosen in the menu."""
    with suppress(OSError):
        return _file().read_text("ascii", "replace").strip()
    return SYSTEM


def choose(language: str) -> None:
    _file().parent.mkdir(parents=True, exist_ok=True)
    _file().write_text(language, "ascii")


def _file() -> Path:
    return Path(click.get_app_dir("nnsim"), "language")


def get_system_locale() -> str:
    """In gettext's order. Windows sets none of these, and has locales such as Chinese (Simplified)_China."""
    names = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return next(filter(None, names), locale.setlocale(locale.LC_CTYPE))
