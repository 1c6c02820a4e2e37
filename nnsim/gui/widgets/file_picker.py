"""Asking for a file or a folder, starting where the recent files are."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from nnsim.core.messages import listed, tr
from nnsim.io.examples import is_example
from nnsim.io.overwrite import is_protected

MOST_RECENT = 8


def recent_files() -> list[Path]:
    return [Path(name) for name in QSettings().value("recent", [], list)]  # type: ignore[attr-defined]


def remember(path: Path) -> None:
    if not is_example(path):
        QSettings().setValue("recent", [str(each) for each in dict.fromkeys([path, *recent_files()])][:MOST_RECENT])


def pick_file(
    parent: QWidget,
    title: str,
    filters: Mapping[str, str],
    then: Callable[[Path], object],
    name: str = "",
    get_side_files: Callable[[Path], list[Path]] = lambda _: [],
) -> None:
    """Ask for a file: one to write if the filters have suffixes, and otherwise one to read.

    `then` may overwrite the chosen file and its `get_side_files`: it is called only once the user has agreed to that.
    """

    def confirm(path: Path) -> None:
        protected = [each for each in (path, *get_side_files(path)) if is_protected(each)]
        names = [each.name for each in dict.fromkeys([path, *protected]) if each.is_file()]
        if not names:
            then(path)
            return
        question = tr(
            "{names} already exists. Replace it?",
            "{names} already exist. Replace them?",
            names=listed(names),
            n=len(names),
        )
        warning = tr(
            "nnsim cannot verify {names} as its own unmodified output.", names=listed(each.name for each in protected)
        )
        pick_again = partial(pick_file, parent, title, filters, then, str(path), get_side_files)
        confirm_replace(parent, question, warning if protected else "", partial(then, path), pick_again)

    suffix = next(iter(filters.values()))
    dialog = _file_dialog(parent, title, confirm if suffix else then)
    dialog.setNameFilters(list(filters))
    if suffix:
        # A native dialog asks before the default suffix is added, and knows nothing of side files.
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
        dialog.selectFile(name)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def confirm_replace(
    parent: QWidget, question: str, details: str, on_replace: Callable[[], object], on_rename: Callable[[], object]
) -> None:
    """Offer Replace, Save as and Cancel. Return chooses Save as, which loses nothing."""
    box = QMessageBox(QMessageBox.Icon.Warning, "nnsim", question, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setInformativeText(details)
    box.addButton(tr("Replace"), QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: on_replace())
    rename_button = box.addButton(tr("Save as…"), QMessageBox.ButtonRole.AcceptRole)
    rename_button.clicked.connect(lambda: on_rename())
    box.setDefaultButton(rename_button)
    box.open()


def pick_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def _file_dialog(parent: QWidget, title: str, then: Callable[[Path], object]) -> QFileDialog:
    folder = next((path.parent for path in recent_files() if path.parent.is_dir()), Path.cwd())
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda chosen: then(Path(chosen)))
    return dialog
