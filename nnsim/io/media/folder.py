"""The sounds or images in a folder, and the samples that they make."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from nnsim.configuration.task import infer_task
from nnsim.core.errors import InputError, placed
from nnsim.core.messages import listed, tr
from nnsim.core.progress import carry_on
from nnsim.core.settings import NONE
from nnsim.data.coding import CLASSIFY
from nnsim.data.dataset import Dataset, dataset
from nnsim.data.features import OF_IMAGES, OF_SOUNDS, Features, Recording
from nnsim.data.media import sampled
from nnsim.io.choosing import Columns
from nnsim.io.media.decoding import IMAGES, SOUNDS, recording
from nnsim.io.media.targets import TABLES, Targets, from_folders, from_tables
from nnsim.io.paths import expanded

_LITTER = ("thumbs.db", "desktop.ini", "__macosx", "@eadir")


def is_media(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in SOUNDS + IMAGES


class Folder:
    """It may be one file alone."""

    def __init__(self, path: Path) -> None:
        path.stat()  # which says so if there is none
        self.alone = not path.is_dir()
        self.root = path.parent if self.alone else path
        self.names = [path.name] if self.alone else sorted(_walked(path))
        self._known: dict[str, Recording] = {}

    def ending(self, suffixes: tuple[str, ...]) -> list[str]:
        return [name for name in self.names if name.lower().endswith(suffixes)]

    def recordings(self, names: list[str]) -> list[Recording]:
        for name in names:
            if name not in self._known:
                self._known[name] = recording(self.root / name, name, "" if self.alone else name)
                carry_on()
        return [self._known[name] for name in names]

    def passed_over(self, used: list[str]) -> list[str]:
        others = sorted(set(self.names) - set(used))
        return [tr("Other files were passed over: {names}.", names=listed(others, 6))] * bool(others)

    def dataset(self, choice: Columns, features: Features) -> Dataset:
        choice.refuse("inputs", "variables", "orientation", "target_file", "target_sheet", "missing")
        sounds, images = self.ending(SOUNDS), self.ending(IMAGES)
        asked = sounds if features.features in OF_SOUNDS else images if features.features in OF_IMAGES else []
        if not (names := asked or max(sounds, images, key=len)):
            raise InputError(
                tr("It holds no WAV files, and no images that end in {suffixes}.", suffixes=listed(IMAGES))
            )
        found = self._targets(names, choice)
        targets = dataset(np.zeros((1, len(found.names))), found.T, targets=found.titles, tabular=True)
        data = sampled(self.recordings(found.names), found.T, found.titles, features, infer_task(targets) == CLASSIFY)
        count = len(found.names)
        read = (
            tr("Read {n:,} sound.", "Read {n:,} sounds.", n=count)
            if names is sounds
            else tr("Read {n:,} image.", "Read {n:,} images.", n=count)
        )
        return replace(data, notes=(read, *found.notes, *self.passed_over([*names, found.table]), *data.notes))

    def _targets(self, names: list[str], choice: Columns) -> Targets:
        given = choice.given()
        if given.get("targets") == (NONE,):
            return Targets(names, None, [], [])
        if "table" in given:
            table = expanded(choice.table)
            tables = [self.root / table if (self.root / table).exists() else table]
        else:
            tables = [self.root / name for name in self.ending(TABLES) if "/" not in name]
        if found := from_tables(names, tables, choice):
            return found
        choice.refuse("targets", "sheet", "header")
        nothing = [tr("There are no sub-folders of classes and no table of file names, so there are no targets.")]
        return from_folders(names) or Targets(names, None, [], nothing * (not self.alone))


def _walked(root: Path) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise placed(error.filename, error.strerror)

    seen = set()
    for place, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        seen.add(Path(place).resolve())  # a link may lead back up
        folders[:] = [each for each in folders if _is_shown(each) and Path(place, each).resolve() not in seen]
        yield from (Path(place, name).relative_to(root).as_posix() for name in files if _is_shown(name))
        carry_on()


def _is_shown(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _LITTER
