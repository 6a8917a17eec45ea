//! What listings, help and editors show of the declarations.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fud3_lang::ast::{self, DeclKind, Expr, Namespace};
use fud3_lang::types::{ParameterType, Signature};
use fud3_lang::{Item, Location, Name, Scope};
use rustc_hash::FxHashSet;

use super::Workspace;
use crate::analysis::{DeclarationKind, Def, Names, lookup, module, signature, visible};
use crate::db::{Db, File, Role, Roots};
use crate::machine::{ConfigId, Machine, Purpose};
use crate::route::unaliased;
use crate::{builtins, declared, stack};

/// A name and what it stands for. Fields that do not apply to its kind are empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    pub name: String,
    pub kind: DeclarationKind,
    pub signature: Signature,
    /// Its `##` text.
    pub doc: Option<String>,
    /// Where its name stands.
    pub location: Option<Location>,
    /// The absolute path of its description, if that is on the disk.
    pub path: Option<PathBuf>,
    pub in_library: bool,
    /// Whether it is neither the library's nor a package's.
    pub is_own: bool,
    /// For an alias, the state or op behind it.
    pub base: Option<String>,
    /// The extensions that a state claims.
    pub extensions: Vec<String>,
    /// A state's tags with their defaults, or those that an alias of a state sets.
    pub tags: Vec<(String, String)>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// An op's parameters, each as `NAME : TYPE = DEFAULT`.
    pub parameters: Vec<String>,
    /// An option's default, as written.
    pub default: Option<String>,
    /// How to install a tool.
    pub install: Option<String>,
    /// The package of conda-forge that holds a tool.
    pub conda: Option<String>,
    /// The tools that an op may use, also through helpers and other ops.
    pub tools: Vec<String>,
    /// The options that an op or a tool may read, in the same way.
    pub options: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    pub name: String,
    /// As written, so it may be an alias. That of a list is in brackets.
    pub state: String,
}

/// Looking names up, as the command line sees them or, given a `file`, as that description does.
impl Workspace {
    /// All the declarations that the command line can name: values, ops, tools, options, packages, then
    /// environments, and within each the user's in order before the library's.
    pub fn declarations(&self) -> Vec<Declaration> {
        let namespaces = Namespace::ALL;
        let all = namespaces.into_iter().flat_map(|namespace| visible(&self.db, None, namespace));
        stack::roomy(|| all.map(|(name, def)| declared(&self.db, name, def)).collect())
    }

    /// One declaration, built-in function or native.
    pub fn declaration(&self, file: Option<&Path>, namespace: Namespace, name: &str) -> Option<Declaration> {
        let file = file.map(|path| self.file(path));
        stack::roomy(|| match lookup(&self.db, file, namespace, name) {
            Some(def) => Some(declared(&self.db, name, def)),
            None => built_in(&self.db, file, namespace, name),
        })
    }

    /// Runs `work` with the names and their types, for completion or for the checker.
    pub fn with_scope<T>(&self, file: Option<&Path>, work: impl FnOnce(&dyn Scope) -> T) -> T {
        stack::roomy(|| work(&Names::of(&self.db, file.map(|path| self.file(path)))))
    }

    /// The declarations of one description, with their positions.
    pub fn items(&self, file: &Path) -> &[Item] {
        &module(&self.db, self.file(file)).parsed(&self.db).items
    }

    /// The names that `import … as` has bound, as an expression at the prompt sees them.
    pub fn modules(&self) -> Vec<Name> {
        crate::analysis::module_names(&self.db, Roots::get(&self.db).prompt(&self.db))
    }
}

impl Declaration {
    fn bare(name: &str, kind: DeclarationKind, signature: Signature) -> Self {
        Declaration {
            name: name.into(),
            kind,
            signature,
            doc: None,
            location: None,
            path: None,
            in_library: true,
            is_own: false,
            base: None,
            extensions: Vec::new(),
            tags: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            parameters: Vec::new(),
            default: None,
            install: None,
            conda: None,
            tools: Vec::new(),
            options: Vec::new(),
        }
    }
}

fn built_in(db: &dyn Db, file: Option<File>, namespace: Namespace, name: &str) -> Option<Declaration> {
    let signature = Names::of(db, file).lookup(namespace, name)?;
    let (kind, doc) = match namespace {
        Namespace::Value => (DeclarationKind::Function, builtins::find(name).map(|builtin| builtin.help())),
        Namespace::Option => (DeclarationKind::Option, Some("The tool's program, in place of the one on PATH.".into())),
        _ => (DeclarationKind::Native, db.world().library.native_docs.get(name).cloned()),
    };
    Some(Declaration { doc, ..Declaration::bare(name, kind, signature) })
}

fn declared<'db>(db: &'db dyn Db, name: &str, def: Def<'db>) -> Declaration {
    let mut found = Declaration::bare(name, def.kind(db), signature(db, def).clone());
    found.doc = def.item(db).doc.as_deref().map(String::from);
    found.location = Some(def.locate_name(db));
    let file = def.file(db);
    found.path = (file.role(db) == Role::User).then(|| db.world().project.join(file.address(db).path()));
    found.in_library = def.in_library(db);
    found.is_own = def.is_own(db);
    let base = unaliased(db, def).unwrap_or(def);
    found.base = (base != def).then(|| base.name(db).to_string());
    match &base.decl(db).kind {
        DeclKind::State { .. } => describe_state(db, def, &mut found),
        DeclKind::Op(op) => {
            let port = |port: &ast::Port| Port {
                name: port.name.text.to_string(),
                state: if port.is_list { format!("[{}]", port.state.text) } else { port.state.text.to_string() },
            };
            if let Signature::Op(typed) = &found.signature {
                let parameter = |(written, typed): (&ast::Parameter, &ParameterType)| {
                    let default = written.default.map(|default| format!(" = {}", spelling(db, base, default)));
                    format!("{} : {}{}", typed.name, typed.ty, default.unwrap_or_default())
                };
                found.parameters = op.parameters.iter().zip(&typed.parameters).map(parameter).collect();
            }
            found.inputs = op.inputs.iter().map(port).collect();
            found.outputs = op.outputs.iter().map(port).collect();
            describe_uses(db, def, &mut found);
        }
        DeclKind::Tool { .. } => {
            let tool = Machine::run(db, Purpose::Values, |machine| machine.installation(def, ConfigId::BASE));
            found.install = tool.ok().and_then(|tool| tool.install);
            let package = Machine::run(db, Purpose::Values, |machine| machine.conda_package(def, ConfigId::BASE));
            found.conda = package.ok().flatten().map(|package| package.to_string());
            describe_uses(db, def, &mut found);
        }
        &DeclKind::Option { default: Some(default), .. } => found.default = Some(spelling(db, def, default)),
        _ => {}
    }
    found
}

fn spelling<'db>(db: &'db dyn Db, def: Def<'db>, expr: ast::ExprId) -> String {
    let place = def.locate(db, expr);
    place.source.text.get(place.span.range()).unwrap_or_default().into()
}

fn describe_state<'db>(db: &'db dyn Db, def: Def<'db>, found: &mut Declaration) {
    let Ok(state) = declared::state(db, def) else { return };
    found.extensions = state.claims.iter().map(Name::to_string).collect();
    let shown = (0..state.tags.len()).filter(|&tag| state.base == def || state.fixed.iter().any(|it| it.0 == tag));
    found.tags = shown.map(|tag| (state.tags[tag].0.to_string(), state.value(tag).to_string())).collect();
}

fn describe_uses<'db>(db: &'db dyn Db, def: Def<'db>, found: &mut Declaration) {
    let mut tools = BTreeSet::new();
    let mut options = BTreeSet::new();
    let mut seen = FxHashSet::from_iter([def]);
    let mut pending = vec![def];
    while let Some(next) = pending.pop() {
        pending.extend(next.uses(db).filter(|&used| seen.insert(used)));
        for (_, expr) in next.decl(db).exprs() {
            match expr {
                Expr::Global(Namespace::Tool, name) => {
                    tools.extend(next.resolve(db, Namespace::Tool, name).map(|tool| tool.name(db).to_string()));
                }
                Expr::Option { name, .. } | Expr::OptionIsSet(name) => drop(options.insert(name.to_string())),
                _ => {}
            }
        }
    }
    found.tools = tools.into_iter().collect();
    found.options = options.into_iter().collect();
}
