//! `asktab report`.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use asktab_analyst::{Database, Options, language_of_headers};
use asktab_protocol::{Catalog, ColumnType, Table};
use asktab_report::{Score, Truth, evaluate};
use serde_json::json;

use crate::arguments::Reporting;
use crate::commands::{analyst, client, opened};
use crate::http::Http;
use crate::printout::Printout;

const TEX_FLAGS: &[&str] = &["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"];
/// The first has the most letters. Tectonic may use only the packages that it has already.
const COMPILERS: [(&str, &[&str]); 3] = [
    ("xelatex", TEX_FLAGS),
    ("pdflatex", TEX_FLAGS),
    ("tectonic", &["--untrusted", "--only-cached"]),
];

pub async fn run(reporting: &Reporting) -> Result<Printout> {
    let truth = reporting
        .truth
        .as_deref()
        .map(|path| read_truth(path).with_context(|| path.display().to_string()))
        .transpose()?;
    let (profile, model) = (reporting.profile.read()?, client(&reporting.model, Http)?);
    let files = opened(&reporting.files)?;
    let catalog = files.catalog();
    let table = chosen(&catalog, reporting.table.as_deref())?;
    let language = reporting.language.unwrap_or_else(|| {
        language_of_headers(&Catalog { tables: vec![table.clone()], ..Catalog::default() })
    });
    let mut answer = analyst(&files, model.as_ref(), &profile, Options::default())
        .report(&table.name, language)
        .await;
    let Some(report) = answer.report.take() else {
        return Ok(Printout::answer(answer, Vec::new(), false));
    };

    let (out, latex) = (&reporting.out, asktab_report::latex(&report));
    std::fs::create_dir_all(out).with_context(|| out.display().to_string())?;
    let mut forms = vec![
        ("report.html", asktab_report::html(&report).into_bytes()),
        ("report.tex", latex.clone().into_bytes()),
    ];
    if !reporting.no_pdf {
        match pdf(&latex) {
            Ok(bytes) => forms.push(("report.pdf", bytes)),
            Err(why) => answer
                .notes
                .push(format!("No report.pdf was written: {why}. Print report.html to get one.")),
        }
    }
    let mut written = Vec::new();
    for (name, bytes) in forms {
        let path = out.join(name).display().to_string();
        std::fs::write(out.join(name), bytes).with_context(|| path.clone())?;
        written.push(path);
    }
    answer.notes.extend(
        (catalog.tables.len() > 1 && reporting.table.is_none())
            .then(|| format!("The report is on {}. --table names another.", table.name)),
    );
    answer.notes.extend(profile.problems(&catalog));
    let score = truth.map(|it| evaluate(&report, &it));
    answer.notes.extend(score.as_ref().map(scored));
    answer.notes.push(format!("Written: {}", written.join(", ")));
    let fields =
        json!({"table": table.name, "files": written, "sections": report.sections, "score": score});
    Ok(Printout::answer(answer, Vec::new(), false).with_fields(fields))
}

fn read_truth(path: &Path) -> Result<Truth> {
    Ok(serde_json::from_str(&std::fs::read_to_string(path)?)?)
}

fn chosen<'a>(catalog: &'a Catalog, name: Option<&str>) -> Result<&'a Table> {
    let names = Vec::from_iter(catalog.tables.iter().map(|it| it.name.as_str())).join(", ");
    let size = |table: &&Table| {
        (table.columns.iter().any(|it| it.kind == ColumnType::Number), table.row_count)
    };
    match name {
        Some(name) => catalog.table(name).with_context(|| {
            format!("There is no table named \"{name}\". The tables are: {names}")
        }),
        None => catalog
            .tables
            .iter()
            .filter(|it| it.months_of.is_none())
            .rev()
            .max_by_key(size)
            .context("These files hold no table to report on"),
    }
}

fn scored(score: &Score) -> String {
    let Score { sections, charts, units, figures } = score;
    let tallies =
        [("Sections", sections), ("Charts", charts), ("Units", units), ("Figures", figures)];
    tallies
        .map(|(name, it)| {
            format!("{name}: {} of {}. {}", it.passed, it.total, it.failures.join("; "))
                .trim()
                .to_owned()
        })
        .join("\n")
}

fn pdf(latex: &str) -> Result<Vec<u8>> {
    let (folder, mut failure) = (tempfile::tempdir()?, "no LaTeX compiler is installed".to_owned());
    std::fs::write(folder.path().join("report.tex"), latex)?;
    for (compiler, flags) in COMPILERS {
        match Command::new(compiler)
            .args(flags)
            .arg("report.tex")
            .current_dir(folder.path())
            .stdin(Stdio::null())
            .output()
        {
            Ok(output) if output.status.success() => {
                return Ok(std::fs::read(folder.path().join("report.pdf"))?);
            }
            Ok(output) => {
                let log = String::from_utf8_lossy(&output.stdout);
                failure = format!(
                    "{compiler} failed ({})",
                    log.lines().find_map(|it| it.strip_prefix("! ")).unwrap_or("it gave no reason")
                );
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => failure = format!("{compiler} could not start ({error})"),
        }
    }
    bail!(failure)
}
