//! The headers of a result's columns.

use asktab_query::{Compiled, Diagnostic, Expr, Output, Query, ResultColumn, compile_with_names};

use crate::Wording;
use crate::messages::{Messages, Style};
use crate::nouns::capitalised;
use crate::scope::Scope;

impl Wording<'_> {
    /// Compiles the query so that its result's columns are named by their headers.
    pub fn compile(&self, query: &Query) -> Result<Compiled, Diagnostic> {
        let messages = Messages::full(self.language);
        let weekdays =
            Vec::from_iter((1..=7).filter_map(|it| messages.nth("calendar.weekdays", it)));
        compile_with_names(query, self.model, self.today, &weekdays, |columns| {
            self.headers(query, columns)
        })
    }

    /// What a figure or a key would be headed, for an axis or a caption.
    pub fn header(&self, expr: &Expr) -> String {
        Scope::new(*self, Style::Short).header(&expr.clone().into())
    }

    /// Those that would be alike in short are given in full.
    fn headers(&self, query: &Query, columns: &[ResultColumn]) -> Vec<String> {
        let [short, full] = [Style::Short, Style::Full].map(|style| {
            let scope = Scope::new(*self, style).of_result(query);
            Vec::from_iter(columns.iter().map(|it| scope.header(&it.output)))
        });
        let is_shared = |own: &String| {
            short.iter().filter(|it| it.to_lowercase() == own.to_lowercase()).count() > 1
        };
        short
            .iter()
            .zip(full)
            .map(|(short, full)| if is_shared(short) { full } else { short.clone() })
            .collect()
    }
}

impl Scope<'_> {
    /// A name that the person or the table gave keeps its spelling.
    pub fn header(&self, output: &Output) -> String {
        let text = self.text(&output.expr);
        let mut names =
            output.expr.walk().into_iter().filter_map(|it| Some(&self.column(it)?.name));
        let own = names.find(|it| self.quoted_name(it).text == text);
        output.name.as_ref().or(own).cloned().unwrap_or_else(|| capitalised(&text))
    }
}
