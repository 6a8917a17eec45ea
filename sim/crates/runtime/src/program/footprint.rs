//! The bits that a combinational process writes, and those that it may read before it has written them.

use fud3_sim_ir::{
    Argument, Design, Expr, ExprKind, Label, Node, Place, PlaceKind, RoutineId, Stmt, Trigger, Type, Usage, VarId,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Some bits of a variable, counted from the start of its first word in the layout. In four states, those of the
/// first plane stand for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Region {
    pub var: VarId,
    pub start: u64,
    pub end: u64,
}

/// What an expression or a place names: exactly this region, or some part of it.
#[derive(Clone, Copy)]
struct Named {
    region: Region,
    exact: bool,
}

/// Finds the footprint of one process after another.
pub(super) struct Footprints<'a> {
    design: &'a Design,
    pub reads: Vec<Region>,
    pub writes: Vec<Region>,
    /// What every path to the present statement has written, in order.
    certain: Vec<Region>,
    /// The same, by variable.
    certain_bits: FxHashMap<VarId, SmallVec<[(u64, u64); 2]>>,
    /// The open blocks that something has left early.
    exits: Vec<Label>,
    routines: FxHashMap<RoutineId, Usage>,
}

impl<'a> Footprints<'a> {
    pub fn new(design: &'a Design) -> Self {
        Self {
            design,
            reads: Vec::new(),
            writes: Vec::new(),
            certain: Vec::new(),
            certain_bits: FxHashMap::default(),
            exits: Vec::new(),
            routines: FxHashMap::default(),
        }
    }

    /// Leaves the result in `reads` and `writes`.
    pub fn find(&mut self, body: &[Stmt]) {
        self.reads.clear();
        self.writes.clear();
        self.exits.clear();
        match body {
            [Stmt::Assign(place, value)] => {
                self.expr(value);
                self.write(place, false);
            }
            _ => self.body(body),
        }
        self.forget(0);
        merge(&mut self.reads);
        merge(&mut self.writes);
    }

    /// Replaces the `reads` by those of a sensitivity list.
    pub fn read_only(&mut self, list: &[Trigger]) {
        self.reads.clear();
        list.iter().for_each(|trigger| self.expr(&trigger.value));
        merge(&mut self.reads);
    }

    fn body(&mut self, body: &[Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let mark = self.certain.len();
        match stmt {
            Stmt::Assign(place, value) => {
                self.expr(value);
                self.write(place, true);
            }
            Stmt::If { arms, otherwise } => {
                self.branches(arms.iter().map(|(condition, body)| (Some(condition), body)), otherwise);
            }
            Stmt::Case { subject, arms, otherwise } => {
                self.expr(subject);
                self.branches(arms.iter().map(|(_, body)| (None, body)), otherwise);
            }
            Stmt::Block(label, body) => {
                self.body(body);
                if self.exits.contains(label) {
                    self.exits.retain(|exit| exit != label);
                    self.forget(mark);
                }
            }
            Stmt::Exit(label) | Stmt::Disable(label) => self.exits.push(*label),
            Stmt::Call(call) | Stmt::Spawn(call) => self.call(Some(call.callee), &call.arguments),
            _ => {
                self.children(Node::Stmt(stmt));
                self.forget(mark);
            }
        }
    }

    /// Afterwards, only what every branch has written is certain.
    fn branches<'s>(&mut self, arms: impl Iterator<Item = (Option<&'s Expr>, &'s Vec<Stmt>)>, otherwise: &[Stmt]) {
        let mark = self.certain.len();
        self.body(otherwise);
        let mut common = self.certain[mark..].to_vec();
        self.forget(mark);
        for (condition, body) in arms {
            condition.inspect(|condition| self.expr(condition));
            self.body(body);
            common.retain(|&region| self.is_certain(region));
            self.forget(mark);
        }
        common.into_iter().for_each(|region| self.make_certain(region));
    }

    fn children(&mut self, node: Node<'_>) {
        node.for_each_child(&mut |child| match child {
            Node::Stmt(stmt) => self.stmt(stmt),
            Node::Expr(expr) => self.expr(expr),
            Node::Place(place) => self.write(place, false),
        });
    }

    fn expr(&mut self, expr: &Expr) {
        if let Some(named) = self.name_expr(expr) {
            self.read(named.region);
        }
    }

    /// Notes all that the expression reads, but for the part of a variable that it names.
    fn name_expr(&mut self, expr: &Expr) -> Option<Named> {
        match &expr.kind {
            ExprKind::Var(var) => return Some(whole(*var, &expr.ty)),
            ExprKind::Slice(base, offset) => return Some(self.name_expr(base)?.bits(Some((*offset).into()), &expr.ty)),
            ExprKind::Field(base, _) => return Some(self.name_expr(base)?.blurred()),
            ExprKind::Select(base, offset) => {
                self.expr(offset);
                return Some(self.name_expr(base)?.bits(constant_offset(offset), &expr.ty));
            }
            ExprKind::Element(base, index) => {
                self.expr(index);
                return Some(self.name_expr(base)?.element(index, &expr.ty));
            }
            ExprKind::Member(member) => {
                self.expr(&member.object);
                return Some(whole(member.changes, &Type::INT).blurred());
            }
            ExprKind::Const(_) => {}
            ExprKind::Call(call) => self.call(Some(call.callee), &call.arguments),
            ExprKind::Builtin(call) => self.call(None, &call.arguments),
            ExprKind::Choose(..) => {
                let mark = self.certain.len();
                self.children(Node::Expr(expr));
                self.forget(mark);
            }
            _ => self.children(Node::Expr(expr)),
        }
        None
    }

    fn name_place(&mut self, place: &Place) -> Option<Named> {
        match &place.kind {
            PlaceKind::Var(var) => Some(whole(*var, &place.ty)),
            PlaceKind::Local(_) => None,
            PlaceKind::Member(member) => {
                self.expr(&member.object);
                Some(whole(member.changes, &Type::INT).blurred())
            }
            PlaceKind::Choose(..) => {
                self.children(Node::Place(place));
                None
            }
            PlaceKind::Slice(base, offset) => Some(self.name_place(base)?.bits(Some((*offset).into()), &place.ty)),
            PlaceKind::Field(base, _) => Some(self.name_place(base)?.blurred()),
            PlaceKind::Select(base, offset) => {
                self.expr(offset);
                Some(self.name_place(base)?.bits(constant_offset(offset), &place.ty))
            }
            PlaceKind::Element(base, index) => {
                self.expr(index);
                Some(self.name_place(base)?.element(index, &place.ty))
            }
            PlaceKind::Concat(parts) => {
                parts.iter().for_each(|part| self.write(part, false));
                None
            }
        }
    }

    fn write(&mut self, place: &Place, certain: bool) {
        if let PlaceKind::Concat(parts) = &place.kind {
            parts.iter().for_each(|part| self.write(part, certain));
        } else if let Some(Named { region, exact }) = self.name_place(place) {
            self.writes.push(region);
            if certain && exact {
                self.make_certain(region);
            }
        }
    }

    fn read(&mut self, region: Region) {
        if !self.is_certain(region) {
            self.reads.push(region);
        }
    }

    fn call(&mut self, routine: Option<RoutineId>, arguments: &[Argument]) {
        for argument in arguments {
            match argument {
                Argument::In(value) => self.expr(value),
                Argument::InOut(place) | Argument::Ref(place) if routine.is_some() => self.expr(&place.to_expr()),
                _ => {}
            }
        }
        if let Some(routine) = routine {
            self.routine(routine);
        }
        for argument in arguments {
            match argument {
                Argument::In(_) => {}
                Argument::Out(place) | Argument::InOut(place) => self.write(place, true),
                Argument::Ref(place) => self.write(place, false),
            }
        }
    }

    /// What a routine writes is its own scratch space, which all of its callers share.
    fn routine(&mut self, routine: RoutineId) {
        let design = self.design;
        let usage = self.routines.remove(&routine);
        let usage =
            usage.unwrap_or_else(|| Usage::of(design, design.routines[routine.index()].body.iter().map(Node::Stmt)));
        let region = |var: &VarId| whole(*var, &design.vars[var.index()].ty).region;
        for var in usage.reads.iter().filter(|var| usage.writes.binary_search(var).is_err()) {
            self.read(region(var));
        }
        self.writes.extend(usage.writes.iter().map(region));
        self.routines.insert(routine, usage);
    }

    fn is_certain(&self, region: Region) -> bool {
        let Some(known) = self.certain_bits.get(&region.var) else { return false };
        let mut next = region.start;
        while next < region.end {
            match known.iter().find(|(start, end)| (*start..*end).contains(&next)) {
                Some((_, end)) => next = *end,
                None => return false,
            }
        }
        true
    }

    fn make_certain(&mut self, region: Region) {
        self.certain.push(region);
        self.certain_bits.entry(region.var).or_default().push((region.start, region.end));
    }

    fn forget(&mut self, mark: usize) {
        for region in self.certain.drain(mark..) {
            self.certain_bits.entry(region.var).or_default().pop();
        }
    }
}

impl Named {
    fn blurred(self) -> Self {
        Self { exact: false, ..self }
    }

    fn bits(self, offset: Option<u64>, ty: &Type) -> Self {
        self.part(offset, size(ty))
    }

    fn element(self, index: &Expr, ty: &Type) -> Self {
        let stride = ty.words().map(|words| words as u64 * 64);
        let offset = || index.as_bits()?.to_u64()?.checked_mul(stride?);
        self.part(offset(), size(ty))
    }

    fn part(self, offset: Option<u64>, size: u64) -> Self {
        let Region { var, start, end } = self.region;
        match offset {
            Some(offset) if self.exact && end != OPAQUE && offset.saturating_add(size) <= end - start => {
                Self { region: Region { var, start: start + offset, end: start + offset + size }, exact: true }
            }
            _ => self.blurred(),
        }
    }
}

/// The size of a variable outside the layout, whose parts are not told apart.
const OPAQUE: u64 = u64::MAX;

fn size(ty: &Type) -> u64 {
    match ty {
        Type::Bits(width) | Type::Logic(width) => (*width).into(),
        _ => ty.words().map_or(OPAQUE, |words| words as u64 * 64),
    }
}

fn whole(var: VarId, ty: &Type) -> Named {
    Named { region: Region { var, start: 0, end: size(ty) }, exact: true }
}

fn constant_offset(offset: &Expr) -> Option<u64> {
    offset.as_bits()?.to_i64()?.try_into().ok()
}

/// Sorts the regions, and joins those that touch.
fn merge(regions: &mut Vec<Region>) {
    regions.sort_unstable();
    regions.dedup_by(|next, kept| {
        let touches = next.var == kept.var && next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}
