//! Warnings about what has a meaning here, but is seldom what was meant.

use fud3_sim_ir as ir;
use fud3_sim_verilog_syntax::ast::{self, ExprKind};
use fud3_source::Span;

use crate::elaborator::Elaborator;
use crate::expr::{Node, Operand};
use crate::frame::Mode;
use crate::scope::{Access, Port};
use crate::types::Type;

impl Elaborator<'_> {
    /// The standard asks for a cast, and several simulators do without.
    pub fn lint_enum(&mut self, value: &Operand, target: &Type, span: Span) {
        let is_plain = matches!(value.node, Node::Value(_) | Node::Constant(_)) && value.unknown().is_none();
        if let Some(wanted) = target.enumeration()
            && is_plain
            && value.ty.enumeration() != Some(wanted)
        {
            let kind = if value.ty.enumeration().is_some() { "belongs to another enum" } else { "is no enum" };
            self.warn(span, format!("this {kind}, so assigning it to this enum needs a cast"));
        }
    }

    /// A signal, or part of one, that is cut or padded on its way through a port.
    pub fn lint_connection(&mut self, port: &Port, inside: &Type, outside: &ast::Expr) {
        if matches!(
            outside.kind,
            ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::Index(..) | ExprKind::Slice(_) | ExprKind::Concat(_)
        ) && let (Some(name), Some(inside)) = (port.name, inside.packed())
            && let Ok((Operand { ty: Type::Packed(given), access, .. }, _)) =
                self.framed(Mode::TypeOnly, |this| this.operand(outside))
            && given.width != inside.width
            && access != Access::ReadOnly
        {
            let (name, wanted, given) = (&self.names[name], inside.width, given.width);
            let message = format!("port `{name}` has {wanted} bits, and is connected to {given}");
            self.report(fud3_sim_verilog_syntax::Lint::PortWidth.at(outside.span, message));
        }
    }

    /// A variable that is static without saying so, in code that comes round again (IEEE 1800-2017 6.21).
    pub fn lint_first_value(&mut self, name: Span) {
        if !self.frame.runs_once || self.frame.round_start.is_some() {
            let text = self.sources.text(name);
            self.warn(
                name,
                format!("`{text}` gets this value only once, at time 0; declare it `automatic` or `static`"),
            );
        }
    }

    /// What such an assignment no longer selects keeps its last value, where a net would float.
    pub fn lint_driven_net(&mut self, target: &Operand, span: Span) {
        let reads_variable = &mut |node| matches!(node, ir::Node::Expr(ir::Expr { kind: ir::ExprKind::Var(_), .. }));
        if let (Access::Net, Node::Value(value)) = (target.access, &target.node)
            && let ir::ExprKind::Element(_, index) | ir::ExprKind::Select(_, index) = &value.kind
            && ir::Node::Expr(index).any(reads_variable)
        {
            self.warn(span, "the part of a net that is driven should be constant".to_owned());
        }
    }
}
