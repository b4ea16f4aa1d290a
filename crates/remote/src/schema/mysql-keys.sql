SELECT database(), table_name, min(column_name), NULL, NULL, NULL
FROM information_schema.statistics
WHERE table_schema = database() AND non_unique = 0
GROUP BY table_name, index_name HAVING count(*) = 1
UNION ALL
SELECT database(), table_name, min(column_name), min(referenced_table_schema), min(referenced_table_name), min(referenced_column_name)
FROM information_schema.key_column_usage
WHERE table_schema = database() AND referenced_table_name IS NOT NULL
GROUP BY table_name, constraint_name HAVING count(*) = 1
