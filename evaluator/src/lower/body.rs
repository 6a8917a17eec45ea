//! Evaluates the body of a step's op to a rule.

use std::sync::Arc;
use std::time::Duration;

use fud3_executor::{Artifact, Output, Piece, Rule};
use fud3_lang::Name;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::artifact_at;
use super::shell::Fragment;
use crate::address::Address;
use crate::constant::Constant;
use crate::machine::{Eval, FileId, FromValue, Machine, Record, StepId, Value, fail};
use crate::planner::PortTag;

pub(super) struct Body {
    pub(super) rule: Arc<Rule>,
    /// The action's inputs after those of the ports.
    pub(super) dependencies: IndexSet<Dependency, FxBuildHasher>,
    /// The tags of its ports that it read, or `None` if it looked closer at a file than that.
    tags_read: Option<Vec<(PortTag, Constant)>>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Dependency {
    File(FileId),
    Path(Artifact),
}

impl Body {
    pub(super) fn evaluate(machine: &mut Machine<'_>, step: StepId) -> Eval<Body> {
        machine.files.port_reads.clear();
        let identified = machine.files.ports_identified;
        let rule = Rule::new(&*machine.files.op(step).name);
        let mut draft = Draft { machine, step, rule, dependencies: IndexSet::default() };
        draft.fill()?;
        let Draft { rule, dependencies, .. } = draft;
        let reads = machine.files.port_reads.drain(..).filter(|read| read.0 == step);
        let tags_read = reads.map(|(_, at, value)| (at, value)).collect();
        let general = machine.files.ports_identified == identified;
        Ok(Body { rule: rule.into(), dependencies, tags_read: general.then_some(tags_read) })
    }

    pub(super) fn is_general(&self) -> bool {
        self.tags_read.is_some()
    }

    /// Whether another step of the same op and config would evaluate to this too.
    pub(super) fn holds_for(&self, machine: &mut Machine<'_>, step: StepId) -> Eval<bool> {
        for (at, value) in self.tags_read.iter().flatten() {
            let file = machine.files.behind(FileId::Port(step, at.port as u32));
            if machine.tag(file, at.tag)? != *value {
                return Ok(false);
            }
        }
        Ok(self.is_general())
    }
}

/// A rule in the making.
pub(super) struct Draft<'m, 'db> {
    pub(super) machine: &'m mut Machine<'db>,
    pub(super) step: StepId,
    pub(super) rule: Rule,
    dependencies: IndexSet<Dependency, FxBuildHasher>,
}

impl<'db> Draft<'_, 'db> {
    fn fill(&mut self) -> Eval<()> {
        for port in &self.machine.files.op(self.step).outputs {
            let make = if port.state.folder { Output::folder } else { Output::file };
            self.rule.outputs.push(make(&port.name[..], port.state.file_name(&port.name)));
        }
        // First, since a path that is searched is no input even where a command names it.
        self.field("searches", |draft, folders| draft.each(folders, Self::search))?;
        self.field("needs", |draft, files| draft.each(files, |draft, file| draft.piece(file).map(drop)))?;
        let exports = self.field("env", Self::environment)?.unwrap_or_default();
        self.field("run", |draft, run| draft.each(run, |draft, command| draft.command(command, &exports)))?;
        self.rule.depfile = self.scalar::<Name>("depfile")?.map(|name| name.to_string());
        self.rule.network = self.scalar("network")?.unwrap_or(self.rule.network);
        self.rule.cache = self.scalar("cache")?.unwrap_or(self.rule.cache);
        self.rule.console = self.scalar("console")?.unwrap_or(self.rule.console);
        self.rule.cpus = self.field("cpus", |_, cpus| processors(cpus.cast()?))?.unwrap_or(self.rule.cpus);
        self.rule.timeout = self.field("timeout", |_, seconds| duration(seconds.cast()?))?;
        self.rule.platform = self.field("platform", Self::platform)?.unwrap_or_default();
        Ok(())
    }

    /// Evaluates a field of the op's body, if it has that one, and hands the value to `take`.
    fn field<T>(&mut self, name: &str, take: impl FnOnce(&mut Self, Value<'db>) -> Eval<T>) -> Eval<Option<T>> {
        let Some((scope, expr)) = self.machine.op_field(self.step, name)? else { return Ok(None) };
        let value = self.machine.eval(&scope, expr)?;
        take(self, value).map(Some).map_err(|stop| stop.placed(self.machine.db, &scope, expr))
    }

    fn scalar<T: FromValue<'db>>(&mut self, name: &str) -> Eval<Option<T>> {
        self.field(name, |_, value| value.cast())
    }

    /// Hands `take` a value, or each value in lists of any depth.
    pub(super) fn each(
        &mut self,
        value: Value<'db>,
        mut take: impl FnMut(&mut Self, Value<'db>) -> Eval<()>,
    ) -> Eval<()> {
        let mut pending = vec![value.into()];
        while let Some(next) = pending.pop() {
            match self.machine.force(&next)? {
                Value::List(items) => pending.extend(items.iter().rev().cloned()),
                item => take(self, item)?,
            }
        }
        Ok(())
    }

    fn search(&mut self, folder: Value<'db>) -> Eval<()> {
        match &folder {
            Value::Path(address @ Address::Disk(_)) => {
                if self.searched(address).is_none() {
                    self.rule.searches.push(address.spelling().into());
                }
                Ok(())
            }
            _ => self.piece(folder).map(drop),
        }
    }

    fn searched(&self, address: &Address) -> Option<usize> {
        let Address::Disk(_) = address else { return None };
        self.rule.searches.iter().position(|folder| folder == address.spelling())
    }

    /// How a command names a path or a file, which thereby becomes a dependency.
    pub(super) fn piece(&mut self, readable: Value<'db>) -> Eval<Piece> {
        let ports = self.machine.files.op(self.step).inputs.len();
        let dependency = match readable {
            Value::File(FileId::Port(step, slot)) if step == self.step => {
                let slot = slot as usize;
                return Ok(slot.checked_sub(ports).map_or(Piece::Input(slot), Piece::Output));
            }
            Value::File(file) => Dependency::File(self.machine.files.identify(file)),
            Value::Path(address) => match self.searched(&address) {
                Some(index) => return Ok(Piece::Search(index)),
                None => Dependency::Path(artifact_at(self.machine.db, &address)?),
            },
            other => return other.is_not("a path or a file"),
        };
        Ok(Piece::Input(ports + self.dependencies.insert_full(dependency).0))
    }

    /// Sets the variables that are plain text. Only the executor knows where a file will stand, so
    /// those that name one come back as shell text, to go before each command.
    fn environment(&mut self, variables: Value<'db>) -> Eval<Vec<Fragment<'db>>> {
        let mut exports = Vec::new();
        for (name, value) in variables.cast::<Record>()?.fields() {
            let valid = |c: char| c.is_ascii_alphanumeric() || c == '_';
            if !name.chars().all(valid) || !name.starts_with(|c: char| !c.is_ascii_digit()) {
                return fail(format!("`{name}` cannot be the name of an environment variable"));
            }
            let value = self.machine.force(value)?;
            let fragments = self.fragments(value)?;
            match fragments.iter().map(Fragment::plain).collect::<Option<String>>() {
                Some(text) => self.rule.env.push((name.to_string(), text)),
                None => {
                    exports.push(Fragment::Code(format!("export {name}=").into()));
                    let piece = |fragment: Fragment| match (fragment.plain(), &fragment) {
                        (None, Fragment::Piece(piece)) => piece.clone(),
                        (text, _) => Piece::Text(text.unwrap_or_default().into()),
                    };
                    exports.extend(fragments.into_iter().map(piece).map(Fragment::Piece));
                    exports.push(Fragment::Code("\n".into()));
                }
            }
        }
        Ok(exports)
    }

    fn platform(&mut self, properties: Value<'db>) -> Eval<Vec<(String, String)>> {
        let mut found = Vec::new();
        for (name, value) in properties.cast::<Record>()?.fields() {
            let value = self.machine.force(value)?;
            let Some(text) = value.text() else { return value.is_not("text") };
            found.push((name.to_string(), text.to_string()));
        }
        Ok(found)
    }
}

fn processors(count: i64) -> Eval<usize> {
    match usize::try_from(count) {
        Ok(count @ 1..) => Ok(count),
        _ => fail(format!("`cpus` must be at least 1, and is {count}")),
    }
}

fn duration(seconds: f64) -> Eval<Duration> {
    match Duration::try_from_secs_f64(seconds) {
        Ok(duration) if !duration.is_zero() => Ok(duration),
        _ => fail(format!("`timeout` must be a positive number of seconds, and is {seconds}")),
    }
}
