//! Goes through one process with the present values, to find what makes a bit that it writes X or Z.

use fud3_sim_ir::{
    BinaryOp, Design, Expr, ExprKind, Label, LocalId, Logic, Node, NodeMut, Place, PlaceKind, Stmt, Type, UnaryOp,
    Usage, Value, VarId,
};

/// How many statements of one process are followed.
const MAX_STEPS: u32 = 20_000;

/// One bit of a vector, or of an element of an array.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Bit {
    pub var: VarId,
    pub index: Vec<usize>,
    pub at: u32,
}

pub(super) enum Cause {
    /// The process passes on what it read there.
    Read(Bit),
    /// The process makes it, for this reason.
    Made(&'static str),
}

/// Gives the present value of a variable, or of an element of one.
pub(super) type Peek<'a> = &'a mut dyn FnMut(VarId, &[usize]) -> Option<Value>;

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Var(VarId),
    Local(LocalId),
}

type Vector = (Home, Vec<usize>);

struct Write<'a> {
    vector: Vector,
    offset: i64,
    value: Logic,
    /// What was assigned, and the bit of it at which `value` starts.
    source: (&'a Expr, u32),
    is_blocking: bool,
}

/// Why a list of statements was not followed to its end.
enum Leave {
    Block(Label),
    Lost,
}

/// Where a method takes `now`, it sees only that many of the writes.
pub(super) struct Replay<'a> {
    design: &'a Design,
    peek: Peek<'a>,
    writes: Vec<Write<'a>>,
    steps: u32,
}

impl<'a> Replay<'a> {
    pub fn new(design: &'a Design, peek: Peek<'a>) -> Self {
        Self { design, peek, writes: Vec::new(), steps: 0 }
    }

    /// Gives nothing if the statements would not make that bit unknown just now.
    pub fn cause_in(mut self, body: &'a [Stmt], bit: &Bit) -> Option<Cause> {
        let _ = self.run(body);
        let vector = (Home::Var(bit.var), bit.index.clone());
        let last = self.writes.iter().rposition(|write| write.covers(&vector, bit.at))?;
        let write = &self.writes[last];
        is_unknown(&write.value, (i64::from(bit.at) - write.offset) as u32).then(|| self.blame_write(last, bit.at))
    }

    /// For the lowest bit of an expression that is unknown, if any is.
    pub fn cause_of(&mut self, expr: &Expr, now: usize) -> Option<Cause> {
        let value = self.logic(expr, now)?;
        let at = (0..value.width()).find(|&at| is_unknown(&value, at))?;
        Some(self.blame(expr, at, now))
    }

    fn run(&mut self, body: &'a [Stmt]) -> Result<(), Leave> {
        body.iter().try_for_each(|stmt| self.step(stmt))
    }

    fn step(&mut self, stmt: &'a Stmt) -> Result<(), Leave> {
        self.steps += 1;
        match stmt {
            _ if self.steps > MAX_STEPS => return Err(Leave::Lost),
            Stmt::Assign(place, value) => self.assign(place, value, true),
            Stmt::NonBlocking { place, value, .. } | Stmt::Inertial { place, value, .. } => {
                self.assign(place, value, false);
            }
            Stmt::If { arms, otherwise } => {
                for (condition, body) in arms {
                    if self.holds(condition)? {
                        return self.run(body);
                    }
                }
                return self.run(otherwise);
            }
            Stmt::Case { subject, arms, otherwise } => {
                let subject = self.logic(subject, self.writes.len()).ok_or(Leave::Lost)?;
                let arm = arms.iter().find(|(patterns, _)| patterns.iter().any(|pattern| pattern.matches(&subject)));
                return self.run(arm.map_or(otherwise, |(_, body)| body));
            }
            Stmt::While { condition, body, .. } => {
                while self.holds(condition)? {
                    self.steps += 1;
                    self.run(body)?;
                }
            }
            Stmt::Block(label, body) => match self.run(body) {
                Err(Leave::Block(left)) if left == *label => {}
                other => return other,
            },
            Stmt::Exit(label) => return Err(Leave::Block(*label)),
            _ => {}
        }
        Ok(())
    }

    fn holds(&mut self, condition: &Expr) -> Result<bool, Leave> {
        let value = self.logic(condition, self.writes.len()).filter(|_| self.steps <= MAX_STEPS);
        Ok(value.ok_or(Leave::Lost)?.truth() == Some(true))
    }

    fn assign(&mut self, place: &Place, source: &'a Expr, is_blocking: bool) {
        let now = self.writes.len();
        let Some(width) = source.ty.width() else { return };
        let value = self.logic(source, now).unwrap_or_else(|| Logic::x(width));
        let parts = if let PlaceKind::Concat(parts) = &place.kind { &parts[..] } else { std::slice::from_ref(place) };
        let mut low = 0;
        for part in parts.iter().rev() {
            if let Some((vector, offset)) = self.locate(&part.to_expr(), now) {
                let value = value.select(low.into(), part.width());
                self.writes.push(Write { vector, offset, value, source: (source, low), is_blocking });
            }
            low += part.width();
        }
    }

    /// The vector that an expression names some bits of, and the first of them.
    fn locate(&mut self, expr: &Expr, now: usize) -> Option<(Vector, i64)> {
        match &expr.kind {
            ExprKind::Var(var) => Some(((Home::Var(*var), Vec::new()), 0)),
            ExprKind::Local(local) => Some(((Home::Local(*local), Vec::new()), 0)),
            ExprKind::Element(array, index) if let Type::Array(_, length) = array.ty => {
                let index = self.logic(index, now)?.to_i64(false).filter(|&index| index < length.into())?;
                let (mut vector, _) = self.locate(array, now)?;
                vector.1.push(index as usize);
                Some((vector, 0))
            }
            ExprKind::Slice(base, offset) => self.locate(base, now).map(|(it, low)| (it, low + i64::from(*offset))),
            ExprKind::Select(base, offset) => {
                let offset = self.logic(offset, now)?.to_i64(true)?;
                self.locate(base, now).map(|(it, low)| (it, low.saturating_add(offset)))
            }
            _ => None,
        }
    }

    fn read(&mut self, expr: &Expr, now: usize) -> Option<Value> {
        let Some((vector, _)) = self.locate(expr, now) else { return Some(Value::zero(&expr.ty)) };
        let stored = match vector.0 {
            Home::Var(var) => (self.peek)(var, &vector.1)?,
            Home::Local(_) => Value::zero(&expr.ty),
        };
        let Some(mut value) = stored.to_logic() else { return Some(stored) };
        for write in self.writes[..now].iter().filter(|write| write.is_blocking && write.vector == vector) {
            value.set(write.offset, &write.value);
        }
        Some(Value::Logic(value).with_states_of(&expr.ty))
    }

    /// Gives nothing for what cannot be evaluated again without harm.
    fn logic(&mut self, expr: &Expr, now: usize) -> Option<Logic> {
        let mut expr = expr.clone();
        let mut is_readable = true;
        NodeMut::Expr(&mut expr).rewrite(&mut |node| {
            let NodeMut::Expr(read) = node else { return };
            let is_read = match &read.kind {
                ExprKind::Element(array, _) => matches!(array.ty, Type::Array(..)),
                kind => matches!(kind, ExprKind::Var(_) | ExprKind::Local(_)),
            };
            is_readable &= !matches!(read.kind, ExprKind::After(..) | ExprKind::Member(_));
            if is_read && !matches!(read.ty, Type::Array(..)) {
                self.read(read, now).map_or_else(|| is_readable = false, |value| read.kind = ExprKind::Const(value));
            }
        });
        if !is_readable || !is_closed(self.design, &expr) {
            return None;
        }
        fud3_sim_runtime::evaluate_constant(&expr, &[], &self.design.routines).ok()?.to_logic()
    }

    fn blame_write(&mut self, write: usize, at: u32) -> Cause {
        let Write { offset, source: (expr, low), .. } = self.writes[write];
        self.blame(expr, low + (i64::from(at) - offset) as u32, write)
    }

    fn blame(&mut self, expr: &Expr, at: u32, now: usize) -> Cause {
        use BinaryOp::{And, Or, Xor};
        match &expr.kind {
            ExprKind::Const(Value::Logic(logic)) if logic.digit(at) == 'z' => Cause::Made("it is assigned z"),
            ExprKind::Const(_) => Cause::Made("it is assigned x"),
            _ if is_unpacked_part(expr) => Cause::Made("it comes from a queue or an unpacked struct"),
            ExprKind::Var(_) | ExprKind::Local(_) | ExprKind::Element(..) => self.blame_read(expr, at, now),
            ExprKind::Slice(base, offset) => self.blame(base, at + offset, now),
            ExprKind::Select(base, offset) => match self.logic(offset, now).and_then(|offset| offset.to_i64(true)) {
                Some(low) if (0..base.width().into()).contains(&low.saturating_add(at.into())) => {
                    self.blame(base, (low + i64::from(at)) as u32, now)
                }
                _ => self.cause_of(offset, now).unwrap_or(Cause::Made("a select is out of range")),
            },
            ExprKind::Concat(parts) => {
                let mut at = at;
                for part in parts.iter().rev() {
                    match at.checked_sub(part.width()) {
                        Some(rest) => at = rest,
                        None => return self.blame(part, at, now),
                    }
                }
                unreachable!("a concatenation is as wide as its parts")
            }
            ExprKind::Repeat(part) => self.blame(part, at % part.width(), now),
            ExprKind::ZeroExtend(a) | ExprKind::SignExtend(a) | ExprKind::Unary(UnaryOp::Not, a) => {
                self.blame(a, at.min(a.width() - 1), now)
            }
            ExprKind::Binary(And | Or | Xor, a, b) => {
                let is_left = self.logic(a, now).is_none_or(|a| is_unknown(&a, at));
                self.blame(if is_left { a } else { b }, at, now)
            }
            ExprKind::Resolve(_, a, b) => match [a, b].map(|driver| self.logic(driver, now).map(|it| it.digit(at))) {
                [Some('z'), Some('z')] => Cause::Made("every driver is off"),
                [Some('x') | None, _] => self.blame(a, at, now),
                [_, Some('x') | None] => self.blame(b, at, now),
                _ => Cause::Made("its drivers disagree"),
            },
            ExprKind::Choose(arms, last) => {
                for (condition, arm) in arms {
                    match self.logic(condition, now).and_then(|condition| condition.truth()) {
                        Some(true) => return self.blame(arm, at, now),
                        Some(false) => {}
                        None => return self.blame(condition, 0, now),
                    }
                }
                self.blame(last, at, now)
            }
            ExprKind::Binary(op, ..) if op.is_division() => self.blame_operand(expr, now, "it divides by zero"),
            ExprKind::Builtin(_) | ExprKind::Call(_) => self.blame_operand(expr, now, "a call gives it"),
            _ => self.blame_operand(expr, now, "an operator gives it"),
        }
    }

    fn blame_read(&mut self, expr: &Expr, at: u32, now: usize) -> Cause {
        let Some((vector, _)) = self.locate(expr, now) else {
            return self.blame_operand(expr, now, "an index is out of range");
        };
        match (self.writes[..now].iter().rposition(|write| write.is_blocking && write.covers(&vector, at)), vector) {
            (Some(write), _) => self.blame_write(write, at),
            (None, (Home::Var(var), index)) => Cause::Read(Bit { var, index, at }),
            (None, (Home::Local(_), _)) => Cause::Made("a variable of the block is read before it is assigned"),
        }
    }

    fn blame_operand(&mut self, expr: &Expr, now: usize, otherwise: &'static str) -> Cause {
        let mut cause = None;
        Node::Expr(expr).for_each_child(&mut |child| {
            if let (Node::Expr(operand), None) = (child, &cause) {
                cause = self.cause_of(operand, now);
            }
        });
        cause.unwrap_or(Cause::Made(otherwise))
    }
}

impl Write<'_> {
    fn covers(&self, vector: &Vector, at: u32) -> bool {
        self.vector == *vector && (0..self.value.width().into()).contains(&i64::from(at).saturating_sub(self.offset))
    }
}

/// The trail follows only vectors and the words of memories.
pub(super) fn is_unpacked_part(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Element(base, _) => !matches!(base.ty, Type::Array(..)) || is_unpacked_part(base),
        kind => matches!(kind, ExprKind::Field(..)),
    }
}

pub(super) fn is_unknown(value: &Logic, at: u32) -> bool {
    matches!(value.digit(at), 'x' | 'z')
}

/// Whether it reaches nothing outside itself, even through the functions that it calls.
fn is_closed(design: &Design, expr: &Expr) -> bool {
    let usage = Usage::of(design, [Node::Expr(expr)]);
    let mut is_closed = usage.reads.is_empty() && usage.writes.is_empty();
    let mut visit = |node: Node<'_>| match node {
        Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) => is_closed &= call.callee.is_pure(),
        Node::Expr(Expr { kind: ExprKind::Member(_), .. }) => is_closed = false,
        _ => {}
    };
    Node::Expr(expr).walk(&mut visit);
    usage.routines.iter().for_each(|routine| fud3_sim_ir::walk(&design.routines[routine.index()].body, &mut visit));
    is_closed && !Node::Expr(expr).any(&mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Local(_), .. })))
}
