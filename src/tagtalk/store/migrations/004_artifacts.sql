CREATE TABLE artifacts (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    shared INTEGER NOT NULL DEFAULT 0,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    made REAL NOT NULL,
    is_slim INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX artifacts_by_owner ON artifacts (owner, made);
CREATE INDEX whole_artifacts ON artifacts (kind, made) WHERE NOT is_slim;
