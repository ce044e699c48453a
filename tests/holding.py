"""What a project file holds, seen as someone would who unpacks all of it."""

import io
import sqlite3
import zipfile
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq

ZSTANDARD = b"\x28\xb5\x2f\xfd"


def all_held(path):
    """The file's bytes and each of its blobs, decoded, in lower case."""
    parts, blobs = [path.read_bytes()], {}
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        for id, part in database.execute("SELECT id, bytes FROM blobs ORDER BY id, part"):
            blobs[id] = blobs.get(id, b"") + part
    parts += map(_decoded, blobs.values())
    return b"\n".join(parts).replace(b"\0", b"").decode("latin-1").lower()


def _decoded(blob):
    if blob.startswith(ZSTANDARD):
        return _decoded(pa.input_stream(pa.py_buffer(blob), "zstd").read())
    if blob.startswith(b"PAR1"):
        return blob + str(pq.read_table(io.BytesIO(blob)).to_pydict()).encode()
    if blob.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(blob))
        return b"\n".join(_decoded(archive.read(name)) for name in archive.namelist())
    return blob


def holds(workspace, text):
    return text.lower() in all_held(workspace.project.path)
