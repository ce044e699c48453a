"""Where the files that the tests share are."""

from pathlib import Path

TESTS = Path(__file__).parent
FORMAT_1 = TESTS / "fixtures" / "format-1.stillroom"
"""A finished project, as the first release wrote it. Copy it before opening it for writing."""
