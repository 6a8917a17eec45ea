//! Evaluates a command's interpolations, and a native's argument.

use fud3_executor::{self as executor, Command, Piece, Tool};
use fud3_lang::ast::{Expr, ExprId, Part};

use super::body::{Draft, keep_going};
use super::shell::{self, Fragment};
use crate::analysis::Def;
use crate::machine::{Eval, Lazy, Scope, Value, fail};
use crate::stack;

/// How deeply commands may be spliced into each other.
const MAX_SPLICES: u32 = 10_000;

impl<'db> Draft<'_, 'db> {
    /// Adds a command to the rule. Shell text gets `exports` in front.
    pub(super) fn command(&mut self, command: Value<'db>, exports: &[Fragment<'db>]) -> Eval<()> {
        let mut fragments = exports.to_vec();
        let mut natives = Vec::new();
        self.splice(command, &mut fragments, &mut natives, 0)?;
        if !natives.is_empty() {
            let blank = |fragment: &Fragment| fragment.plain().is_some_and(|text| text.trim().is_empty());
            if !fragments[exports.len()..].iter().all(blank) {
                return fail("a native cannot be part of shell text; give `run` a list of commands");
            }
            for (name, argument) in natives {
                let argument = self.argument(&argument)?;
                self.rule.commands.push(Command::Native { name, argument });
            }
            return Ok(());
        }
        let (commands, programs) = shell::lower(&fragments).or_else(fail)?;
        self.rule.commands.extend(commands);
        for program in programs {
            if self.rule.tools.iter().all(|tool| tool.program != program) {
                let mut tool = Tool::new(program);
                tool.required = false;
                self.rule.tools.push(tool);
            }
        }
        Ok(())
    }

    /// What `${value}` stands for.
    pub(super) fn fragments(&mut self, value: Value<'db>) -> Eval<Vec<Fragment<'db>>> {
        let mut fragments = Vec::new();
        let mut natives = Vec::new();
        self.splice(value, &mut fragments, &mut natives, 0)?;
        if natives.is_empty() { Ok(fragments) } else { fail("a native can stand only in `run`") }
    }

    fn splice(
        &mut self,
        value: Value<'db>,
        out: &mut Vec<Fragment<'db>>,
        natives: &mut Natives<'db>,
        depth: u32,
    ) -> Eval<()> {
        let mut first = true;
        self.each(value, |draft, item| {
            if !std::mem::take(&mut first) {
                out.push(Fragment::Space);
            }
            match item {
                Value::Command(scope, expr) => stack::with_room(|| draft.literal(&scope, expr, out, natives, depth))?,
                Value::NativeCall(name, argument) => natives.push((name.to_string(), (*argument).clone())),
                Value::Tool(tool) => draft.tool(tool, out)?,
                Value::Path(_) | Value::File(_) => out.push(Fragment::Piece(draft.piece(item)?)),
                Value::Int(value) => out.push(Fragment::Int(value)),
                _ => match item.text() {
                    Some(text) if text.contains('\0') => return fail("an argument cannot hold a zero byte"),
                    Some(text) => out.push(Fragment::Piece(Piece::Text(text.to_string()))),
                    None => return item.is_not("an argument for a command"),
                },
            }
            Ok(())
        })
    }

    fn literal(
        &mut self,
        scope: &Scope<'db>,
        expr: ExprId,
        out: &mut Vec<Fragment<'db>>,
        natives: &mut Natives<'db>,
        depth: u32,
    ) -> Eval<()> {
        if depth >= MAX_SPLICES {
            return fail(format!("endless recursion: commands are spliced {MAX_SPLICES} levels deep"));
        }
        crate::machine::Machine::counted(out.len() as i128)?;
        let Expr::Command(parts) = &scope.decl[expr] else { return Ok(()) };
        let mut outcome = Ok(());
        for part in parts {
            match *part {
                Part::Text(ref text) => out.push(Fragment::Code((**text).into())),
                Part::Splice(expr) => {
                    let spliced =
                        self.machine.eval(scope, expr).and_then(|value| self.splice(value, out, natives, depth + 1));
                    keep_going(&mut outcome, spliced.map_err(|stop| stop.placed(self.machine.db, scope, expr)))?;
                }
            }
        }
        outcome
    }

    fn tool(&mut self, def: Def<'db>, out: &mut Vec<Fragment<'db>>) -> Eval<()> {
        let (tool, arguments) = self.machine.tool(def, self.machine.files.step(self.step).config)?;
        let index = self.rule.tools.iter().position(|known| *known == tool).unwrap_or_else(|| {
            self.rule.tools.push(tool);
            self.rule.tools.len() - 1
        });
        out.push(Fragment::Piece(Piece::Tool(index)));
        out.extend(arguments.into_iter().flat_map(|word| [Fragment::Space, Fragment::Piece(Piece::Text(word))]));
        Ok(())
    }

    fn argument(&mut self, lazy: &Lazy<'db>) -> Eval<executor::Value> {
        let value = self.machine.force(lazy)?;
        let mut inner = |lazy| stack::with_room(|| self.argument(lazy));
        Ok(match &value {
            Value::Bool(value) => executor::Value::Bool(*value),
            Value::Int(value) => executor::Value::Int(*value),
            Value::Float(value) => executor::Value::Float(*value),
            Value::String(text) => executor::Value::String(text.to_string()),
            Value::List(items) => executor::Value::List(items.iter().map(inner).collect::<Eval<_>>()?),
            Value::Record(record) | Value::Map(record) => {
                let fields = record.fields().iter().map(|(name, field)| Ok((name.to_string(), inner(field)?)));
                executor::Value::Record(fields.collect::<Eval<_>>()?)
            }
            _ => executor::Value::File(match self.piece(value.clone())? {
                Piece::Input(index) => executor::File::input(index),
                Piece::Output(index) => executor::File::output(index),
                Piece::Search(index) => executor::File::search(index),
                Piece::Text(_) | Piece::Tool(_) => return value.is_not("a file"),
            }),
        })
    }
}

/// The native calls that a command holds, each with its argument.
type Natives<'db> = Vec<(String, Lazy<'db>)>;
