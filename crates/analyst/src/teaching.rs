//! What a person teaches: "spoilage means Wst", and which reading a question has.

use asktab_editor::{Definiens, Definition, Editor, Typed};
use asktab_llm::Transport;
use asktab_protocol::Catalog;
use asktab_query::{Expr, Select};
use asktab_resolver::{Context, dated_model, language_of};
use asktab_text::fold;
use chrono::Datelike;

use crate::voice::Voice;
use crate::{Analyst, Answer, Choice, Database, MeasureWords, Profile, Source, Status};

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// `None` unless the question is such a sentence, and its meaning is in the tables.
    pub(crate) fn define(&self, question: &str, context: &Context) -> Option<Answer> {
        let (word, text) = Definition::stated(question)?;
        let (catalog, language) = (context.catalog, language_of(question, context));
        let model = &dated_model(catalog, self.today.year());
        let cells =
            Vec::from_iter(context.matches.iter().map(|it| (it.column.clone(), it.value.clone())));
        let definition = catalog.tables.iter().find_map(|table| {
            let request = &Select::of([Expr::count_rows()]).on_table(&table.name).into();
            let editor = Editor { catalog, model, today: self.today, language, request };
            editor.define(word, Typed { text, cells: &cells })
        })?;
        let (Definiens::Column(meant) | Definiens::Set(meant) | Definiens::Measure(meant)) =
            &definition.meaning;
        let text = Voice(language).tell("From now on, “{0}” means {1}.", &[word, meant]);
        let (source, definition) = (Some(Source::Resolver), Some(definition));
        Some(Answer { source, language, definition, ..Answer::saying(Status::Answered, text) })
    }

    /// Where a question is asked back, the reading that the person picked or confirmed for it earlier.
    pub(crate) fn chosen_before<'c>(&self, asked: &'c Answer) -> Option<&'c Choice> {
        let mut examples = self.profile.examples.iter().filter(|_| asked.status == Status::Clarify);
        let earlier = examples.rfind(|it| fold(&it.question) == fold(&asked.question))?;
        let catalog = self.database.catalog();
        let only = |form: fn(&str) -> String| {
            let mut alike = asked.choices.iter().filter(|choice| {
                asktab_sql::check(choice.sql(), &[], &catalog)
                    .is_ok_and(|it| form(&it.sql()) == form(&earlier.sql))
            });
            alike.next().filter(|_| alike.next().is_none())
        };
        // "Last month" has other dates by now.
        only(str::to_owned).or_else(|| only(|sql| sql.replace(|it: char| it.is_ascii_digit(), "")))
    }
}

impl Profile {
    /// The word loses whatever it meant in that table before.
    pub fn learn(&mut self, definition: &Definition, catalog: &Catalog) {
        let Definition { table, word, meaning } = definition.clone();
        let mut words = catalog.table(&table).and_then(|it| self.words_for(it)).unwrap_or_default();
        let is_other = |it: &String| !asktab_sql::same_name(it, &word);
        words.columns.values_mut().for_each(|it| it.synonyms.retain(is_other));
        words.measures.retain(|name, _| is_other(name));
        words.meaning.sets.retain(|name, _| is_other(name));
        match meaning {
            Definiens::Column(name) => words.columns.entry(name).or_default().synonyms.push(word),
            Definiens::Set(test) => drop(words.meaning.sets.insert(word, test)),
            Definiens::Measure(formula) => {
                words.measures.insert(word, MeasureWords { formula, ..MeasureWords::default() });
            }
        }
        self.teach(table, words);
    }
}
