-- The owner '' is the one user of a Tagtalk with no accounts, and '*' is everyone.
CREATE TABLE owned_settings (
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (owner, name)
) STRICT;
INSERT INTO owned_settings SELECT iif(name = 'glossary', '*', ''), name, value FROM settings;
DROP TABLE settings;
ALTER TABLE owned_settings RENAME TO settings;
