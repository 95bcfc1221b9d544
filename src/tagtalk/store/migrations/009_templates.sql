CREATE TABLE report_templates (
    owner TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    source TEXT NOT NULL,
    PRIMARY KEY (owner, name)
) STRICT;
