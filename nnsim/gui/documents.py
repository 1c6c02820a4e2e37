"""Opening, pasting, saving and exporting, and the question before unsaved work is dropped."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from nnsim.core.messages import tr
from nnsim.editing.edits import lasting_settings, set_arrays
from nnsim.gui.dialogs.new_samples import GeneratorDialog, TypingDialog
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.session import Session
from nnsim.gui.widgets.clipboard import samples_text
from nnsim.gui.widgets.file_picker import confirm_replace, pick_file, pick_folder, remember
from nnsim.io import project
from nnsim.io.media.decoding import IMAGES, SOUNDS
from nnsim.io.media.folder import is_media
from nnsim.io.overwrite import read_project_fingerprint
from nnsim.io.pasting import names_matrices, pasted
from nnsim.io.sources import is_data, load, located
from nnsim.io.weights import SUFFIXES, read_weights
from nnsim.training.run import Run

TABLES = (
    ".csv", ".tsv", ".txt", ".dat", ".data", ".xlsx", ".xls", ".ods", ".m", ".mat", ".npy", ".npz",
    ".arff", ".libsvm", ".svm", ".tab", ".fann", ".train", ".test",
)  # fmt: skip
Button = QMessageBox.StandardButton


def get_document_name(title: str, file: Path | None) -> str:
    return title or (file.stem if file else tr("Untitled"))


class Documents(QObject):
    done = Signal(str)

    def __init__(self, desk: Desk, window: QWidget) -> None:
        super().__init__(window)
        self._desk, self._window = desk, window

    def choose(self) -> None:
        self._pick_data(tr("Open"), tr("Data, experiments and projects"), self.open, project.SUFFIX, ".toml")

    def choose_folder(self) -> None:
        pick_folder(self._window, tr("Open a folder of sounds or images"), self.open)

    def open(self, source: str | Path, settings: Mapping[str, Any] | None = None) -> None:
        """The file is read first, so that one that cannot be opened costs no question and no work.

        Data come through the import dialog, unless `settings` have said how to read them.
        """

        def read(session: Session) -> tuple[Run, str]:
            session.pause()
            fingerprint = read_project_fingerprint(path)  # first, so that any later change is detected
            return load(source, **settings or {}), fingerprint

        with self._desk.refusing():
            path = located(source).resolve()
            self._desk.worker.interrupt()
            if settings is None and is_data(source):
                self._import(path, partial(self._replace, path))
            else:
                self._desk.worker.submit(
                    read, lambda result: self._replace(path, *result), doing=tr("Reading {name}…", name=path.name)
                )

    def paste(self) -> None:
        """The course's P, T, W and b leave nothing to choose."""
        text = samples_text()
        if text.strip() and not names_matrices(text):
            self.import_clipboard()
        else:
            self._desk.edit(tr("Paste"), pasted, text)

    def import_clipboard(self) -> None:
        self.import_text(samples_text())

    def import_text(self, text: str) -> None:
        self._import(text, lambda run: self._desk.edit(tr("Paste"), lambda _: run.experiment))

    def load_weights(self) -> None:
        def load_from(path: Path) -> None:
            self._desk.edit(tr("Load weights"), lambda run: set_arrays(run, read_weights(path) or {}))

        filters = {tr("Exported weights") + f" (*{' *'.join(SUFFIXES)})": ""}
        pick_file(self._window, tr("Load weights"), filters, load_from)

    def apply(self) -> None:
        self._pick_data(tr("Apply the network to a file"), tr("Data"), self.apply_to)

    def apply_to_folder(self) -> None:
        pick_folder(self._window, tr("Apply the network to a folder of sounds or images"), self.apply_to)

    def apply_to(self, source: Path | str) -> None:
        from nnsim.gui.dialogs.applying import ApplyDialog

        self._desk.when_paused(lambda: ApplyDialog(self._desk, self._window, source, self.done.emit).open())

    def type_samples(self) -> None:
        TypingDialog(self._desk, self._window).open()

    def generate_samples(self) -> None:
        GeneratorDialog(self._desk, self._window).open()

    def save_picture(self, write: Callable[[Path], object]) -> None:
        self._pick_to_write(tr("Save the diagram"), {"SVG (*.svg)": ".svg", "PNG (*.png)": ".png"}, write, "-diagram")

    def save(self, then: Callable[[], object] | None = None) -> None:
        if file := self._desk.snapshot.file:
            self.save_to(file, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        filters = {tr("nnsim project") + f" (*{project.SUFFIX})": project.SUFFIX}
        self._pick_to_write(tr("Save project"), filters, lambda path: self.save_to(path, then, overwrite=True))

    def save_to(self, path: Path, then: Callable[[], object] | None = None, overwrite: bool = False) -> None:
        def finish(is_saved: bool) -> None:
            if not is_saved:
                self._ask_about_conflict(path, then)
                return
            remember(path)
            self.done.emit(tr("Saved {name}.", name=path.name))
            if then:
                then()

        self._desk.worker.submit(
            lambda session: session.save(path, overwrite), finish, doing=tr("Saving {name}…", name=path.name)
        )

    def export(self) -> None:
        from nnsim.gui.dialogs.exporting import ExportDialog

        self._desk.when_paused(lambda: ExportDialog(self._desk, self._window, self.done.emit).open())

    def report(self) -> None:
        from nnsim.gui.printing import Draft, drafted, print_report

        def write(path: Path) -> None:
            def draft(session: Session) -> Draft:
                session.pause()
                return drafted(session.run.copy(), self._desk.number, path.stem)

            def finish(draft: Draft) -> None:
                with self._desk.refusing():
                    print_report(draft, path, overwrite=True)  # confirmed in pick_file
                    self.done.emit(tr("Wrote {name}.", name=path.name))

            self._desk.worker.submit(draft, finish, doing=tr("Writing {name}…", name=path.name))

        self._pick_to_write(tr("Write a report"), {"PDF (*.pdf)": ".pdf"}, write)

    def when_safe(self, go_on: Callable[[], object]) -> None:
        """Go on once there is no unsaved work, or the user has let it go."""

        def unsaved(session: Session) -> bool:
            session.pause()
            return session.unsaved

        self._desk.worker.interrupt()
        self._desk.worker.submit(unsaved, lambda at_stake: self._ask(go_on) if at_stake else go_on())

    def _ask(self, go_on: Callable[[], object]) -> None:
        snapshot = self._desk.snapshot
        question = tr(
            "Save the changes to “{title}” first?", title=get_document_name(snapshot.experiment.title, snapshot.file)
        )
        box = QMessageBox(
            QMessageBox.Icon.Question, "nnsim", question, Button.Save | Button.Discard | Button.Cancel, self._window
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # A long save leaves time for another edit.
        box.button(Button.Save).clicked.connect(lambda: self.save(lambda: self.when_safe(go_on)))
        box.button(Button.Discard).clicked.connect(lambda: go_on())
        box.open()

    def _ask_about_conflict(self, path: Path, then: Callable[[], object] | None) -> None:
        confirm_replace(
            self._window,
            tr("{name} has changed on disk since this window opened or saved it.", name=path.name),
            tr("Replacing it discards those changes. To keep both versions, save under another name."),
            on_replace=lambda: self.save_to(path, then, overwrite=True),
            on_rename=lambda: self.save_as(then),
        )

    def _import(self, source: Path | str, take: Callable[[Run], object]) -> None:
        from nnsim.gui.dialogs.importing import ImportDialog
        from nnsim.gui.dialogs.media_import import MediaDialog

        lasting = lasting_settings(self._desk.snapshot.experiment)
        if isinstance(source, Path) and is_media(source):
            self._desk.when_paused(lambda: MediaDialog(self._desk, self._window, source, lasting, take).open())
        else:
            self._desk.when_paused(lambda: ImportDialog(self._desk, self._window, source, lasting, take).open())

    def _replace(self, path: Path, run: Run, fingerprint: str = "") -> None:
        def open_run(session: Session) -> None:
            session.open(run, path)
            session.set_fingerprint(fingerprint)

        def show() -> None:
            remember(path)
            self._desk.worker.submit(open_run)

        self.when_safe(show)

    def _pick_data(self, title: str, what: str, then: Callable[[Path], object], *also: str) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (*also, *TABLES, *SOUNDS, *IMAGES))
        pick_file(self._window, title, {f"{what} ({patterns})": "", tr("All files") + " (*)": ""}, then)

    def _pick_to_write(
        self, title: str, filters: Mapping[str, str], then: Callable[[Path], object], ending: str = ""
    ) -> None:
        snapshot = self._desk.snapshot
        name = snapshot.experiment.title or (snapshot.file.stem if snapshot.file else "")
        words = "".join(mark if mark.isalnum() else " " for mark in name).split()
        pick_file(self._window, title, filters, then, ("-".join(words).lower() or "untitled") + ending)
