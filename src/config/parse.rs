//! Reads a TOML file as dotted keys and their values.

use std::ops::Range;
use std::path::Path;

use fud3_lang::{Diagnostic, Location, Source, Span};
use toml_edit::{Document, Item, TableLike};

use super::{Setting, Value};
use crate::report::Mistakes;

pub(super) fn document<'a>(file: &Path, text: &'a str) -> Result<Document<&'a str>, Mistakes> {
    Document::parse(text).map_err(|error| {
        let place = locate(&source(file, text), error.span());
        Diagnostic::error("this config file is not valid TOML").label(place, error.message().trim_end()).into()
    })
}

pub(super) fn settings(file: &Path, text: &str) -> Result<Vec<(String, Setting)>, Mistakes> {
    let mut settings = Vec::new();
    flatten(&source(file, text), "", document(file, text)?.as_table(), &mut settings)?;
    Ok(settings)
}

fn source(file: &Path, text: &str) -> Source {
    Source::new(file.display().to_string(), text)
}

fn locate(source: &Source, range: Option<Range<usize>>) -> Location {
    let Range { start, end } = range.unwrap_or_default();
    source.at(Span::new(start as u32, end as u32))
}

fn flatten(
    source: &Source,
    prefix: &str,
    table: &dyn TableLike,
    into: &mut Vec<(String, Setting)>,
) -> Result<(), Mistakes> {
    for (name, item) in table.iter() {
        let key = format!("{prefix}{name}");
        if let Some(table) = item.as_table_like() {
            flatten(source, &format!("{key}."), table, into)?;
            continue;
        }
        let place = locate(source, Item::span(item));
        let Some(value) = item.as_value().and_then(convert) else {
            let wanted = "expected a string, a number, a boolean or a list of them";
            return Err(Diagnostic::error(format!("`{key}` cannot take this value")).label(place, wanted).into());
        };
        into.push((key, Setting { value, place: Some(place) }));
    }
    Ok(())
}

fn convert(value: &toml_edit::Value) -> Option<Value> {
    use toml_edit::Value as Toml;
    Some(match value {
        Toml::String(text) => Value::Text(text.value().clone()),
        Toml::Integer(number) => Value::Int(*number.value()),
        Toml::Float(number) => Value::Float(*number.value()),
        Toml::Boolean(flag) => Value::Bool(*flag.value()),
        Toml::Datetime(time) => Value::Text(time.value().to_string()),
        Toml::Array(items) => Value::List(items.iter().map(convert).collect::<Option<_>>()?),
        Toml::InlineTable(_) => return None,
    })
}
