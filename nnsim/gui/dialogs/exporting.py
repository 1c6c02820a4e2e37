"""The export dialog: each format as it will be written, and the weights as text to paste."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QHBoxLayout, QMenu, QPlainTextEdit, QWidget
from shiboken6 import isValid

from nnsim import exporters
from nnsim.core.messages import listed, tr
from nnsim.exporters import snippets
from nnsim.exporters.preview import previewed
from nnsim.gui.dialogs.base import WorkDialog
from nnsim.gui.state.desk import Desk
from nnsim.gui.widgets.clipboard import put_on_clipboard
from nnsim.gui.widgets.controls import Picker, label
from nnsim.gui.widgets.file_picker import pick_file
from nnsim.network.network import Network


class ExportDialog(WorkDialog):
    def __init__(self, desk: Desk, parent: QWidget, done: Callable[[str], object]) -> None:
        super().__init__(desk, parent, tr("Export the network"), tr("Save…"))
        self._network, self._done = desk.snapshot.network, done
        self._name = "_".join(["net", *re.findall("[a-z0-9]+", desk.snapshot.experiment.title.lower())[:4]])
        self.format, self.single = Picker(tr("Format")), QCheckBox(tr("Single precision (float)"))
        self.format.setMaximumWidth(400)
        self.format.offer([f"{form.title} ({suffix})" for suffix, form in exporters.FORMATS.items()])
        self.format.activated.connect(lambda _: self._renew())
        self.single.clicked.connect(lambda: self._renew())
        options = QHBoxLayout()
        for widget in label(tr("Format")), self.format, self.single:
            options.addWidget(widget)
        options.addStretch()
        self.preview = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.preview.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copies = QMenu(self)
        writers: Mapping[str, Callable[[Network], str]] = {
            "MATLAB": snippets.as_matlab,
            "numpy": snippets.as_numpy,
            "LaTeX": partial(snippets.as_latex, decimals=desk.decimals),
        }
        for name, write in writers.items():
            self.copies.addAction(name).triggered.connect(
                lambda _=False, name=name, write=write: self._copy(name, write)
            )
        self.buttons.addButton(tr("Copy the weights as"), QDialogButtonBox.ButtonRole.ResetRole).setMenu(self.copies)
        self.arrange(options, self.preview)
        self.notes.hide()
        self.format.setFocus()
        self._renew()

    @property
    def suffix(self) -> str:
        return list(exporters.FORMATS)[self.format.currentIndex()]

    def confirm(self) -> None:
        filters = {self.format.currentText().replace("(.", "(*."): self.suffix}
        pick_file(self, self.windowTitle(), filters, self._save, self._name, exporters.get_side_files)

    def _save(self, path: Path) -> None:
        def saved(_: None) -> None:
            self._done(tr("Exported the network to {name}.", name=path.name))
            self.accept()

        # pick_file has confirmed every file that this replaces.
        save = partial(exporters.export, self._network, path, single=self._is_single(), overwrite=True)
        self.work(save, saved, tr("Writing…"), may_retry=True)

    def _is_single(self) -> bool:
        return self.single.isChecked() and exporters.FORMATS[self.suffix].has_single

    def _renew(self) -> None:
        self.single.setVisible(exporters.FORMATS[self.suffix].has_single)
        self.preview.clear()
        preview = partial(previewed, self._network, Path(self._name + self.suffix), self._is_single())
        self.work(preview, self._show, tr("Preparing…"))

    def _show(self, found: tuple[str, list[str]]) -> None:
        self.preview.setPlainText(found[0])
        self.succeed(listed(found[1]), [])

    def _copy(self, name: str, write: Callable[[Network], str]) -> None:
        def copied(text: str) -> None:
            put_on_clipboard(text)
            if isValid(self):  # it may have been closed meanwhile
                self.summary.setText(tr("The weights are on the clipboard, as {language} text.", language=name))

        self._desk.worker.submit(lambda _: write(self._network), copied)
