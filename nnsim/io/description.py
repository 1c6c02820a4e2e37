"""An experiment's description in TOML, which experiment files and projects share: its keys and their sections."""

import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from nnsim.control.settings import Control
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, quoted, tr
from nnsim.data.features import Features
from nnsim.data.generators import Generator
from nnsim.data.series import unlagged
from nnsim.io.choosing import Columns
from nnsim.training.experiment import Experiment
from nnsim.training.settings import sections

FORMAT = 1
_TOP_KEYS = ("format", "title", "lesson")
_SAMPLE_KEYS = ("P", "T", "file", "input_names", "target_names")


def parsed(raw: bytes) -> dict[str, Any]:
    """The description, with every key checked to be in its place."""
    try:
        description = tomllib.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(tr("An experiment file has to be saved as UTF-8.")) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(tr("This is not valid TOML: {cause}", cause=error)) from None
    version = description.get("format", FORMAT)
    if str(version) != str(FORMAT):
        raise InputError(
            tr(
                "It has format {version}, and this nnsim reads format {known}. A newer nnsim may open it.",
                version=quoted(version),
                known=FORMAT,
            )
        )
    _check_keys(description)
    return description


def settings_of(description: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for name, section in sections().items()
        for key, value in description.get(name, {}).items()
        if key in section
    }


def described(experiment: Experiment) -> dict[str, Any]:
    """The description of an experiment, but for its arrays."""
    settings = experiment.settings()
    description: dict[str, Any] = {"format": FORMAT, "title": experiment.title, "lesson": experiment.lesson}
    for name, section in sections().items():
        description[name] = {key: settings[key] for key in section if key in settings}
    if experiment.control:
        description["control"] = experiment.control.values()
    source = unlagged(experiment.data)
    description["data"] |= {"input_names": source.inputs, "target_names": source.targets}
    return description


def _check_keys(description: Mapping[str, Any]) -> None:
    keys = {name: set(section) for name, section in sections().items()}
    keys["data"] |= {*_SAMPLE_KEYS, *Columns.declared(), *Features.declared(), *Generator.declared()}
    keys["control"] = set(Control.declared())
    homes = {key: name for name, section in keys.items() for key in section}

    def stray(key: str, known: Iterable[str]) -> InputError:
        if key in homes:
            return InputError(tr("{key} belongs under [{section}].", key=key, section=homes[key]))
        return InputError(tr("{key} is not known here. These are: {known}.", key=quoted(key), known=listed(known, 99)))

    for name, value in description.items():
        if name in keys and isinstance(value, dict):
            for key in value:
                if key not in keys[name]:
                    raise stray(key, sorted(keys[name]))
        elif name not in _TOP_KEYS and not _is_open_section(name, value):
            raise stray(name, [*_TOP_KEYS, *(f"[{each}]" for each in keys), "[weights]", "[[compare]]"])


def _is_open_section(name: str, value: object) -> bool:
    """Whether it is one of those whose keys are checked where they are used."""
    if name == "compare":
        return isinstance(value, list) and all(isinstance(each, dict) for each in value)
    return name == "weights" and isinstance(value, dict)
