//! The methods that search and reduce unpacked arrays, which become loops (IEEE 1800-2017 7.12).

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Builtin, End, LocalId, Place, Stmt};
use fud3_sim_verilog_syntax::ast::{self, ExprKind};

use super::Method;
use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, unsupported};
use crate::expr::Operand;
use crate::frame::{Mode, WithItem};
use crate::types::Type;

fn index_type(array: &Type) -> Type {
    match array {
        Type::Associative(_, key) => Type::clone(key),
        _ => Type::int(),
    }
}

impl Elaborator<'_> {
    pub(super) fn search_method(&mut self, array: Operand, element: &Type, method: Method) -> Result<Operand> {
        let op = match method.name {
            "sum" => ast::BinaryOp::Add,
            "product" => ast::BinaryOp::Mul,
            "and" => ast::BinaryOp::And,
            "or" => ast::BinaryOp::Or,
            "xor" => ast::BinaryOp::Xor,
            "find" | "find_index" | "find_first" | "find_first_index" | "find_last" | "find_last_index" | "min"
            | "max" | "unique" | "unique_index" => return self.locate(array, element, method),
            _ => return method.unknown(&array.ty),
        };
        let (ty, span, mut before) = (self.key_type(&array.ty, element, method)?, method.span, Vec::new());
        let first = match op {
            ast::BinaryOp::And if ty.is_packed() => ir::Expr::bits(Bits::ones(ty.width())),
            _ => self.convert(Operand::int(build::int((op == ast::BinaryOp::Mul).into())), &ty, span)?,
        };
        let total = self.frame.temporary(first, &mut before);
        self.for_each_element(array, span, &mut before, |this, item, index, out| {
            let value = this.with_clause(item, index, method)?;
            let next = this.binary(op, Operand::new(ty.clone(), total.to_expr()), value, span)?;
            out.push(Stmt::Assign(total.clone(), this.convert(next, &ty, span)?));
            Ok(())
        })?;
        Ok(Operand::new(ty, build::after(before, total.to_expr())))
    }

    /// The value of the `with` clause for an element, or the element itself if there is no clause.
    pub(super) fn with_clause(&mut self, item: Operand, index: Operand, method: Method) -> Result<Operand> {
        let name = match self.plain_arguments(method.name, method.args, 0..=1, method.span)?.first() {
            Some(ast::Expr { kind: ExprKind::Name(name), .. }) => Some(*name),
            Some(other) => return error(other.span, "this must be a name for each element"),
            None => self.names.find("item"),
        };
        let Some(clause) = method.with else { return Ok(item) };
        let outer = self.frame.iterators.len();
        self.frame.iterators.extend(name.map(|name| WithItem { name, item, index }));
        let value = self.operand(clause);
        self.frame.iterators.truncate(outer);
        value
    }

    /// The type of the `with` clause.
    pub(super) fn key_type(&mut self, array: &Type, element: &Type, method: Method) -> Result<Type> {
        let stand_in = |ty: Type| Operand::new(ty.clone(), ir::Expr::local(LocalId(0), ty.lower()));
        let mode = std::mem::replace(&mut self.frame.mode, Mode::TypeOnly);
        let key = self.with_clause(stand_in(element.clone()), stand_in(index_type(array)), method);
        self.frame.mode = mode;
        Ok(key?.ty)
    }

    /// A method that gives a queue of some elements, or of their indices.
    fn locate(&mut self, array: Operand, element: &Type, method: Method) -> Result<Operand> {
        let (span, wants_index) = (method.span, method.name.ends_with("_index"));
        if method.name.starts_with("find") && method.with.is_none() {
            return error(span, format!("`{}` needs a `with` clause", method.name));
        }
        let ty = Type::Queue(if wants_index { index_type(&array.ty) } else { element.clone() }.into(), None);
        let (mut before, mut start) = (Vec::new(), Vec::new());
        let found = self.frame.temporary(build::zero(ty.lower()), &mut start);
        self.for_each_element(array, span, &mut before, |this, item, index, out| {
            let key = this.with_clause(item.clone(), index.clone(), method)?;
            let (is_wanted, mut then) = this.is_wanted(key, &found, method, &mut start)?;
            if matches!(method.name, "min" | "max" | "find_last" | "find_last_index") {
                then.push(Stmt::Assign(found.clone(), build::zero(found.ty.clone())));
            }
            then.push(this.modify(
                Builtin::Push(End::Back),
                found.clone(),
                [if wants_index { index } else { item }.finish()],
                span,
            ));
            build::branch([(is_wanted, then)], Vec::new(), out);
            Ok(())
        })?;
        start.append(&mut before);
        Ok(Operand::new(ty, build::after(start, found.to_expr())))
    }

    /// Whether to take the element that has this key, and what to remember if so. Its state is set up in `start`.
    fn is_wanted(
        &mut self,
        key: Operand,
        found: &Place,
        method: Method,
        start: &mut Vec<Stmt>,
    ) -> Result<(ir::Expr, Vec<Stmt>)> {
        let span = method.span;
        let length = self.builtin(ir::Type::INT, Builtin::Length, [found.to_expr()], span);
        let is_first = build::binary(BinaryOp::Equal, length, build::int(0));
        Ok(match method.name {
            "min" | "max" => {
                let best = self.frame.temporary(build::zero(key.ty.lower()), start);
                let (new, old) = (key.clone(), Operand::new(key.ty.clone(), best.to_expr()));
                let better = if method.name == "min" {
                    self.order(new, old, false, span)
                } else {
                    self.order(old, new, false, span)
                };
                (build::binary(BinaryOp::Or, is_first, better?), vec![Stmt::Assign(best, key.finish())])
            }
            "unique" | "unique_index" if key.ty.is_packed() || key.ty.is_text() => {
                let seen = self
                    .frame
                    .temporary(build::zero(ir::Type::Map(key.ty.lower().into(), ir::Type::BIT.into())), start);
                let entry = seen.element(key.finish());
                (build::not(entry.to_expr()), vec![Stmt::Assign(entry, build::boolean(true))])
            }
            "unique" | "unique_index" => return unsupported(span, &format!("`unique` by a {}", key.ty)),
            "find_first" | "find_first_index" => {
                (build::binary(BinaryOp::And, is_first, self.truth(key, span)?), Vec::new())
            }
            _ => (self.truth(key, span)?, Vec::new()),
        })
    }
}
