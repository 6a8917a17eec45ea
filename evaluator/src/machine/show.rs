//! Prints values in full, as a description spells them or as JSON.

use std::fmt::Write;

use fud3_lang::Diagnostic;
use fud3_lang::ast::{Expr, Part};

use super::value::Progress;
use super::{Eval, FileId, Lazy, Machine, Record, Value, sized};
use crate::constant::Constant;

/// How to print a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// As a description would spell it.
    Text,
    /// One line. Paths and commands are strings, a file is an object, and a function is an error.
    Json,
}

impl<'db> Machine<'db> {
    pub(crate) fn print(&mut self, value: Value<'db>, format: Format) -> Eval<String> {
        let mut text = String::new();
        match format {
            Format::Text => self.write_text(value, &mut text)?,
            Format::Json => self.write_json(value, &mut text)?,
        }
        Ok(text)
    }

    pub(crate) fn show(&mut self, value: Value<'db>) -> Eval<String> {
        self.print(value, Format::Text)
    }

    fn write_inner(&mut self, lazy: &Lazy<'db>, format: Format, out: &mut String) -> Eval<()> {
        sized(out.len())?;
        let value = self.force(lazy)?;
        self.deeper(|m| match format {
            Format::Text => m.write_text(value, out),
            Format::Json => m.write_json(value, out),
        })
    }

    fn write_list(&mut self, items: &[Lazy<'db>], format: Format, out: &mut String) -> Eval<()> {
        out.push('[');
        self.each(items.iter().enumerate(), |m, (position, item)| {
            if position > 0 {
                out.push_str(if format == Format::Text { ", " } else { "," });
            }
            m.write_inner(item, format, out)
        })?;
        out.push(']');
        Ok(())
    }

    fn write_text(&mut self, value: Value<'db>, out: &mut String) -> Eval<()> {
        let db = self.db;
        let leaf = match value {
            Value::List(items) => return self.write_list(&items, Format::Text, out),
            Value::Record(record) => return self.write_fields(&record, out),
            Value::Map(map) => return self.write_map(&map, out),
            Value::NativeCall(name, argument) => {
                let _ = write!(out, "native.{name} ");
                return self.write_inner(&argument, Format::Text, out);
            }
            Value::Command(scope, expr) => {
                let Expr::Command(parts) = &scope.decl[expr] else { return Ok(()) };
                let mut part = |part: &Part| match part {
                    Part::Text(text) => Ok(text.replace('`', "\\`").replace("${", "\\${")),
                    Part::Splice(expr) => {
                        let value = self.eval(&scope, *expr)?;
                        self.deeper(|m| Ok(format!("${{{}}}", m.show(value)?)))
                    }
                };
                format!("`{}`", parts.iter().map(&mut part).collect::<Eval<String>>()?)
            }
            Value::File(file) => self.describe_file(file),
            Value::Tool(tool) => format!("tools.{}", tool.name(db)),
            Value::Environment(environment) => format!("environments.{}", environment.name(db)),
            Value::Op(op, _) => format!("ops.{}", op.name(db)),
            Value::Native(name) => format!("native.{name}"),
            Value::State(state) => format!("<state {}>", state.name),
            Value::Builtin(builtin, None) => format!("<function {}>", builtin.name),
            Value::Builtin(..) | Value::Closure(..) => "<function>".into(),
            scalar => self.freeze(scalar)?.to_string(),
        };
        out.push_str(&leaf);
        Ok(())
    }

    fn write_fields(&mut self, record: &Record<'db>, out: &mut String) -> Eval<()> {
        out.push('{');
        self.each(record.fields(), |m, (name, field)| {
            let _ = match fud3_lang::is_name(name) {
                true => write!(out, " {name} = "),
                false => write!(out, " {} = ", Constant::String(name.clone())),
            };
            m.write_inner(field, Format::Text, out).map(|()| out.push(';'))
        })?;
        out.push_str(" }");
        Ok(())
    }

    fn write_map(&mut self, map: &Record<'db>, out: &mut String) -> Eval<()> {
        out.push_str(if map.fields().is_empty() { "toMap [" } else { "[" });
        self.each(map.fields().iter().enumerate(), |m, (position, (key, value))| {
            let _ = write!(out, "{}{}: ", if position > 0 { ", " } else { "" }, Constant::String(key.clone()));
            m.write_inner(value, Format::Text, out)
        })?;
        out.push(']');
        Ok(())
    }

    /// Prints a value into a string of the description's, which carries no dependency.
    pub(crate) fn stringify(&mut self, value: Value<'db>, format: Format) -> Eval<String> {
        let text = self.print(value.clone(), format)?;
        self.refuse_unplaced(&value.into())?;
        Ok(text)
    }

    pub(crate) fn refuse_unplaced(&mut self, lazy: &Lazy<'db>) -> Eval<()> {
        let value = self.force(lazy)?;
        let inner: Vec<Lazy> = match &value {
            Value::List(items) => items.to_vec(),
            Value::Record(record) | Value::Map(record) => record.fields().iter().map(|field| field.1.clone()).collect(),
            Value::NativeCall(_, argument) => vec![(**argument).clone()],
            Value::Command(scope, expr) => {
                let mut splices = Vec::new();
                scope.decl[*expr]
                    .for_each_child(|splice| splices.push(Lazy::of(Progress::Expr(scope.clone(), splice))));
                splices
            }
            Value::Path(_) | Value::File(_)
                if let address = self.address(value.clone())?
                    && !address.has_place() =>
            {
                let message = format!(
                    "`{address}` cannot be turned into a string, since it has no path until a command needs it"
                );
                let help = "put it in a command, or use `readFile` for its text and `baseNameOf` for its name";
                return Err(Diagnostic::error(message)
                    .note("a string would not carry the dependency")
                    .help(help)
                    .into());
            }
            _ => Vec::new(),
        };
        inner.iter().try_for_each(|lazy| self.deeper(|m| m.refuse_unplaced(lazy)))
    }

    fn describe_file(&mut self, file: FileId) -> String {
        let state = &self.files.state(file).name;
        match self.files.identify(file) {
            FileId::Given(given) => {
                format!("{state} {}", Constant::Path(self.files.given(given).address.clone()))
            }
            FileId::Made(step, _) | FileId::Port(step, _) => {
                format!("<{state} made by {}>", self.files.op(step).name)
            }
        }
    }

    fn write_json(&mut self, value: Value<'db>, out: &mut String) -> Eval<()> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let leaf = match value {
            Value::List(items) => return self.write_list(&items, Format::Json, out),
            Value::Record(record) | Value::Map(record) => {
                out.push('{');
                self.each(record.fields().iter().enumerate(), |m, (position, (name, field))| {
                    let _ = write!(out, "{}{}:", if position > 0 { "," } else { "" }, quoted(name));
                    m.write_inner(field, Format::Json, out)
                })?;
                "}".into()
            }
            Value::File(file) => {
                let state = ("state", self.files.state(file).name.clone().into());
                let origin = match self.files.identify(file) {
                    FileId::Given(given) => ("path", self.files.given(given).address.clone().into()),
                    FileId::Made(step, _) | FileId::Port(step, _) => ("op", self.files.op(step).name.clone().into()),
                };
                return self.write_json(Value::record([state, origin]), out);
            }
            Value::String(text) => quoted(&text),
            Value::Path(address) => quoted(&address.to_string()),
            Value::Command(..) | Value::NativeCall(..) | Value::Tool(_) | Value::Environment(_) => {
                quoted(&self.show(value)?)
            }
            other => match other.text() {
                Some(text) => text.to_string(),
                None => return other.is_not("a value that JSON can hold"),
            },
        };
        out.push_str(&leaf);
        Ok(())
    }
}
