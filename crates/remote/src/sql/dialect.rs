//! Names, texts and templates in one server's spelling. Nothing else puts a person's text into SQL.

use datafusion::error::Result;

use super::Writer;
use super::templates::{TEMPLATES, TYPES};
use crate::address::Protocol::{self, MySql, Postgres, Trino};
use crate::drivers::Product;

fn own<'a>(protocol: Protocol, spellings: &[&'a str]) -> &'a str {
    match (spellings, protocol) {
        ([shared], _) => shared,
        (_, Postgres) => spellings[0],
        (_, MySql) => spellings[1],
        (_, Trino) => spellings[2],
    }
}

pub(super) fn hexadecimal(text: &str) -> String {
    format!("X'{}'", String::from_iter(text.bytes().map(|byte| format!("{byte:02X}"))))
}

impl Product {
    pub fn name(&self, name: &str) -> String {
        match self.protocol {
            MySql => format!("`{}`", name.replace('`', "``")),
            Postgres | Trino => format!("\"{}\"", name.replace('"', "\"\"")),
        }
    }

    /// It means the same whether or not the server takes a backslash for an escape.
    pub fn text(&self, text: &str) -> String {
        let doubled = text.replace('\'', "''");
        match self.protocol {
            MySql if text.contains(|it: char| it == '\\' || it.is_control()) => {
                format!("(CONVERT({} USING utf8mb4) COLLATE {})", hexadecimal(text), self.collation)
            }
            Postgres if text.contains('\\') => {
                format!("E'{}'::text", doubled.replace('\\', "\\\\"))
            }
            Postgres => format!("'{doubled}'::text"),
            MySql | Trino => format!("'{doubled}'"),
        }
    }

    /// Puts arguments for `$0` to `$9`, and types for words such as `@int`. An argument is not read again.
    pub fn fill(&self, template: &str, arguments: &[impl AsRef<str>]) -> String {
        let (mut filled, mut rest) = (String::new(), template);
        while let Some(at) = rest.find(['$', '@']) {
            let (before, mark) = rest.split_at(at);
            let place = mark.strip_prefix('$').and_then(|it| it.get(..1)?.parse::<usize>().ok());
            let kind = TYPES.iter().find(|it| mark.starts_with(it.0));
            let (length, meaning) = match (place, kind) {
                (Some(place), _) => (2, arguments[place].as_ref()),
                (_, Some((word, spellings))) => (word.len(), own(self.protocol, spellings)),
                _ if mark.starts_with("@collation") => ("@collation".len(), self.collation),
                _ => (1, &mark[..1]),
            };
            filled.extend([before, meaning]);
            rest = &mark[length..];
        }
        filled + rest
    }

    pub(super) fn template(&self, name: &str) -> Option<&'static str> {
        let (_, spellings) = TEMPLATES.iter().find(|it| it.0 == name)?;
        Some(own(self.protocol, spellings)).filter(|it| !it.is_empty())
    }
}

impl Writer<'_> {
    pub(super) fn call(&self, name: &str, arguments: &[impl AsRef<str>]) -> Result<String> {
        match self.product.template(name) {
            Some(template) => self.bounded(self.product.fill(template, arguments)),
            None => self.lacks(format!("{}()", name.split('/').next().unwrap_or(name))),
        }
    }

    pub(super) fn fill(&self, template: &str, arguments: &[impl AsRef<str>]) -> String {
        self.product.fill(template, arguments)
    }

    pub(super) fn is(&self, protocol: Protocol) -> bool {
        self.product.protocol == protocol
    }
}
