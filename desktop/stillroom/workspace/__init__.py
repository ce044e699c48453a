"""The one API that the window and the command line both call."""

from stillroom.workspace.workspace import Workspace

__all__ = ["Workspace"]
