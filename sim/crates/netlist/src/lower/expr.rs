//! Expressions.

use fud3_sim_ir::{Argument, BinaryOp, Builtin, Call, Expr, ExprKind, LocalId, RoutineId, Type, UnaryOp, Value};

use super::place::{NOT_BITS, shape};
use super::queue::is_queue_call;
use super::random::is_random;
use super::{Lower, Lowering};
use crate::graph::{NodeId, Operands, Words, deep};
use crate::kernel::Timing;
use crate::refusal::Refusal;

pub(super) const TOO_WIDE: Refusal = Refusal::Other("divides, raises, multiplies or shifts a value that is too wide");

impl Lowering<'_, '_> {
    pub(super) fn condition(&mut self, expr: &Expr) -> Lower<NodeId> {
        Ok(self.value(expr)?[0])
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Lower<Words> {
        if let ExprKind::Element(list, index) = &expr.kind
            && let Some(queue) = self.queue_of(list)
        {
            return self.queue_element(queue, index);
        }
        deep(|| match self.address(expr)? {
            Some(address) => self.load(address, &expr.ty),
            None => self.compute(expr),
        })
    }

    fn compute(&mut self, expr: &Expr) -> Lower<Words> {
        if expr.ty.is_logic()
            && let Some(planes) = self.logic_operator(expr)?
        {
            return Ok(planes.into_words());
        }
        Ok(match &expr.kind {
            ExprKind::Const(value) => self.constant(value, &expr.ty)?,
            ExprKind::Element(array, index) => self.element(array, index, &expr.ty)?,
            ExprKind::Slice(whole, offset) => self.slice(whole, *offset, expr.width())?,
            ExprKind::Select(whole, offset) => self.select(whole, offset, expr.width())?,
            ExprKind::Concat(parts) => {
                let parts = parts.iter().map(|part| self.value(part)).collect::<Lower<Vec<_>>>()?;
                self.cx.graph.pack(parts.into_iter().rev().flatten())
            }
            ExprKind::Repeat(part) => {
                let part = self.value(part)?;
                self.cx.graph.repeat(&part, expr.width())
            }
            ExprKind::Plane(plane, vector) => {
                let vector = self.planes(vector)?;
                self.cx.graph.plane(*plane, &vector)
            }
            ExprKind::Identical(a, b) => {
                let a = self.planes(a)?;
                let b = self.planes(b)?;
                [self.cx.graph.identical(&a, &b)][..].into()
            }
            ExprKind::FourState(_) | ExprKind::Resolve(..) => unreachable!("it has four states"),
            ExprKind::ZeroExtend(short) | ExprKind::SignExtend(short) => {
                let short = self.value(short)?;
                self.cx.graph.wide_resize(&short, expr.width(), matches!(expr.kind, ExprKind::SignExtend(_)))
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand)?;
                self.cx.graph.wide_unary(*op, &operand)
            }
            ExprKind::Binary(op, a, b) => {
                let a = self.value(a)?;
                let b = self.value(b)?;
                self.cx.graph.wide_binary(*op, &a, &b).ok_or(TOO_WIDE)?
            }
            ExprKind::Choose(arms, otherwise) => self.choose(arms, otherwise)?,
            ExprKind::Items(items) if expr.ty.words().is_some() => {
                items.iter().map(|item| self.value(item)).collect::<Lower<Vec<_>>>()?.into_iter().flatten().collect()
            }
            ExprKind::Call(call) => self.call(call)?,
            ExprKind::After(statements, value) => {
                self.statements(statements)?;
                self.value(value)?
            }
            ExprKind::Member(_) => return Err(Refusal::Other("uses an object")),
            ExprKind::Builtin(call) if call.callee == Builtin::Time && self.clocked => {
                Words::from_iter([self.cx.graph.word(crate::graph::Slot::Scratch(crate::scratch::TIME), 64)])
            }
            ExprKind::Builtin(call) if let Some(import) = call.callee.import() => {
                self.call_c(import, call, &expr.ty)?
            }
            ExprKind::Builtin(call)
                if let (Builtin::Equal, [Argument::In(a), Argument::In(b)]) = (&call.callee, &call.arguments[..])
                    && a.ty.words().is_some() =>
            {
                self.equal_arrays(a, b, &expr.ty)?
            }
            ExprKind::Builtin(call) if is_random(call) => self.random(call)?,
            ExprKind::Builtin(call) if is_queue_call(call) => self.queue_call(call)?,
            ExprKind::Builtin(call) => return Err(Refusal::call(call)),
            ExprKind::Var(_) | ExprKind::Local(_) | ExprKind::Field(..) | ExprKind::Items(_) => return Err(NOT_BITS),
        })
    }

    /// A verdict of two states takes X and Z as values like any other.
    fn equal_arrays(&mut self, a: &Expr, b: &Expr, verdict: &Type) -> Lower<Words> {
        let vector = std::iter::successors(Some(&a.ty), |ty| ty.element()).last().unwrap_or(&a.ty);
        let stride = shape(vector)?.len();
        let a = self.value(a)?;
        let b = self.value(b)?;
        let graph = &mut self.cx.graph;
        let yes = graph.flag(true);
        let mut all = graph.planes([yes][..].into(), &Type::BIT);
        for (a, b) in a.chunks(stride).zip(b.chunks(stride)) {
            let a = graph.planes(a.into(), vector);
            let b = graph.planes(b.into(), vector);
            let one = if verdict.is_logic() {
                graph.logic_binary(BinaryOp::Equal, &a, &b).ok_or(TOO_WIDE)?
            } else {
                let is_identical = graph.identical(&a, &b);
                graph.planes([is_identical][..].into(), &Type::BIT)
            };
            all = graph.logic_binary(BinaryOp::And, &all, &one).ok_or(TOO_WIDE)?;
        }
        Ok(if verdict.is_logic() { all.into_words() } else { all.value })
    }

    fn constant(&mut self, value: &Value, ty: &Type) -> Lower<Words> {
        match (value, ty) {
            (Value::Bits(bits), _) => Ok(self.cx.graph.wide_constant(bits)),
            (Value::Logic(logic), _) => {
                Ok(logic.planes().iter().flat_map(|it| self.cx.graph.wide_constant(it)).collect())
            }
            (Value::Items(items), Type::Array(element, _)) => {
                let items = items.iter().map(|item| self.constant(item, element));
                Ok(items.collect::<Lower<Vec<_>>>()?.into_iter().flatten().collect())
            }
            _ => Err(NOT_BITS),
        }
    }

    /// An element of an array that is not stored anywhere, such as a constant.
    fn element(&mut self, array: &Expr, index: &Expr, ty: &Type) -> Lower<Words> {
        let shape = shape(ty)?;
        let array = self.value(array)?;
        let index = self.index(index)?;
        let graph = &mut self.cx.graph;
        let word = |(n, &width): (usize, &u32)| {
            let column = array.iter().copied().skip(n).step_by(shape.len());
            let arms: Operands = column.chain([graph.constant(0, width)]).collect();
            graph.pick(index, &arms)
        };
        Ok(shape.iter().enumerate().map(word).collect())
    }

    fn slice(&mut self, whole: &Expr, offset: u32, width: u32) -> Lower<Words> {
        if let ExprKind::Slice(outer, below) = &whole.kind {
            return self.slice(outer, below + offset, width);
        }
        if let ExprKind::Select(outer, below) = &whole.kind
            && let Some(below) = self.known_offset(below, outer.width(), whole.width())?
        {
            return self.slice(outer, below + offset, width);
        }
        if let Some(address) = self.address(whole)? {
            return self.load_bits(address, &whole.ty, offset, width);
        }
        let value = self.value(whole)?;
        let planes = value.chunks(whole.width().div_ceil(64) as usize);
        Ok(planes.flat_map(|plane| self.cx.graph.wide_slice(plane, offset, width)).collect())
    }

    /// The offset of a selection, if it is known (as in an unrolled loop) and every selected bit exists.
    fn known_offset(&mut self, offset: &Expr, whole: u32, width: u32) -> Lower<Option<u32>> {
        // It is evaluated again otherwise, so it must have no effects.
        if !offset.only_reads() {
            return Ok(None);
        }
        let (offset, is_known) = self.position(offset)?;
        let graph = &mut self.cx.graph;
        let negative = graph.sign(&offset);
        let offset = graph.saturate(&offset);
        let known = if graph.value(negative) == Some(0) && graph.value(is_known) == Some(1) {
            graph.value(offset)
        } else {
            None
        };
        Ok(known.filter(|&offset| offset + u64::from(width) <= whole.into()).map(|offset| offset as u32))
    }

    fn select(&mut self, whole: &Expr, offset: &Expr, width: u32) -> Lower<Words> {
        if let Some(offset) = self.known_offset(offset, whole.width(), width)? {
            return self.slice(whole, offset, width);
        }
        let planes = self.planes(whole)?;
        let (offset, is_known) = self.position(offset)?;
        if whole.ty.is_logic() {
            let selected = self.select_planes(&planes, &offset, width)?;
            return Ok(selected.map(|plane| self.cx.graph.only_if(is_known, plane)).into_words());
        }
        let selected = self.select_words(&planes.value, &offset, width)?;
        Ok(self.cx.graph.only_if(is_known, &selected))
    }

    pub(super) fn select_words(&mut self, value: &[NodeId], offset: &[NodeId], width: u32) -> Lower<Words> {
        let graph = &mut self.cx.graph;
        let padded = graph.wide_resize(value, graph.wide_width(value).max(width), false);
        let down = graph.shift_right(&padded, offset, width).ok_or(TOO_WIDE)?;
        self.unless_negative(offset, down, |this, distance| {
            let graph = &mut this.cx.graph;
            let low = graph.wide_resize(value, width, false);
            if width == 1 { Some(graph.zeros(1)) } else { graph.shift_left(&low, distance) }
        })
    }

    /// `part` at a signed offset within `width` bits of zeros.
    pub(super) fn moved_up(&mut self, part: &[NodeId], offset: &[NodeId], width: u32) -> Lower<Words> {
        let graph = &mut self.cx.graph;
        let own = graph.wide_width(part);
        let padded = graph.wide_resize(part, width, false);
        let up = graph.shift_left(&padded, offset).ok_or(TOO_WIDE)?;
        self.unless_negative(offset, up, |this, distance| {
            let graph = &mut this.cx.graph;
            let kept = if own == 1 { graph.zeros(1) } else { graph.shift_right(part, distance, own)? };
            Some(graph.wide_resize(&kept, width, false))
        })
    }

    /// `usual`, or for a negative offset what `reverse` makes of its magnitude.
    fn unless_negative(
        &mut self,
        offset: &[NodeId],
        usual: Words,
        reverse: impl FnOnce(&mut Self, &[NodeId]) -> Option<Words>,
    ) -> Lower<Words> {
        let negative = self.cx.graph.sign(offset);
        if self.cx.graph.value(negative) == Some(0) {
            return Ok(usual);
        }
        let distance = self.cx.graph.wide_unary(UnaryOp::Negate, offset);
        let reversed = reverse(self, &distance).ok_or(TOO_WIDE)?;
        Ok(self.cx.graph.wide_mux(negative, &reversed, &usual))
    }

    fn choose(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr) -> Lower<Words> {
        let Some(((condition, then), rest)) = arms.split_first() else { return self.value(otherwise) };
        if condition.ty.is_logic() {
            let stride = then.ty.element().and_then(Type::words).ok_or(NOT_BITS)?;
            if !then.only_reads()
                || !rest.iter().all(|(test, arm)| test.only_reads() && arm.only_reads())
                || !otherwise.only_reads()
            {
                return Err(Refusal::Other("chooses among arrays that it calls for"));
            }
            let then = self.value(then)?;
            let otherwise = self.choose(rest, otherwise)?;
            return self.choose_elements(condition, &then, &otherwise, stride);
        }
        let condition = self.condition(condition)?;
        let mut values = [None, None];
        self.branch(condition, 2, |this, arm| {
            values[arm] = Some(if arm == 1 { this.value(then)? } else { this.choose(rest, otherwise)? });
            Ok(())
        })?;
        Ok(match values {
            [Some(otherwise), Some(then)] => self.cx.graph.wide_mux(condition, &then, &otherwise),
            [first, second] => first.or(second).expect("a branch runs an arm"),
        })
    }

    /// Inlines a routine. Its result, if it has one.
    pub(super) fn call(&mut self, call: &Call<RoutineId>) -> Lower<Words> {
        let routine = &self.cx.design.routines[call.callee.index()];
        if !routine.overrides.is_empty() {
            return Err(Refusal::Other("calls a virtual method"));
        }
        let argument = |argument: &Argument| match argument {
            Argument::In(expr) => self.value(expr).map(Some),
            Argument::InOut(place) => self.value(&place.to_expr()).map(Some),
            Argument::Out(_) => Ok(None),
            Argument::Ref(_) => Err(Refusal::Other("passes an argument by reference")),
        };
        let arguments = call.arguments.iter().map(argument).collect::<Lower<Vec<_>>>()?;

        let frame = self.allocate(&routine.locals)?;
        let caller = std::mem::replace(&mut self.frame, frame);
        let local = |n: usize| (LocalId(n as u32), routine.locals[n].clone());
        for (n, value) in arguments.iter().enumerate() {
            let (id, ty) = local(n);
            value
                .iter()
                .try_for_each(|value| self.assign(&fud3_sim_ir::Place::local(id, ty.clone()), value, Timing::Now))?;
        }
        self.nested(|this| this.statements(&routine.body))?;
        let mut read = |n: usize| {
            let (id, ty) = local(n);
            self.value(&Expr::local(id, ty))
        };
        let result = routine.result.map(|result| read(result.index())).transpose()?;
        let output = |(n, argument)| match argument {
            &Argument::Out(ref place) | &Argument::InOut(ref place) => Some(read(n).map(|value| (place, value))),
            _ => None,
        };
        let outputs = call.arguments.iter().enumerate().filter_map(output).collect::<Lower<Vec<_>>>()?;
        self.frame = caller;

        let staying = self.staying();
        self.when(staying, |this| {
            outputs.iter().try_for_each(|(place, value)| this.assign(place, value, Timing::Now))
        })?;
        Ok(result.unwrap_or_default())
    }
}
