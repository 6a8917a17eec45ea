//! The user's data file. Its values stay text, so that none is rounded and each has a place.

use std::fmt;

use anyhow::{Error, Result, anyhow};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::format::Format;
use crate::text::{line_and_column, shorten};

const MAX_DIMENSIONS: usize = 32;

pub(super) struct DataFile<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// One memory of the file.
pub(super) struct Entry<'a> {
    pub name: String,
    /// The entry's own text, to point at.
    pub text: &'a str,
    pub format: Format,
    pub warning: Option<String>,
    data: &'a str,
}

/// Python writes `NaN` and `Infinity` bare, which JSON does not allow. This puts them in quotes.
pub(super) fn quote_non_finite(text: String) -> String {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text;
    }
    let mut quoted = String::with_capacity(text.len());
    let mut rest = &*text;
    while !rest.is_empty() {
        let word = ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| rest.starts_with(word));
        let length = word.map(str::len).or_else(|| string_length(rest)).unwrap_or(rest.ceil_char_boundary(1));
        let quote = if word.is_some() { "\"" } else { "" };
        quoted.extend([quote, &rest[..length], quote]);
        rest = &rest[length..];
    }
    quoted
}

/// The length of the string that `text` starts with. One that is never closed runs to the end.
fn string_length(text: &str) -> Option<usize> {
    let mut escaped = false;
    let closes = |byte| {
        let was_escaped = escaped;
        escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    Some(text.strip_prefix('"')?.bytes().position(closes).map_or(text.len(), |at| at + 2))
}

/// An object's members in order, repeated names included.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object with an entry for each memory")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

impl<'a> DataFile<'a> {
    /// `file:line:column` of a slice of the text.
    pub fn place(&self, part: &str) -> String {
        let (line, column) = line_and_column(self.text, part.as_ptr().addr() - self.text.as_ptr().addr());
        format!("{}:{line}:{column}", self.name)
    }

    pub fn error(&self, part: &str, memory: &str, message: impl fmt::Display) -> Error {
        anyhow!("{}: memory `{}`: {message}", self.place(part), shorten(memory))
    }

    /// The name and text of each entry.
    pub fn members(&self) -> Result<Vec<(String, &'a str)>> {
        let Members(members) = serde_json::from_str(self.text).map_err(|error| {
            let report = error.to_string();
            let reason = report.rsplit_once(" at line ").map_or(&*report, |(reason, _)| reason);
            anyhow!("{}:{}:{}: invalid JSON: {}", self.name, error.line(), error.column().max(1), shorten(reason))
        })?;
        let mut seen = std::collections::HashSet::new();
        if let Some((name, again)) = members.iter().find(|(name, _)| !seen.insert(name)) {
            return Err(self.error(again.get(), name, "it is given twice"));
        }
        Ok(members.into_iter().map(|(name, value)| (name, value.get())).collect())
    }

    pub fn entry(&self, name: String, text: &'a str) -> Result<Entry<'a>> {
        let fields = serde_json::from_str(text).map_or(Vec::new(), |Members(fields)| fields);
        let field = |key: &str| {
            let mut found = fields.iter().filter(|(field, _)| field == key).map(|(_, value)| value.get());
            match (found.next(), found.next()) {
                (Some(value), None) => Ok(value),
                (_, Some(again)) => Err(self.error(again, &name, format!("`{key}` is given twice"))),
                (None, _) => Err(self.error(
                    text,
                    &name,
                    format!("`{key}` is missing: an entry is {{\"data\": [...], \"format\": {{...}}}}"),
                )),
            }
        };
        let data = field("data")?;
        let format = field("format")?;
        let parsed = serde_json::from_str(format).map_err(|error| error.to_string());
        let (format, warning) =
            parsed.and_then(|json| Format::from_json(&json)).map_err(|message| self.error(format, &name, message))?;
        Ok(Entry { name, text, format, warning, data })
    }

    /// Converts an entry for a memory of `width` bits. Returns its hex, and the sizes of its lists.
    pub fn convert(&self, entry: &Entry<'a>, width: u32) -> Result<(String, Vec<usize>)> {
        let mut hex = String::with_capacity(entry.data.len());
        let mut shape = Shape::default();
        for token in tokens(entry.data) {
            let step = match token {
                "[" => shape.open(),
                "]" => shape.close(),
                value => shape.value().and_then(|()| encode(entry.format, value, width, &mut hex)),
            };
            step.map_err(|message| self.error(token, &entry.name, message))?;
        }
        Ok((hex, shape.sizes))
    }
}

fn encode(format: Format, token: &str, width: u32, hex: &mut String) -> Result<(), String> {
    match token.as_bytes()[0] {
        b'"' => {
            let text: String = serde_json::from_str(token).map_err(|error| error.to_string())?;
            if text.trim().is_empty() {
                return Err("an empty string is not a number".into());
            }
            format.encode(text.trim(), width, hex)
        }
        b'{' => Err("an object is not a number".into()),
        _ => format.encode(token, width, hex),
    }
}

/// The brackets and the values of text that is known to be JSON.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_gap = |byte: u8| byte == b',' || byte.is_ascii_whitespace();
        rest = &rest[rest.bytes().position(|byte| !is_gap(byte))?..];
        let length = match rest.as_bytes()[0] {
            b'[' | b']' | b'{' => 1,
            b'"' => string_length(rest)?,
            _ => rest.bytes().position(|byte| is_gap(byte) || byte == b']').unwrap_or(rest.len()),
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

/// Checks that nested lists are rectangular, and measures them.
#[derive(Default)]
struct Shape {
    /// The length of the lists at each depth; 0 until the first of them closes.
    sizes: Vec<usize>,
    /// The elements so far of each list that is open.
    open: Vec<usize>,
    has_values: bool,
}

impl Shape {
    const UNEVEN: &str = "a list and a number stand side by side";

    fn count_element(&mut self) {
        if let Some(count) = self.open.last_mut() {
            *count += 1;
        }
    }

    fn open(&mut self) -> Result<(), String> {
        self.count_element();
        self.open.push(0);
        match self.open.len() {
            depth if depth <= self.sizes.len() => {}
            _ if self.has_values => return Err(Self::UNEVEN.into()),
            depth if depth > MAX_DIMENSIONS => return Err(format!("lists are nested more than {MAX_DIMENSIONS} deep")),
            _ => self.sizes.push(0),
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), String> {
        let count = self.open.pop().unwrap_or(0);
        match &mut self.sizes[self.open.len()] {
            _ if count == 0 => return Err("a list is empty".into()),
            size @ 0 => *size = count,
            size if *size != count => return Err(format!("this row has a length of {count}, and the first of {size}")),
            _ => {}
        }
        Ok(())
    }

    fn value(&mut self) -> Result<(), String> {
        self.count_element();
        self.has_values = true;
        if self.open.len() == self.sizes.len() { Ok(()) } else { Err(Self::UNEVEN.into()) }
    }
}
