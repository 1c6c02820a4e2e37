"""Anything that can be painted, as an image or as the bytes of a picture file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from nnsim.gui.painting.theme import theme
from nnsim.io.overwrite import write_files
from nnsim.io.paths import check_suffix

SHARPNESS, MOST_PIXELS = 3, 8000


class Picture:
    def __init__(self, size: QSizeF, paint: Callable[[QPainter], object]) -> None:
        self.size, self._paint = size, paint

    @classmethod
    def of(cls, widget: QWidget) -> Picture:
        children = QWidget.RenderFlag.DrawChildren
        return cls(QSizeF(widget.size()), lambda on: QWidget.render(widget, on, QPoint(), renderFlags=children))

    def image(self) -> QImage:
        ratio = min(SHARPNESS, MOST_PIXELS / max(self.size.width(), self.size.height()))
        image = QImage((self.size * ratio).toSize(), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(theme().paper)
        with QPainter(image) as painter:
            self._paint(painter)
        return image

    def save(self, path: Path) -> None:
        check_suffix(path, ".svg", ".png")
        buffer = QBuffer()
        if path.suffix.lower() == ".png":
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        else:
            from PySide6.QtSvg import QSvgGenerator

            svg, area = QSvgGenerator(), QRectF(QPointF(), self.size)
            svg.setOutputDevice(buffer)
            svg.setSize(self.size.toSize())
            svg.setViewBox(area)
            with QPainter(svg) as painter:
                painter.fillRect(area, theme().paper)
                self._paint(painter)
        write_files({path: bytes(buffer.data().data())}, overwrite=True)  # confirmed in pick_file
