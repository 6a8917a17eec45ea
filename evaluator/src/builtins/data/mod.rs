//! Functions that read and write JSON and CSV.

mod csv;
mod json;

use std::rc::Rc;

use fud3_lang::types::Schema;
use fud3_lang::{Diagnostic, Name, Source, Span};

use super::builtins;
use crate::machine::{Eval, Format, List, Machine, Stop, Value};

builtins! { m;
    /// A JSON file, decoded to [the type that its use implies](sweeps.md#reading-reports). A made file is built first.
    "readJSON": "Decodable a => Readable -> a", "(readJSON ./area.json).mhz * 0.5" = |schema: Rc<Schema>, file: Value| {
        json::decode(&source(m, file)?, &schema)?
    };
    /// The same for text.
    "fromJSON": "Decodable a => String -> a", r#"sum (fromJSON "[1, 2]")"# = |schema: Rc<Schema>, text: Name| {
        json::decode(&Source::new("<JSON>", text), &schema)?
    };
    /// The value as JSON, on one line.
    "toJSON": "Equatable a => a -> String", "toJSON { a = [1, 2]; }" = |value: Value| m.stringify(value, Format::Json)?;
    /// One value from JSON text, as a string. The path is of field names and indices. A missing value is an error.
    "jsonAt": "[String] -> String -> String", r#"jsonAt ["m", "1"] ''{"m": [4, 2]}''"# = |path: Value, json: Name| {
        json::at(&m.items(path)?, &json)?
    };
    /// The rows of a CSV file, decoded in the same way: as records or maps, with the columns that the first line
    /// names, or as lists, of which that line is the first.
    "readCSV": "Decodable a => Readable -> [a]", "map (row: row.cycles / 10) (readCSV ./runs.csv)" = |schema: Rc<Schema>, file: Value| {
        csv::decode(&source(m, file)?, &schema)?
    };
    /// The same for text.
    "fromCSV": "Decodable a => String -> [a]", r#"map (row: row.id + "!") (fromCSV "id\n007")"# = |schema: Rc<Schema>, text: Name| {
        csv::decode(&Source::new("<CSV>", text), &schema)?
    };
    /// A table of these columns, from records or maps. A row that lacks one gets an empty cell. A string that a
    /// spreadsheet would take for a formula gets a `'` in front.
    "toCSV": "Equatable a => [String] -> [a] -> String", r#"toCSV ["n", "note"] [{ n = 1; note = "a, b"; }]"#
    = |columns: Value, rows: List| {
        let columns = m.items(columns)?;
        csv::encode(m, &columns, &rows)?
    };
}

fn source<'db>(m: &mut Machine<'db>, file: Value<'db>) -> Eval<Source> {
    let text = m.read(file.clone())?;
    let name = match m.locate(file)? {
        Ok(address) => address.to_string(),
        Err((step, _)) => format!("<output of op `{}`>", m.files.op(step).name),
    };
    Ok(Source::new(name, text))
}

fn mistake(source: &Source, range: std::ops::Range<usize>, message: String, label: impl Into<String>) -> Diagnostic {
    let [start, end] = [range.start, range.end].map(|offset| source.text.floor_char_boundary(offset) as u32);
    Diagnostic::error(message).label(source.at(Span::new(start, end)), label)
}

fn mismatch(source: &Source, range: std::ops::Range<usize>, what: &str, wanted: &str, found: &str) -> Stop {
    let mistake =
        mistake(source, range, format!("{what} is {found}, but is used as {wanted}"), format!("expected {wanted}"));
    match wanted {
        "an `Int`" => {
            mistake.help("for a `Float`, write `2.0` in place of `2` beside it, or state its type in a `let`").into()
        }
        _ => mistake.into(),
    }
}

/// What a schema takes, to follow "expected".
fn wanted(schema: &Schema) -> &'static str {
    match schema {
        Schema::Bool => "a `Bool`",
        Schema::Int => "an `Int`",
        Schema::Float => "a `Float`",
        Schema::String => "a `String`",
        Schema::List(_) => "a list",
        Schema::Map(_) => "a map",
        Schema::Record { .. } => "a record",
        Schema::Any(_) | Schema::Parameter(_) => "a number",
    }
}

/// The number that `text` spells, as `schema` wants it.
fn number<'db>(text: &str, schema: &Schema) -> Option<Value<'db>> {
    // Past this, a `Float` skips whole numbers, so `text` may not be the one that it is read as.
    const EXACT: f64 = (1u64 << 53) as f64;
    let float = || text.parse::<f64>().ok().filter(|value| value.is_finite());
    let int = || crate::constant::parse_int(text);
    match schema {
        Schema::Int => {
            int().or_else(|| crate::constant::whole(float().filter(|value| value.abs() <= EXACT)?)).map(Value::Int)
        }
        Schema::Float => float().or_else(|| Some(int()? as f64)).map(Value::Float),
        _ => text.parse().ok().map(Value::Int).or_else(|| float().map(Value::Float)).or_else(|| int().map(Value::Int)),
    }
}
