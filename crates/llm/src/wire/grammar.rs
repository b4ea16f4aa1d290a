//! A grammar, in llama.cpp's GBNF, for a reply whose SQL names only what the prompt has.

use asktab_sql::quote_name;
use serde_json::json;

use crate::disclosure::Vocabulary;

/// The SQL stands in a JSON string. Lists are bounded, since a small model may repeat itself for ever.
const RULES: &str = r#"root ::= "{\"action\": \"" (answer | refusal) "\"}"
answer ::= "query\", \"sql\": \"" select ";"? "\", \"chart\": \"" ("auto" | "bar" | "line" | "pie" | "scatter") "\", \"message\": \""
refusal ::= ("decline" | "ask") "\", \"sql\": \"\", \"chart\": \"auto\", \"message\": \"" [^"\\\x00-\x1f]{1,200}
select ::= "SELECT " "DISTINCT "? ("*" | item (", " item){0,7}) " FROM " source join{0,3} (" WHERE " test)? (" GROUP BY " key (", " key){0,3})? (" HAVING " test)? (" ORDER BY " order (", " order){0,2})? (" LIMIT " digits (" OFFSET " digits)?)?
item ::= value (" AS " alias)?
source ::= table (" " "AS "? letter)?
join ::= (" LEFT" | " INNER")? " JOIN " source " ON " field " = " field
key ::= value | alias
order ::= key (" ASC" | " DESC")?
test ::= check ((" AND " | " OR ") check){0,5}
check ::= "NOT "? ("(" test ")" | value (comparison value | " BETWEEN " value " AND " value | " IS " "NOT "? "NULL" | " NOT"? (" LIKE " value | " ILIKE " value | " IN (" (select | value (", " value){0,9}) ")")))
comparison ::= " = " | " <> " | " != " | " < " | " <= " | " > " | " >= "
value ::= term ((" + " | " - " | " * " | " / ") term){0,4}
term ::= field | number | text | "$" digits | "TRUE" | "FALSE" | call | "(" (select | value) ")" | "CASE WHEN " test " THEN " value (" ELSE " value)? " END"
call ::= ("COUNT" | "count") "(" ("*" | "DISTINCT "? value) ")" | function "(" value (", " value)? ")"
function ::= "SUM" | "sum" | "AVG" | "avg" | "MIN" | "min" | "MAX" | "max" | "median" | "ROUND" | "round" | "abs" | "lower" | "length" | "COALESCE" | "to_char" | "date_part"
field ::= ((table | letter) ".")? column
letter ::= [a-zA-Z] [0-9]?
alias ::= [a-z] [a-z_]{0,29} | "\\\"" [^"\\\x00-\x1f]{1,30} "\\\""
text ::= "'" [^'"\\\x00-\x1f]{0,60} "'"
number ::= "-"? digits ("." digits)?
digits ::= [0-9]{1,12}
"#;

pub(super) fn of_reply(Vocabulary { tables, columns }: &Vocabulary) -> String {
    format!("{RULES}table ::= {}\ncolumn ::= {}\n", choice(tables), choice(columns))
}

fn choice(names: &[String]) -> String {
    let is_plain = |name: &&String| {
        name.starts_with(|it: char| it.is_ascii_alphabetic())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
    };
    let forms = names.iter().map(|it| quote_name(it)).chain(names.iter().filter(is_plain).cloned());
    let literals = forms.map(|form| {
        // Escaped once for the reply's JSON, and again for the grammar, whose escapes are the same.
        let in_json = json!(form).to_string();
        json!(in_json[1..in_json.len() - 1]).to_string()
    });
    Vec::from_iter(literals).join(" | ")
}
