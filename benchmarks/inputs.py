"""Made-up tables and documents of any size."""

import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))


def write_mixed(path: Path, count: int) -> Path:
    """Ten columns: identifiers, whole numbers, amounts with gaps, categories, yes or no, dates, times and text."""
    import numpy as np
    import pandas as pd

    random, rows = np.random.default_rng(0), min(count, 1_000_000)
    words = np.array("late early damaged whole wrong right box parcel door desk".split())  # noqa: SIM905
    for part in range(count // rows):
        numbers = np.arange(rows) + part * rows
        pd.DataFrame(
            {
                "order": numbers + 1,
                "customer": "C" + pd.Series(random.integers(0, 200_000, rows)).astype(str),
                "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1800, rows), "D"),
                "shipped": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 10**8, rows), "s"),
                "region": random.choice(["North", "South", "East", "West", "Far North"], rows),
                "quantity": random.integers(1, 50, rows),
                "price": random.lognormal(3, 1, rows).round(2),
                "weight": pd.Series(random.normal(20, 4, rows).round(4)).mask(random.random(rows) < 0.1),
                "returned": random.choice(["yes", "no"], rows),
                "note": pd.Series(random.choice(words, rows)) + " " + pd.Series(random.choice(words, rows)),
            }
        ).to_csv(path, mode="a", header=not part, index=False)
    return path


def write_pages(path: Path, count: int) -> Path:
    import papers

    text = [line[:95] for line in papers.POLICY.splitlines() if line] * 5
    return papers.pdf(path, *(papers.lines(*(f"{n}. {line}" for line in text)) for n in range(count)))


def _write_columns(path: Path, columns: dict[str, Any]) -> Path:
    import duckdb
    import pyarrow as pa

    duckdb.from_arrow(pa.table(columns)).write_csv(str(path))
    return path


def write_rides(path: Path, count: int) -> Path:
    """Taxi rides: two times to the second, amounts, and the names of places."""
    import numpy as np

    random = np.random.default_rng(0)
    boroughs = ["Manhattan", "Queens", "Brooklyn", "Bronx"]
    zones = [f"{side} Harbour {number}" for side in ("Upper East", "Old", "West") for number in range(70)]
    pickup = np.datetime64("2024-01-01T00:00:00") + random.integers(0, 31 * 86_400, count)
    distance = random.lognormal(0.6, 0.9, count).round(2)
    fare = (6 + distance * 5).round() / 2
    tip = (fare * random.choice([0, 0.15, 0.2, 0.25], count)).round(2)
    tolls = random.choice([0, 5.76], count, p=[0.95, 0.05])
    columns = {
        "pickup": pickup,
        "dropoff": pickup + random.integers(60, 3600, count),
        "passengers": random.integers(0, 7, count),
        "distance": distance,
        "fare": fare,
        "tip": tip,
        "tolls": tolls,
        "total": (fare + tip + tolls).round(2),
        "color": random.choice(["yellow", "green"], count),
        "payment": random.choice(["credit card", "cash"], count),
        "pickup_zone": random.choice(zones, count),
        "dropoff_zone": random.choice(zones, count),
        "pickup_borough": random.choice(boroughs, count),
        "dropoff_borough": random.choice(boroughs, count),
    }
    return _write_columns(path, columns)


def write_readings(path: Path, count: int) -> Path:
    """Thirty columns of numbers: measurements that seldom repeat, and counts."""
    import numpy as np

    random = np.random.default_rng(0)
    measured = {f"level_{number}": random.lognormal(number % 6, 1, count).round(4) for number in range(24)}
    counted = {f"count_{number}": random.poisson(5**number, count) for number in range(6)}
    return _write_columns(path, measured | counted)


def write_messages(path: Path, count: int) -> Path:
    """Messages of twenty words, of which no two are alike, with commas, quotation marks and line breaks in them."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    import papers

    random = np.random.default_rng(0)
    words = pa.array([*papers.POLICY.split(), '"so"', "café", "\n"])
    chosen = [words.take(random.integers(0, len(words), count)) for _ in range(20)]
    columns = {
        "id": np.arange(count) + 1,
        "sent": np.datetime64("2020-01-01T00:00:00") + random.integers(0, 10**8, count),
        "author": np.char.add("user", random.integers(0, 50_000, count).astype(str)),
        "subject": pc.binary_join_element_wise(*chosen[:3], " "),
        "message": pc.binary_join_element_wise(*chosen, " "),
        "likes": random.poisson(3, count),
    }
    return _write_columns(path, columns)
