SELECT c.table_schem, c.table_name, c.table_name, t.comment, NULL, c.column_name, c.type_name, c.remarks, 'true', NULL
FROM system.jdbc.columns c
LEFT JOIN system.metadata.table_comments t ON t.catalog_name = $1 AND t.schema_name = $0 AND t.table_name = c.table_name
WHERE c.table_cat = $1 AND c.table_schem = $0
ORDER BY c.table_name, c.ordinal_position
