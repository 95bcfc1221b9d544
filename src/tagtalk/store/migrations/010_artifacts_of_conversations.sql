-- The conversation whose answer it came with, if that was stored.
ALTER TABLE artifacts ADD COLUMN conversation TEXT;
CREATE INDEX artifacts_by_conversation ON artifacts (conversation) WHERE conversation IS NOT NULL;
