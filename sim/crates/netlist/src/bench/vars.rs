//! The variables that a clock loop has beside the design's. Their ids and their words follow the design's own.

use std::collections::BTreeMap;

use fud3_sim_ir::{
    BinaryOp, Design, Edge, Expr, ExprKind, Layout, LocalId, Node, Place, PlaceKind, ProcessId, RoutineId, Stmt,
    Trigger, Type, Usage, VarId,
};
use fud3_sim_passes::bench::{Bench, ClockWords, QueueWords, Timetable};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::netlist::Netlist;

/// The widest local or element of a queue that is copied to words.
const MAX_WIDTH: u32 = 1024;

/// A process, a task of it, and the strand whose own the frame is.
type FrameKey = (ProcessId, Option<RoutineId>, Option<usize>);

#[derive(Clone)]
pub(super) struct Frame {
    pub number: u32,
    /// By local.
    pub vars: Vec<Option<VarId>>,
}

/// As in [`QueueWords`].
pub(crate) struct QueueVars {
    pub ring: Place,
    pub head: Place,
    pub tail: Place,
    pub gap: Place,
    pub hidden: Place,
}

pub(crate) struct Vars {
    first: usize,
    types: Vec<Type>,
    names: Vec<&'static str>,
    /// By routine.
    suspends: Vec<bool>,
    pub clocks: Vec<VarId>,
    /// For each clock, whether it falls and whether it rises in this step. These are never stored.
    pub edges: Vec<[Place; 2]>,
    timetable: Vec<Place>,
    frames: IndexMap<FrameKey, Frame, FxBuildHasher>,
    /// For each watched variable, whether anything waits for it now.
    pub heeded: BTreeMap<VarId, Place>,
    /// The variables that trigger compiled code, so that even a pulse of them needs the scheduler.
    pub triggers: Vec<VarId>,
    pub queues: BTreeMap<VarId, QueueVars>,
    /// Of `$random` and of `$urandom`. With classes, each thread has a stream of its own instead.
    pub seeds: Option<[Place; 2]>,
}

pub(super) fn word(layout: &Layout, var: VarId) -> u32 {
    layout.offset(var).expect("it is made of bits") as u32
}

/// The first word of a place that [`Vars`] has made.
pub(crate) fn word_of(layout: &Layout, place: &Place) -> u32 {
    word(layout, id(place))
}

fn id(place: &Place) -> VarId {
    let PlaceKind::Var(var) = place.kind else { unreachable!("it was added as a variable") };
    var
}

impl Vars {
    pub(super) fn new(design: &Design, clocks: Vec<VarId>) -> Self {
        let mut vars = Self {
            first: design.vars.len(),
            types: Vec::new(),
            names: Vec::new(),
            suspends: design.routines_reaching(Stmt::is_timing),
            clocks: Vec::new(),
            edges: Vec::new(),
            timetable: Vec::new(),
            frames: IndexMap::default(),
            heeded: BTreeMap::new(),
            triggers: Vec::new(),
            queues: BTreeMap::new(),
            seeds: None,
        };
        vars.edges = clocks.iter().map(|_| ["falls", "rises"].map(|name| vars.add(name, Type::Bits(1)))).collect();
        if clocks.len() > 1 {
            let times = [("last", 64), ("next", 64), ("until", 64)].into_iter();
            let own = clocks.iter().flat_map(|_| [("edge", 64), ("is_due", 1), ("low", 64), ("high", 64)]);
            vars.timetable = times.chain(own).map(|(name, width)| vars.add(name, Type::Bits(width))).collect();
        }
        if design.classes.is_empty() {
            vars.seeds = Some(["seed"; 2].map(|name| vars.add(name, Type::Bits(32))));
        }
        Self { clocks, ..vars }
    }

    pub(super) fn add(&mut self, name: &'static str, ty: Type) -> Place {
        self.types.push(ty.clone());
        self.names.push(name);
        Place::var(VarId((self.first + self.types.len() - 1) as u32), ty)
    }

    pub fn types(&self) -> &[Type] {
        &self.types
    }

    /// The type of a variable, if it is one of these.
    pub fn type_of(&self, var: VarId) -> Option<&Type> {
        self.types.get(var.index().checked_sub(self.first)?)
    }

    pub fn name_of(&self, var: VarId) -> Option<String> {
        var.index().checked_sub(self.first).map(|n| format!("{}#{n}", self.names[n]))
    }

    pub(super) fn can_hold(ty: &Type) -> bool {
        ty.width().is_some_and(|width| width <= MAX_WIDTH)
    }

    pub(super) fn suspends(&self, stmt: &Stmt) -> bool {
        Node::Stmt(stmt).any(&mut |node| match node {
            Node::Stmt(Stmt::Call(call)) => self.suspends[call.callee.index()],
            Node::Stmt(stmt) => stmt.is_timing(),
            _ => false,
        })
    }

    pub(super) fn frame(&mut self, key: FrameKey, locals: &[Type]) -> Frame {
        if !self.frames.contains_key(&key) {
            let vars = locals.iter().map(|ty| Self::can_hold(ty).then(|| id(&self.add("local", ty.clone())))).collect();
            self.frames.insert(key, Frame { number: self.frames.len() as u32, vars });
        }
        self.frames[&key].clone()
    }

    /// Whether a clock fires one of the triggers in this step. Their guards are read by statements added to `first`.
    pub(super) fn fires(&mut self, triggers: &[Trigger], first: &mut Vec<Stmt>) -> Expr {
        let mut fires = Expr::number(1, 0);
        for trigger in triggers {
            let is_its = |clock: &VarId| trigger.value.kind == ExprKind::Var(*clock);
            let Some(clock) = self.clocks.iter().position(is_its) else { continue };
            let [falls, rises] = self.edges[clock].each_ref().map(Place::to_expr);
            let mut edge = match trigger.edge {
                Edge::Fall => falls,
                Edge::Rise => rises,
                Edge::Change => Expr::binary(BinaryOp::Or, falls, rises),
            };
            if let Some(guard) = &trigger.guard {
                let holds = self.add("guard", Type::Bits(1));
                first.push(Stmt::if_else(edge.clone(), vec![Stmt::Assign(holds.clone(), guard.clone())], Vec::new()));
                edge = Expr::binary(BinaryOp::And, edge, holds.to_expr());
            }
            fires = Expr::binary(BinaryOp::Or, fires, edge);
        }
        fires
    }

    /// Adds what stands for the variables that the bench shares with the rest of the run.
    pub(super) fn add_shared(&mut self, design: &Design, netlist: &Netlist, usages: &[Usage]) {
        let outputs = netlist.logic.outputs.iter().map(|output| netlist.owners.of(output.word));
        let written = usages.iter().flat_map(|usage| usage.writes.iter().copied());
        for var in netlist.registers().into_iter().chain(outputs).chain(written) {
            if netlist.watched[var.index()] && !self.heeded.contains_key(&var) {
                let flag = self.add("heeded", Type::Bits(1));
                self.heeded.insert(var, flag);
            }
        }
        self.triggers = netlist.pulses().iter().map(|pulse| netlist.owners.of(pulse.word)).collect();
        self.triggers.extend(&self.clocks);

        // What an effect leaves to be read later must not change meanwhile.
        let read_later = Usage::of(design, netlist.effects().iter().map(|site| Node::Stmt(&site.stmt))).reads;
        for &var in usages.iter().flat_map(|usage| usage.reads.iter().chain(&usage.writes)) {
            if let Type::List(element) = &design.vars[var.index()].ty
                && Self::can_hold(element)
                && !read_later.contains(&var)
                && !self.queues.contains_key(&var)
            {
                let ring = self.add("ring", Type::array(Type::clone(element), QueueWords::CAPACITY));
                let [head, tail, gap, hidden] =
                    ["head", "tail", "gap", "hidden"].map(|it| self.add(it, Type::Bits(64)));
                self.queues.insert(var, QueueVars { ring, head, tail, gap, hidden });
            }
        }
    }

    /// Where they all lie. It has no processes and no strands.
    pub(super) fn words(&self, layout: &Layout) -> Bench {
        let at = |place: &Place| word_of(layout, place);
        let clock = |words: &[Place]| ClockWords {
            edge: at(&words[0]),
            is_due: at(&words[1]),
            durations: [at(&words[2]), at(&words[3])],
        };
        let timetable = self.timetable.split_first_chunk().map(|([last, next, until], clocks)| Timetable {
            last: at(last),
            next: at(next),
            until: at(until),
            clocks: clocks.chunks(4).map(clock).collect(),
        });
        let local = |(n, var): (u32, &Option<VarId>)| {
            var.map(|var| (LocalId(n), self.types[var.index() - self.first].clone(), word(layout, var)))
        };
        let queue = |(&var, it): (&VarId, &QueueVars)| QueueWords {
            var,
            ring: at(&it.ring),
            head: at(&it.head),
            tail: at(&it.tail),
            gap: at(&it.gap),
            hidden: at(&it.hidden),
        };
        Bench {
            words: layout.words(),
            clocks: self.clocks.clone(),
            timetable,
            frames: self.frames.values().map(|frame| (0..).zip(&frame.vars).filter_map(local).collect()).collect(),
            watched: self.heeded.iter().map(|(&var, flag)| (var, at(flag))).collect(),
            queues: self.queues.iter().map(queue).collect(),
            seeds: self.seeds.as_ref().map(|seeds| seeds.each_ref().map(at)),
            ..Bench::default()
        }
    }
}
