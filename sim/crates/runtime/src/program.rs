//! What is worked out about a design before it runs.

mod code;
mod footprint;
mod lists;
mod logic;
mod postponed;
mod sharing;
mod table;

use std::ops::Range;
use std::sync::Arc;

use fud3_sim_ir::{
    Builtin, Design, Expr, ExprKind, Layout, Node, Process, ProcessKind, Type, UvmOp, VarId, with_stack,
};
use fud3_sim_passes::clocks::free_clock_threads;

pub(crate) use code::{Code, Codes, Op};
pub(crate) use fud3_sim_passes::clocks::FreeClock;
pub(crate) use lists::{ListId, PlainTrigger, SensitivityList, SensitivityLists, reads_locals};
pub(crate) use logic::Logic;
use postponed::Postponed;

use crate::RunError;

/// The most words of state that a design may have: 8 GiB.
const MAX_WORDS: usize = 1 << 30;

/// The most items in an array, a list or a map that is not part of the layout.
pub(crate) const MAX_ITEMS: usize = 1 << 25;

/// A design that is ready to simulate.
pub struct Program {
    pub(crate) design: Arc<Design>,
    layout: Layout,
    pub(crate) homes: Vec<Home>,
    pub(crate) logic: Logic,
    pub(crate) codes: Codes,
    pub(crate) lists: SensitivityLists,
    /// Whether it may reach any signal by its name, which machine code would not let it.
    pub(crate) has_backdoor: bool,
    /// That of the fastest free clock.
    pub(crate) shortest_period: Option<u64>,
    pub(crate) postponed: Vec<Postponed>,
}

/// Where a variable's value is kept.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    /// In the layout, from this word on.
    Words(u32),
    /// As this one of the [`Value`](fud3_sim_ir::Value)s that the layout has no room for.
    Object(u32),
}

impl Program {
    /// Fails if the design is too large. It must be well formed, and have been through the passes.
    pub fn new(design: Arc<Design>) -> Result<Self, RunError> {
        with_stack(|| {
            let is_unsettled = |process: &Process| matches!(process.kind, ProcessKind::Always(_));
            if !design.instances.is_empty() || design.processes.iter().any(is_unsettled) {
                return Err(RunError::new("the design has not been through the passes"));
            }
            let layout = Layout::new(&design);
            check_size(&design, &layout)?;
            Ok(Self::analyse(design, layout))
        })
    }

    pub(crate) fn empty() -> Self {
        let design = Arc::default();
        let layout = Layout::new(&design);
        Self::analyse(design, layout)
    }

    pub fn design(&self) -> &Arc<Design> {
        &self.design
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether each variable lives in the same words in both.
    pub(crate) fn has_layout_of(&self, other: &Self) -> bool {
        let is_in_place = |var| self.layout.offset(VarId(var)) == other.layout.offset(VarId(var));
        self.design.vars.len() == other.design.vars.len() && (0..self.design.vars.len() as u32).all(is_in_place)
    }

    /// A combinational process that may write any of these bits of a variable, which count from its first word.
    pub fn driver(&self, var: VarId, bits: &[Range<u64>]) -> Option<&Process> {
        let mut footprints = footprint::Footprints::new(&self.design);
        self.design.processes.iter().filter(|process| process.kind.is_logic()).find(|process| {
            footprints.find(&process.body);
            let mut writes = footprints.writes.iter().filter(|region| region.var == var);
            writes.any(|region| bits.iter().any(|bits| bits.start < region.end && region.start < bits.end))
        })
    }

    fn analyse(design: Arc<Design>, layout: Layout) -> Self {
        let mut objects = 0..;
        let home = |var| match layout.offset(VarId(var)) {
            Some(offset) => Home::Words(offset as u32),
            None => Home::Object(objects.next().unwrap_or_default()),
        };
        let homes = (0..design.vars.len() as u32).map(home).collect();
        let logic = Logic::new(&design, &layout);
        let mut lists = lists::Builder::new(&design, &layout);
        let codes = Codes::new(&design, &mut lists);
        let mut is_driven = vec![false; design.vars.len()];
        (0..logic.ranked.len()).flat_map(|rank| &logic.outputs[rank]).for_each(|var| is_driven[var.index()] = true);
        let may_be_register = |at| at < layout.register_words() || at >= layout.vector_words();
        let lists = lists.finish(|var| is_driven[var.index()] || layout.offset(var).is_some_and(may_be_register));
        let postponed = Postponed::all(&design, &layout);
        let has_backdoor = uses_backdoor(&design);
        let shortest_period = free_clock_threads(&design).iter().map(|clock| clock.period()).min();
        Self { design, layout, homes, logic, codes, lists, has_backdoor, shortest_period, postponed }
    }
}

/// UVM's factory brings the sequence that checks the paths of registers into every bench. It has nothing to check in one
/// without registers, and their own methods use the back door too.
fn uses_backdoor(design: &Design) -> bool {
    let is_access = &mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) => {
            matches!(call.callee, Builtin::Uvm(UvmOp::Backdoor(_)))
        }
        _ => false,
    };
    let routines = design.routines.iter().filter(|routine| !routine.name.contains(".uvm_reg_mem_hdl_paths_seq."));
    let bodies = routines.map(|routine| &routine.body).chain(design.processes.iter().map(|process| &process.body));
    bodies.flatten().any(|stmt| Node::Stmt(stmt).any(is_access))
}

fn check_size(design: &Design, layout: &Layout) -> Result<(), RunError> {
    let refuse = |var: usize, limit: &str| {
        let message = format!("`{}` is too large to simulate: {limit}", design.var_path(VarId(var as u32)));
        Err(RunError::at(design, design.vars[var].location, message))
    };
    if layout.words() > MAX_WORDS {
        let largest = (0..design.vars.len()).max_by_key(|&var| design.vars[var].ty.words());
        return refuse(largest.unwrap_or_default(), "a design's variables may take 8 GiB in all");
    }
    match design.vars.iter().position(|var| var.ty.words().is_none() && items(&var.ty) > MAX_ITEMS) {
        Some(var) => refuse(var, &format!("an array of this kind may hold {MAX_ITEMS} values")),
        None => Ok(()),
    }
}

/// How many values make up the zero of a type.
pub(crate) fn items(ty: &Type) -> usize {
    match ty {
        Type::Array(element, length) => items(element).saturating_mul(*length as usize),
        Type::Tuple(fields) => fields.iter().map(items).fold(1, usize::saturating_add),
        _ => 1,
    }
}
