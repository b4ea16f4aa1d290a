//! Finds the rows that only the whole table shows to be no records: parents among their parts,
//! totals under any name, profit lines, balances, and lines that continue the one above.
//!
//! It sees tables short enough to be held as rows. Figures decide, and words lower the bar.

mod balances;
mod continuations;
mod hierarchy;
mod members;
mod sheet;
mod statement;
mod summaries;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use asktab_protocol::StatedLine;

pub use self::hierarchy::{Hierarchy, Parent};
use self::sheet::Sheet;
use crate::column::Format;
use crate::layout::Layout;
use crate::notes::Examples;
use crate::row::Row;

#[derive(Default)]
pub struct Findings {
    left_out: BTreeSet<u64>,
    /// Rows with the text of the lines that continue them.
    joined: BTreeMap<u64, Row>,
    pub hierarchy: Option<Hierarchy>,
    pub stated: Vec<StatedLine>,
    pub notes: Vec<String>,
}

impl Findings {
    /// `kept` are the table's rows so far, and `totals` those already left out as such.
    pub fn of(
        kept: &[Row],
        totals: &[Row],
        layout: &Layout,
        formats: &[Format],
        may_join: bool,
    ) -> Self {
        let mut findings = Self::default();
        let mut sheet = Sheet::new(kept, totals, layout, formats);
        if sheet.figures.is_empty() || sheet.rows.len() < 3 {
            return findings;
        }
        let what =
            "Rows that are worked out from other rows were left out, so that nothing counts twice";
        let summaries = [summaries::footer(&sheet), summaries::periodic(&sheet)].concat();
        findings.leave_out(&mut sheet, summaries, what);
        let continuations = if may_join { continuations::find(&sheet) } else { Vec::new() };
        findings.joined = continuations::joined(&sheet, &continuations);
        findings.leave_out(
            &mut sheet,
            continuations,
            "Lines were joined to the row that they continue",
        );

        let balances = balances::find(&sheet);
        let why =
            "Opening and closing balances and turnovers are no transactions, and were left out";
        findings.leave_out(&mut sheet, balances, why);
        let balances = balances::by_figures(&sheet);
        findings.leave_out(&mut sheet, balances, why);
        // Indents may show the lower levels, and only the sums the upper one.
        let mut parents = Vec::new();
        for _ in 0..2 {
            let Some((more, outer)) = hierarchy::find(&sheet) else { break };
            more.iter().for_each(|at| sheet.is_open[*at] = false);
            parents.extend(more);
            findings.hierarchy = Some(outer.around(findings.hierarchy.take()));
        }
        findings.leave_out(
            &mut sheet,
            parents,
            "Rows that add up a group were left out, and became its label",
        );
        let mut derived = statement::find(&sheet, findings.hierarchy.is_some());
        findings.stated = derived.iter().filter_map(|at| sheet.stated(*at, layout)).collect();
        if derived.is_empty() {
            derived = members::find(&sheet, layout);
        }
        if derived.is_empty() && findings.hierarchy.is_none() {
            derived.extend(summaries::grand_total(&sheet));
        }
        findings.leave_out(&mut sheet, derived, what);
        findings
    }

    fn leave_out(&mut self, sheet: &mut Sheet, mut rows: Vec<usize>, what: &str) {
        let mut examples = Examples::default();
        rows.sort_unstable();
        for at in rows {
            sheet.is_open[at] = false;
            if self.left_out.insert(sheet.rows[at].line) {
                examples.add_row(sheet.rows[at]);
            }
        }
        self.notes.extend(examples.note(what));
    }

    pub fn is_empty(&self) -> bool {
        self.left_out.is_empty()
    }

    /// The row as the table should have it, if at all.
    pub fn apply<'a>(&'a self, row: &'a Row) -> Option<&'a Row> {
        (!self.left_out.contains(&row.line)).then(|| self.joined.get(&row.line).unwrap_or(row))
    }
}
