"""The file's tables. Migrations are only ever appended, and their number is the format version.

What a migration does to the records is in the package `migrations`.
"""

APPLICATION_ID = 0x5354524D  # "STRM"
FIRST_WITH_CHECKSUMS = 2

MIGRATIONS = [
    """
    CREATE TABLE blobs (id TEXT NOT NULL, part INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (id, part));
    CREATE TABLE holder (who TEXT NOT NULL);
    CREATE TABLE unpublished (blob TEXT PRIMARY KEY, started REAL NOT NULL);
    CREATE TABLE sources (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL);
    CREATE TABLE versions (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL);
    CREATE TABLE datasets (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL);
    CREATE TABLE chats (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL);
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, owner INTEGER NOT NULL REFERENCES chats, body TEXT NOT NULL);
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, owner INTEGER NOT NULL REFERENCES chats, body TEXT NOT NULL);
    CREATE TABLE visits (
        id INTEGER PRIMARY KEY AUTOINCREMENT, owner INTEGER NOT NULL REFERENCES runs, body TEXT NOT NULL);
    CREATE TABLE cells (
        id INTEGER PRIMARY KEY AUTOINCREMENT, owner INTEGER NOT NULL REFERENCES visits, body TEXT NOT NULL);
    CREATE TABLE experiments (id INTEGER PRIMARY KEY, owner INTEGER NOT NULL REFERENCES visits, body TEXT NOT NULL);
    CREATE TABLE approvals (id INTEGER PRIMARY KEY, owner INTEGER NOT NULL REFERENCES visits, body TEXT NOT NULL);
    CREATE TABLE models (id INTEGER PRIMARY KEY, owner INTEGER NOT NULL REFERENCES runs, body TEXT NOT NULL);
    CREATE TABLE events (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE documents (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL);
    CREATE TABLE contents (id INTEGER PRIMARY KEY, owner INTEGER NOT NULL REFERENCES documents, body TEXT NOT NULL);
    CREATE TABLE lessons (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE jobs (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE INDEX contents_by_document ON contents (owner);
    CREATE INDEX messages_by_chat ON messages (owner);
    CREATE INDEX cells_by_visit ON cells (owner);
    CREATE TABLE checkpoints (
        thread_id TEXT NOT NULL, checkpoint_ns TEXT NOT NULL DEFAULT '', checkpoint_id TEXT NOT NULL,
        parent_checkpoint_id TEXT, type TEXT, checkpoint BLOB, metadata BLOB,
        PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id));
    CREATE TABLE writes (
        thread_id TEXT NOT NULL, checkpoint_ns TEXT NOT NULL DEFAULT '', checkpoint_id TEXT NOT NULL,
        task_id TEXT NOT NULL, task_path TEXT NOT NULL DEFAULT '', idx INTEGER NOT NULL, channel TEXT NOT NULL,
        type TEXT, value BLOB,
        PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx))
    """,
    """
    CREATE TABLE guesses (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE tiles (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL);
    CREATE TABLE reports (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE checksums (
        place TEXT NOT NULL, owner NOT NULL, key NOT NULL, checksum INTEGER NOT NULL,
        PRIMARY KEY (place, owner, key)) WITHOUT ROWID;
    CREATE INDEX checksums_by_key ON checksums (place, key)
    """,
]
