"""A tool call that waits for the analyst."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from stillroom.core.chats import Permission
from stillroom.ui.outputs import code_box
from stillroom.ui.widgets import Dialog, button, label


class PermissionDialog(Dialog):
    def __init__(self, parent: QWidget, permission: Permission) -> None:
        super().__init__(parent, "Approve a Step", 620)
        self.lay_out(
            label(f"{permission.asker} asks to: {permission.what.lower()}", "title"),
            label(permission.why, "muted"),
            code_box(permission.code, permission.language),
            buttons=[None, button("Refuse", self.reject), button("Allow Once", self.accept)],
        )
        # It may appear while the analyst is typing elsewhere, and a stray Enter must not approve it.
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setFocus()


async def ask_permission(parent: QWidget, permission: Permission) -> bool:
    return await PermissionDialog(parent, permission).answered(lambda dialog: bool(dialog.result()))
