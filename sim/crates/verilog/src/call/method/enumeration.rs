//! The methods of an enum (IEEE 1800-2017 6.19.5).

use fud3_sim_ir::{self as ir, BinaryOp};

use super::Method;
use crate::build;
use crate::elaborator::Elaborator;
use crate::error::Result;
use crate::expr::Operand;
use crate::types::{Enum, Type};

impl Elaborator<'_> {
    pub(super) fn enum_method(&mut self, object: Operand, enumeration: &Enum, method: Method) -> Result<Operand> {
        let (ty, members) = (object.ty.clone(), &enumeration.members);
        let member = |position: usize| ir::Expr::bits(members[position % members.len()].1.clone());
        if !matches!(method.name, "next" | "prev") {
            self.values(method, [])?;
        }
        let mut before = Vec::new();
        let (ty, value) = match method.name {
            "first" => (ty, member(0)),
            "last" => (ty, member(members.len() - 1)),
            "num" => (Type::int(), build::int(members.len() as i64)),
            "name" => {
                let value = self.frame.shared(object.finish(), &mut before);
                (Type::Text, enumeration.name_of(&value, ir::Expr::text("")))
            }
            "next" | "prev" => {
                let (value, count) =
                    (self.frame.shared(object.finish(), &mut before), build::int(members.len() as i64));
                let [steps] =
                    if method.args.is_empty() { [build::int(1)] } else { self.values(method, [&Type::int()])? };
                let mut steps = build::binary(BinaryOp::Rem, steps, count.clone());
                if method.name == "prev" {
                    steps = build::binary(BinaryOp::Sub, count.clone(), steps);
                }
                let steps = self.frame.shared(steps, &mut before);
                let all = (!build::is_constant(&steps)).then(|| {
                    let all = build::items(
                        ir::Type::array(ty.lower(), members.len() as u32),
                        (0..members.len()).map(member).collect(),
                    );
                    self.frame.temporary(all, &mut before).to_expr()
                });
                let moved = |at: usize| {
                    let position = build::binary(BinaryOp::Add, steps.clone(), build::int(at as i64));
                    match &all {
                        Some(all) => all.clone().element(build::binary(BinaryOp::Rem, position, count.clone())),
                        None => member(position.as_bits().map_or(0, |it| it.low_word() as usize)),
                    }
                };
                let value = by_member(&value, enumeration, build::zero(ty.lower()), moved);
                (ty, value)
            }
            _ => return method.unknown(&ty),
        };
        Ok(Operand::new(ty, build::after(before, value)))
    }
}

impl Enum {
    /// The name of the member that has a value, or `otherwise`.
    pub fn name_of(&self, value: &ir::Expr, otherwise: ir::Expr) -> ir::Expr {
        by_member(value, self, otherwise, |at| ir::Expr::text(&*self.members[at].0))
    }
}

/// A result for each member's position, and `otherwise` for a value that is no member.
fn by_member(
    value: &ir::Expr,
    enumeration: &Enum,
    otherwise: ir::Expr,
    result: impl Fn(usize) -> ir::Expr,
) -> ir::Expr {
    let is = |member: &ir::Bits| build::binary(BinaryOp::Equal, value.clone(), ir::Expr::bits(member.clone()));
    build::choose(enumeration.members.iter().enumerate().map(|(at, (_, member))| (is(member), result(at))), otherwise)
}
