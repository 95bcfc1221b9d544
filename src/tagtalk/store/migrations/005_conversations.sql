CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    title TEXT NOT NULL,
    is_named INTEGER NOT NULL DEFAULT 0, -- by the user; else the title follows the first question
    searchable TEXT NOT NULL,
    updated TEXT NOT NULL
) STRICT;
CREATE INDEX conversations_by_owner ON conversations (owner, updated);

-- The large columns come last, so that a search does not have to read past them.
CREATE TABLE turns (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    id TEXT NOT NULL,
    question TEXT NOT NULL,
    asked TEXT NOT NULL,
    model TEXT NOT NULL,
    status TEXT NOT NULL,
    message TEXT,
    searchable TEXT NOT NULL,
    snapshot BLOB, -- JSON, compressed with zlib
    answer BLOB, -- likewise
    UNIQUE (conversation, id)
) STRICT;

CREATE TABLE favourites (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    question TEXT NOT NULL,
    position INTEGER NOT NULL,
    UNIQUE (owner, question)
) STRICT;
