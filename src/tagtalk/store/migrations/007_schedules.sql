-- Times are nanoseconds since 1970 UTC.
CREATE TABLE schedules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    title TEXT NOT NULL,
    task TEXT NOT NULL,  -- JSON
    is_paused INTEGER NOT NULL DEFAULT 0,
    -- A report's next due time, or how far an alert has read (JSON). A server moves it on only
    -- from the value that it read, which is what keeps two servers from doing one thing twice.
    progress TEXT NOT NULL
) STRICT;

CREATE TABLE schedule_results (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    schedule INTEGER NOT NULL REFERENCES schedules ON DELETE CASCADE,
    due INTEGER NOT NULL,
    status TEXT NOT NULL,
    server TEXT,  -- the one that has claimed it, while it is running
    starts INTEGER NOT NULL,
    text TEXT NOT NULL DEFAULT '',
    artifact TEXT,
    is_seen INTEGER NOT NULL DEFAULT 0,
    deliver_at INTEGER,  -- when the webhook is next tried
    deliveries INTEGER NOT NULL DEFAULT 0,
    delivery TEXT  -- 'sent', or why it was not
) STRICT;
CREATE INDEX schedule_results_by_schedule ON schedule_results (schedule, id);
CREATE INDEX running_results ON schedule_results (id) WHERE status = 'running';
CREATE INDEX undelivered_results ON schedule_results (deliver_at) WHERE deliver_at IS NOT NULL;

CREATE TABLE schedule_servers (id TEXT PRIMARY KEY, seen INTEGER NOT NULL, data TEXT NOT NULL) STRICT;
