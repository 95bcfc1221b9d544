-- Saved databases, which belong to the whole server. Their passwords are in secrets.json.
CREATE TABLE connections (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    address TEXT NOT NULL,
    zone TEXT,
    tables TEXT NOT NULL,  -- a JSON list of names
    roles TEXT NOT NULL  -- a JSON object, by column
) STRICT;
