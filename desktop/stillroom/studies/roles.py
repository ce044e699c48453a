"""Which columns make a table a network of transfers, and what can be asked of one."""

from stillroom.core.studies import NetworkTask
from stillroom.core.wording import words_of
from stillroom.project.records import Version
from stillroom.tables.records import NUMERIC, TEMPORAL

TASKS: dict[NetworkTask, str] = {
    "overview": "An overview",
    "volume": "Top accounts by volume",
    "degree": "Top accounts by degree",
    "in-degree": "Top accounts by in-degree",
    "out-degree": "Top accounts by out-degree",
    "anomalies": "Unusual accounts",
    "features": "A table of features for each account",
    "neighbourhood": "One account’s neighbourhood",
}
ROLES = {
    "source": {"source", "src", "from", "sender", "payer", "origin"},
    "destination": {"destination", "dest", "dst", "target", "to", "receiver", "recipient", "payee"},
    "time": {"time", "timestamp", "date", "when"},
    "amount": {"amount", "value", "weight", "quantity"},
    "asset": {"asset", "currency", "token"},
}


def roles_in(version: Version) -> dict[str, str]:
    """As its columns' names suggest."""
    kinds = {"time": (*TEMPORAL, *NUMERIC), "amount": NUMERIC}
    found = {
        role: next(
            (c.name for c in version.columns if words & set(words_of(c.name)) and c.type in kinds.get(role, [c.type])),
            "",
        )
        for role, words in ROLES.items()
    }
    return found | {"time": next((c.name for c in version.columns if c.type in TEMPORAL), found["time"])}


def is_a_network(version: Version) -> bool:
    return all(map(roles_in(version).get, ("source", "destination", "time")))
