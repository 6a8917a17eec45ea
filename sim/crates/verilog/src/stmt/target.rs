//! The left side of an assignment.

use fud3_sim_ir::{self as ir, Argument, Builtin, Place, Stmt};
use fud3_sim_verilog_syntax::ast::{self, ExprKind, PatternKind};
use fud3_source::Span;

use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, unsupported};
use crate::expr::{Node, Operand};
use crate::scope::Access;
use crate::types::Type;

impl Elaborator<'_> {
    /// Something that can be assigned in some way, as the expression that reads it.
    pub fn target(&mut self, expr: &ast::Expr) -> Result<Operand> {
        let target = self.operand(expr)?;
        if target.access == Access::ReadOnly {
            return error(expr.span, format!("`{}` cannot be assigned", self.sources.text(expr.span)));
        }
        Ok(target)
    }

    /// Something that a statement can assign.
    pub fn variable_target(&mut self, expr: &ast::Expr) -> Result<Operand> {
        let target = self.target(expr)?;
        self.check_variable(&target, expr.span)?;
        Ok(target)
    }

    pub fn check_variable(&self, target: &Operand, span: Span) -> Result<()> {
        if target.access == Access::Net {
            let text = self.sources.text(span);
            return error(span, format!("`{text}` is a net or an input, so a statement cannot assign it"));
        }
        Ok(())
    }

    /// A target that is one piece of storage.
    pub fn place(&mut self, target: Operand, span: Span) -> Result<Place> {
        let is_writable = target.access != Access::ReadOnly;
        match build::place(&target.finish()) {
            Some(place) if is_writable => Ok(place),
            _ => error(span, format!("`{}` must be a variable here, or part of one", self.sources.text(span))),
        }
    }

    /// Whether a target is a stream or a pattern, which takes its shape from the value.
    pub fn scatters(target: &ast::Expr) -> bool {
        matches!(target.kind, ExprKind::Stream(_) | ExprKind::Pattern(_))
    }

    /// The simple targets that an assignment comes to, each with its value.
    pub fn scatter(
        &mut self,
        target: &ast::Expr,
        source: Operand,
        out: &mut Vec<Stmt>,
    ) -> Result<Vec<(Operand, ir::Expr)>> {
        match &target.kind {
            ExprKind::Stream(stream) => self.unstream(stream, source, target.span, out),
            ExprKind::Pattern(pattern) => {
                let ty = pattern.ty.as_ref().map_or(Ok(source.ty.clone()), |ty| self.type_of(ty))?;
                let value = self.convert(source, &ty, target.span)?;
                let members = members(self.frame.temporary(value, out).to_expr(), &ty);
                match &pattern.kind {
                    PatternKind::Positional(items) if items.len() == members.len() => {
                        let parts = items.iter().zip(members).map(|(item, member)| self.scatter(item, member, out));
                        Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
                    }
                    _ => error(target.span, format!("this pattern must list one target for each member of a {ty}")),
                }
            }
            _ => {
                let operand = self.target(target)?;
                let value = self.convert(source, &operand.ty, target.span)?;
                Ok(vec![(operand, value)])
            }
        }
    }

    /// Adds the statements that `write` makes for each piece of storage in a target.
    pub fn store(
        &mut self,
        target: ir::Expr,
        value: ir::Expr,
        span: Span,
        out: &mut Vec<Stmt>,
        write: &mut dyn FnMut(&mut Self, Place, ir::Expr) -> Result<Stmt>,
    ) -> Result<()> {
        if let Some(place) = build::place(&target) {
            out.push(write(self, place, value)?);
            return Ok(());
        }
        match target.kind {
            ir::ExprKind::Items(items) => {
                let whole = self.frame.temporary(value, out).to_expr();
                let mut positions = (0..).zip(items);
                positions.try_for_each(|(at, item)| {
                    self.store(item, whole.clone().element(build::int(at)), span, out, write)
                })
            }
            ir::ExprKind::Concat(parts) => {
                let whole = self.frame.temporary(value, out).to_expr();
                let mut offset = whole.width();
                parts.into_iter().try_for_each(|part| {
                    offset -= part.width();
                    let value = build::slice(whole.clone(), offset, part.width());
                    self.store(part, value, span, out, write)
                })
            }
            ir::ExprKind::Builtin(call) => match (&call.callee, &call.arguments[..]) {
                (Builtin::Byte, [Argument::In(text), Argument::In(index)]) => {
                    let changed =
                        self.builtin(ir::Type::Text, Builtin::WithByte, [text.clone(), index.clone(), value], span);
                    self.store(text.clone(), changed, span, out, write)
                }
                (Builtin::Join, [Argument::In(text)]) => self.store(text.clone(), value, span, out, write),
                (Builtin::Range, [Argument::In(list), Argument::In(first), Argument::In(last)]) => {
                    let changed = self.spliced(list, [first, last], value, span, out);
                    self.store(list.clone(), changed, span, out, write)
                }
                _ => unsupported(span, "assigning to several strings at once"),
            },
            _ => error(span, format!("`{}` cannot be assigned", self.sources.text(span))),
        }
    }

    /// A list with other elements between two positions. If they are not as many, that is a failure and changes nothing.
    fn spliced(
        &mut self,
        list: &ir::Expr,
        bounds: [&ir::Expr; 2],
        items: ir::Expr,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> ir::Expr {
        let [first, last] = bounds.map(|bound| self.frame.shared(bound.clone(), out));
        let items = self.frame.shared(items, out);
        let past = |bound: &ir::Expr, step| build::binary(ir::BinaryOp::Add, bound.clone(), build::int(step));
        let [head, old, tail] =
            [[build::int(0), past(&first, -1)], [first, last.clone()], [past(&last, 1), build::int(i32::MAX.into())]]
                .map(|[first, last]| self.builtin(list.ty.clone(), Builtin::Range, [list.clone(), first, last], span));
        let [wanted, given] =
            [old, items.clone()].map(|part| self.builtin(ir::Type::INT, Builtin::Length, [part], span));
        let differs = self.frame.shared(build::not(build::binary(ir::BinaryOp::Equal, wanted, given)), out);
        let failure = self.failure("a slice is assigned another number of elements than it has", span);
        build::branch([(differs.clone(), vec![failure])], Vec::new(), out);
        build::choose(
            [(differs, list.clone())],
            self.builtin(list.ty.clone(), Builtin::Join, [head, items, tail], span),
        )
    }

    /// A blocking assignment.
    pub fn assign(&mut self, target: Operand, value: ir::Expr, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        self.store(target.finish(), value, span, out, &mut |this, place, value| {
            this.note_assigned(&place, span);
            Ok(Stmt::Assign(place, value))
        })
    }

    pub fn note_assigned(&mut self, place: &Place, span: Span) {
        place.for_each_var(&mut |var| _ = self.wiring[var.index()].assigned.get_or_insert(span));
    }

    /// Evaluates a target's indices now, so that it stays the same storage however often it is used.
    pub fn pin(&mut self, target: &mut Operand, out: &mut Vec<Stmt>) {
        if let Node::Value(expr) = &mut target.node {
            self.pin_indices(expr, out);
        }
    }

    fn pin_indices(&mut self, target: &mut ir::Expr, out: &mut Vec<Stmt>) {
        match &mut target.kind {
            ir::ExprKind::Element(base, index) | ir::ExprKind::Select(base, index) => {
                self.pin_indices(base, out);
                if !build::is_constant(index) {
                    **index = self.frame.temporary((**index).clone(), out).to_expr();
                }
            }
            ir::ExprKind::Field(base, _) | ir::ExprKind::Slice(base, _) => self.pin_indices(base, out),
            ir::ExprKind::Concat(parts) => parts.iter_mut().for_each(|part| self.pin_indices(part, out)),
            _ => {}
        }
    }
}

/// The fields of a struct or the elements of an array of fixed size, from left to right.
fn members(whole: ir::Expr, ty: &Type) -> Vec<Operand> {
    let bits = |offset, ty: &Type| Operand::new(ty.clone(), build::slice(whole.clone(), offset, ty.width()));
    match (ty, ty.record()) {
        (Type::Packed(_), Some(record)) => record.fields.iter().map(|field| bits(field.offset, &field.ty)).collect(),
        (_, Some(record)) => {
            record.fields.iter().map(|it| Operand::new(it.ty.clone(), whole.clone().field(it.offset))).collect()
        }
        (Type::Packed(packed), None) => {
            let (element, range) = packed.dimension();
            (0..range.len() as u32).rev().map(|at| bits(at * element.width(), &element)).collect()
        }
        (Type::Array(element, range), None) if range.len() <= crate::limits::ITEMS => {
            let at = |index| whole.clone().element(build::int(index - i64::from(range.low())));
            range.indices().map(|index| Operand::new(Type::clone(element), at(index))).collect()
        }
        _ => Vec::new(),
    }
}
