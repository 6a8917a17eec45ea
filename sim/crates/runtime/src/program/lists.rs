//! The sensitivity lists that clocked processes and threads wait for.

use fud3_sim_ir::{Design, Edge, Expr, ExprKind, Layout, LocalId, Node, ProcessId, ProcessKind, Trigger, Usage, VarId};
use fud3_sim_passes::clocks::free_clocks;
use rustc_hash::FxHashMap;

use super::table::Table;

pub(crate) type ListId = u32;

pub(crate) struct SensitivityLists {
    pub all: Vec<SensitivityList>,
    /// For each variable, the lists to sample when it changes.
    pub of_var: Table<ListId>,
    /// The lists that read a local, whose changes nobody announces.
    pub polled: Vec<ListId>,
}

pub(crate) struct SensitivityList {
    pub triggers: Vec<Trigger>,
    /// The clocked processes that share the list. With none, it is a place where threads wait.
    pub processes: Vec<ProcessId>,
    /// The triggers again, if they only look at variables. Such a list can be sampled at any moment.
    pub plain: Option<Vec<PlainTrigger>>,
    /// Whether the list reads a variable that an accelerator may write.
    pub reads_hardware: bool,
    pub has_free_clock: bool,
}

/// A trigger on a variable, or on a slice of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PlainTrigger {
    pub edge: Edge,
    pub var: VarId,
    /// The variable's first word.
    pub at: usize,
    /// How far its known plane lies from there, or 0 in two states.
    pub gap: u32,
    pub offset: u32,
    pub width: u32,
}

/// Lists that may serve again, by their triggers.
pub(super) type Shared = FxHashMap<Vec<PlainTrigger>, ListId>;

pub(super) struct Builder<'a> {
    design: &'a Design,
    layout: &'a Layout,
    all: Vec<SensitivityList>,
    /// The locals of the present code that may change while it waits. `None` stands for all.
    pub shared_locals: Option<Vec<LocalId>>,
    of_var: Vec<(usize, ListId)>,
    polled: Vec<ListId>,
}

impl SensitivityList {
    /// Whether it waits for changes alone, and for no edge.
    pub fn is_level(&self) -> bool {
        self.triggers.iter().all(|trigger| trigger.edge == Edge::Change)
    }
}

impl<'a> Builder<'a> {
    /// Starts with the lists of the clocked processes.
    pub fn new(design: &'a Design, layout: &'a Layout) -> Self {
        let mut builder =
            Self { design, layout, shared_locals: None, all: Vec::new(), of_var: Vec::new(), polled: Vec::new() };
        let mut shared = Shared::default();
        for (index, process) in design.processes.iter().enumerate() {
            let ProcessKind::Clocked(triggers) = &process.kind else { continue };
            let list = builder.share(triggers, &mut shared);
            builder.all[list as usize].processes.push(ProcessId(index as u32));
        }
        builder
    }

    /// An equal list among these, or else a new one.
    pub fn share(&mut self, triggers: &[Trigger], shared: &mut Shared) -> ListId {
        match self.plain(triggers) {
            Some(key) => *shared.entry(key).or_insert_with(|| self.add(triggers.to_vec())),
            None => self.add(triggers.to_vec()),
        }
    }

    pub fn add(&mut self, triggers: Vec<Trigger>) -> ListId {
        let id = self.all.len() as ListId;
        let values = triggers.iter().map(|trigger| Node::Expr(&trigger.value));
        self.of_var.extend(Usage::of(self.design, values).reads.iter().map(|var| (var.index(), id)));
        let is_shared = &mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Local(local), .. }) => {
                self.shared_locals.as_ref().is_none_or(|shared| shared.contains(local))
            }
            _ => false,
        };
        if triggers.iter().any(|trigger| Node::Expr(&trigger.value).any(is_shared)) {
            self.polled.push(id);
        }
        let plain = self.plain(&triggers);
        self.all.push(SensitivityList {
            triggers,
            processes: Vec::new(),
            plain,
            reads_hardware: false,
            has_free_clock: false,
        });
        id
    }

    pub fn finish(mut self, is_hardware: impl Fn(VarId) -> bool) -> SensitivityLists {
        let clocks = free_clocks(self.design);
        for &(var, list) in &self.of_var {
            self.all[list as usize].has_free_clock |= clocks.contains(&VarId(var as u32));
            self.all[list as usize].reads_hardware |= is_hardware(VarId(var as u32));
        }
        SensitivityLists {
            all: self.all,
            of_var: Table::new(self.design.vars.len(), &self.of_var),
            polled: self.polled,
        }
    }

    fn plain(&self, triggers: &[Trigger]) -> Option<Vec<PlainTrigger>> {
        let plain = |trigger: &Trigger| {
            let (var, offset) = trigger.plain_bits()?;
            let at = self.layout.offset(var)?;
            let gap = self.design.vars[var.index()].ty.plane_gap();
            Some(PlainTrigger { edge: trigger.edge, var, at, gap, offset, width: trigger.value.width() })
        };
        triggers.iter().map(plain).collect()
    }
}

pub(crate) fn reads_locals(expr: &Expr) -> bool {
    Node::Expr(expr).any(&mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Local(_), .. })))
}
