//! Whether an answer holds the expected rows.

use std::cmp::Ordering;

use asktab_protocol::{Row, Value};

/// Whether some of the answer's columns hold exactly these rows, in any order.
pub fn holds(answer: &[Row], expected: &[Row]) -> bool {
    answer.len() == expected.len() && extend(answer, expected, &mut Vec::new())
}

/// The same, in their order.
pub fn holds_in_order(answer: &[Row], expected: &[Row]) -> bool {
    let width = |rows: &[Row]| rows.first().map_or(0, Vec::len);
    let is_same = |own: usize, wanted: usize| {
        answer
            .iter()
            .zip(expected)
            .all(|(a, b)| Cell::of(a.get(own)).agrees(&Cell::of(b.get(wanted))))
    };
    holds(answer, expected)
        && (0..width(expected)).all(|wanted| (0..width(answer)).any(|own| is_same(own, wanted)))
}

/// Finds a column of the answer for each expected one, dropping a choice as soon as it fails.
fn extend(answer: &[Row], expected: &[Row], chosen: &mut Vec<usize>) -> bool {
    let width = |rows: &[Row]| rows.first().map_or(0, Vec::len);
    if chosen.len() == width(expected) {
        return true;
    }
    let wanted = sorted(expected, &(0..=chosen.len()).collect::<Vec<_>>());
    (0..width(answer)).any(|column| {
        if chosen.contains(&column) {
            return false;
        }
        chosen.push(column);
        let given = sorted(answer, chosen);
        let agree = given.iter().flatten().zip(wanted.iter().flatten()).all(|(a, b)| a.agrees(b));
        let found = agree && extend(answer, expected, chosen);
        chosen.pop();
        found
    })
}

#[derive(PartialEq, PartialOrd)]
enum Cell {
    Blank,
    /// In hundredths, rounded for sorting, and then as it is.
    Number(f64, f64),
    Text(String),
}

impl Cell {
    /// A reference engine may hold a number as text, a flag as 1, or a time with a space in it.
    fn of(value: Option<&Value>) -> Self {
        let number = |number: f64| Self::Number((number * 100.0).round(), number);
        match value {
            None | Some(Value::Null) => Self::Blank,
            Some(Value::Bool(flag)) => number(f64::from(*flag)),
            Some(Value::Int(whole)) => number(*whole as f64),
            Some(Value::Float(value)) => number(*value),
            Some(Value::Text(text)) => match text.parse::<f64>() {
                Ok(value) if value.is_finite() => number(value),
                _ => Self::Text(without_midnight(text)),
            },
        }
    }

    fn agrees(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a, exact_a), Self::Number(b, exact_b)) => {
                a == b || (exact_a - exact_b).abs() <= 0.005 + 1e-9
            }
            _ => self == other,
        }
    }
}

fn without_midnight(text: &str) -> String {
    let time = text.replacen(' ', "T", 1).parse::<chrono::NaiveDateTime>();
    time.map_or_else(|_| text.to_owned(), |time| time.to_string().replace(" 00:00:00", ""))
}

fn sorted(rows: &[Row], columns: &[usize]) -> Vec<Vec<Cell>> {
    let pick = |row: &Row| columns.iter().map(|column| Cell::of(row.get(*column))).collect();
    let mut picked: Vec<Vec<Cell>> = rows.iter().map(pick).collect();
    let order = |pair: (&Cell, &Cell)| match pair {
        (Cell::Number(a, _), Cell::Number(b, _)) => a.total_cmp(b),
        (a, b) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
    };
    picked.sort_by(|a, b| {
        a.iter().zip(b).map(order).find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
    });
    picked
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    fn holds(answer: serde_json::Value, expected: serde_json::Value) -> bool {
        let rows = |json| serde_json::from_value::<Vec<super::Row>>(json).unwrap();
        super::holds(&rows(answer), &rows(expected))
    }

    #[test]
    fn order_extra_columns_and_dust_do_not_matter() {
        assert!(holds(json!([[1, "a", 2.004], [2, "b", 3]]), json!([[3.0, "b"], [2, "a"]])));
        assert!(holds(json!([["2026-03-01"]]), json!([["2026-03-01 00:00:00"]])));
    }

    #[test]
    fn order_matters_where_it_is_asked_for() {
        let rows = |json| serde_json::from_value::<Vec<super::Row>>(json).unwrap();
        let expected = rows(json!([["b"], ["a"]]));
        assert!(super::holds_in_order(&rows(json!([[3, "b"], [2, "a"]])), &expected));
        assert!(!super::holds_in_order(&rows(json!([[2, "a"], [3, "b"]])), &expected));
    }

    #[test]
    fn pairing_repeats_and_cents_do() {
        assert!(!holds(json!([["a", 1], ["b", 2]]), json!([["a", 2], ["b", 1]])));
        assert!(!holds(json!([["a"], ["a"], ["b"]]), json!([["a"], ["b"], ["b"]])));
        assert!(!holds(json!([[2.01]]), json!([[2.0]])));
        assert!(!holds(json!([[1]]), json!([[1, 1]])));
        assert!(!holds(json!([[null]]), json!([[0]])));
    }
}
