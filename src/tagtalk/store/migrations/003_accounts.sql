CREATE TABLE users (
    name TEXT PRIMARY KEY,
    password TEXT NOT NULL, -- an Argon2id hash
    is_admin INTEGER NOT NULL,
    created INTEGER NOT NULL
) STRICT;
CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    user TEXT NOT NULL REFERENCES users (name) ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('session', 'token')),
    hash BLOB NOT NULL UNIQUE, -- the secret's SHA-256
    label TEXT NOT NULL,
    created INTEGER NOT NULL,
    last_used INTEGER
) STRICT;
