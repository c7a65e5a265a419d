"""Draws the picture under the boxes, and the two together as an image."""

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPixmap, QTransform

from reviewer.imaging.decode import Picture, resized
from reviewer.ui.canvas.overlay import BLANK, draw_overlay
from reviewer.ui.canvas.scene import Scene
from reviewer.ui.canvas.tone import NEUTRAL, Tone
from reviewer.ui.tasks.fetcher import as_image

_CRISP_FROM = 4  # screen pixels to a picture pixel, from which pixels are shown as squares


def draw_picture(painter: QPainter, picture: Picture, transform: QTransform) -> None:
    target = transform.mapRect(QRectF(0, 0, *picture.frame))
    visible, pixels = target.intersected(painter.window()), picture.pixels
    if pixels is None:
        painter.fillRect(visible, BLANK)
        painter.setPen(QColor("#8d939e"))
        where = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
        painter.drawText(visible.adjusted(10, 10, -10, -10), where, picture.problem)
        return
    if visible.isEmpty():
        return
    across, down = pixels.shape[1] / target.width(), pixels.shape[0] / target.height()
    seen = visible.translated(-target.topLeft())
    left, top = int(seen.left() * across), int(seen.top() * down)
    part = pixels[top : int(seen.bottom() * down) + 2, left : int(seen.right() * across) + 2]
    place = QRectF(
        target.x() + left / across, target.y() + top / down, part.shape[1] / across, part.shape[0] / down
    )
    zoom = painter.device().devicePixelRatioF() / across
    # Qt's smooth scaling looks at four pixels, so it must not be left to shrink by more than half.
    step = int(1 / zoom)
    part = resized(part, part.shape[1] / step, part.shape[0] / step) if step > 1 else part.copy()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, zoom < _CRISP_FROM)
    painter.drawImage(place, as_image(part))


def draw_toned(
    painter: QPainter, drawn: QPixmap, picture: Picture, transform: QTransform, tone: Tone
) -> None:
    """Over the picture in `drawn`, which is already scaled, so that the cost is the same for any picture."""
    if tone != NEUTRAL and picture.pixels is not None:
        ratio = drawn.devicePixelRatio()
        in_pixels = transform * QTransform.fromScale(ratio, ratio)
        area = in_pixels.mapRect(QRectF(0, 0, *picture.frame)).intersected(drawn.rect()).toRect()
        if not area.isEmpty():
            place = QTransform.fromScale(1 / ratio, 1 / ratio).mapRect(QRectF(area))
            painter.drawImage(place, tone.applied(drawn.toImage().copy(area)))


def render(picture: Picture, scene: Scene, font: QFont, size: QSize, weight: float = 1) -> QImage:
    """The whole picture with its boxes, as large as fits `size`. `weight` scales lines and text."""
    scale = min(size.width() / picture.frame[0], size.height() / picture.frame[1])
    width, height = (max(round(side * scale), 1) for side in picture.frame)
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(weight)
    image.fill(BLANK)
    with QPainter(image) as painter:
        # On an image, a painter's window is otherwise in device pixels, and labels would run off the edge.
        painter.setViewport(area := QRect(QPoint(), image.deviceIndependentSize().toSize()))
        painter.setWindow(area)
        painter.setFont(font)
        transform = QTransform.fromScale(scale / weight, scale / weight)
        draw_picture(painter, picture, transform)
        draw_overlay(painter, scene, transform)
    image.setDevicePixelRatio(1)
    return image
