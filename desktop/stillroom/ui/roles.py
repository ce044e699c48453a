"""Changing how the style sheet treats a widget that is already on screen."""

from PySide6.QtWidgets import QWidget


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)  # A style sheet does not notice a changed property.
        widget.style().polish(widget)
        widget.updateGeometry()
        widget.update()
