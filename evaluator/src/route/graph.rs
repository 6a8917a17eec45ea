//! Every state and op that a plan may use, numbered as the planner wants them.

use fud3_lang::ast::{DeclKind, Namespace};
use fud3_lang::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use crate::analysis::{DeclarationKind, Def, Project, defs, lookup, search, user_files, visible};
use crate::constant::Constant;
use crate::db::{Db, File, Roots};
use crate::declared::State;
use crate::machine::{Eval, fail};
use crate::planner::{self, Graph, Kind, OpId, StateId};

#[derive(Default, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Catalog<'db> {
    pub(crate) project: Project,
    pub(crate) graph: Graph,
    pub(crate) states: Vec<Def<'db>>,
    pub(crate) ops: Vec<Def<'db>>,
    state_ids: FxHashMap<Def<'db>, usize>,
    op_ids: FxHashMap<Def<'db>, usize>,
}

pub(crate) fn catalog(db: &dyn Db, project: Project) -> &Catalog<'_> {
    match project {
        None => main_catalog(db),
        Some(root) => imported_catalog(db, root),
    }
}

#[salsa::tracked]
fn main_catalog(db: &dyn Db) -> Catalog<'_> {
    read(db, None)
}

#[salsa::tracked]
fn imported_catalog(db: &dyn Db, root: File) -> Catalog<'_> {
    read(db, Some(root))
}

/// Reads the declarations without checking or evaluating any. One with a mistake is left out.
fn read(db: &dyn Db, project: Project) -> Catalog<'_> {
    let mut catalog = Catalog { project, ..Catalog::default() };
    for &def in all_states(db) {
        if let DeclKind::State { tags, .. } = &def.decl(db).kind {
            let mut tags: Vec<_> = tags.iter().map(|tag| tag.name.text.to_string()).collect();
            tags.sort_unstable();
            catalog.state_ids.insert(def, catalog.states.len());
            catalog.states.push(def);
            catalog.graph.states.push(planner::State { name: def.name(db).to_string(), tags });
        }
    }
    for (name, def) in visible(db, project, Namespace::Op) {
        if let Some((inputs, outputs)) = catalog.ports(db, def) {
            catalog.op_ids.insert(def, catalog.ops.len());
            catalog.ops.push(def);
            catalog.graph.ops.push(planner::Op { name: name.to_string(), inputs, outputs });
        }
    }
    catalog
}

/// States and their aliases, hidden or not: the user's, then the library's.
#[salsa::tracked(returns(deref))]
pub(crate) fn all_states(db: &dyn Db) -> Vec<Def<'_>> {
    let files = user_files(db).files.iter().chain(Roots::get(db).library(db));
    files.flat_map(|&file| defs(db, file)).copied().filter(|def| def.is_state(db)).collect()
}

/// The declaration at the end of a chain of aliases, unless the chain is broken or a cycle.
pub(crate) fn unaliased<'db>(db: &'db dyn Db, mut def: Def<'db>) -> Option<Def<'db>> {
    let mut seen = rustc_hash::FxHashSet::default();
    while matches!(def.kind(db), DeclarationKind::StateAlias | DeclarationKind::OpAlias) {
        let (DeclKind::StateAlias { base, .. } | DeclKind::OpAlias { base, .. }) = &def.decl(db).kind else {
            return None;
        };
        def = search(db, Some(def.file(db)), def.namespace(db)?, &base.text).filter(|&base| seen.insert(base))?;
    }
    Some(def)
}

impl<'db> Catalog<'db> {
    fn ports(&self, db: &'db dyn Db, def: Def<'db>) -> Option<(Vec<planner::Port>, Vec<planner::Port>)> {
        let base = unaliased(db, def)?;
        let port = |(name, state): (&Name, &Name)| {
            let state = unaliased(db, search(db, Some(base.file(db)), Namespace::Value, state)?)?;
            Some(planner::Port { name: name.to_string(), state: self.state_id(state)? })
        };
        let [inputs, outputs] = base.outline(db).ports()?.map(|ports| ports.map(port).collect::<Option<_>>());
        inputs.zip(outputs)
    }

    pub(crate) fn state_id(&self, def: Def<'db>) -> Option<StateId> {
        self.state_ids.get(&def).copied().map(StateId)
    }

    /// A shadowed op stands for its replacement, unless another imported project declares it.
    pub(crate) fn op_id(&self, db: &'db dyn Db, def: Def<'db>) -> Eval<OpId> {
        let is_foreign = def.project(db).is_some_and(|project| Some(project) != self.project);
        let shown = if is_foreign { def } else { lookup(db, self.project, Namespace::Op, def.name(db)).unwrap_or(def) };
        if let Some(&id) = self.op_ids.get(&shown) {
            return Ok(OpId(id));
        }
        let op = crate::declared::op(db, shown)?;
        let why = match op.parameters.iter().find(|parameter| parameter.default.is_none()) {
            Some(parameter) => format!("its parameter `{}` has no default", parameter.name),
            None => "it is hidden from this project".into(),
        };
        let refusal = Diagnostic::error(format!("the op `{}` cannot be planned with: {why}", op.name));
        Err(refusal.help(format!("call it by name, as `ops.{} {{ … }}`", op.name)).into())
    }

    pub(crate) fn kind(&self, state: &State<'db>, tags: Vec<(usize, Constant)>) -> Eval<Kind<Constant>> {
        match self.state_id(state.base) {
            Some(state) => Ok(Kind { state, tags }),
            None => fail(format!("the state `{}` cannot be planned with", state.name)),
        }
    }
}
