//! Finds the files of targets and tests, their names, and their places under `out/`.

use std::fmt::Write;

use fud3_executor::Target;
use fud3_lang::ast::{Expr, Namespace};
use fud3_lang::{Diagnostic, Name};
use indexmap::IndexSet;

use super::{Claim, Outcome};
use crate::analysis::{DeclarationKind, Def, defs, lookup, visible};
use crate::db::{Db, File};
use crate::error::listed;
use crate::machine::{Context, Eval, Format, Lazy, Machine, Stop, Value, fail};
use crate::stack;

/// A target or a test that is asked for.
pub(crate) struct Selected<'a, 'db> {
    name: &'a str,
    pub(crate) def: Def<'db>,
    /// Such as `3.small`, or empty for the whole.
    member: &'a str,
}

/// What `names` stand for, or with none, all of the user's declarations of `kind`. A package's are not the user's.
pub(crate) fn select<'a, 'db: 'a>(
    db: &'db dyn Db,
    kind: DeclarationKind,
    names: &'a [String],
) -> Result<Vec<Selected<'a, 'db>>, Diagnostic> {
    let noun = if kind == DeclarationKind::Test { "test" } else { "target" };
    let all = || visible(db, None, Namespace::Value).into_iter().filter(|(_, def)| def.written_kind(db) == kind);
    if names.is_empty() {
        let own = all().filter(|(_, def)| def.is_own(db));
        let selected: Vec<_> = own.map(|(name, def)| Selected { name, def, member: "" }).collect();
        if selected.is_empty() {
            let verb = if kind == DeclarationKind::Test { "run" } else { "build" };
            let help = format!("declare one in build.fud: `{noun} NAME = derive {{ from = …; to = …; }};`");
            return Err(Diagnostic::error(format!("there is no {noun} to {verb}")).help(help));
        }
        return Ok(selected);
    }
    let find = |whole: &'a str| {
        // The name of a module and that of its declaration take one dot at most.
        let mut splits =
            whole.match_indices('.').take(2).map(|(dot, _)| (&whole[..dot], &whole[dot + 1..])).chain([(whole, "")]);
        let found = splits.find_map(|(name, member)| {
            let def = lookup(db, None, Namespace::Value, name)?;
            [kind, DeclarationKind::Test].contains(&def.written_kind(db)).then_some(Selected { name, def, member })
        });
        found.ok_or_else(|| {
            let unknown = Diagnostic::error(format!("there is no {noun} `{whole}`")).help("`fud3 list` shows them all");
            let first = whole.split('.').next().unwrap_or(whole);
            unknown.suggest(first, all().map(|it| it.0)).suggest(whole, all().map(|it| it.0))
        })
    };
    // A member is left out if it is asked for twice, or along with something that holds it.
    let asked: IndexSet<&str> = names.iter().map(String::as_str).collect();
    let is_covered = |name: &str| name.match_indices('.').any(|(dot, _)| asked.contains(&name[..dot]));
    asked.iter().filter(|name| !is_covered(name)).map(|name| find(name)).collect()
}

pub(super) fn named<'db>(
    machine: &mut Machine<'db>,
    kind: DeclarationKind,
    names: &[String],
    outcome: &mut Outcome<'db>,
) -> Eval<()> {
    let mut gathering = Gathering::new(machine, outcome);
    select(gathering.machine.db, kind, names)?.iter().try_for_each(|selected| gathering.declaration(selected))
}

pub(super) fn typed<'db>(machine: &mut Machine<'db>, file: File, outcome: &mut Outcome<'db>) -> Eval<()> {
    let def = expression(machine.db, file)?;
    let decl = def.decl(machine.db);
    let name = match decl.value().map(|value| &decl[value]) {
        Some(Expr::Global(Namespace::Value, name)) => name,
        _ => "result",
    };
    Gathering::new(machine, outcome).declaration(&Selected { name, def, member: "" })
}

/// Evaluates an expression in full, for the sake of the files that it waits for.
pub(super) fn awaited_by(machine: &mut Machine<'_>, file: File) -> Eval<()> {
    let value = machine.global(expression(machine.db, file)?, Context::MAIN)?;
    machine.print(value, Format::Text).map(drop)
}

fn expression(db: &dyn Db, file: File) -> Eval<Def<'_>> {
    defs(db, file).first().copied().map_or_else(|| fail("expected an expression"), Ok)
}

/// Whether `member`, such as `sweep.3`, is the target or part of it.
pub(super) fn holds(target: &Target, member: &str) -> bool {
    let name = target.path.file_name().unwrap_or_default().to_string_lossy();
    member.strip_prefix(&*name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A walk through the members of targets.
struct Gathering<'a, 'db> {
    machine: &'a mut Machine<'db>,
    outcome: &'a mut Outcome<'db>,
    /// The member at hand, as `sweep.3` and as `out/sweep/3`.
    name: String,
    path: String,
}

impl<'a, 'db> Gathering<'a, 'db> {
    fn new(machine: &'a mut Machine<'db>, outcome: &'a mut Outcome<'db>) -> Self {
        Gathering { machine, outcome, name: String::new(), path: String::new() }
    }

    fn declaration(&mut self, &Selected { name, def, member }: &Selected<'_, 'db>) -> Eval<()> {
        self.name = name.into();
        self.path = format!("out/{name}");
        let first = self.outcome.outputs.len();
        self.gather(def, &Lazy::declared(def, Context::MAIN), member)?;
        if def.kind(self.machine.db) == DeclarationKind::Let {
            return Ok(());
        }
        let goals = first..self.outcome.outputs.len();
        match self.outcome.targets.last_mut() {
            Some(last) if last.path == self.path => last.goals.end = goals.end,
            _ => {
                self.outcome.targets.push(Target { path: self.path.clone().into(), goals, is_whole: member.is_empty() })
            }
        }
        Ok(())
    }

    /// Adds the files of `target`, or only those of its member `wanted`.
    fn gather(&mut self, def: Def<'db>, target: &Lazy<'db>, wanted: &str) -> Eval<()> {
        let waits = self.machine.awaited.len();
        let value = match self.machine.force(target) {
            Ok(value) => value,
            Err(stop) => {
                self.outcome.waiters.push((self.name.clone(), waits..self.machine.awaited.len()));
                return self.stopped(def, stop);
            }
        };
        let members: Vec<(Name, Lazy)> = match &value {
            &Value::File(file) if wanted.is_empty() => {
                let destination = self.machine.files.state(file).file_name(&self.path);
                self.outcome.outputs.push((file, Some(destination.into())));
                self.outcome.members.push(Claim { name: self.name.clone(), owner: def });
                return Ok(());
            }
            Value::File(_) => Vec::new(),
            Value::List(items) => {
                items.iter().enumerate().map(|(index, item)| (index.to_string().into(), item.clone())).collect()
            }
            Value::Record(record) | Value::Map(record) => record.fields().to_vec(),
            other => return other.is_not("a file, or a list, a record or a map of files"),
        };
        if wanted.is_empty() {
            return members.iter().try_for_each(|(key, member)| self.member(def, key, member, ""));
        }
        // A key may have dots of its own, so the longest that fits is meant.
        let rest = |key: &str| if wanted == key { Some("") } else { wanted.strip_prefix(key)?.strip_prefix('.') };
        match members.iter().filter_map(|(key, member)| Some((key, member, rest(key)?))).max_by_key(|it| it.0.len()) {
            Some((key, member, rest)) => self.member(def, key, member, rest),
            None => Err(self.no_member(&value, &members, wanted).into()),
        }
    }

    fn member(&mut self, def: Def<'db>, key: &str, member: &Lazy<'db>, wanted: &str) -> Eval<()> {
        if matches!(key, "" | "." | "..") || key.contains(['/', '\0']) {
            let message = format!("the member `{key}` cannot name a file under `{}`", self.path);
            return self.stopped(def, Diagnostic::error(message).into());
        }
        let name_length = self.name.len();
        let path_length = self.path.len();
        let _ = write!(self.name, ".{key}");
        let _ = write!(self.path, "/{key}");
        stack::with_room(|| self.gather(def, member, wanted))?;
        self.name.truncate(name_length);
        self.path.truncate(path_length);
        Ok(())
    }

    fn stopped(&mut self, def: Def<'db>, stop: Stop) -> Eval<()> {
        let Err(stop) = self.machine.tolerate(stop) else { return Ok(()) };
        self.outcome.set_aside(self.machine.db, Claim { name: self.name.clone(), owner: def }, stop)
    }

    fn no_member(&self, value: &Value<'db>, members: &[(Name, Lazy<'db>)], wanted: &str) -> Diagnostic {
        let keys = || members.iter().map(|member| &member.0);
        let help = match (value, members.len()) {
            (Value::File(_), _) => "it is one file".into(),
            (_, 0) => "it is empty".into(),
            (Value::List(_), count) => format!("its members are numbered from 0 to {}", count - 1),
            (_, ..=12) => format!("its members are {}", listed(keys(), "and")),
            (_, count) => format!("it has {count} members, such as {}", listed(keys().take(3), "and")),
        };
        let unknown = Diagnostic::error(format!("`{}` has no member `{wanted}`", self.name)).help(help);
        if matches!(value, Value::List(_)) { unknown } else { unknown.suggest(wanted, keys()) }
    }
}
