-- `document` is JSON: the title, the period, and each panel's request.
CREATE TABLE dashboards (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    shared INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    document TEXT NOT NULL
) STRICT;

CREATE INDEX dashboards_by_owner ON dashboards (owner, updated);
