"""Every action of the window, as data, and the menus made from them."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from nnsim.core.messages import tr
from nnsim.core.numbers import DECIMALS
from nnsim.editing import comparing, control_edits, edits, layer_edits, sample_edits
from nnsim.gui.dialogs.branching import branch
from nnsim.gui.dialogs.gallery import Gallery
from nnsim.gui.dialogs.lesson import LessonDialog
from nnsim.gui.dialogs.until import until_epoch, until_sample, until_weight
from nnsim.gui.help.commands import show_about, show_guide, show_manual
from nnsim.gui.language import add_languages
from nnsim.gui.painting import projector
from nnsim.gui.panels.plots import Plot
from nnsim.gui.state.session import Session, Unit
from nnsim.gui.widgets.clipboard import samples_text
from nnsim.gui.widgets.controls import triggering
from nnsim.gui.widgets.file_picker import recent_files
from nnsim.io.examples import examples
from nnsim.network.network import Weight
from nnsim.training.breakpoints import Change, Rise

if TYPE_CHECKING:
    from nnsim.gui.window import Window

Key = QKeySequence.StandardKey


class Action(NamedTuple):
    name: str
    text: str
    act: Callable[[], object]
    keys: str | QKeySequence.StandardKey = ""
    tip: str = ""
    """For those on the tool bar."""


class Submenu(NamedTuple):
    title: str
    entries: list[Entry]


Entry = Action | Submenu | Callable[[QMenu], None] | None
"""None is a separator, and a function adds its own entries."""


def build_menus(window: Window) -> dict[str, QAction]:
    actions = {}

    def fill(menu: QMenu, entries: list[Entry]) -> None:
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Action):
                actions[entry.name] = _added(menu, entry)
            elif isinstance(entry, Submenu):
                fill(menu.addMenu(entry.title), entry.entries)
            else:
                entry(menu)

    for title, entries in _menus(window).items():
        fill(window.menuBar().addMenu(title), entries)
    return actions


def _menus(window: Window) -> dict[str, list[Entry]]:
    desk, files, transport = window.desk, window.documents, window.transport

    def edit(name: str, text: str, function: Callable, keys: str = "", tip: str = "") -> Action:
        return Action(name, text, lambda: desk.edit(text, function), keys, tip)

    def of_weight(function: Callable, text: str) -> None:
        with_weight(partial(desk.edit, text, function))

    def with_weight(act: Callable[[Weight], object]) -> None:
        if desk.selection.weight:
            act(desk.selection.weight)
        else:
            desk.refuse(tr("Select a weight first, in the diagram or the Weights table."))

    return {
        tr("&File"): [
            Action("type", tr("Type or paste samples…"), files.type_samples, Key.New),
            Action("generate", tr("Generate samples…"), files.generate_samples, "Ctrl+G"),
            edit("new_loop", tr("New control loop"), control_edits.new_loop),
            Action("open", tr("Open…"), files.choose, Key.Open),
            Action("open_folder", tr("Open a folder…"), files.choose_folder, "Ctrl+Shift+O"),
            partial(_recent_files, window),
            Action("import", tr("Import from the clipboard…"), files.import_clipboard, "Ctrl+Shift+V"),
            None,
            Action("save", tr("Save"), files.save, Key.Save),
            Action("save_as", tr("Save as…"), files.save_as, "Ctrl+Shift+S"),
            Action("export", tr("Export the network…"), files.export, "Ctrl+E"),
            Action("picture", tr("Save the diagram…"), lambda: files.save_picture(window.diagram.save_picture)),
            partial(_plots, window),
            Action("report", tr("Write a report…"), files.report, "Ctrl+R"),
            None,
            Action("quit", tr("Quit"), window.close, "Ctrl+Q"),
        ],
        tr("&Edit"): [
            Action("undo", tr("Undo"), lambda: desk.worker.submit(Session.undo), Key.Undo),
            Action("redo", tr("Redo"), lambda: desk.worker.submit(Session.redo), Key.Redo),
            None,
            Action("copy", tr("Copy"), window.copy, Key.Copy),
            Action("paste", tr("Paste"), window.paste, Key.Paste),
            None,
            Action("insert_sample", tr("Insert a sample"), lambda: window.samples.insert(), "Ctrl+I"),
            Action("delete_samples", tr("Delete the selected samples"), lambda: window.samples.delete()),
            edit("transpose", tr("Transpose"), sample_edits.transpose),
            None,
            Action("lesson", tr("Write the lesson…"), lambda: LessonDialog(desk, window).open(), "Ctrl+L"),
        ],
        tr("&Network"): [
            edit("add_input", tr("Add an input"), sample_edits.add_input),
            edit("remove_input", tr("Remove the last input"), sample_edits.remove_input),
            edit("add_neuron", tr("Add an output neuron"), sample_edits.add_output),
            edit("remove_neuron", tr("Remove the last output neuron"), sample_edits.remove_output),
            edit("insert_layer", tr("Insert a hidden layer"), layer_edits.insert_layer),
            edit("delete_layer", tr("Delete the last hidden layer"), layer_edits.delete_layer),
            None,
            Action(
                "cut",
                tr("Cut the selected connection, or draw it again"),
                lambda: of_weight(layer_edits.switch_cut, tr("Cut or draw a connection")),
            ),
            Action(
                "freeze",
                tr("Freeze or unfreeze the selected weight"),
                lambda: of_weight(layer_edits.switch_frozen, tr("Freeze or unfreeze a weight")),
            ),
            edit("switch_bias", tr("Switch the bias on or off"), layer_edits.switch_bias),
            edit("new_weights", tr("New weights"), edits.new_weights, "F9", tr("Start from other random weights")),
            edit("zero_weights", tr("Start from zeros"), edits.zero_weights, "Shift+F9"),
            Action("load_weights", tr("Load weights…"), files.load_weights),
            None,
            Action("apply", tr("Apply to a file…"), files.apply, "Ctrl+P"),
            Action("apply_folder", tr("Apply to a folder…"), files.apply_to_folder),
            Action("apply_pasted", tr("Apply to the clipboard…"), lambda: files.apply_to(samples_text())),
            Action("what_if", tr("What if…"), window.what_if, "Ctrl+T"),
            Submenu(
                tr("Control loop"),
                [
                    edit("record", tr("Record the teacher"), control_edits.record),
                    Action("drive", tr("Drive the plant…"), window.drive),
                    edit("relabel", tr("Let the teacher label the network's states"), control_edits.relabel),
                ],
            ),
        ],
        tr("&Train"): [
            Action("run", tr("Run"), transport.run_or_pause, "F5", tr("Run or pause; from the end, start over")),
            Action("step", tr("Step"), transport.step, "F8", tr("Step")),
            Action("back", tr("Back"), transport.back, "F7", tr("Back")),
            Action(
                "reset",
                tr("Reset"),
                transport.reset,
                "F6",
                tr("Back to the starting weights, with the settings as they are now"),
            ),
            None,
            Action("step_phase", tr("Step one phase"), lambda: transport.step(Unit.PHASE), "Shift+F8"),
            Action("step_epoch", tr("Step one epoch"), lambda: transport.step(Unit.EPOCH), "Ctrl+F8"),
            Submenu(
                tr("Run until"),
                [
                    Action("until_change", tr("The next weight change"), lambda: desk.run_until(Change()), "Ctrl+F5"),
                    Action("until_rise", tr("The error rises"), lambda: desk.run_until(Rise())),
                    Action("until_sample", tr("A sample…"), lambda: until_sample(desk, window)),
                    Action("until_epoch", tr("An epoch…"), lambda: until_epoch(desk, window)),
                    Action("until_weight", tr("A weight passes a value…"), lambda: until_weight(desk, window)),
                ],
            ),
            Action("watch", tr("Watch the selected weight"), lambda: with_weight(desk.watch), "Ctrl+Shift+W"),
            Action("practise", tr("Practise the next step"), lambda: window.docks["step"].bring_up(window.practice)),
            None,
            edit("keep", tr("Keep this run"), comparing.keep, "Ctrl+K"),
            Action("branch", tr("Branch from this step…"), lambda: branch(desk, window), "Ctrl+B"),
            Action("sweep", tr("Sweep settings…"), lambda: window.sweeping.present(), "Ctrl+Shift+B"),
            None,
            Action("faster", tr("Faster"), lambda: transport.speed.setValue(transport.speed.value() + 1), "Ctrl+]"),
            Action("slower", tr("Slower"), lambda: transport.speed.setValue(transport.speed.value() - 1), "Ctrl+["),
        ],
        tr("&View"): [
            Action("fit", tr("Fit the diagram and the plots"), window.fit_views, "Ctrl+0"),
            Action("turn_table", tr("Samples in rows or in columns"), lambda: window.samples.turn()),
            partial(_decimals, window),
            partial(add_languages, window),
            partial(_larger_type, window),
            None,
            Submenu(
                tr("Go to"),
                [
                    Action(f"go_{name}", dock.windowTitle(), dock.take_keys, f"Ctrl+{number}")
                    for number, (name, dock) in enumerate(window.docks.items(), 1)
                ],
            ),
            Submenu(
                tr("Panels"),
                [lambda menu: menu.addActions([dock.toggleViewAction() for dock in window.docks.values()])],
            ),
            Action("enlarge", tr("Fill the window with this panel, or put it back"), partial(_enlarge, window), "F11"),
            Action("arrange", tr("Restore the layout"), window.arrange),
        ],
        tr("E&xamples"): [
            Action("gallery", tr("Gallery…"), lambda: Gallery(window, files.open).open(), "F3"),
            None,
            partial(_examples, window),
        ],
        tr("&Help"): [
            Action("manual", tr("Manual"), lambda: show_manual(window), "F1"),
            Action("guide", tr("Quick guide"), lambda: show_guide(window)),
            Action("about", tr("About nnsim"), lambda: show_about(window)),
        ],
    }


def _added(menu: QMenu, entry: Action) -> QAction:
    action = menu.addAction(entry.text)
    action.triggered.connect(triggering(entry.act))
    if isinstance(entry.keys, str):
        action.setShortcut(entry.keys)
    else:
        action.setShortcuts(entry.keys)
    if entry.tip:
        action.setToolTip(f"{entry.tip} ({entry.keys})")
    return action


def _recent_files(window: Window, parent: QMenu) -> None:
    menu = parent.addMenu(tr("Open recent"))

    def fill() -> None:
        menu.clear()
        for path in recent_files():
            _added(menu, Action("", str(path).replace("&", "&&"), partial(window.documents.open, path)))
        menu.setEnabled(not menu.isEmpty())

    parent.aboutToShow.connect(fill)


def _plots(window: Window, parent: QMenu) -> None:
    menu = parent.addMenu(tr("Plots"))

    def fill() -> None:
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        for plot in window.findChildren(Plot):
            if plot.isVisible():
                plot.offer(menu.addMenu(plot.title))
        menu.setEnabled(not menu.isEmpty())

    parent.aboutToShow.connect(fill)


def _decimals(window: Window, parent: QMenu) -> None:
    menu = parent.addMenu(tr("Decimals"))
    group = QActionGroup(menu)
    for decimals in (2, DECIMALS, 6, 10, 15):
        action = group.addAction(_added(menu, Action("", str(decimals), partial(window.desk.show_decimals, decimals))))
        action.setCheckable(True)
        action.setChecked(decimals == DECIMALS)


def _larger_type(window: Window, menu: QMenu) -> None:
    def switch() -> None:
        projector.set_type(action.isChecked())
        window.setStyleSheet(window.styleSheet())  # styled widgets keep their font until then
        window.desk.changed.emit()

    action = _added(menu, Action("", tr("Larger type"), switch, "Ctrl+Shift+L"))
    action.setCheckable(True)
    action.setChecked(projector.is_large())


def _enlarge(window: Window) -> None:
    window.enlarge(next((dock for dock in window.docks.values() if dock.has_keys), window.docks["diagram"]))


def _examples(window: Window, menu: QMenu) -> None:
    for topic, group in groupby(examples().values(), lambda example: example.topic):
        of_topic = menu.addMenu(topic)
        for example in group:
            entry = Action("", f"{example.title}\t{example.name}", partial(window.documents.open, example.path))
            _added(of_topic, entry).setObjectName(example.name)
