//! Finds the files of targets, and their places under `out/`.

use std::fmt::Write;

use fud3_lang::Diagnostic;
use fud3_lang::ast::{DeclKind, Expr, Namespace};

use super::Outcome;
use crate::analysis::{DeclarationKind, Def, defs, lookup, visible};
use crate::db::File;
use crate::machine::{Eval, Lazy, Machine, Stop, Value, fail};
use crate::stack;

pub(super) fn named(machine: &mut Machine<'_>, names: &[String], outcome: &mut Outcome) -> Eval<()> {
    let db = machine.db;
    let mut all = visible(db, None, Namespace::Value);
    all.retain(|(_, def)| def.kind(db) == DeclarationKind::Target);
    if names.is_empty() {
        all.retain(|(_, def)| !def.in_library(db));
        if all.is_empty() {
            let help = "declare one in build.fud: `target NAME = derive { from = …; to = …; };`";
            return Err(Diagnostic::error("there is no target to build").help(help).into());
        }
        return all.into_iter().try_for_each(|(name, def)| target(machine, name, def, outcome));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    for name in names.iter().filter(|&name| seen.insert(name)) {
        let Some(def) = lookup(db, None, Namespace::Value, name).filter(|def| def.kind(db) == DeclarationKind::Target)
        else {
            let unknown = Diagnostic::error(format!("there is no target `{name}`")).help("`fud3 list` shows them all");
            return Err(unknown.suggest(name, all.iter().map(|target| target.0)).into());
        };
        target(machine, name, def, outcome)?;
    }
    Ok(())
}

pub(super) fn typed(machine: &mut Machine<'_>, file: File, outcome: &mut Outcome) -> Eval<()> {
    let Some(&def) = defs(machine.db, file).first() else { return fail("expected an expression") };
    let decl = def.decl(machine.db);
    let name = match decl.kind {
        DeclKind::Let { value, .. } => match &decl[value] {
            Expr::Global(Namespace::Value, name) => name,
            _ => "result",
        },
        _ => "result",
    };
    target(machine, name, def, outcome)
}

fn target<'db>(machine: &mut Machine<'db>, name: &str, def: Def<'db>, outcome: &mut Outcome) -> Eval<()> {
    let (path, first) = (format!("out/{name}"), outcome.outputs.len());
    let done = machine.global(def).and_then(|value| gather(machine, &value.into(), &mut path.clone(), outcome));
    let is_declared = def.kind(machine.db) == DeclarationKind::Target;
    if is_declared {
        outcome.targets.push((path.into(), first..outcome.outputs.len()));
    }
    done.or_else(|stop| machine.tolerate(stop)).map_err(|stop| match stop {
        Stop::Failed(_) if is_declared => stop.within(format!("target `{name}`"), def.locate_name(machine.db)),
        _ => stop,
    })
}

fn gather<'db>(machine: &mut Machine<'db>, target: &Lazy<'db>, path: &mut String, outcome: &mut Outcome) -> Eval<()> {
    let value = match machine.force(target) {
        Ok(value) => value,
        Err(stop) => return machine.tolerate(stop),
    };
    let length = path.len();
    match value {
        Value::File(file) => outcome.outputs.push((file, Some(machine.files.state(file).file_name(path).into()))),
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                let _ = write!(path, "/{index}");
                stack::with_room(|| gather(machine, item, path, outcome))?;
                path.truncate(length);
            }
        }
        Value::Record(record) => {
            for (name, field) in record.fields() {
                if matches!(&**name, "" | "." | "..") || name.contains(['/', '\0']) {
                    return fail(format!("the field `{name}` cannot name a file under `{path}`"));
                }
                let _ = write!(path, "/{name}");
                stack::with_room(|| gather(machine, field, path, outcome))?;
                path.truncate(length);
            }
        }
        other => return other.is_not("a file, or a list or record of files"),
    }
    Ok(())
}
