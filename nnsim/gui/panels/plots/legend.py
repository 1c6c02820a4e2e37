"""The legend of the dashed lines in the input space. It is painted in the plot, so saved pictures include it."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainter

from nnsim.core.messages import tr
from nnsim.gui.painting.theme import pen, theme
from nnsim.gui.state.snapshot import Snapshot


def paint_before_legend(painter: QPainter, top_left: QPointF, snapshot: Snapshot) -> None:
    """Label the dashed lines with their instant, unless the solid lines cover them."""
    if snapshot.before is None or np.array_equal(snapshot.before.flat, snapshot.network.flat):
        return
    metrics = painter.fontMetrics()
    x, y = top_left.x() + 6, top_left.y() + 2
    painter.setPen(pen(theme().muted, 1.3, dashed=True))
    painter.drawLine(QLineF(x, y + metrics.height() / 2, x + 20, y + metrics.height() / 2))
    painter.drawText(QPointF(x + 25, y + metrics.ascent()), tr("before step {step:,}", step=snapshot.steps))
