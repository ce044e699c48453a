"""Transfers between accounts. A frame has `source`, `destination`, `time`, `amount` and `asset`."""

import numpy as np
import pandas as pd

from stillroom.core.errors import BadInput
from stillroom.core.wording import listed, measured, quoted

MOST_NEIGHBOURS = 24


def overview(transfers: pd.DataFrame) -> dict[str, float]:
    """An edge is a pair of accounts, in one direction, however many transfers it has."""
    accounts = pd.concat([transfers["source"], transfers["destination"]]).nunique()
    edges = len(transfers[["source", "destination"]].drop_duplicates())
    return {
        "accounts": accounts,
        "edges": edges,
        "transfers": len(transfers),
        "assets": transfers["asset"].nunique(),
        "density": edges / max(accounts * (accounts - 1), 1),
        "volume": transfers["amount"].abs().sum(),
    }


def account_features(transfers: pd.DataFrame) -> pd.DataFrame:
    sized = transfers.assign(amount=transfers["amount"].abs())
    sides: dict[str, pd.Series] = {}
    for way, here, there in (("out", "source", "destination"), ("in", "destination", "source")):
        groups = sized.groupby(here)
        sides |= {
            f"{way}-degree": groups[there].nunique(),
            f"transfers {way}": groups.size(),
            f"volume {way}": groups["amount"].sum(),
        }
    made = pd.DataFrame(sides).fillna(0)
    made = made.astype({name: int for name in made if not name.startswith("volume")})
    ends = pd.concat(
        [sized.assign(account=sized[side], day=sized["time"].dt.floor("D")) for side in ("source", "destination")]
    )
    each = ends.groupby("account")
    return made.assign(
        degree=made["in-degree"] + made["out-degree"],
        volume=made["volume in"] + made["volume out"],
        **{
            "largest transfer": each["amount"].max(),
            "most in a day": ends.groupby(["account", "day"]).size().groupby("account").max(),
            "assets": each["asset"].nunique(),
            "first": each["time"].min(),
            "last": each["time"].max(),
        },
    ).rename_axis("account")


def anomalies(features: pd.DataFrame) -> pd.DataFrame:
    """Oddest first. A score is the standard deviations by which a figure's logarithm is above the average."""
    figures = features[
        ["in-degree", "out-degree", "volume in", "volume out", "largest transfer", "most in a day"]
    ].fillna(0)
    logs = np.log1p(figures)
    excess = ((logs - logs.mean()) / logs.std()).fillna(0)

    def reasons(account: str) -> str:
        top = excess.loc[account].nlargest(2).index
        return listed(
            f"{name} is {measured(figures.at[account, name])}, where {measured(usual[name])} is usual" for name in top
        )

    scores = excess.max(axis=1).nlargest(100)
    usual = figures.median()
    return pd.DataFrame({"score": scores, "why": list(map(reasons, scores.index))})


def neighbourhood(transfers: pd.DataFrame, account: str) -> pd.DataFrame:
    """The edges among an account and those that it trades most with."""
    edges = (
        transfers["amount"]
        .abs()
        .groupby([transfers["source"], transfers["destination"]])
        .sum()
        .rename("volume")
        .reset_index()
    )
    own = edges[(edges["source"] == account) | (edges["destination"] == account)]
    if own.empty:
        raise BadInput(f"There is no transfer from or to {quoted(account)}.")
    partners = own["volume"].groupby(own["source"].where(own["source"] != account, own["destination"])).sum()
    near = [account, *partners.nlargest(MOST_NEIGHBOURS).index]
    return edges[edges["source"].isin(near) & edges["destination"].isin(near)]
