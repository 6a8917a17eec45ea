//! Decodes CSV by a schema, and writes it.

use std::ops::Range;

use csv::StringRecord;
use fud3_lang::types::{FieldSchema, Numeric, Schema};
use fud3_lang::{Diagnostic, Name, Source};

use super::{mismatch, mistake, number, wanted};
use crate::builtins::strings::excerpt;
use crate::error::listed;
use crate::machine::{Eval, Format, Lazy, Machine, Record, Value, fail, sized};

const TEXT: Schema = Schema::Any(Numeric::Never);

/// `row` is the schema of each row.
pub(super) fn decode<'db>(source: &Source, row: &Schema) -> Eval<Value<'db>> {
    let mut lines = lines(source)?.into_iter();
    if let Schema::List(cell) = row {
        let cells = |line: Line| {
            (0..line.cells.len()).map(|at| Ok(line.cell(at, "this cell", cell)?.into())).collect::<Eval<_>>()
        };
        return Ok(Value::List(lines.map(|line| Ok(Value::List(cells(line)?).into())).collect::<Eval<_>>()?));
    }
    let Some(header) = lines.next() else { return Ok(Value::list(Vec::<Value>::new())) };
    let columns = columns(&header, row)?;
    let rows = lines.map(|line| {
        if line.cells.len() != header.cells.len() {
            let message =
                format!("this row has {} cells, and the first line names {}", line.cells.len(), header.cells.len());
            return Err(mistake(source, line.range.clone(), message, "a cell with a comma in it needs quotes").into());
        }
        let filled = columns.iter().filter(|column| column.is_required || !line.cells[column.at].trim().is_empty());
        let cells =
            filled.map(|column| Ok((column.name.clone(), line.cell(column.at, &column.what, column.schema)?.into())));
        let record = Record::new(cells.collect::<Eval<Vec<_>>>()?);
        Ok(if matches!(row, Schema::Map(_)) { Value::Map(record) } else { record.into() }.into())
    });
    Ok(Value::List(rows.collect::<Eval<_>>()?))
}

struct Line<'s> {
    source: &'s Source,
    range: Range<usize>,
    cells: StringRecord,
}

fn lines(source: &Source) -> Eval<Vec<Line<'_>>> {
    let text = &*source.text;
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut lines = Vec::new();
    let mut start = 0;
    let mut cells = StringRecord::new();
    while reader.read_record(&mut cells).or_else(|error| fail(format!("`{}` is not CSV: {error}", source.name)))? {
        let end = reader.position().byte() as usize;
        let written = text[start..end].trim_start_matches(['\r', '\n', '\u{feff}']);
        let range = end - written.len()..end - written.len() + written.trim_end_matches(['\r', '\n']).len();
        let line = Line { source, range, cells: cells.clone() };
        // The reader takes the end of the text for a closing quote.
        if end == text.len()
            && let Some(open) = line.cell_ranges().1
        {
            return Err(
                mistake(source, open..open + 1, "this quote is never closed".into(), "the cell starts here").into()
            );
        }
        if !written.trim().is_empty() {
            lines.push(line);
        }
        Machine::counted(lines.len() as i128)?;
        start = end;
    }
    Ok(lines)
}

impl Line<'_> {
    /// Where each cell is written, which the reader does not tell, and the quote that is still open at the end.
    fn cell_ranges(&self) -> (Vec<Range<usize>>, Option<usize>) {
        let text = self.source.text.as_bytes();
        let mut ranges = Vec::new();
        let mut start = self.range.start;
        let mut is_quoted = false;
        for at in self.range.clone() {
            if text[at] == b'"' && text[start] == b'"' {
                is_quoted = !is_quoted;
            } else if text[at] == b',' && !is_quoted {
                ranges.push(start..at);
                start = at + 1;
            }
        }
        ranges.push(start..self.range.end);
        (ranges, is_quoted.then_some(start))
    }

    fn place(&self, at: usize) -> Range<usize> {
        self.cell_ranges().0.get(at).unwrap_or(&self.range).clone()
    }

    fn cell<'db>(&self, at: usize, what: &str, schema: &Schema) -> Eval<Value<'db>> {
        let text = &self.cells[at];
        let value = match schema {
            Schema::String | Schema::Any(Numeric::Never) => Some(text.into()),
            Schema::Any(Numeric::Perhaps) => Some(number(text.trim(), schema).unwrap_or_else(|| text.into())),
            Schema::Int | Schema::Float | Schema::Any(Numeric::Always) => number(text.trim(), schema),
            Schema::Bool => match &*text.trim().to_ascii_lowercase() {
                "true" | "1" => Some(true.into()),
                "false" | "0" => Some(false.into()),
                _ => None,
            },
            _ => None,
        };
        value.ok_or_else(|| {
            let found = if text.is_empty() { "empty".into() } else { format!("`{}`", excerpt(text)) };
            mismatch(self.source, self.place(at), what, wanted(schema), &found)
        })
    }
}

struct Column<'a> {
    at: usize,
    name: Name,
    /// How a message names one of its cells.
    what: String,
    schema: &'a Schema,
    /// If not, an empty cell leaves the field out.
    is_required: bool,
}

/// The columns that each row keeps.
fn columns<'a>(header: &Line<'_>, row: &'a Schema) -> Eval<Vec<Column<'a>>> {
    let (fields, others): (&[FieldSchema], _) = match row {
        Schema::Record { fields, rest } => (fields, rest.as_ref().map(|_| &TEXT)),
        Schema::Map(cell) => (&[], Some(&**cell)),
        Schema::Any(_) => (&[], Some(&TEXT)),
        other => {
            return fail(format!("a row of a CSV file is a record, a map or a list, but is used as {}", wanted(other)));
        }
    };
    let names: Vec<_> = header.cells.iter().map(str::trim).collect();
    if let Some(field) = fields.iter().find(|field| field.is_required && !names.contains(&&*field.name)) {
        let message = format!("the CSV has no column `{}`", field.name);
        let missing = mistake(header.source, header.range.clone(), message, "this line names the columns");
        return Err(match names[..] {
            [only] if only.contains([';', '\t']) => missing.help("cells must be separated by commas"),
            _ => missing.suggest(&field.name, &names),
        }
        .into());
    }
    let mut seen = rustc_hash::FxHashSet::default();
    let mut columns = Vec::new();
    for (at, &name) in names.iter().enumerate() {
        let field = fields.iter().find(|field| *field.name == *name);
        let is_read = field.is_some() || matches!(row, Schema::Map(_));
        if !seen.insert(name) && is_read {
            let message = format!("the CSV has two columns `{name}`");
            return Err(mistake(header.source, header.place(at), message, "this is the second").into());
        }
        if let Some(schema) = field.map_or(others, |field| field.schema.as_ref()) {
            let is_required = field.is_none_or(|field| field.is_required);
            columns.push(Column {
                at,
                name: name.into(),
                what: format!("the `{name}` of this row"),
                schema,
                is_required,
            });
        }
    }
    Ok(columns)
}

pub(super) fn encode<'db>(m: &mut Machine<'db>, columns: &[Name], rows: &[Lazy<'db>]) -> Eval<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |cells: Vec<String>| {
        sized(writer.get_ref().len())?;
        writer.write_record(cells).or_else(|error| fail(error.to_string()))
    };
    write(columns.iter().map(|name| as_text(name)).collect())?;
    let mut is_met = vec![false; columns.len()];
    m.each(rows, |m, row| {
        let row = match m.force(row)? {
            Value::Record(row) | Value::Map(row) => row,
            other => return other.is_not("a record or a map for each row"),
        };
        write(m.each(columns.iter().zip(&mut is_met), |m, (column, is_met)| match row.get(column) {
            Some(value) => {
                *is_met = true;
                cell(m, value)
            }
            None => Ok(String::new()),
        })?)
    })?;
    // Rows that are maps may all lack a key, but for records it is a slip.
    let unmet = columns.iter().zip(is_met).find(|(_, is_met)| !is_met);
    if let (Some((column, _)), Some(Value::Record(first))) = (unmet, rows.first().map(|row| m.force(row)).transpose()?)
    {
        let names = || first.fields().iter().map(|field| &field.0);
        let missing = Diagnostic::error(format!("no row has a field `{column}`"));
        return Err(missing.help(format!("the first has {}", listed(names(), "and"))).suggest(column, names()).into());
    }
    let bytes = writer.into_inner().or_else(|error| fail(error.to_string()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn cell<'db>(m: &mut Machine<'db>, value: &Lazy<'db>) -> Eval<String> {
    Ok(match m.force(value)? {
        Value::String(text) => as_text(&text),
        Value::Path(path) if path.has_place() => as_text(&path.to_string()),
        other => as_text(&m.stringify(other, Format::Text)?),
    })
}

/// Keeps a spreadsheet from running text as a formula. A number such as `-1.5` is none.
fn as_text(text: &str) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !is_number { format!("'{text}") } else { text.into() }
}
