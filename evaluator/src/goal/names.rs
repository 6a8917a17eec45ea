//! Reads the names that a command line uses: states with tags, ops, and files' extensions.

use std::path::Path;

use fud3_executor::Artifact;
use fud3_lang::Diagnostic;
use fud3_lang::ast::Namespace;
use fud3_lang::types::Type;

use crate::address::Address;
use crate::analysis::{Def, lookup, visible};
use crate::constant::Constant;
use crate::db::Db;
use crate::declared::{self, State};
use crate::error::listed;
use crate::machine::{Eval, fail};
use crate::route::{all_states, catalog, unaliased};
use crate::{Error, ErrorKind, Setting};

/// A state, and the tags that are set on top of it.
pub(super) type Tagged<'db> = (&'db State<'db>, Vec<(usize, Constant)>);

pub(super) fn address(db: &dyn Db, artifact: &Artifact) -> Eval<Address> {
    match artifact {
        Artifact::Source(path) => Ok(Address::given(&db.world().project, path)),
        Artifact::Literal { name, bytes } => Ok(Address::Memory((name.clone(), bytes.clone()).into())),
        Artifact::Output(..) => fail("an input cannot be the output of another build's action"),
    }
}

fn find_state<'db>(db: &'db dyn Db, name: &str) -> Option<Def<'db>> {
    let shown = lookup(db, None, Namespace::Value, name).filter(|def| def.is_state(db));
    shown.or_else(|| all_states(db).iter().copied().find(|def| **def.name(db) == *name))
}

/// Reads `NAME` or `NAME{TAG=VALUE, …}`.
pub(super) fn state<'db>(db: &'db dyn Db, text: &str) -> Eval<Tagged<'db>> {
    let (name, tags) = text.split_once('{').unwrap_or((text, "}"));
    let name = name.trim();
    let Some(def) = find_state(db, name) else {
        let unknown = Diagnostic::error(format!("there is no state `{name}`")).help("`fud3 list` shows them all");
        return Err(match lookup(db, None, Namespace::Op, name) {
            Some(_) => unknown.help(format!("`{name}` is an op: pass `--through {name}`")),
            None => unknown.suggest(name, all_states(db).iter().map(|def| def.name(db))),
        }
        .into());
    };
    let state = declared::state(db, def)?;
    let Some(settings) = tags.trim_end().strip_suffix('}').and_then(settings) else {
        return fail(format!("cannot read `{text}` as a state; write `{name}{{TAG=VALUE, TAG=VALUE}}`"));
    };
    let mut tags = Vec::new();
    for (tag, value) in settings {
        let tag = state.known_tag(tag)?;
        tags.retain(|&(earlier, _)| earlier != tag);
        tags.push((tag, tag_value(state, tag, &value)?));
    }
    tags.sort_by_key(|tag| tag.0);
    Ok((state, tags))
}

/// Reads `a=1, b="two"`.
fn settings(mut text: &str) -> Option<Vec<(&str, String)>> {
    let mut found = Vec::new();
    while !text.trim().is_empty() {
        let (name, rest) = text.split_once('=')?;
        let (value, rest) = match rest.trim_start().strip_prefix('"') {
            Some(quoted) => unquote(quoted)?,
            None => {
                let (value, rest) = rest.split_at(rest.find([',', ';']).unwrap_or(rest.len()));
                (value.trim().into(), rest)
            }
        };
        found.push((name.trim(), value));
        text = rest.trim_start().trim_start_matches([',', ';']);
    }
    Some(found)
}

/// A string up to its closing quote, and what follows.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut chars = text.chars();
    loop {
        value.push(match chars.next()? {
            '"' => return Some((value, chars.as_str())),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            },
            other => other,
        });
    }
}

/// What [`state`] reads.
pub(super) fn spell(state: &State<'_>, tags: &[(usize, Constant)]) -> String {
    let tags: Vec<_> = tags.iter().map(|(tag, value)| format!("{}={value}", state.tags[*tag].0)).collect();
    if tags.is_empty() { state.name.to_string() } else { format!("{}{{{}}}", state.name, tags.join(", ")) }
}

pub(super) fn tag_value(state: &State<'_>, tag: usize, text: &str) -> Eval<Constant> {
    let (name, default) = &state.tags[tag];
    let ty = match default {
        Constant::Bool(_) => Type::Bool,
        Constant::Int(_) => Type::Int,
        Constant::Float(_) => Type::Float,
        _ => Type::String,
    };
    match Setting::from(text).convert(&ty, Path::new("")) {
        Some(value) => Ok(value),
        None => fail(format!("the tag `{name}` of `{}` takes {ty}, and `{text}` is not one", state.name)),
    }
}

/// The states that claim the longest extension of a file. The user's hide the library's.
pub(super) fn guesses<'db>(db: &'db dyn Db, path: &Path, flag: &str) -> Eval<Vec<Tagged<'db>>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut states = Vec::new();
    for &def in all_states(db) {
        states.push((def.in_library(db), declared::state(db, def)?));
    }
    let exactly: fn(&str, &str) -> bool = |a, b| a == b;
    for same in [exactly, str::eq_ignore_ascii_case] {
        for extension in name.match_indices('.').map(|(dot, _)| &name[dot + 1..]) {
            let claims = |state: &State| state.claims.iter().any(|claim| same(claim, extension));
            let found: Vec<_> = states.iter().filter(|(_, state)| claims(state)).collect();
            if let Some(&&(layer, _)) = found.first() {
                return Ok(found.iter().filter(|it| it.0 == layer).map(|it| (it.1, Vec::new())).collect());
            }
        }
    }
    let unknown = Diagnostic::error(format!("cannot tell the state of `{}` from its extension", path.display()));
    let unknown = unknown.help(format!("name one with `{flag} STATE`; `fud3 list` shows them all"));
    Err(Error::new(ErrorKind::UnknownState(path.into()), unknown).into())
}

pub(super) fn op<'db>(db: &'db dyn Db, name: &str) -> Eval<Def<'db>> {
    if let Some(op) = lookup(db, None, Namespace::Op, name) {
        return Ok(op);
    }
    let catalog = catalog(db, None);
    let Some(state) = find_state(db, name).and_then(|def| catalog.state_id(unaliased(db, def)?)) else {
        let unknown = Diagnostic::error(format!("there is no op `{name}`")).help("`fud3 list` shows them all");
        return Err(unknown.suggest(name, visible(db, None, Namespace::Op).into_iter().map(|op| op.0)).into());
    };
    let readers = catalog.graph.ops.iter().filter(|op| op.inputs.iter().any(|port| port.state == state));
    let help = match listed(readers.map(|op| &op.name), "and") {
        none if none.is_empty() => "no op reads it".into(),
        some => format!("the ops that read it are {some}"),
    };
    Err(Diagnostic::error(format!("`{name}` is a state, not an op")).help(help).into())
}
