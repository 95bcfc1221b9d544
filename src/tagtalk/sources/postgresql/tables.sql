-- Every table and view that this user may read, with its columns, write counters and keys.
WITH RECURSIVE readable AS (
    SELECT c.oid, n.nspname, c.relname, c.relkind,
        EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid) AS is_part
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
        AND n.nspname !~ '^(pg_|_?timescaledb_|information_schema$)'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
        -- What an extension brings, such as pg_stat_statements, is no user's data.
        AND NOT EXISTS (
            SELECT FROM pg_depend
            WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'
        )
), listed AS (
    -- This runs before each question, so it skips the thousands of tables that are not wanted.
    SELECT * FROM readable, (SELECT %(names)s::text[] AS names) AS given
    WHERE names && ARRAY[relname::text, nspname || '.' || relname,
            lower(relname::text), lower(nspname || '.' || relname)]
        OR NOT is_part AND (names = '{}' OR oid IN (SELECT confrelid FROM pg_constraint))
), parts AS (
    -- Partitions and TimescaleDB's chunks count towards their parent.
    SELECT oid AS root, oid FROM listed
    UNION ALL
    SELECT root, inhrelid FROM parts JOIN pg_inherits ON inhparent = parts.oid
), books AS (
    SELECT root,
        sum(pg_stat_get_tuples_inserted(oid) - pg_stat_get_tuples_deleted(oid))::bigint AS rows,
        sum(pg_stat_get_tuples_updated(oid))::bigint AS updates
    FROM parts GROUP BY root
)
SELECT nspname, relname,
    (
        SELECT json_agg(json_build_array(
            attname, format_type(coalesce(nullif(typbasetype, 0), t.oid), NULL), typcategory,
            col_description(attrelid, attnum)
        ) ORDER BY attnum)
        FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        WHERE attrelid = listed.oid AND attnum > 0 AND NOT attisdropped
            AND has_column_privilege(attrelid, attnum, 'SELECT')
    ),
    relkind, is_part, txid_current_snapshot()::text, rows,
    concat_ws(' ', date_part('epoch', pg_postmaster_start_time()), pg_relation_filenode(oid), updates),
    (
        SELECT json_agg(ARRAY(
            SELECT coalesce(attname, '')
            FROM unnest(indkey) WITH ORDINALITY AS k (number, place)
                LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = number
            ORDER BY place
        ))
        FROM pg_index WHERE indrelid = listed.oid AND indisvalid AND indpred IS NULL
    ),
    (
        -- Foreign keys of one column, to tables that are small enough to be lists of names.
        SELECT json_agg(json_build_array(ours.attname, n.nspname, c.relname, theirs.attname)
            ORDER BY ours.attnum)
        FROM pg_constraint
            JOIN pg_class c ON c.oid = confrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            JOIN pg_attribute ours ON ours.attrelid = conrelid AND ARRAY[ours.attnum] = conkey
            JOIN pg_attribute theirs ON theirs.attrelid = confrelid AND theirs.attnum = confkey[1]
        WHERE conrelid = listed.oid AND contype = 'f' AND c.relkind = 'r' AND c.reltuples < 200000
            AND NOT c.relispartition
    )
FROM listed JOIN books ON root = listed.oid
ORDER BY nspname <> current_schema(), nspname, relname
