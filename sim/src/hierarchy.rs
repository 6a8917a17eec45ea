//! The scopes and signals of a design, for listing.

use fud3_sim_ir::{self as ir, ScopeId, ScopeKind, SignalKind, Type};
use rustc_hash::FxHashMap;

use crate::Design;

/// A design's scopes and their signals. A scope is named by its full path, and the root by the empty one.
pub struct Hierarchy {
    pub(crate) design: Design,
    /// The scopes in each scope.
    children: FxHashMap<String, Vec<ScopeId>>,
    pub(crate) scopes: FxHashMap<String, ScopeId>,
}

/// Something in a scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name within that scope.
    pub name: String,
    /// What it is.
    pub kind: EntryKind,
}

/// A scope, or a signal with its shape, such as `[7:0] [0:15]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// An instance of this module.
    Instance(String),
    /// Any other scope.
    Block,
    /// An input port.
    Input(String),
    /// An output port.
    Output(String),
    /// Any other signal.
    Signal(String),
}

impl Hierarchy {
    /// Indexes the scopes of a design.
    pub fn of(design: &Design) -> Self {
        let ir = design.0.ir();
        let mut children = FxHashMap::<_, Vec<_>>::default();
        let mut scopes = FxHashMap::default();
        for (id, scope) in (0..).map(ScopeId).zip(&ir.scopes) {
            scopes.insert(ir.scope_path(id), id);
            children.entry(scope.parent.map_or(String::new(), |it| ir.scope_path(it))).or_default().push(id);
        }
        Self { design: design.clone(), children, scopes }
    }

    /// The top module, or the root if there are several.
    pub fn top(&self) -> String {
        let tops: Vec<_> =
            self.entries("").into_iter().filter(|it| matches!(it.kind, EntryKind::Instance(_))).collect();
        if let [top] = &tops[..] { top.name.clone() } else { String::new() }
    }

    /// The scopes in a scope, and then its signals.
    pub fn entries(&self, scope: &str) -> Vec<Entry> {
        let ir = self.design.0.ir();
        let children = self.children.get(scope).into_iter().flatten().map(|id| &ir.scopes[id.index()]);
        let children =
            children.filter(|it| !it.signals.is_empty() || self.children.contains_key(&join(scope, &it.name)));
        let children = children.map(|child| match &child.kind {
            ScopeKind::Instance(module) => (&child.name, EntryKind::Instance(module.clone())),
            _ => (&child.name, EntryKind::Block),
        });
        let signals = self.scopes.get(scope).into_iter().flat_map(|id| &ir.scopes[id.index()].signals).map(|signal| {
            let kind = match signal.kind {
                SignalKind::Input => EntryKind::Input,
                SignalKind::Output => EntryKind::Output,
                _ => EntryKind::Signal,
            };
            (&signal.name, kind(shape(signal, &ir.vars[signal.var.index()].ty)))
        });
        children.chain(signals).map(|(name, kind)| Entry { name: name.clone(), kind }).collect()
    }

    /// The scope around a scope. The root is its own parent.
    pub fn parent(&self, scope: &str) -> String {
        let parent = self.scopes.get(scope).and_then(|id| self.design.0.ir().scopes[id.index()].parent);
        parent.map_or_else(String::new, |parent| self.design.0.ir().scope_path(parent))
    }

    /// Whether a signal has this full name.
    pub fn has_signal(&self, path: &str) -> bool {
        self.design.0.signals().get(path).is_some()
    }
}

pub(crate) fn join(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}.{name}") }
}

fn shape(signal: &ir::Signal, mut ty: &Type) -> String {
    let mut firsts = signal.first_indices.iter();
    let mut dimensions = String::new();
    while let Type::Array(element, length) = ty {
        let first = firsts.next().map_or(0, |&first| i64::from(first));
        dimensions += &format!(" [{first}:{}]", first + i64::from(*length) - 1);
        ty = element;
    }
    let element = match (ty, signal.range) {
        (Type::Bits(1) | Type::Logic(1), _) => String::new(),
        (Type::Bits(_) | Type::Logic(_), Some((left, right))) => format!("[{left}:{right}]"),
        (Type::Bits(width) | Type::Logic(width), None) => format!("[{}:0]", width - 1),
        (Type::Real, _) => "real".into(),
        (Type::Text, _) => "string".into(),
        (Type::List(_), _) => "[$]".into(),
        (Type::Map(..), _) => "[*]".into(),
        (Type::Handle, _) => "handle".into(),
        _ => "struct".into(),
    };
    format!("{}{element}{dimensions}", if signal.signed { "signed " } else { "" }).trim().to_owned()
}
