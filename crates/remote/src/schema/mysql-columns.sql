SELECT c.table_schema, c.table_name, c.table_name,
  CASE WHEN t.table_type <> 'VIEW' THEN t.table_comment END, t.table_rows,
  c.column_name, c.column_type, c.column_comment,
  CASE WHEN c.privileges LIKE '%select%' THEN 'true' ELSE 'false' END,
  c.collation_name
FROM information_schema.columns c
JOIN information_schema.tables t ON CAST(t.table_name AS BINARY) = CAST(c.table_name AS BINARY)
WHERE c.table_schema = database() AND t.table_schema = database() AND t.table_type <> 'SEQUENCE'
ORDER BY CAST(c.table_name AS BINARY), c.ordinal_position
