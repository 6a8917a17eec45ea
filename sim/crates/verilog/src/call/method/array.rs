//! The methods that measure, change and reorder unpacked arrays (IEEE 1800-2017 7.5 to 7.12).

use fud3_sim_ir::{self as ir, Argument, BinaryOp, Builtin, End, Stmt};

use super::Method;
use crate::build;
use crate::call::{Copies, void};
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::{Operand, ordered_key};
use crate::types::Type;

impl Elaborator<'_> {
    pub(super) fn array_method(&mut self, array: Operand, element: &Type, method: Method) -> Result<Operand> {
        let (ty, span) = (array.ty.clone(), method.span);
        match (method.name, &ty) {
            ("size", Type::Array(_, range)) => Ok(Operand::int(build::int(range.len() as i64))),
            ("size", _) | ("num", Type::Associative(..)) => {
                self.values(method, [])?;
                Ok(Operand::int(self.builtin(ir::Type::INT, Builtin::Length, [array.finish()], span)))
            }
            ("delete", Type::Dynamic(_) | Type::Queue(..)) if method.args.is_empty() => {
                self.replace(array, build::zero(ty.lower()), span)
            }
            ("delete", Type::Associative(..)) if method.args.is_empty() => {
                let place = self.place(array, span)?;
                Ok(void(vec![self.modify(Builtin::Remove, place, [], span)]))
            }
            ("delete" | "exists" | "first" | "last" | "next" | "prev", Type::Associative(_, key)) => {
                self.key_method(array, key, method)
            }
            ("delete" | "insert" | "push_front" | "push_back" | "pop_front" | "pop_back", Type::Queue(_, bound)) => {
                self.queue_method(array, element, *bound, method)
            }
            ("sort" | "rsort" | "reverse" | "shuffle", Type::Array(..) | Type::Dynamic(_) | Type::Queue(..)) => {
                self.reorder(array, element, method)
            }
            _ => self.search_method(array, element, method),
        }
    }

    fn queue_method(&mut self, queue: Operand, element: &Type, bound: Option<u32>, method: Method) -> Result<Operand> {
        let (place, span) = (self.place(queue, method.span)?, method.span);
        let end = if method.name.ends_with("front") { End::Front } else { End::Back };
        let (callee, values) = match method.name {
            "delete" => (Builtin::Remove, self.values(method, [&Type::int()])?.to_vec()),
            "insert" => (Builtin::Insert, self.values(method, [&Type::int(), element])?.to_vec()),
            "push_front" | "push_back" => (Builtin::Push(end), self.values(method, [element])?.to_vec()),
            _ => {
                self.values(method, [])?;
                self.frame.behaviour.effects = true;
                return Ok(Operand::new(
                    element.clone(),
                    self.changing(element.lower(), Builtin::Pop(end), place, [], span),
                ));
            }
        };
        self.frame.behaviour.effects = true;
        let mut statements = vec![self.modify(callee, place.clone(), values, span)];
        if let Some(bound) = bound {
            let length = self.builtin(ir::Type::INT, Builtin::Length, [place.to_expr()], span);
            let overflows = build::binary(BinaryOp::Less, build::int(bound.into()), length);
            let last = self.changing(element.lower(), Builtin::Pop(End::Back), place, [], span);
            statements.push(Stmt::if_else(overflows, vec![Stmt::Eval(last)], Vec::new()));
        }
        Ok(void(statements))
    }

    fn key_method(&mut self, map: Operand, key: &Type, method: Method) -> Result<Operand> {
        let span = method.span;
        let callee = match method.name {
            "first" => Builtin::EndKey(End::Front),
            "last" => Builtin::EndKey(End::Back),
            "prev" => Builtin::NextKey(End::Front),
            "next" => Builtin::NextKey(End::Back),
            name => {
                let [value] = self.values(method, [key])?;
                let value = ordered_key(value, key);
                if name == "exists" {
                    return Ok(Operand::int(self.builtin(
                        ir::Type::INT,
                        Builtin::Contains,
                        [map.finish(), value],
                        span,
                    )));
                }
                let place = self.place(map, span)?;
                return Ok(void(vec![self.modify(Builtin::Remove, place, [value], span)]));
            }
        };
        let mut copies = Copies::default();
        let args = self.plain_arguments(method.name, method.args, 1..=1, span)?;
        let place = self.output(args[0], key, true, &mut copies)?;
        let stored = self.frame.temporary(ordered_key(place.to_expr(), key), &mut copies.before);
        copies.after.insert(0, Stmt::Assign(place, ordered_key(stored.to_expr(), key)));
        let call = ir::Call {
            callee,
            arguments: vec![Argument::In(map.finish()), Argument::Ref(stored)],
            location: self.location(span),
        };
        self.frame.side_effects += 1;
        Ok(Operand::int(self.around(ir::Expr::new(ir::Type::INT, ir::ExprKind::Builtin(call.into())), copies)))
    }

    fn reorder(&mut self, array: Operand, element: &Type, method: Method) -> Result<Operand> {
        let (ty, span, mut before) = (array.ty.clone(), method.span, Vec::new());
        let place = self.place(array.clone(), span)?;
        let (callee, source) = match method.name {
            "reverse" => (Builtin::Reverse, place.to_expr()),
            "shuffle" => (Builtin::Shuffle, place.to_expr()),
            _ if method.with.is_some() => (Builtin::Join, self.sorted_by_key(array, element, method, &mut before)?),
            _ if element.is_aggregate() => return error(span, format!("sorting a {ty} needs a `with` clause")),
            _ => (Builtin::Sort { signed: element.is_signed() }, place.to_expr()),
        };
        let value = self.builtin(ty.lower(), callee, [source], span);
        let is_stored_backwards = matches!(ty, Type::Array(_, range) if range.descends());
        let reverses = method.name.ends_with("sort") && is_stored_backwards != (method.name == "rsort");
        before.push(Stmt::Assign(place, self.in_order(value, reverses, span)));
        Ok(void(before))
    }

    /// A list of the elements, ascending by the value of the `with` clause.
    fn sorted_by_key(
        &mut self,
        array: Operand,
        element: &Type,
        method: Method,
        out: &mut Vec<Stmt>,
    ) -> Result<ir::Expr> {
        let (span, key_type) = (method.span, self.key_type(&array.ty, element, method)?);
        let pair = ir::Type::Tuple([key_type.lower(), element.lower()].into());
        let pairs = self.frame.temporary(build::zero(ir::Type::List(pair.clone().into())), out);
        self.for_each_element(array, span, out, |this, item, index, out| {
            let key = this.with_clause(item.clone(), index, method)?.finish();
            out.push(this.modify(
                Builtin::Push(End::Back),
                pairs.clone(),
                [build::items(pair, vec![key, item.finish()])],
                span,
            ));
            Ok(())
        })?;
        let sorted =
            self.builtin(pairs.ty.clone(), Builtin::Sort { signed: key_type.is_signed() }, [pairs.to_expr()], span);
        let items = self.frame.temporary(build::zero(ir::Type::List(element.lower().into())), out);
        // The loop needs only to count, so the list may pass for one of the elements.
        self.for_each_element(
            Operand::new(Type::Dynamic(element.clone().into()), sorted),
            span,
            out,
            |this, pair, _, out| {
                out.push(this.modify(Builtin::Push(End::Back), items.clone(), [pair.finish().field(1)], span));
                Ok(())
            },
        )?;
        Ok(items.to_expr())
    }
}
