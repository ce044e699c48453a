"""What Windows can confine without an administrator: memory and new processes by a job, and writes by low integrity.

Reading and the network stay open, so the app's probe finds the kernel unconfined, and a model's Python needs approval.
"""

import ctypes
import struct
from ctypes import byref, c_void_p
from pathlib import Path
from typing import Any

THIS_PROCESS = c_void_p(-1)
EXTENDED_LIMITS = 9
LIMIT_PROCESSES = 0x8
LIMIT_MEMORY = 0x100
END_WITH_JOB = 0x2000
FILE_OBJECT = 1
LABEL = 0x10
ADJUST_TOKEN = 0x88
INTEGRITY_LEVEL = 25
IS_INTEGRITY = 0x20
LOW_FOLDER = "S:(ML;OICI;NW;;;LW)"
LOW = "S-1-16-4096"


def confine(scratch: Path, memory: int) -> dict[str, bool]:
    """Says which parts the system accepted. For 64-bit Windows."""
    libraries: Any = vars(ctypes)["windll"]
    return {"job": _join_a_job(libraries.kernel32, memory), "writes": _write_only_in(libraries.advapi32, scratch)}


def _join_a_job(kernel: Any, memory: int) -> bool:
    kernel.CreateJobObjectW.restype = c_void_p
    job = c_void_p(kernel.CreateJobObjectW(None, None))
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: the flags, the number of processes, and a process's memory.
    limits = struct.pack("<16xI20xI68xQ24x", LIMIT_PROCESSES | LIMIT_MEMORY | END_WITH_JOB, 1, memory)
    return bool(
        kernel.SetInformationJobObject(job, EXTENDED_LIMITS, limits, len(limits))
        and kernel.AssignProcessToJobObject(job, THIS_PROCESS)
    )


def _write_only_in(security: Any, scratch: Path) -> bool:
    """The folder is labelled first. If that fails the process stays as it is, or it could write nowhere."""
    descriptor = c_void_p()
    label = c_void_p()
    level = c_void_p()
    token = c_void_p()
    flag = ctypes.c_int()
    return bool(
        security.ConvertStringSecurityDescriptorToSecurityDescriptorW(LOW_FOLDER, 1, byref(descriptor), None)
        and security.GetSecurityDescriptorSacl(descriptor, byref(flag), byref(label), byref(flag))
        and security.SetNamedSecurityInfoW(str(scratch), FILE_OBJECT, LABEL, None, None, None, label) == 0
        and security.ConvertStringSidToSidW(LOW, byref(level))
        and security.OpenProcessToken(THIS_PROCESS, ADJUST_TOKEN, byref(token))
        and security.SetTokenInformation(token, INTEGRITY_LEVEL, struct.pack("<QI4x", level.value, IS_INTEGRITY), 16)
    )
