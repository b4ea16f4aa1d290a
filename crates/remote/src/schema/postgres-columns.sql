WITH RECURSIVE based AS (
  SELECT oid, typname, typtype, typtypmod FROM pg_catalog.pg_type WHERE typtype <> 'd'
  UNION ALL
  SELECT d.oid, b.typname, b.typtype, greatest(d.typtypmod, b.typtypmod)
  FROM pg_catalog.pg_type d JOIN based b ON b.oid = d.typbasetype
)
SELECT n.nspname::text, c.relname::text,
  CASE WHEN pg_catalog.pg_table_is_visible(c.oid) OR $0 <> '' THEN c.relname::text ELSE n.nspname || '_' || c.relname END,
  pg_catalog.obj_description(c.oid, 'pg_class'), greatest(c.reltuples, 0)::bigint::text,
  a.attname::text,
  CASE WHEN t.typtype = 'e' THEN 'enum'
    WHEN t.typname = 'numeric' THEN pg_catalog.format_type('numeric'::regtype, greatest(a.atttypmod, t.typtypmod))
    WHEN left(t.typname, 1) = '_' THEN substr(t.typname, 2) || '[]'
    ELSE t.typname::text END,
  pg_catalog.col_description(c.oid, a.attnum),
  (pg_catalog.has_schema_privilege(n.oid, 'USAGE') AND pg_catalog.has_column_privilege(c.oid, a.attnum, 'SELECT'))::text,
  (SELECT collname::text FROM pg_catalog.pg_collation WHERE oid = a.attcollation AND collname <> 'default')
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN based t ON t.oid = a.atttypid
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
  AND (n.nspname = $0 OR $0 = '' AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_')
ORDER BY NOT pg_catalog.pg_table_is_visible(c.oid), n.nspname, c.relname, a.attnum
