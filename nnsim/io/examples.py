"""The built-in examples: experiment files that ship with nnsim."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from nnsim.core.messages import of_example
from nnsim.core.resources import RESOURCES
from nnsim.data.dataset import Dataset

FOLDER = RESOURCES / "examples"


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    kind: str
    topic: str
    path: Path
    lesson: str


@cache
def examples() -> dict[str, Example]:
    """By name, in the order of the course."""
    found = {}
    for topic, names in _toml(FOLDER / "index.toml").items():
        for name in names:
            description = _toml(path := FOLDER / f"{name}.toml")
            title, lesson = translated_words(description["title"], description["lesson"])
            found[name] = Example(name, title, description["network"]["kind"], of_example(topic), path, lesson)
    return found


def is_example(path: Path) -> bool:
    return path.parent == FOLDER


def paragraphs(lesson: str) -> list[str]:
    return lesson.strip().split("\n\n")


def translated_words(title: str, lesson: str) -> tuple[str, str]:
    return of_example(title), "\n\n".join(map(of_example, paragraphs(lesson)))


def for_a_lesson(data: Dataset) -> Dataset:
    """With the columns' names translated, and no notes on how a file that the reader never sees was read."""
    inputs, targets = (tuple(map(of_example, names)) for names in (data.inputs, data.targets))
    return replace(data, inputs=inputs, targets=targets, notes=())


def _toml(path: Path) -> dict:
    return tomllib.loads(path.read_text("utf-8"))
