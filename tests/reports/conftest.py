import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def sales():
    """Two orders a day from January 2023 to the middle of January 2025."""
    random = np.random.default_rng(0)
    days = pd.date_range("2023-01-01", "2025-01-15").repeat(2)
    frame = pd.DataFrame(
        {
            "order_id": range(1000, 1000 + len(days)),
            "day": days,
            "region": random.choice(["North", "South", "West"], len(days)),
            "category": random.choice(["Chairs", "Lamps"], len(days)),
            "customer_id": [f"C{number:02}" for number in random.integers(0, 20, len(days))],
            "sales": random.integers(20, 900, len(days)),
        }
    )
    return frame.assign(profit=frame.sales // 5 - random.integers(0, 60, len(days)))


@pytest.fixture
def shop(workspace, write, sales):
    """The orders to the end of 2024, their customers, and a table that is linked with neither."""
    customers = pd.DataFrame(
        {
            "customer_id": [f"C{number:02}" for number in range(20)],
            "customer_name": [
                f"{first} {last}" for first in ("Ada", "Bo", "Cy", "Di") for last in ("Om", "Pe", "Qu", "Ra", "Su")
            ],
            "tier": ["Gold", "Plain", "Plain", "Plain"] * 5,
        }
    )
    stock = pd.DataFrame({"shelf": ["top", "low", "top"], "units": [3, 4, 5]})
    tables = {"orders": sales[sales.day < "2025"], "customers": customers, "stock": stock}
    workspace.add([write(frame, f"{name}.csv") for name, frame in tables.items()])
    return workspace


@pytest.fixture
def pinned(shop):
    """Pins the answer to a line, or the reply that it is given."""

    def pinning(asked, question="um, how did we do?"):
        reply = shop.questions.run(asked) if isinstance(asked, str) else asked
        return shop.reports.pin(shop.chats.record(shop.chats.open().id, question, reply))

    return pinning
