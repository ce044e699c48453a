"""The whole product, with no network."""

import subprocess
import sys

from helpers import on_linux

OFFLINE = """
import fcntl, socket, struct, subprocess, sys
from contextlib import suppress

def attempts():
    '''The system counts each packet that has no route, and each that a local name server would have got.'''
    lines = [line.split() for line in open("/proc/net/snmp")]
    counts = {name: value for names, values in zip(lines[::2], lines[1::2]) for name, value in zip(names, values)}
    with suppress(FileNotFoundError):
        counts |= dict(line.split() for line in open("/proc/net/snmp6"))
    return sum(int(counts.get(name, 0)) for name in ("OutNoRoutes", "NoPorts", "Ip6OutNoRoutes", "Udp6NoPorts"))

fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH14x", b"lo", 1))  # Brings loopback up.
for line in sys.argv[1:]:
    subprocess.run([sys.executable, "-m", "stillroom", *line.split("|")], check=True, stdout=sys.stderr)
print(attempts())
with suppress(OSError):
    socket.getaddrinfo("stillroom.invalid", 80)
print(attempts())
"""


@on_linux
def test_the_whole_product_works_offline_and_tries_no_connection(tmp_path, write, customers, small_model, monkeypatch):
    import papers

    write(customers)
    papers.pdf(tmp_path / "scan.pdf", papers.scan("The fee is 45 euros."))
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    commands = [
        "add|p.stillroom|table.csv|scan.pdf",
        "ask|p.stillroom|What is the average fee by plan?",
        "search|p.stillroom|fee",
        f"ask|p.stillroom|Hello|--agent|--max-steps|1|--model|{small_model}",
        "analyze|p.stillroom|--target|left|--seconds|5|--yes",
        "export|p.stillroom|report.pdf",
    ]
    done = subprocess.run(
        ["unshare", "-rn", sys.executable, "-c", OFFLINE, *commands], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    by_stillroom, with_a_look_up = map(int, done.stdout.split())
    assert by_stillroom == 0 < with_a_look_up
