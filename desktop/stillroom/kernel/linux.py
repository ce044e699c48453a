"""Linux's own confinement, applied by the kernel to itself: Landlock for files, seccomp for the rest."""

import ctypes
import os
import platform
import struct
from collections.abc import Iterable
from pathlib import Path

CREATE_RULESET = 444
ADD_RULE = 445
RESTRICT_SELF = 446
SET_NO_NEW_PRIVILEGES = 38
EXECUTE = 1
WRITE_FILE = 2
READ_FILE = 4
READ_FOLDER = 8
# Devices, pipes and links are never made: the app uses the scratch folder, and they would stall it or lead it
# elsewhere.
MAKE_DEVICE_OR_LINK = 1 << 6 | 1 << 10 | 1 << 11 | 1 << 12

# For each processor: its audit number, the seccomp call, clone, and the calls that are refused. Those are sockets,
# io_uring, new programs and processes, reaching into other processes, and the changes to files that Landlock allows.
CALLS = {
    "x86_64": (
        0xC000003E,
        317,
        56,
        (41, 42, 59, 322, 57, 58, 101, 310, 311, 90, 268, 92, 94, 260, 76, 188, 189, 197, 198, 250),
    ),
    "aarch64": (0xC00000B7, 277, 220, (198, 203, 221, 281, 117, 270, 271, 53, 54, 45, 5, 6, 14, 15, 219)),
}
EVERYWHERE = (425, 438, 452)  # io_uring_setup, pidfd_getfd and fchmodat2.
CLONE3 = 435
CLONE_THREAD = 0x10000
LOAD = 0x20
IF_EQUAL = 0x15
IF_AT_LEAST = 0x35
IF_SET = 0x45
RETURN = 0x06
ALLOW = 0x7FFF0000
REFUSE = 0x50000 | 13
NO_SUCH_CALL = 0x50000 | 38


def _call(number: int, *arguments: int | bytes | None) -> int:
    values = [ctypes.c_long(value) if isinstance(value, int) else value for value in (number, *arguments)]
    return int(ctypes.CDLL(None, use_errno=True).syscall(*values))


def confine_files(readable: Iterable[str | Path], scratch: Path) -> None:
    """Limit the files in reach, before any thread starts. Does nothing without Landlock, which `doctor` reports."""
    ctypes.CDLL(None).prctl(SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    abi = _call(CREATE_RULESET, None, 0, 1)
    if abi < 1:
        return
    rights = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1
    tcp = 3 if abi >= 4 else 0
    other_processes = 3 if abi >= 6 else 0
    ruleset = _call(CREATE_RULESET, struct.pack("QQQ", rights, tcp, other_processes), 24, 0)
    rules = [
        (path, READ_FILE | (READ_FOLDER if Path(path).is_dir() else 0)) for path in readable if Path(path).exists()
    ]
    for path, allowed in [
        *rules,
        (os.devnull, READ_FILE | WRITE_FILE),
        (scratch, rights & ~MAKE_DEVICE_OR_LINK & ~EXECUTE),
    ]:
        handle = os.open(path, os.O_PATH)
        _call(ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, handle), 0)
        os.close(handle)
    _call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def confine_calls() -> None:
    """Limit every thread's system calls. Call it once the kernel's own sockets are open."""
    if platform.machine() not in CALLS:
        return
    architecture, seccomp, clone, refused = CALLS[platform.machine()]
    program = [(LOAD, 0, 0, 4), (IF_EQUAL, 1, 0, architecture), (RETURN, 0, 0, REFUSE), (LOAD, 0, 0, 0)]
    program += [(IF_AT_LEAST, 0, 1, 0x40000000), (RETURN, 0, 0, REFUSE)]
    for call in (*refused, *EVERYWHERE):
        program += [(IF_EQUAL, 0, 1, call), (RETURN, 0, 0, REFUSE)]
    # A filter cannot see clone3's flags. Told that it does not exist, the C library uses clone, whose flags it can.
    program += [(IF_EQUAL, 0, 1, CLONE3), (RETURN, 0, 0, NO_SUCH_CALL)]
    program += [(IF_EQUAL, 0, 3, clone), (LOAD, 0, 0, 16), (IF_SET, 1, 0, CLONE_THREAD), (RETURN, 0, 0, REFUSE)]
    program += [(RETURN, 0, 0, ALLOW)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    _call(seccomp, 1, 1, struct.pack("HP", len(program), ctypes.addressof(code)))
