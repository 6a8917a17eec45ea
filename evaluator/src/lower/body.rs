//! Evaluates the body of a step's op to a rule.

use std::collections::BTreeSet;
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
use crate::machine::{ConfigId, Eval, FileId, FromValue, Machine, Record, StepId, Stop, Value, fail};
use crate::planner::PortTag;

pub(super) struct Body {
    pub(super) rule: Arc<Rule>,
    /// The action's inputs after those of the ports.
    pub(super) dependencies: IndexSet<Dependency, FxBuildHasher>,
    /// The ports' tags that the body read, or `None` if it depends on a file's name or text.
    tags_read: Option<Vec<(PortTag, Constant)>>,
    config: ConfigId,
    /// The options that the body read, or `None` if it made steps, which inherit every option.
    options_read: Option<BTreeSet<Name>>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Dependency {
    File(FileId),
    Path(Artifact),
    /// A path that it takes actions to fill.
    Staged(Address),
}

impl Body {
    pub(super) fn evaluate(machine: &mut Machine<'_>, step: StepId) -> Eval<Body> {
        machine.files.port_reads.clear();
        machine.options.start_watching();
        let identified = machine.files.ports_identified;
        let rule = Rule::new(&*machine.files.op(step).name);
        let mut draft = Draft { machine, step, rule, dependencies: IndexSet::default() };
        draft.fill()?;
        let Draft { rule, dependencies, .. } = draft;
        let reads = machine.files.port_reads.drain(..).filter(|read| read.0 == step);
        let tags_read = reads.map(|(_, at, value)| (at, value)).collect();
        let general = machine.files.ports_identified == identified;
        Ok(Body {
            rule: rule.into(),
            dependencies,
            tags_read: general.then_some(tags_read),
            config: machine.files.step(step).config,
            options_read: machine.options.watched(),
        })
    }

    pub(super) fn is_general(&self) -> bool {
        self.tags_read.is_some()
    }

    /// Whether another step of the same op and arguments would evaluate to this too.
    pub(super) fn holds_for(&self, machine: &mut Machine<'_>, step: StepId) -> Eval<bool> {
        let config = machine.files.step(step).config;
        let agrees = |names| machine.options.agree(self.config, config, names);
        if config != self.config && !self.options_read.as_ref().is_some_and(agrees) {
            return Ok(false);
        }
        for (at, value) in self.tags_read.iter().flatten() {
            let file = machine.files.behind(FileId::Port(step, at.port as u32));
            if machine.tag(file, at.tag)? != *value {
                return Ok(false);
            }
        }
        self.options_read.iter().for_each(|names| machine.options.note_read(config, names));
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
        self.rule.pass_env = self.field("pass-env", Self::strings)?.unwrap_or_default();
        self.rule.depfile = self.scalar::<Name>("depfile")?.map(|name| name.to_string());
        self.rule.network = self.scalar("network")?.unwrap_or(self.rule.network);
        self.rule.cache = self.scalar("cache")?.unwrap_or(self.rule.cache);
        self.rule.console = self.scalar("console")?.unwrap_or(self.rule.console);
        self.rule.cpus = self.field("cpus", |_, cpus| processors(cpus.cast()?))?.unwrap_or(self.rule.cpus);
        let timeout = match self.machine.files.step(self.step).arguments().time_limit {
            None => self.field("timeout", |_, seconds| duration(seconds.cast()?))?,
            limit => limit,
        };
        self.rule.timeout = timeout.filter(|timeout| !timeout.is_zero());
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
        let mut outcome = Ok(());
        while let Some(next) = pending.pop() {
            let done = self.machine.force(&next).and_then(|value| match value {
                Value::List(items) => {
                    pending.extend(items.iter().rev().cloned());
                    Ok(())
                }
                item => take(self, item),
            });
            keep_going(&mut outcome, done)?;
        }
        outcome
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
        let ports = self.machine.files.step(self.step).inputs.len();
        let dependency = match readable {
            Value::File(FileId::Port(step, slot)) if step == self.step => {
                let slot = slot as usize;
                return Ok(slot.checked_sub(ports).map_or(Piece::Input(slot), Piece::Output));
            }
            Value::File(file) => Dependency::File(self.machine.files.identify(file)),
            Value::Path(address) => match self.searched(&address) {
                Some(index) => return Ok(Piece::Search(index)),
                None if matches!(address, Address::Made(_) | Address::Copy(_)) => Dependency::Staged(address),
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

    fn strings(&mut self, list: Value<'db>) -> Eval<Vec<String>> {
        Ok(self.machine.items::<Name>(list)?.iter().map(Name::to_string).collect())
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

/// Zero stands for no limit.
pub(crate) fn duration(seconds: f64) -> Eval<Duration> {
    Duration::try_from_secs_f64(seconds)
        .or_else(|_| fail(format!("a time limit is a number of seconds, or 0 for none, and this is {seconds}")))
}

/// Goes on after a wait, as [`Machine::each`] does, and notes it in `outcome`.
pub(super) fn keep_going(outcome: &mut Eval<()>, step: Eval<()>) -> Eval<()> {
    match step {
        Err(Stop::Waiting) => *outcome = step,
        Err(_) if outcome.is_err() => return Err(Stop::Waiting),
        _ => return step,
    }
    Ok(())
}
