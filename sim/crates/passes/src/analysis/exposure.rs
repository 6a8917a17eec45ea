//! Finds the variables that a body may read before it has written them, whose values must last between runs.

use fud3_sim_ir::{
    Argument, BinaryOp, Bits, Expr, ExprKind, Label, Node, Pattern, Place, PlaceKind, Stmt, Type, UnaryOp,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::storage::Storage;
use super::written::{Gain, Mark, Written};

/// Larger variables are tracked only as a whole.
const FINEST: u32 = 4096;

pub struct Exposure {
    tracked: FxHashSet<Storage>,
    written: Written,
    /// The start of each enclosing block, and what all the jumps to its end have written since.
    blocks: FxHashMap<Label, (Mark, Gain)>,
    pub exposed: FxHashSet<Storage>,
}

fn parts(ty: &Type) -> u32 {
    match ty {
        Type::Bits(count) | Type::Logic(count) | Type::Array(_, count) if *count <= FINEST => *count,
        _ => 1,
    }
}

/// The mask of `count` parts from `first`, if the type is tracked in that many.
fn mask(ty: &Type, first: u64, count: u32) -> Option<Bits> {
    let mut mask = Bits::zero(parts(ty));
    let first = u32::try_from(first).ok().filter(|&first| parts(ty) > 1 && first < parts(ty))?;
    mask.set_slice(first, &Bits::ones(count));
    Some(mask)
}

fn position(index: &Expr) -> Option<u64> {
    index.as_bits()?.to_u64()
}

/// The variable and the parts of it that a place is, if they are known and whole.
fn fixed_parts(place: &Place) -> Option<(Storage, Bits)> {
    let (whole, mask) = match &place.kind {
        PlaceKind::Slice(base, first) => (&**base, mask(&base.ty, (*first).into(), place.width())),
        PlaceKind::Element(base, index) => (&**base, position(index).and_then(|at| mask(&base.ty, at, 1))),
        _ => (place, Some(Bits::ones(parts(&place.ty)))),
    };
    Storage::of(Node::Place(whole)).zip(mask)
}

/// Collects the parts of each variable that may be written.
fn collect_touched(node: Node, touched: &mut FxHashMap<Storage, Bits>) {
    if let Node::Place(place) = node
        && let Some((storage, mask)) = fixed_parts(place)
    {
        touched.entry(storage).and_modify(|old| *old = BinaryOp::Or.apply(old, &mask)).or_insert(mask);
    } else {
        node.for_each_child(&mut |child| collect_touched(child, touched));
    }
}

/// Whether the patterns, being plain numbers, name every value.
fn is_full<'p>(width: u32, patterns: impl Iterator<Item = &'p Pattern>) -> bool {
    let values: FxHashSet<_> =
        patterns.filter(|pattern| pattern.care.is_ones()).map(|pattern| &pattern.value).collect();
    width < 32 && values.len() == 1 << width
}

impl Exposure {
    pub fn new(tracked: impl IntoIterator<Item = Storage>) -> Self {
        let written = Written::default();
        Self {
            tracked: tracked.into_iter().collect(),
            written,
            blocks: FxHashMap::default(),
            exposed: FxHashSet::default(),
        }
    }

    pub fn of(tracked: impl IntoIterator<Item = Storage>, body: &[Stmt]) -> FxHashSet<Storage> {
        let mut exposure = Self::new(tracked);
        exposure.body(body);
        exposure.exposed
    }

    /// The same for variables that nothing else writes. The parts that the body leaves alone are then constants.
    pub fn of_own(tracked: impl IntoIterator<Item = Storage>, body: &[Stmt]) -> FxHashSet<Storage> {
        let mut touched = FxHashMap::default();
        body.iter().for_each(|stmt| collect_touched(Node::Stmt(stmt), &mut touched));
        let mut exposure = Self::new(tracked);
        touched.into_iter().for_each(|(storage, mask)| exposure.written.add(storage, UnaryOp::Not.apply(&mask)));
        exposure.body(body);
        exposure.exposed
    }

    pub fn body(&mut self, body: &[Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Assign(place, value) => {
                self.expr(value);
                self.write(place);
            }
            Stmt::If { arms, otherwise } => {
                let mut gain = Gain::NEVER;
                for (condition, body) in arms {
                    self.expr(condition);
                    gain = gain.meet(self.maybe(|this| this.body(body)));
                }
                gain = gain.meet(self.maybe(|this| this.body(otherwise)));
                self.written.apply(gain);
            }
            Stmt::Case { subject, arms, otherwise } => {
                self.expr(subject);
                let has_rest = !is_full(subject.width(), arms.iter().flat_map(|(patterns, _)| patterns));
                let bodies = arms.iter().map(|(_, body)| body).chain(has_rest.then_some(otherwise));
                let gain = bodies.fold(Gain::NEVER, |gain, body| gain.meet(self.maybe(|this| this.body(body))));
                self.written.apply(gain);
            }
            Stmt::While { condition, body, .. } => {
                self.expr(condition);
                // The second round sees what a wait in the first has lost.
                if body.iter().any(|stmt| Node::Stmt(stmt).any(&mut suspends)) {
                    self.written.forget();
                    self.expr(condition);
                }
                self.maybe(|this| this.body(body));
            }
            Stmt::Block(label, body) => self.block(*label, body),
            Stmt::Exit(label) => {
                if let Some((start, earlier)) = self.blocks.remove(label) {
                    self.blocks.insert(*label, (start, earlier.meet(self.written.gain_since(start))));
                }
                self.written.end_path();
            }
            Stmt::Eval(value) => self.expr(value),
            Stmt::NonBlocking { place, value, delay } => {
                self.expose(Node::Place(place), true);
                [value].into_iter().chain(delay.as_deref()).for_each(|value| self.expr(value));
            }
            // The rest wait, or leave work for the scheduler to do later.
            _ => {
                self.expose(Node::Stmt(stmt), false);
                self.written.forget();
            }
        }
    }

    /// Counts every variable in a node as exposed. The indices of a place are only read, if `now`.
    fn expose(&mut self, node: Node, now: bool) {
        match node {
            Node::Expr(index) if now => self.expr(index),
            _ => {
                self.exposed.extend(Storage::of(node).filter(|storage| self.tracked.contains(storage)));
                node.for_each_child(&mut |child| self.expose(child, now));
            }
        }
    }

    fn block(&mut self, label: Label, body: &[Stmt]) {
        self.blocks.insert(label, (self.written.mark(), Gain::NEVER));
        let at_end = self.maybe(|this| this.body(body));
        let at_exits = self.blocks.remove(&label).map_or(Gain::NEVER, |(_, gain)| gain);
        // A block that is disabled may end anywhere.
        let disables = |node| matches!(node, Node::Stmt(Stmt::Disable(_))) || suspends(node);
        if !body.iter().any(|stmt| Node::Stmt(stmt).any(&mut { disables })) {
            self.written.apply(at_end.meet(at_exits));
        }
    }

    /// Follows a path that may not be taken, and gives what it would add.
    fn maybe(&mut self, path: impl FnOnce(&mut Self)) -> Gain {
        let start = self.written.mark();
        path(self);
        let gain = self.written.gain_since(start);
        self.written.undo(start);
        gain
    }

    pub fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Var(_) | ExprKind::Local(_) => self.read(expr, None),
            ExprKind::Slice(base, first) if Storage::of(Node::Expr(base)).is_some() => {
                self.read(base, mask(&base.ty, (*first).into(), expr.width()));
            }
            ExprKind::Element(base, index) if Storage::of(Node::Expr(base)).is_some() => {
                self.expr(index);
                self.read(base, position(index).and_then(|at| mask(&base.ty, at, 1)));
            }
            ExprKind::After(body, value) => {
                self.body(body);
                self.expr(value);
            }
            ExprKind::Choose(arms, otherwise) => {
                for value in arms.iter().flat_map(|(condition, value)| [condition, value]).chain([&**otherwise]) {
                    self.maybe(|this| this.expr(value));
                }
            }
            ExprKind::Call(call) => self.arguments(&call.arguments),
            ExprKind::Builtin(call) if call.callee.watches_arguments() => self.expose(Node::Expr(expr), false),
            ExprKind::Builtin(call) => self.arguments(&call.arguments),
            _ => Node::Expr(expr).for_each_child(&mut |child| {
                if let Node::Expr(child) = child {
                    self.expr(child);
                }
            }),
        }
    }

    fn arguments(&mut self, arguments: &[Argument]) {
        for argument in arguments {
            match argument {
                Argument::In(value) => self.expr(value),
                Argument::InOut(place) | Argument::Ref(place) => self.expr(&place.to_expr()),
                Argument::Out(_) => {}
            }
        }
        for argument in arguments {
            if let Argument::Out(place) = argument {
                self.write(place);
            }
        }
    }

    /// A read of some parts of a whole variable, or of all.
    fn read(&mut self, whole: &Expr, wanted: Option<Bits>) {
        let Some(storage) = Storage::of(Node::Expr(whole)).filter(|storage| self.tracked.contains(storage)) else {
            return;
        };
        if !self.written.covers(storage, wanted.as_ref()) {
            self.exposed.insert(storage);
        }
    }

    pub fn write(&mut self, place: &Place) {
        if let PlaceKind::Concat(parts) = &place.kind {
            return parts.iter().for_each(|part| self.write(part));
        }
        self.indices(place);
        if let Some((storage, mask)) = fixed_parts(place)
            && self.tracked.contains(&storage)
        {
            self.written.add(storage, mask);
        }
    }

    fn indices(&mut self, place: &Place) {
        Node::Place(place).for_each_child(&mut |child| match child {
            Node::Place(base) => self.indices(base),
            Node::Expr(index) => self.expr(index),
            Node::Stmt(_) => {}
        });
    }
}

fn suspends(node: Node) -> bool {
    matches!(
        node,
        Node::Stmt(Stmt::Call(_) | Stmt::Delay(_) | Stmt::Await(_) | Stmt::Wait(_) | Stmt::Fork(..) | Stmt::WaitFork)
    )
}
