"""The report as a PDF. Its pictures come from panels of its own, in the light theme and at a fixed size."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QSize, QSizeF, Qt, QUrl
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication, QWidget

from nnsim.analysis.diagnostics import Finding, examine
from nnsim.analysis.writing import Number
from nnsim.formatting.report import DIAGRAM, PLOTS, page
from nnsim.gui.painting.pdf_text import correct_unicode_maps, disable_glyph_substitution
from nnsim.gui.painting.theme import on_paper
from nnsim.gui.panels.diagram import Diagram
from nnsim.gui.panels.plots import (
    ClosedLoop,
    Compression,
    ErrorPlot,
    InputSpace,
    Moves,
    OverTime,
    RecallPlot,
    Results,
    SurfacePlot,
)
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.session import Session
from nnsim.gui.widgets.controls import Line
from nnsim.io.checksum import add_checksum
from nnsim.io.overwrite import write_files
from nnsim.io.paths import check_suffix
from nnsim.training.run import Run

WIDTH = 660
"""Of the text on an A4 page, in the document's pixels."""
PLOT_SIZE, TALLEST_DIAGRAM = QSize(420, 300), 330


class Draft(NamedTuple):
    """What takes long to work out, and needs no window."""

    session: Session
    findings: list[Finding]
    text: str


def drafted(run: Run, number: Number, default_title: str) -> Draft:
    findings = examine(run.record)
    return Draft(Session(run), findings, page(run, findings, number, default_title))


def print_report(draft: Draft, path: Path, *, overwrite: bool = False) -> None:
    check_suffix(path, ".pdf")
    document = QTextDocument()
    document.setDefaultFont(disable_glyph_substitution(document.defaultFont()))

    def placed(image: QImage, size: QSizeF) -> str:
        name = f"picture:{image.cacheKey()}"
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        return f"<img src='{name}' width='{size.width():.0f}' height='{size.height():.0f}'>"

    with _desk(draft) as desk:
        picture = Diagram(desk).picture(blank=True)
        room = QSizeF(WIDTH, TALLEST_DIAGRAM).boundedTo(picture.size)
        diagram = placed(picture.image(), picture.size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
        size = QSizeF(PLOT_SIZE) * ((WIDTH / 2 - 8) / PLOT_SIZE.width())
        plots = [
            f"<td width='50%'>{placed(image, size)}<p class='muted'>{_lines(title)}</p></td>"
            for title, image in _plots(desk)
        ]
    table = "".join(
        f"<table width='100%'><tr>{''.join(plots[at : at + 2])}</tr></table>" for at in range(0, len(plots), 2)
    )
    document.setHtml(draft.text.replace(DIAGRAM, f"<p>{diagram}</p>").replace(PLOTS, table))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(draft.session.run.experiment.title)
    writer.setCreator("nnsim")
    writer.setPageLayout(QPageLayout(QPageSize(QPageSize.PageSizeId.A4), QPageLayout.Orientation.Portrait, QMarginsF()))
    document.print_(writer)
    pdf = correct_unicode_maps(bytes(buffer.data().data()), document.toPlainText(), document.defaultFont())
    write_files({path: add_checksum(pdf, ".pdf")}, overwrite=overwrite)


def _lines(text: str) -> str:
    return "".join(f"{escape(line)}<br>" for line in text.splitlines())


@contextmanager
def _desk(draft: Draft) -> Iterator[Desk]:
    owner = QWidget()
    desk = Desk(draft.session, owner)
    desk.worker.stop()  # nothing moves
    desk.show_findings(desk.snapshot, draft.findings, whole=True)
    with on_paper():
        yield desk
    owner.deleteLater()


def _plots(desk: Desk) -> Iterator[tuple[str, QImage]]:
    stage = QWidget()
    stage.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    stage.show()
    for kind in ClosedLoop, OverTime, Compression, InputSpace, ErrorPlot, Results, SurfacePlot, RecallPlot, Moves:
        plot = kind(desk)
        plot.setParent(stage)
        # Two weights say little of a large network.
        if plot.applies(desk.snapshot) and (kind is not SurfacePlot or 2 <= desk.snapshot.network.free.sum() <= 4):
            plot.resize(PLOT_SIZE)
            plot.show()
            plot.settle()
            for _ in range(2):  # an axis learns its width when it is first painted
                QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
                image = plot.picture().image()
            captions = [line.text() for line in plot.findChildren(Line) if line.isVisible()]
            yield "\n".join([plot.title, *captions * (kind in (ClosedLoop, OverTime, Compression, Results))]), image
        plot.stop()
    stage.close()
    stage.deleteLater()
