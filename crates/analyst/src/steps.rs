//! Adds a step to a table's recipe, and puts a step into words.

use asktab_llm::Transport;
use asktab_protocol::{Applied, Catalog, Failure, Language, Request, Step};
use asktab_query::{Expr, Select, compile, formula_from_sql};
use asktab_semantic::Operator;

use crate::query::declined;
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Source, Stage};

const MOST_NAMED: usize = 8;

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// The answer shows the table as it now is, and the step's own SQL.
    pub(crate) async fn add_step(
        &self,
        (table, step): (String, Step),
        language: Language,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let prepare = Request::Prepare { table: table.clone(), step };
        trace.time(Stage::Run, self.database.request(prepare)).await?;
        let catalog = self.profile.describe(self.database.catalog());
        let rows = Select::of([Expr::Row(Vec::new())]).on_table(&table);
        let shown = self.tabulate(&rows, &self.setting(&catalog, language, trace)).await;
        let mut answer = shown.or_else(|it| declined(it, language))?;
        if let Some(applied) = catalog.table(&table).and_then(|it| it.steps.last()) {
            (answer.text, answer.step_sql) =
                (describe_step(applied, language), Some(applied.sql.clone()));
        }
        let notes = vec![Voice(language).tell("This is now a step of {0}, and is repeated on a newer file. It can be undone under Prepare.", &[&table])];
        Ok(Answer { source: Some(Source::Resolver), chart: None, notes, ..answer })
    }
}

/// A step holds SQL, which reads 12% as 12. A person's formula takes it for 0.12, unless it divides by 100 itself.
pub fn typed_step(step: Step, table: &str, catalog: &Catalog) -> Step {
    let Step::Formula { name, formula } = step else { return step };
    let rewritten = || {
        let own = catalog.table(table)?;
        let read = asktab_sql::formula(&formula, &[], own, None).ok()?;
        read.columns
            .iter()
            .find(|it| own.column(it).is_some_and(|it| it.unit.as_deref() == Some("%")))?;
        let model = asktab_resolver::semantic_model(catalog);
        let expr = formula_from_sql(&read.sql, table, &model).ok()?;
        let scales = |it: &Expr| match it {
            Expr::Arithmetic(Operator::Divide, sides) => sides[1] == Expr::number(100.0),
            Expr::Arithmetic(Operator::Times, sides) => sides.contains(&Expr::number(0.01)),
            _ => false,
        };
        let query = Select::of([expr.clone()]).on_table(table);
        compile(&query, &model, Default::default())
            .ok()?
            .formula()
            .filter(|_| !expr.walk().into_iter().any(scales))
    };
    Step::Formula { formula: rewritten().unwrap_or(formula), name }
}

pub fn describe_step(
    Applied { step, rows_removed, merged, .. }: &Applied,
    language: Language,
) -> String {
    let voice = Voice(language);
    let arrows = |pairs: &[(String, String)]| {
        let named = pairs.iter().take(MOST_NAMED).map(|(from, to)| format!("{from} → {to}"));
        Vec::from_iter(named.chain((pairs.len() > MOST_NAMED).then(|| "…".to_owned()))).join("; ")
    };
    match step {
        Step::Formula { name, formula } => format!("{name} = {formula}"),
        Step::Spellings { column } | Step::Merge { column, .. } if merged.is_empty() => {
            voice.tell("{0} has no such spellings to merge.", &[column])
        }
        Step::Spellings { column } | Step::Merge { column, .. } => {
            voice.tell("Merged in {0}: {1}.", &[column, &arrows(merged)])
        }
        Step::Rules { column, name, rules, otherwise } => {
            let all = arrows(rules)
                + &otherwise.as_ref().map(|it| format!("; * → {it}")).unwrap_or_default();
            voice.tell("{0} is set by what {1} contains: {2}.", &[name, column, &all])
        }
        Step::Split { column, separator, .. } => {
            voice.tell("{0} is split at “{1}”.", &[column, separator])
        }
        Step::Deduplicate { columns } if columns.is_empty() => voice
            .tell("Rows removed as exact repeats: {0}.", &[&voice.number(*rows_removed as f64)]),
        Step::Deduplicate { columns } => voice.tell(
            "Rows removed for repeating {0}: {1}.",
            &[&columns.join(", "), &voice.number(*rows_removed as f64)],
        ),
    }
}
