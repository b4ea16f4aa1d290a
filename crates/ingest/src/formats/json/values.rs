//! The parts of a JSON value, each still as its source text.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

const USUAL_MEMBERS: usize = 16;

/// An object's members in their order, repeated names included.
pub struct Members<'a>(pub Vec<Member<'a>>);

pub type Member<'a> = (Cow<'a, str>, &'a RawValue);

/// Borrowed, unless it has an escape in it.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_map(Members(Vec::with_capacity(USUAL_MEMBERS)))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(name), value)) = map.next_entry()? {
            self.0.push((name, value));
        }
        Ok(self)
    }
}

pub fn members(value: &RawValue) -> Option<Vec<Member<'_>>> {
    let is_object = value.get().starts_with('{');
    is_object.then(|| serde_json::from_str::<Members>(value.get()).ok()).flatten().map(|it| it.0)
}

pub fn items(value: &RawValue) -> Option<Vec<&RawValue>> {
    value.get().starts_with('[').then(|| serde_json::from_str(value.get()).ok()).flatten()
}

pub fn is_nested(value: &RawValue) -> bool {
    value.get().starts_with(['{', '['])
}

pub fn values_in(text: &str) -> serde_json::Result<Vec<&RawValue>> {
    serde_json::Deserializer::from_str(text).into_iter().collect()
}

pub fn text_of(value: &RawValue) -> Cow<'_, str> {
    match value.get() {
        "null" => "".into(),
        text if !text.starts_with('"') => text.into(),
        text if text.bytes().all(|byte| byte != b'\\') => text[1..text.len() - 1].into(),
        text => serde_json::from_str(text).map_or(text.into(), |Text(it)| it),
    }
}

pub fn plain(value: &RawValue) -> String {
    text_of(value).into_owned()
}

pub fn keys(value: &RawValue) -> Option<Vec<String>> {
    Some(members(value)?.into_iter().map(|it| it.0.into_owned()).collect())
}

pub fn is_number(value: &RawValue) -> bool {
    value.get().starts_with(|c: char| c == '-' || c.is_ascii_digit())
}
