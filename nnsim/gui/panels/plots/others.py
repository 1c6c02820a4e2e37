"""The runs that are drawn beside the present one: the last few in grey, and the kept ones in colour, by letter."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter

from nnsim.core.arrays import Array
from nnsim.formatting.run_labels import letter
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.state.snapshot import Snapshot
from nnsim.network.scaling import same_scaling
from nnsim.training.record import Record


class Other(NamedTuple):
    record: Record
    colour: QColor
    letter: str = ""

    def write_letter(self, painter: QPainter, pixel: Array, within: QRectF) -> None:
        """Beside a point of its line, and in view."""
        painter.save()
        font, height = QFont(painter.font()), painter.fontMetrics().height()
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(self.colour)
        x = min(max(pixel[0] + 4, within.left() + 3), within.right() - height * 0.8)
        painter.drawText(
            QPointF(x, min(max(pixel[1] - 3, within.top() + height * 0.8), within.bottom() - 3)), self.letter
        )
        painter.restore()


def others(snapshot: Snapshot, ghosts: int | None = None) -> list[Other]:
    """In the order of painting. `ghosts` is how many of the grey ones are wanted."""
    newest_first = snapshot.ghosts[::-1][:ghosts]
    grey = [Other(each, faded(theme().muted, 0.6 - 0.11 * age)) for age, each in enumerate(newest_first)]
    kept = [Other(each, theme().of_kept(index), letter(index)) for index, each in enumerate(snapshot.experiment.kept)]
    return [*kept, *grey][::-1]


def among_samples(snapshot: Snapshot) -> list[Other]:
    """Those that can be drawn in the input space. A grey one goes when the samples move."""
    now = snapshot.network
    return [
        other
        for other in others(snapshot, ghosts=1)
        if (other.letter or other.record.experiment.data.P is snapshot.data.P)
        and ((old := other.record.network).inputs, old.outputs, old.taught) == (now.inputs, now.outputs, now.taught)
    ]


def among_weights(snapshot: Snapshot) -> list[Other]:
    """Those whose weights mean the same as the present ones."""
    now = snapshot.network
    return [
        other
        for other in others(snapshot)
        if (other.letter or other.record.experiment.problem is snapshot.experiment.problem)
        and other.record.path[1].size
        and [each.Wb.shape for each in other.record.network.layers] == [each.Wb.shape for each in now.layers]
        and same_scaling(other.record.network.input_scaling, now.input_scaling)
    ]
