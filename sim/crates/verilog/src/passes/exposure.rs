//! Finds the variables that a body may read before it has written them, whose values must last between runs.

use fud3_sim_ir::{
    Argument, BinaryOp, Bits, Expr, ExprKind, Label, LocalId, Node, Pattern, Place, PlaceKind, Stmt, Type, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Storage {
    Var(VarId),
    Local(LocalId),
}

impl Storage {
    /// What a node is, if it is a whole variable.
    pub fn of(node: Node) -> Option<Self> {
        match node {
            Node::Expr(Expr { kind: ExprKind::Var(var), .. })
            | Node::Place(Place { kind: PlaceKind::Var(var), .. }) => Some(Self::Var(*var)),
            Node::Expr(Expr { kind: ExprKind::Local(local), .. })
            | Node::Place(Place { kind: PlaceKind::Local(local), .. }) => Some(Self::Local(*local)),
            _ => None,
        }
    }
}

/// The bits of each vector, or the elements of each small array, that every path so far has written. `None` where
/// no path leads.
type Written = Option<FxHashMap<Storage, Bits>>;

/// Larger variables are tracked only as a whole.
const FINEST: u32 = 4096;

pub(super) struct Exposure {
    tracked: FxHashSet<Storage>,
    written: Written,
    /// What had been written at the jumps to each label.
    exits: FxHashMap<Label, Written>,
    pub exposed: FxHashSet<Storage>,
}

fn parts(ty: &Type) -> u32 {
    match ty {
        Type::Bits(count) | Type::Array(_, count) if *count <= FINEST => *count,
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

fn meet(a: Written, b: Written) -> Written {
    let (Some(mut a), Some(b)) = (a.clone(), &b) else { return a.or(b) };
    a.retain(|storage, mask| b.get(storage).map(|other| *mask = BinaryOp::And.apply(mask, other)).is_some());
    Some(a)
}

/// Whether the patterns, being plain numbers, name every value.
fn is_full<'p>(width: u32, patterns: impl Iterator<Item = &'p Pattern>) -> bool {
    let values: FxHashSet<_> =
        patterns.filter(|pattern| pattern.care.is_ones()).map(|pattern| &pattern.value).collect();
    width < 32 && values.len() == 1 << width
}

impl Exposure {
    pub fn new(tracked: impl IntoIterator<Item = Storage>) -> Self {
        let written = Some(FxHashMap::default());
        Self {
            tracked: tracked.into_iter().collect(),
            written,
            exits: FxHashMap::default(),
            exposed: FxHashSet::default(),
        }
    }

    pub fn of(tracked: impl IntoIterator<Item = Storage>, body: &[Stmt]) -> FxHashSet<Storage> {
        let mut exposure = Self::new(tracked);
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
                let mut after = None;
                for (condition, body) in arms {
                    self.expr(condition);
                    after = meet(after, self.maybe(|this| this.body(body)));
                }
                self.body(otherwise);
                self.written = meet(after, self.written.take());
            }
            Stmt::Case { subject, arms, otherwise } => {
                self.expr(subject);
                let mut after =
                    arms.iter().fold(None, |after, (_, body)| meet(after, self.maybe(|this| this.body(body))));
                if !is_full(subject.width(), arms.iter().flat_map(|(patterns, _)| patterns)) {
                    after = meet(after, self.maybe(|this| this.body(otherwise)));
                }
                self.written = after;
            }
            Stmt::While { condition, body, .. } => {
                self.expr(condition);
                // The second round sees what a wait in the first has lost.
                if body.iter().any(|stmt| Node::Stmt(stmt).any(&mut suspends)) {
                    self.forget();
                    self.expr(condition);
                }
                self.maybe(|this| this.body(body));
            }
            Stmt::Block(label, body) => {
                let start = self.written.clone();
                self.body(body);
                let is_disabled = body
                    .iter()
                    .any(|stmt| Node::Stmt(stmt).any(&mut |node| matches!(node, Node::Stmt(Stmt::Disable(_)))));
                let jumped = meet(self.exits.remove(label).flatten(), start.filter(|_| is_disabled));
                self.written = meet(jumped, self.written.take());
            }
            Stmt::Exit(label) => {
                let earlier = self.exits.remove(label).flatten();
                self.exits.insert(*label, meet(earlier, self.written.take()));
            }
            Stmt::Eval(value) => self.expr(value),
            Stmt::NonBlocking { place, value, delay } => {
                self.expose(Node::Place(place), true);
                [value].into_iter().chain(delay.as_deref()).for_each(|value| self.expr(value));
            }
            // The rest wait, or leave work for the scheduler to do later.
            _ => {
                self.expose(Node::Stmt(stmt), false);
                self.forget();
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

    fn forget(&mut self) {
        self.written.iter_mut().for_each(FxHashMap::clear);
    }

    /// Follows a path that may not be taken, and gives what is written at its end.
    fn maybe(&mut self, path: impl FnOnce(&mut Self)) -> Written {
        let before = self.written.clone();
        path(self);
        std::mem::replace(&mut self.written, before)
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
        let covers = |written: &Bits| match &wanted {
            Some(wanted) => BinaryOp::And.apply(written, wanted) == *wanted,
            None => written.is_ones(),
        };
        if self.written.as_ref().is_some_and(|written| !written.get(&storage).is_some_and(covers)) {
            self.exposed.insert(storage);
        }
    }

    pub fn write(&mut self, place: &Place) {
        let (whole, mask) = match &place.kind {
            PlaceKind::Concat(parts) => return parts.iter().for_each(|part| self.write(part)),
            PlaceKind::Slice(base, first) => (&**base, mask(&base.ty, (*first).into(), place.width())),
            PlaceKind::Element(base, index) => (&**base, position(index).and_then(|at| mask(&base.ty, at, 1))),
            _ => (place, Some(Bits::ones(parts(&place.ty)))),
        };
        self.indices(place);
        if let (Some(storage), Some(mask), Some(written)) = (Storage::of(Node::Place(whole)), mask, &mut self.written)
            && self.tracked.contains(&storage)
        {
            written.entry(storage).and_modify(|old| *old = BinaryOp::Or.apply(old, &mask)).or_insert(mask);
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

/// Puts one variable in the place of another, wherever `replacement` gives one.
pub(super) fn substitute(body: &mut [Stmt], replacement: impl Fn(Storage) -> Option<Storage>) {
    use fud3_sim_ir::NodeMut;
    let mut replace = |node: NodeMut<'_>| match node {
        NodeMut::Expr(expr) => match Storage::of(Node::Expr(expr)).and_then(&replacement) {
            Some(Storage::Var(var)) => expr.kind = ExprKind::Var(var),
            Some(Storage::Local(local)) => expr.kind = ExprKind::Local(local),
            None => {}
        },
        NodeMut::Place(place) => match Storage::of(Node::Place(place)).and_then(&replacement) {
            Some(Storage::Var(var)) => place.kind = PlaceKind::Var(var),
            Some(Storage::Local(local)) => place.kind = PlaceKind::Local(local),
            None => {}
        },
        NodeMut::Stmt(_) => {}
    };
    body.iter_mut().for_each(|stmt| NodeMut::Stmt(stmt).rewrite(&mut replace));
}
