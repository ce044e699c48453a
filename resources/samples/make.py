"""Writes the sample tables. Every customer in them is made up."""

from pathlib import Path

import numpy as np
import pandas as pd

HAPPY = ["Quick answer, thank you", "Works well for our team", "Easy to set up and use", "Good value for the price"]
UNHAPPY = [
    "Waited days for an answer",
    "The bill was higher than promised",
    "Keeps dropping out",
    "Hard to find anything",
]
SINCE = ["this month", "since the update", "so far", "on the new plan", "at our second site", "as ever", "lately"]


def customers(rows: int, seed: int, first: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    contract = random.choice(["Monthly", "One year", "Two years"], rows, p=[0.55, 0.27, 0.18])
    plan = random.choice(["Basic", "Standard", "Premium"], rows, p=[0.4, 0.4, 0.2])
    months = random.gamma(2, 12, rows).clip(1, 84).astype(int)
    fee = pd.Series(plan).map({"Basic": 24, "Standard": 49, "Premium": 89}) * random.uniform(0.8, 1.25, rows)
    mood = random.normal(0, 1, rows)
    tickets = random.poisson(np.exp(0.3 - 0.5 * mood))
    logins = random.poisson(np.exp(2.3 + 0.3 * mood + random.normal(0, 0.4, rows)))
    risk = -1.3 + 2.1 * (contract == "Monthly") - 0.045 * months + 0.3 * tickets - 0.06 * logins - 0.9 * mood
    risk += 0.02 * (fee - 45) * (contract == "Monthly")
    pleased = mood + random.normal(0, 0.8, rows) > -0.3
    comment = pd.Series(np.where(pleased, random.choice(HAPPY, rows), random.choice(UNHAPPY, rows)))
    table = {
        "customer_id": [f"C{number:05}" for number in range(first, first + rows)],
        "signed_up": (pd.Timestamp("2026-10-01") - pd.to_timedelta(months * 30 + random.integers(0, 30, rows), "D")),
        "region": random.choice(["North", "South", "East", "West"], rows),
        "plan": plan,
        "contract": contract,
        "monthly_fee": fee.round(2),
        "logins_last_month": logins,
        "support_tickets": tickets,
        "satisfaction": pd.Series((6.5 + 1.4 * mood + random.normal(0, 1.2, rows)).round().clip(1, 10))
        .astype("Int64")
        .mask(random.random(rows) < 0.14),
        "last_comment": (comment + " " + random.choice(SINCE, rows)).mask(random.random(rows) < 0.35),
        "churned": np.where(random.random(rows) < 1 / (1 + np.exp(-risk)), "Yes", "No"),
    }
    return pd.DataFrame(table)


if __name__ == "__main__":
    folder = Path(__file__).parent
    customers(2400, seed=1, first=1).to_csv(folder / "customers.csv", index=False)
    customers(150, seed=2, first=5001).drop(columns="churned").to_csv(folder / "new_customers.csv", index=False)
