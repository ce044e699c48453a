"""macOS's own confinement, Seatbelt, applied by the kernel to itself."""

import ctypes
import json
from collections.abc import Iterable
from pathlib import Path

# Where people's files are. The rest of the disk is the system, parts of which every library reads.
PRIVATE = ("/Users", "/Volumes", "/private/var/folders", "/private/tmp", "/private/var/tmp", "/Network")


def profile(readable: Iterable[Path], scratch: Path) -> str:
    """The last rule that matches counts."""

    def under(*paths: str | Path) -> str:
        return " ".join(f"(subpath {json.dumps(str(Path(path).resolve()), ensure_ascii=False)})" for path in paths)

    return f"""(version 1)
(allow default)
(deny network* process-fork process-exec mach-lookup appleevent-send file-write*)
(deny signal (target others))
(deny file-read-data {under(*PRIVATE)})
(allow file-read-data {under(*readable)})
(allow file-read-data file-write* network* {under(scratch)})
(allow file-write-data (literal "/dev/null"))
(deny file-write-create (vnode-type SYMLINK))
(deny file-link)"""


def confine(readable: Iterable[Path], scratch: Path) -> None:
    """Enter the sandbox. If that fails, the app's probe finds out, and a model's Python then needs approval."""
    error = ctypes.c_char_p()
    ctypes.CDLL(None).sandbox_init(profile(readable, scratch).encode(), ctypes.c_uint64(0), ctypes.byref(error))
