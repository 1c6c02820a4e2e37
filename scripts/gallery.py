"""Draw the gallery's pictures: each example, or those that are named, trained and seen in its leading plot."""

import io
import sys

from PIL import Image
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtWidgets import QApplication, QWidget

import nnsim
from nnsim.gui.app import application
from nnsim.gui.dialogs.gallery import PICTURE_SIZE, PICTURES
from nnsim.gui.painting.theme import on_paper
from nnsim.gui.panels import plots
from nnsim.gui.panels.diagram import Diagram
from nnsim.gui.panels.patterns import Patterns
from nnsim.gui.panels.plots.chart import Chart
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.session import Session
from nnsim.io.examples import examples

# Where the lesson is about something else than the samples.
SUBJECTS = {
    plots.SurfacePlot: "adaline-two-points adaline-rate-high adaline-rate-unstable adaline-three-rates lms-schedules",
    plots.ErrorPlot: "adaline-association mlp-overfitting",
    plots.Results: "adaline-dependent-inputs boltzmann-parity clay-stress paper-smoothness formulation mill-sound",
    plots.Moves: "annealing-xor",
    plots.InputSpace: "oja-axes",
    Diagram: "backprop-by-hand",
}
USUAL = plots.ClosedLoop, plots.OverTime, plots.Compression, Patterns, plots.InputSpace


def subject(name, desk):
    kinds = [kind for kind, names in SUBJECTS.items() if name in names.split()] + list(USUAL)
    return next(panel for panel in (kind(desk) for kind in kinds) if panel.applies(desk.snapshot))


def picture(name, stage):
    desk = Desk(Session(nnsim.load(name).finish()), QApplication.instance())
    desk.worker.stop()
    panel = subject(name, desk)
    panel.setParent(stage)
    panel.resize(PICTURE_SIZE * 2)
    panel.show()
    if isinstance(panel, plots.Plot):
        panel.settle()
        view = panel.pages.currentWidget()
    else:
        view = panel.board if isinstance(panel, Patterns) else panel.canvas
    for chart in panel.findChildren(Chart):
        chart.getPlotItem().showAxes(False)
        chart.getPlotItem().setContentsMargins(0, 0, 0, 0)
    view.setFixedSize(PICTURE_SIZE * 2)
    QApplication.processEvents()
    if isinstance(panel, plots.Plot):
        panel.refresh()
        panel.settle()
        panel.picture()
        panel.stop()
    buffer = QBuffer()
    view.grab().save(buffer, "PNG")
    return Image.open(io.BytesIO(buffer.data().data())).convert("RGB").quantize(96, Image.Quantize.FASTOCTREE)


def main():
    application(visible=False)
    stage = QWidget()
    stage.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    stage.setStyleSheet("font-size: 1px")  # no words, so that the pictures serve every language
    stage.show()
    PICTURES.mkdir(exist_ok=True)
    with on_paper():
        for name in sys.argv[1:] or examples():
            picture(name, stage).save(PICTURES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
