"""Flipping seeded bits of a project file, and sorting what comes of each: python tests/flipping.py PROJECT COUNT"""

import random
import sqlite3
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from stillroom.core.errors import StillroomError
from stillroom.project.integrity import faults_in, recover
from stillroom.project.project import Project


def readings(project):
    """Every way in which the project is read, by name."""
    ways = {"checkpoints": lambda: project.database.sound_rows("checkpoints", "checkpoint")}
    for shelf in project.shelves:
        ways[shelf.table] = shelf.all
        ways[shelf.table, "ids"] = shelf.ids
        for id in range(1, 4):
            ways[shelf.table, "of", id] = lambda shelf=shelf, id=id: shelf.of(id)
            ways[shelf.table, "latest", id] = lambda shelf=shelf, id=id: shelf.latest(id, 2)
    return ways


def read_all(path, blobs):
    """What `check` says, and the result of each reading that raises no error."""
    project = Project(path, read_only=True)
    with closing(project.database):
        ways = readings(project) | {blob: lambda blob=blob: project.blobs.read(blob) for blob in blobs}
        results = {}
        for name, way in ways.items():
            try:
                results[name] = way()
            except StillroomError:
                continue
        return faults_in(project), results


def blobs_of(path):
    with closing(sqlite3.connect(path)) as database:
        return [id for (id,) in database.execute("SELECT DISTINCT id FROM blobs")]


def places_in(content, count, chance):
    """A third lie anywhere, a third on bytes that are in use, and a third among the headers and pointers of pages."""
    used = [place for place, byte in enumerate(content) if byte]
    for _ in range(count // 3):
        yield chance.randrange(len(content))
        yield chance.choice(used)
        yield chance.randrange(0, len(content), 4096) + chance.randrange(24)


def flip_and_sort(path, folder, count, seed=0, recovering_every=1):
    """Counts the flips that were found, and those that changed nothing. Any other outcome fails."""
    content, blobs, chance = path.read_bytes(), blobs_of(path), random.Random(seed)
    faults, right = read_all(path, blobs)
    assert faults == []
    outcomes = Counter()
    for number, place in enumerate(places_in(content, count, chance)):
        flipped = bytearray(content)
        flipped[place] ^= 1 << chance.randrange(8)
        copy = folder / "flipped.stillroom"
        copy.write_bytes(flipped)
        try:
            faults, results = read_all(copy, blobs)
        except StillroomError as error:
            faults, results = [str(error)], {}
        assert [name for name in results if results[name] != right[name]] == [], f"read wrongly: byte {place}"
        assert faults or results.keys() == right.keys(), f"called whole: byte {place}"
        outcomes["found" if faults else "harmless"] += 1
        if faults and place >= 100 and number % recovering_every == 0:  # Nothing can be read without the header.
            check_recovery(copy, folder / "recovered.stillroom", right, place)
            outcomes["recovered"] += 1
    return outcomes


def check_recovery(damaged, out, right, place):
    """The new file is whole, its blobs are the right ones, and it lacks no record unless a loss is told."""
    lost = recover(damaged, out)
    faults, results = read_all(out, blobs := blobs_of(out))
    out.unlink()
    assert faults == [] and all(results[blob] == right[blob] for blob in blobs), f"recovered wrongly: byte {place}"
    for table in ("datasets", "versions", "documents", "chats", "messages", "cells", "models", "lessons", "notes"):
        assert lost or results[table] == right[table], f"lost {table} silently: byte {place}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(dict(flip_and_sort(Path(sys.argv[1]), Path(folder), int(sys.argv[2]))))
