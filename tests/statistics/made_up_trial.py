"""A made-up trial with uneven groups, uneven spreads and ties."""

import numpy as np


def trial(rows=96):
    random = np.random.RandomState(23)
    arm = random.choice(3, rows, p=[0.45, 0.33, 0.22])
    site = random.choice(2, rows, p=[0.6, 0.4])
    ward = random.choice(3, rows)
    own = random.normal(size=rows)
    age = np.round(random.normal(50, 10, rows))
    noise = random.normal(size=(5, rows))
    return {
        "score": np.round(20 + 2 * arm + 1.5 * site * arm + 0.2 * (age - 50) + (3 + arm) * noise[0], 1),
        "age": age,
        "arm": np.array(["a", "b", "c"])[arm],
        "site": np.array(["north", "south"])[site],
        "ward": np.array(["x", "y", "z"])[ward],
        "before": np.where(own + 0.8 * site + random.normal(size=rows) > 0.5, "yes", "no"),
        "after": np.where(own + random.normal(size=rows) > -0.5, "yes", "no"),
        **{
            f"visit{number}": np.round(30 + 4 * own + 0.3 * number * arm + (1 + number) * noise[number])
            for number in range(1, 5)
        },
        "w": np.round(random.uniform(0.4, 3, rows), 2),
    }
