//! What a command prints, for a person or as JSON.

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};

use asktab_analyst::{
    Answer, Auc, DeepStep, Descriptions, Driver, Features, Segment, Source, Status, cited_place,
};
use asktab_protocol::{Catalog, Place, Row};
use comfy_table::{Table, presets};
use serde::Serialize;
use serde_json::{Value, json};

/// A terminal shows this many rows. `--json` has them all.
const SHOWN_ROWS: usize = 50;

#[derive(Serialize)]
pub struct Printout {
    status: Status,
    text: String,
    #[serde(flatten)]
    fields: Value,
    /// Apart from `fields`, so that a million rows are not copied into a JSON tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<Vec<Row>>,
    /// What a person sees under the text.
    #[serde(skip)]
    details: Vec<String>,
}

pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN).set_header(header).add_rows(rows);
    table.to_string()
}

/// Its name, and whether the way there is encrypted.
fn server(place: &Place) -> Option<String> {
    let Place::Server { name, is_encrypted } = place else { return None };
    let not = if *is_encrypted { "" } else { "not " };
    Some(format!("{name}. The connection is {not}encrypted."))
}

fn step(step: &DeepStep) -> Value {
    let result = step.answer.result.as_ref();
    json!({
        "thought": step.thought,
        "tool": step.tool,
        "arguments": step.arguments,
        "status": step.answer.status,
        "text": step.answer.text,
        "sql": result.map(|it| &it.sql),
        "queries": step.queries,
        "columns": result.map_or(&[][..], |it| &it.columns),
        "rows": result.map_or(&[][..], |it| &it.head),
    })
}

impl Printout {
    pub fn plain(text: String, fields: Value) -> Self {
        Self { status: Status::Answered, text, fields, rows: None, details: Vec::new() }
    }

    /// For a command whose standard output is a protocol's.
    pub fn nothing() -> Self {
        Self::plain(String::new(), Value::Null)
    }

    pub fn with_detail(mut self, detail: String) -> Self {
        self.details.push(detail);
        self
    }

    /// Adds a line for each server that has tables.
    pub fn with_servers(mut self, catalog: &Catalog) -> Self {
        let servers = catalog.tables.iter().filter_map(|it| server(it.place.as_ref()?));
        self.details.extend(BTreeSet::from_iter(servers).iter().map(|it| format!("On {it}")));
        self
    }

    pub fn with_fields(mut self, fields: Value) -> Self {
        fields
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(name, value)| self.fields[name] = value.clone());
        self
    }

    pub fn answer(answer: Answer, rows: Vec<Row>, is_deep: bool) -> Self {
        let (source, model) = match &answer.source {
            None => (None, None),
            Some(Source::Resolver) => (Some("resolver"), None),
            Some(Source::Person | Source::Editor | Source::Link) => (Some("sql"), None),
            Some(Source::Model(name)) => (Some("model"), Some(name)),
        };
        let result = answer.result.as_ref();
        let choices = answer.choices.iter().map(|it| {
            let query = it.request().map(ToString::to_string);
            json!({"label": it.label(), "query": query, "sql": it.sql()})
        });
        let mut fields = json!({ "source": source,
            "model": model,
            "reading": answer.reading,
            "query": answer.request.as_ref().map(ToString::to_string),
            // As an `f32`, 0.9 would print with a tail of digits.
            "confidence": answer.confidence.map(|it| (f64::from(it) * 1e3).round() / 1e3),
            "notes": answer.notes,
            "warnings": answer.warnings,
            "choices": choices.collect::<Vec<_>>(),
            "near_questions": answer.near_questions,
            "unknown_words": answer.unknown_words,
            "units": answer.units,
            "sql": result.map(|result| &result.sql),
            "columns": result.map_or(&[][..], |result| &result.columns),
            "chart": answer.chart,
        });
        if let Some(route) = &answer.route {
            fields["route"] = json!(route.way);
            fields["route_reason"] = json!(route.reason);
            fields["citations"] = json!(answer.citations);
        }
        let cited = answer.citations.iter().zip(1..).map(|(it, nth)| {
            let heading =
                it.passage.heading.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
            format!("\n[{nth}] {heading}{} ({})", it.passage.text, cited_place(it, answer.language))
        });
        let cited: String = cited.collect();
        if let Some(Features { found, verdict, leaks, train, test }) = &answer.features {
            let range = |it: Auc| [it.low, it.high];
            let more = json!({
                "features": found, "auc_before": verdict.before.value, "auc_after": verdict.after.value,
                "auc_before_interval": range(verdict.before), "auc_after_interval": range(verdict.after),
                "gain_interval": range(verdict.gain), "lift": verdict.has_lift, "hidden_rows": verdict.hidden_rows,
                "leaks": leaks, "train": train, "test": test,
            });
            more.as_object()
                .into_iter()
                .flatten()
                .for_each(|(name, value)| fields[name] = value.clone());
        }
        if let Some(elsewhere) = result.and_then(|it| it.elsewhere.as_ref()) {
            fields["place"] = json!(elsewhere.place);
            fields["server_sql"] = json!(elsewhere.sql);
        }
        if let Some(sql) = &answer.step_sql {
            fields["step_sql"] = json!(sql);
        }
        if is_deep {
            fields["steps"] = answer.steps.iter().map(step).collect();
        }
        if let Some(drivers) = &answer.drivers {
            let segment = |it: &Segment| {
                Value::from_iter(it.iter().map(|(column, value)| (column.clone(), json!(value))))
            };
            let driver = |it: &Driver| {
                let mut fields = json!({"segment": segment(&it.segment), "change": it.change});
                if !it.without.is_empty() {
                    fields["without"] = it.without.iter().map(segment).collect();
                }
                fields
            };
            fields["drivers"] = drivers.iter().map(driver).collect();
        }
        let mut details: Vec<String> = answer.reading.into_iter().chain(answer.notes).collect();
        details.extend(answer.route.map(|it| {
            format!("Route: {} ({}).", json!(it.way).as_str().unwrap_or_default(), it.reason)
        }));
        details.extend(
            answer
                .features
                .iter()
                .flat_map(|it| &it.found)
                .map(|it| format!("{}: {}", it.name, it.meaning)),
        );
        details.extend(answer.step_sql);
        details.extend(answer.choices.iter().map(|choice| format!("- {}", choice.label())));
        details.extend(answer.near_questions.iter().map(|question| format!("- {question}")));
        details.extend(answer.offers_deep.then(|| "Add --deep to have it analysed.".to_owned()));
        details.extend(
            answer.steps.iter().skip(1).map(|it| format!("{}: {}", it.tool, it.answer.text)),
        );
        if let Some(result) = result {
            let header: Vec<&str> = result.columns.iter().map(|column| &*column.name).collect();
            let shown = rows.iter().take(SHOWN_ROWS);
            let mut listing =
                table(&header, shown.map(|row| row.iter().map(ToString::to_string).collect()));
            if rows.len() > SHOWN_ROWS {
                listing +=
                    &format!("\nThe first {SHOWN_ROWS} of {} rows; --json has all.", rows.len());
            }
            details.extend([listing, result.sql.clone()]);
            let server = result.elsewhere.as_ref().and_then(|it| server(&it.place));
            details.extend(server.map(|it| format!("Ran on {it}")));
        }
        // A script may read only the text, and must not miss a reason for doubt.
        let text =
            [answer.text].into_iter().chain(answer.warnings).collect::<Vec<_>>().join(" ") + &cited;
        Self { status: answer.status, text, fields, rows: Some(rows), details }
    }

    /// Adds what was decided about the files, since it can change the answer.
    pub fn with_reading_notes(mut self, catalog: &Catalog) -> Self {
        let notes = catalog
            .tables
            .iter()
            .flat_map(|table| table.notes.iter().map(|note| format!("{}: {note}", table.name)));
        let of_documents = catalog
            .documents
            .iter()
            .flat_map(|it| it.notes.iter().map(|note| format!("{}: {note}", it.name)));
        let notes: Vec<String> = notes.chain(of_documents).collect();
        self.details.extend((!notes.is_empty()).then(|| notes.join("\n")));
        self.fields["file_notes"] = notes.into();
        self
    }

    /// `found` has each table's problems, and what another file says of its columns.
    pub fn tables(catalog: &Catalog, found: Vec<(Vec<String>, Option<Descriptions>)>) -> Self {
        let sizes = catalog.tables.iter().map(|it| {
            let about = if it.profiled.is_known() { "" } else { "about " };
            format!("{}: {about}{} rows, {} columns.", it.name, it.row_count, it.columns.len())
        });
        let documents = catalog
            .documents
            .iter()
            .map(|it| format!("{}: {} passages.", it.name, it.passage_count));
        let mut report = Self::plain(
            sizes.chain(documents).collect::<Vec<_>>().join(" "),
            json!({"links": catalog.links, "documents": catalog.documents}),
        );
        report.details.extend(
            catalog
                .documents
                .iter()
                .flat_map(|it| it.notes.iter().map(|note| format!("{}: {note}", it.name))),
        );
        let mut tables = Vec::new();
        for (it, (problems, described)) in catalog.tables.iter().zip(found) {
            let columns = it.columns.iter().map(|column| {
                let stats = &column.stats;
                json!({
                    "name": column.name, "type": column.kind, "unit": column.unit,
                    "description": column.description,
                    "blanks": it.profiled.is_known().then_some(stats.blanks), "unreadable": stats.unreadable,
                    "distinct": stats.distinct, "min": stats.min, "max": stats.max,
                })
            });
            let columns: Vec<Value> = columns.collect();
            let header = ["name", "type", "unit", "blanks", "distinct", "min", "max"];
            let cell = |value: &Value| match value {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            let listing =
                table(&header, columns.iter().map(|c| header.map(|key| cell(&c[key])).into()));
            let findings = asktab_analyst::findings(it, Default::default()).into_iter();
            let findings = Vec::from_iter(findings.map(|it| it.text));
            let lines = [it.name.clone(), listing]
                .into_iter()
                .chain(it.notes.iter().chain(&findings).chain(&problems).cloned())
                .chain(described.iter().flat_map(|it| {
                    it.columns
                        .iter()
                        .map(|(name, text)| format!("{} says of {name}: {text}", it.source))
                }));
            report.details.push(lines.collect::<Vec<_>>().join("\n"));
            tables.push(json!({
                "name": it.name, "row_count": it.row_count, "columns": columns, "notes": it.notes,
                "findings": findings, "problems": problems, "format": it.reading.format, "encoding": it.reading.encoding,
                "separator": it.reading.separator, "descriptions": described,
                "place": it.place, "profiled": it.profiled.is_known(), "description": it.description,
            }));
        }
        report.fields["tables"] = tables.into();
        report.with_servers(catalog)
    }

    pub fn is_error(&self) -> bool {
        self.status == Status::Error
    }

    pub fn print(&self, as_json: bool) {
        if self.text.is_empty() && self.fields.is_null() {
            return;
        }
        let mut out = BufWriter::new(std::io::stdout().lock());
        let parts = std::iter::once(&self.text).chain(&self.details);
        // A control character in a cell would be a command to the terminal.
        let is_command = |c: char| c.is_control() && c != '\n';
        let prose =
            parts.map(|part| part.replace(is_command, " ")).collect::<Vec<_>>().join("\n\n");
        let written = match (as_json, self.is_error()) {
            (true, _) => serde_json::to_writer(&mut out, self)
                .map_err(Into::into)
                .and_then(|()| writeln!(out)),
            (false, true) => writeln!(std::io::stderr(), "{prose}"),
            (false, false) => writeln!(out, "{prose}"),
        };
        // A reader such as `head` may close the pipe, which is no fault.
        if let Err(error) = written.and_then(|()| out.flush())
            && error.kind() != std::io::ErrorKind::BrokenPipe
        {
            eprintln!("The output could not be written: {error}");
            std::process::exit(1);
        }
    }
}
