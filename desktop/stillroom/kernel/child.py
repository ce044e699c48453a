"""The kernel's entry point: PARENT MEMORY_BYTES CONNECTION_FILE, run in its scratch folder."""

import os
import sys
from pathlib import Path

from stillroom.core.children import GIVEN_ENCODER, IS_FROZEN, end_with_parent, yield_to_the_window
from stillroom.kernel import linux, macos, windows

PACKAGE = Path(__file__).resolve().parent.parent
SYSTEM = (
    *("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/localtime"),
    *("/usr/share/zoneinfo", "/usr/share/fonts", "/dev/urandom", "/proc/self", "/proc/cpuinfo", "/proc/meminfo"),
    *("/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
)


def main() -> None:
    parent, memory, connection = sys.argv[1:]
    end_with_parent(int(parent))
    yield_to_the_window()
    readable = [PACKAGE, *(Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix))]
    if IS_FROZEN:
        readable += [Path(sys.prefix), Path(sys.executable)]
    if encoder := os.environ.get(GIVEN_ENCODER):
        readable.append(Path(encoder))
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        linux.confine_files([*readable, *SYSTEM], Path.cwd())

    from ipykernel.kernelapp import IPKernelApp

    app = IPKernelApp.instance()
    app.initialize(
        ["-f", connection, "--HistoryManager.enabled=False", "--InteractiveShell.cache_size=0", "--colors=nocolor"]
    )
    # Any earlier, and ZeroMQ could not open the sockets to the app.
    if sys.platform == "linux":
        linux.confine_calls()
    elif sys.platform == "darwin":
        macos.confine(readable, Path.cwd())
    elif sys.platform == "win32":
        windows.confine(Path.cwd(), int(memory))
    app.start()


if __name__ == "__main__":
    main()
