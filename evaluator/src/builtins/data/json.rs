//! Decodes JSON by a schema. Each part is kept as a slice of the text, which gives a mistake its place.

use std::fmt::Write;
use std::ops::Range;

use fud3_lang::types::{FieldSchema, Numeric, Schema};
use fud3_lang::{Name, Source};
use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::{mismatch, mistake, number, wanted};
use crate::machine::{Eval, Lazy, Machine, Record, Value, fail};

/// Each level is scanned once for each one around it, so depth costs time.
const MAX_DEPTH: usize = 128;

const ANY: Schema = Schema::Any(Numeric::Never);

pub(super) fn decode<'db>(source: &Source, schema: &Schema) -> Eval<Value<'db>> {
    let text = source.text.trim_start_matches('\u{feff}');
    let mut decoder = Decoder { source, path: String::new(), depth: 0 };
    let whole = decoder.parse(text, serde_json::from_str)?;
    decoder.value(whole, schema)
}

struct Decoder<'s> {
    source: &'s Source,
    /// The way to the value at hand, as in `.cells[3]`.
    path: String,
    depth: usize,
}

impl<'s> Decoder<'s> {
    fn range(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr() as usize - self.source.text.as_ptr() as usize;
        start..start + part.len()
    }

    /// A list or an object is pointed at by its opening bracket.
    fn place(&self, value: &RawValue) -> Range<usize> {
        let text = value.get();
        self.range(if text.starts_with(['[', '{']) { &text[..1] } else { text })
    }

    fn what(&self) -> String {
        if self.path.is_empty() {
            "the JSON".into()
        } else {
            format!("`{}` in the JSON", self.path.trim_start_matches('.'))
        }
    }

    fn parse<T>(&self, part: &'s str, parse: impl FnOnce(&'s str) -> serde_json::Result<T>) -> Eval<T> {
        parse(part).map_err(|error| {
            let line: usize = part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let start = self.range(part).start + line + error.column().saturating_sub(1);
            let message = error.to_string();
            let why = message.rsplit_once(" at line ").map_or(&*message, |(why, _)| why);
            mistake(self.source, start..start + 1, "this is not valid JSON".into(), why).into()
        })
    }

    fn value<'db>(&mut self, value: &'s RawValue, schema: &Schema) -> Eval<Value<'db>> {
        let text = value.get();
        let is_any = matches!(schema, Schema::Any(Numeric::Never | Numeric::Perhaps));
        let found = match (text.as_bytes()[0], schema) {
            (b'[' | b'{', _) if self.depth >= MAX_DEPTH => {
                let message = format!("the JSON is nested more than {MAX_DEPTH} levels deep");
                return Err(mistake(self.source, self.place(value), message, "the limit is reached here").into());
            }
            (b'[', Schema::List(element)) => return self.list(text, element),
            (b'[', _) if is_any => return self.list(text, &ANY),
            (b'[', _) => "a list",
            (b'{', Schema::Map(element)) => return self.map(text, element),
            (b'{', Schema::Record { fields, rest }) => return self.record(value, fields, rest.is_some()),
            (b'{', _) if is_any => return self.record(value, &[], true),
            (b'{', _) => "an object",
            (b'"', _) if is_any || *schema == Schema::String => {
                return Ok(self.parse(text, serde_json::from_str::<String>)?.into());
            }
            (b'"', _) => "a string",
            (b't' | b'f', _) if is_any || *schema == Schema::Bool => return Ok((text == "true").into()),
            (b't' | b'f', _) => "a boolean",
            (b'n', _) if is_any => {
                let message = format!("{} is `null`, which the language has no value for", self.what());
                return Err(mistake(self.source, self.place(value), message, "this is used").into());
            }
            (b'n', _) => "`null`",
            (_, Schema::Int | Schema::Float | Schema::Any(_)) => match number(text, schema) {
                Some(number) => return Ok(number),
                None if text.contains('.') && *schema == Schema::Int => "a fraction",
                None => "a number that is out of range",
            },
            _ => "a number",
        };
        Err(mismatch(self.source, self.place(value), &self.what(), wanted(schema), found))
    }

    fn inner<'db>(&mut self, step: std::fmt::Arguments<'_>, value: &'s RawValue, schema: &Schema) -> Eval<Lazy<'db>> {
        let length = self.path.len();
        let _ = self.path.write_fmt(step);
        self.depth += 1;
        // A part that nothing gives a type may well be one that nothing reads.
        let is_unusable = value.get() == "null" || value.get().parse::<f64>().is_ok_and(f64::is_infinite);
        let decoded = if *schema == ANY && is_unusable {
            Lazy::thrown(format!("{} is `{}`, which the language has no value for", self.what(), value.get()))
        } else {
            self.value(value, schema)?.into()
        };
        self.depth -= 1;
        self.path.truncate(length);
        Ok(decoded)
    }

    fn list<'db>(&mut self, text: &'s str, element: &Schema) -> Eval<Value<'db>> {
        let items: Vec<&RawValue> = self.parse(text, serde_json::from_str)?;
        Machine::counted(items.len() as i128)?;
        let items =
            items.into_iter().enumerate().map(|(index, item)| self.inner(format_args!("[{index}]"), item, element));
        Ok(Value::List(items.collect::<Eval<_>>()?))
    }

    /// An entry that is `null` counts as absent.
    fn entries(&self, text: &'s str) -> Eval<IndexMap<String, &'s RawValue>> {
        let mut entries: IndexMap<String, &RawValue> = self.parse(text, serde_json::from_str)?;
        entries.retain(|_, value| value.get() != "null");
        Ok(entries)
    }

    fn map<'db>(&mut self, text: &'s str, element: &Schema) -> Eval<Value<'db>> {
        let entries = self.entries(text)?.into_iter();
        Value::map(
            entries
                .map(|(key, value)| Ok((key.as_str().into(), self.inner(format_args!(".{key}"), value, element)?)))
                .collect::<Eval<_>>()?,
        )
    }

    fn record<'db>(&mut self, object: &'s RawValue, fields: &[FieldSchema], is_open: bool) -> Eval<Value<'db>> {
        let mut entries = self.entries(object.get())?;
        let mut decoded = Vec::new();
        for FieldSchema { name, schema, is_required } in fields {
            match (entries.swap_remove(&**name), schema) {
                (Some(value), Some(schema)) => {
                    decoded.push((name.clone(), self.inner(format_args!(".{name}"), value, schema)?))
                }
                (None, _) if *is_required => {
                    let message = format!("{} has no field `{name}`", self.what());
                    let missing =
                        mistake(self.source, self.place(object), message, "it is absent or `null` in this object");
                    return Err(missing
                        .help("read it with `or` if that can happen")
                        .suggest(name, entries.keys())
                        .into());
                }
                _ => {}
            }
        }
        if is_open {
            for (name, value) in entries {
                decoded.push((name.as_str().into(), self.inner(format_args!(".{name}"), value, &ANY)?));
            }
        }
        Ok(Record::new(decoded).into())
    }
}

pub(super) fn at(path: &[Name], json: &str) -> Eval<String> {
    let unreadable = |error| fail(format!("the text is not JSON: {error}"));
    let mut value: &RawValue = serde_json::from_str(json).or_else(unreadable)?;
    for (depth, step) in path.iter().enumerate() {
        let field = || serde_json::from_str::<std::collections::HashMap<String, _>>(value.get()).ok()?.remove(&**step);
        let item = || serde_json::from_str::<Vec<_>>(value.get()).ok()?.get(step.parse::<usize>().ok()?).copied();
        let Some(inner) = field().or_else(item) else {
            return fail(format!("the JSON has nothing at `{}`", path[..=depth].join(".")));
        };
        value = inner;
    }
    Ok(serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().into()))
}
