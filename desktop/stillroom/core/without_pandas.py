"""Arrow imports pandas at its first array, only to ask whether it was given one of theirs. That takes 0.1 s."""

import sys


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def start_arrow_without_pandas() -> None:
    """Arrow looks once and remembers. It looks again when it is asked for a data frame, so those still work.

    Call it only while no other thread could be importing pandas.
    """
    import pyarrow as pa

    finder = _NoPandas()
    sys.meta_path.insert(0, finder)
    try:
        pa.array([""])
    finally:
        sys.meta_path.remove(finder)
