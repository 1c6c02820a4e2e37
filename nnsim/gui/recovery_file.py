"""One window's copy of its unsaved work: an ordinary project, which is locked for as long as that window lives."""

import json
import os
import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QStandardPaths

from nnsim.core.errors import InputError, in_file
from nnsim.core.messages import tr
from nnsim.io import project
from nnsim.training.run import Run

LONGEST_TITLE = 200


class Origin(NamedTuple):
    title: str = ""
    file: str = ""
    """The project that Save would have written."""
    fingerprint: str = ""
    """Of `file`, when the window last read or wrote it."""


class RecoveryFile:
    def __init__(self, folder: Path, name: str = "") -> None:
        # Sorted by name, they are in the order in which their windows were opened.
        name = name or f"{datetime.now():%Y%m%d-%H%M%S}-{os.urandom(4).hex()}"
        self.path = folder / f"{name}{project.SUFFIX}"
        self._lock = QLockFile(str(folder / f"{name}.lock"))

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def write(self, run: Run, file: Path | None, fingerprint: str = "") -> None:
        with in_file(self.path.parent):
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not self.claim():
            raise InputError(tr("{folder} cannot be written to.", folder=self.path.parent))
        origin = Origin(run.experiment.title[:LONGEST_TITLE], str(file or ""), fingerprint)
        project.save(run, self.path, json.dumps(origin), overwrite=True)

    def origin(self) -> Origin:
        try:
            with zipfile.ZipFile(self.path) as archive:
                return Origin(*map(str, json.loads(archive.comment)))
        except (OSError, *project.DAMAGE):
            return Origin()  # opening it will say what is wrong

    def remove(self) -> None:
        if self._lock.isLocked():
            with in_file(self.path):
                self.path.unlink(missing_ok=True)
            self.release()


def users_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "nnsim/recovery")


def orphans(folder: Path) -> Iterator[RecoveryFile]:
    """Claim the files whose windows are gone, one by one and the newest first."""
    try:
        names = {path.stem for path in folder.iterdir() if path.suffix in (project.SUFFIX, ".lock")}
    except OSError:
        return
    for name in sorted(names, reverse=True):
        if (file := RecoveryFile(folder, name)).claim():
            if file.path.exists():
                yield file
            else:
                file.release()
