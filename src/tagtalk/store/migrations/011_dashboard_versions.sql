-- What a dashboard's `document` was before each of its latest changes, so that they can be undone.
CREATE TABLE dashboard_versions (
    dashboard TEXT NOT NULL REFERENCES dashboards ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (dashboard, revision)
) STRICT;
