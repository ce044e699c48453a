"""Each command on a small input and on one ten times as large: python benchmarks/commands.py"""

import json
import os
import tempfile
import time
from pathlib import Path

from inputs import write_mixed, write_pages
from measure import stillroom

ROWS, PAGES, TURNS = 100_000, 100, 50


def run_all(folder: Path, scale: int) -> dict[str, tuple[float, int]]:
    """Seconds and peak bytes, by job."""
    table, pages = write_mixed(folder / "t.csv", ROWS * scale), write_pages(folder / "d.pdf", PAGES * scale)
    project, library, out = folder / "t.stillroom", folder / "d.stillroom", folder / "out.csv"
    turns = (
        json.dumps({"question": f"How many rows have a price above {n}?", "chat": "a"}) for n in range(TURNS * scale)
    )
    stillroom("add", chats := folder / "c.stillroom", write_mixed(folder / "c.csv", 1000))
    jobs = {
        "add a table": ["add", project, table],
        "list": ["list", project],
        "ask": ["ask", project, "Average price by region"],
        "ask for a test": ["ask", project, "Does price differ between regions?"],
        "ask for drivers": ["ask", project, "What drives price?"],
        "ask for segments": ["ask", project, "Find segments"],
        "ask for unusual rows": ["ask", project, "Find unusual rows"],
        "forecast": [
            "forecast",
            project,
            "--table",
            "t",
            "--time",
            "day",
            "--value",
            "price",
            "--horizon",
            28,
            "--out",
            out,
        ],
        "analyze, given 20 s": ["analyze", project, "--table", "t", "--target", "returned", "--seconds", 20, "--yes"],
        "predict": ["predict", project, table, "--out", out],
        "export a PDF": ["export", project, folder / "report.pdf"],
        "share": ["share", project, folder / "copy.stillroom"],
        "check": ["check", project],
        "remove": ["remove", project, "t"],
        "add a PDF": ["add", library, pages],
        "search": ["search", library, "flights"],
        "ask the PDF": ["ask", library, "What is the limit for a single order?"],
        "summarise it": ["ask", library, "Summarise the document"],
        "a chat": ["ask", chats, "-"],
    }
    found, lines = {}, "\n".join(turns)
    for name, arguments in jobs.items():
        start = time.perf_counter()
        reply, peak = stillroom(*arguments, lines=lines)
        assert reply.get("status") in (None, "answered", "done"), reply
        found[name] = time.perf_counter() - start, peak
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        os.environ["STILLROOM_HOME"] = first
        small, large = run_all(Path(first), 1), run_all(Path(second), 10)
    print(f"{ROWS:,} rows, {PAGES} pages or {TURNS} turns, and then ten times as many")
    for name in small:
        both = "".join(f"{seconds:8.2f} s{peak / 1e6:7,.0f} MB" for seconds, peak in (small[name], large[name]))
        print(f"{name:<24}{both}{large[name][0] / small[name][0]:7.1f} times")
