//! Breaks a query's one line of text into clauses, for a person to read. It changes only the spaces
//! outside quotes.

/// Longest first, where one ends another.
const CLAUSES: &[&str] = &[
    "SELECT",
    "FROM",
    "WHERE",
    "GROUP BY",
    "HAVING",
    "WINDOW",
    "QUALIFY",
    "ORDER BY",
    "LIMIT",
    "UNION",
    "EXCEPT",
    "INTERSECT",
    "LEFT OUTER JOIN",
    "RIGHT OUTER JOIN",
    "FULL OUTER JOIN",
    "INNER JOIN",
    "LEFT JOIN",
    "RIGHT JOIN",
    "FULL JOIN",
    "CROSS JOIN",
    "JOIN",
];

/// What is open at one level of brackets.
#[derive(Clone, Copy)]
enum Level {
    Query { clause: &'static str },
    Other,
}

pub(crate) fn by_clauses(sql: &str) -> String {
    let mut levels = vec![Level::Query { clause: "SELECT" }];
    let (mut laid_out, mut rest) = (String::new(), sql);
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        let after = &rest[length..];
        let depth = levels.iter().filter(|level| matches!(level, Level::Query { .. })).count();
        let line = |indent: usize| format!("\n{}", "  ".repeat(indent));
        let starts = |word: &str| after.strip_prefix(word).is_some_and(|it| it.starts_with(' '));
        let written = match (next, levels.last_mut()) {
            // A doubled quote closes one quoted piece and opens the next, which comes to the same.
            ('\'' | '"', _) => {
                length += after.find(next).map_or(after.len(), |end| end + 1);
                rest[..length].to_owned()
            }
            ('(', _) if starts("SELECT") || starts("WITH") => {
                levels.push(Level::Query { clause: "SELECT" });
                format!("({}", line(depth))
            }
            ('(', _) => {
                levels.push(Level::Other);
                "(".to_owned()
            }
            (')', _) => match levels.pop() {
                Some(Level::Query { .. }) => format!("{})", line(depth.saturating_sub(2))),
                _ => ")".to_owned(),
            },
            (' ', Some(Level::Query { clause })) => match CLAUSES.iter().find(|it| starts(it)) {
                Some(found) if !laid_out.ends_with("DISTINCT") => {
                    (*clause, length) = (found, 1 + found.len());
                    format!("{}{found}", line(depth - 1))
                }
                _ if *clause == "SELECT" && laid_out.ends_with(',') => line(depth),
                _ => " ".to_owned(),
            },
            _ => next.to_string(),
        };
        laid_out += &written;
        rest = &rest[length..];
    }
    laid_out
}

#[test]
fn clauses_start_lines_and_quotes_stay_whole() {
    let sql = "SELECT \"a, FROM b\", rank() OVER (ORDER BY x) FROM (SELECT 'it''s ( WHERE ' FROM t) \
               LEFT JOIN u ON a IS DISTINCT FROM b ORDER BY 1, 2 LIMIT 3";
    let expected = "SELECT \"a, FROM b\",\n  rank() OVER (ORDER BY x)\nFROM (\n  SELECT 'it''s ( WHERE '\n  \
                    FROM t\n)\nLEFT JOIN u ON a IS DISTINCT FROM b\nORDER BY 1, 2\nLIMIT 3";
    assert_eq!(by_clauses(sql), expected);
}
