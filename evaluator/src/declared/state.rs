//! A state or a state's alias, evaluated.

use std::hash::{Hash, Hasher};

use fud3_lang::ast::{DeclKind, Fields, Ident, Namespace};
use fud3_lang::{Diagnostic, Name};

use crate::analysis::Def;
use crate::constant::Constant;
use crate::db::Db;
use crate::machine::{ConfigId, Eval, Machine, Purpose, Scope, fail};
use crate::{Error, stack};

#[derive(Clone, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct State<'db> {
    /// The state itself, or the one behind the alias.
    pub(crate) base: Def<'db>,
    pub(crate) name: Name,
    /// The extensions that this very declaration claims.
    pub(crate) claims: Vec<Name>,
    /// What its files' names end in.
    pub(crate) extension: Option<Name>,
    pub(crate) folder: bool,
    /// Each tag with its default, sorted by name.
    pub(crate) tags: Vec<(Name, Constant)>,
    /// The tags that an alias sets, or that a port demands, sorted.
    pub(crate) fixed: Vec<(usize, Constant)>,
}

impl Hash for State<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.base, &self.fixed).hash(hasher);
    }
}

impl<'db> State<'db> {
    pub(crate) fn tag(&self, name: &str) -> Option<usize> {
        self.tags.iter().position(|tag| *tag.0 == *name)
    }

    /// The value that a file given in this state has.
    pub(crate) fn value(&self, tag: usize) -> &Constant {
        let fixed = self.fixed.iter().find(|fixed| fixed.0 == tag);
        fixed.map_or(&self.tags[tag].1, |fixed| &fixed.1)
    }

    pub(crate) fn fix(&mut self, tag: usize, value: Constant) {
        match self.fixed.binary_search_by_key(&tag, |fixed| fixed.0) {
            Ok(position) => self.fixed[position].1 = value,
            Err(position) => self.fixed.insert(position, (tag, value)),
        }
    }

    pub(crate) fn known_tag(&self, name: &str) -> Eval<usize> {
        self.tag(name).ok_or_else(|| {
            let diagnostic = Diagnostic::error(format!("the state `{}` has no tag `{name}`", self.name));
            diagnostic.suggest(name, self.tags.iter().map(|tag| &tag.0)).into()
        })
    }

    /// This state, with the tags that `fields` set.
    pub(crate) fn with(&self, machine: &mut Machine<'db>, scope: &Scope<'db>, fields: &Fields) -> Eval<Self> {
        let mut state = self.clone();
        for field in fields.iter() {
            state.fix(self.known_tag(&field.name.text)?, machine.constant(scope, field.value)?);
        }
        Ok(state)
    }

    /// `stem`, with the state's extension.
    pub(crate) fn file_name(&self, stem: &str) -> String {
        match &self.extension {
            Some(extension) => [stem, ".", extension].concat(),
            None => stem.into(),
        }
    }
}

pub(crate) fn state<'db>(db: &'db dyn Db, def: Def<'db>) -> Result<&'db State<'db>, Error> {
    stack::with_room(|| evaluated_state(db, def)).as_ref().map_err(Error::clone)
}

/// The state that `name` stands for in the declaration `user`.
pub(super) fn named<'db>(db: &'db dyn Db, user: Def<'db>, name: &Ident) -> Eval<&'db State<'db>> {
    match user.resolve(db, Namespace::Value, &name.text) {
        Some(def) => Ok(state(db, def)?),
        None => fail(format!("the state `{}` is not declared", name.text)),
    }
}

#[salsa::tracked]
fn evaluated_state<'db>(db: &'db dyn Db, def: Def<'db>) -> Result<State<'db>, Error> {
    super::acyclic(db, def)?;
    Machine::run(db, Purpose::Declarations, |machine| {
        let scope = machine.enter(def, ConfigId::BASE)?;
        let (mut state, body) = match &def.decl(db).kind {
            DeclKind::State { body, tags } => (plain(machine, &scope, tags)?, body),
            DeclKind::StateAlias { base, tags, body } => (named(db, def, base)?.with(machine, &scope, tags)?, body),
            _ => return fail(format!("`{}` is not a state", def.name(db))),
        };
        state.name = def.name(db).clone();
        state.claims = claims(machine, &scope, body)?;
        state.extension = state.claims.first().cloned().or(state.extension);
        if let Some(folder) = body.get("folder") {
            state.folder = machine.eval_as(&scope, folder)?;
        }
        Ok(state)
    })
}

fn plain<'db>(machine: &mut Machine<'db>, scope: &Scope<'db>, fields: &Fields) -> Eval<State<'db>> {
    let mut tags = Vec::new();
    for field in fields.iter() {
        tags.push((field.name.text.clone(), machine.constant(scope, field.value)?));
    }
    tags.sort_by(|a, b| a.0.cmp(&b.0));
    let name = scope.decl.name.text.clone();
    Ok(State { base: scope.def, name, claims: Vec::new(), extension: None, folder: false, tags, fixed: Vec::new() })
}

fn claims<'db>(machine: &mut Machine<'db>, scope: &Scope<'db>, body: &Fields) -> Eval<Vec<Name>> {
    let Some(expr) = body.get("extensions") else { return Ok(Vec::new()) };
    let list = machine.eval(scope, expr)?;
    let mut claims: Vec<Name> = machine.items(list)?;
    for claim in &mut claims {
        let bare = claim.strip_prefix('.').unwrap_or(claim);
        if bare.is_empty() || bare.contains(['/', '\0']) {
            let message = format!("`{claim}` cannot be the extension of a file");
            let place = scope.def.locate(machine.db, expr);
            return Err(Diagnostic::error(message).label(place, "in this list").into());
        }
        *claim = bare.into();
    }
    Ok(claims)
}
