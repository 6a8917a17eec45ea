//! The left side of an assignment, and who may write what (IEEE 1800-2017 10.2, 10.6 and 6.21).

use fud3_sim_verilog_syntax::Lint;
use fud3_sim_verilog_syntax::ast::{self, PatternKind, StepOp};
use fud3_source::Span;

use super::{constant, convert, operand, operator, pattern};
use crate::check::Context;
use crate::error::{Result, Rule};
use crate::typed::{AssignExpr, BinaryOp, Expr, ExprKind, Logic, Node, Notation, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writer {
    /// A blocking assignment, or a call.
    Statement,
    Nonblocking,
    /// A continuous assignment, a gate or an output port.
    Driver,
    /// A procedural `assign`.
    Hold,
    Force,
    /// `$deposit` or an `inout` port, which may write a net or a variable.
    Deposit,
}

/// A target that has a type of its own.
pub fn target<'a>(cx: Context<'a>, syntax: &'a ast::Expr, writer: Writer) -> Result<Expr> {
    let target = operand(cx, syntax)?;
    check(cx, &target, writer).map(|()| target)
}

/// A target for a value of this type, from which a pattern takes its own. It has yet to be [checked](check).
pub fn shaped_like<'a>(cx: Context<'a>, syntax: &'a ast::Expr, source: &Type) -> Result<Expr> {
    let span = syntax.span;
    let ast::ExprKind::Pattern(written) = &syntax.kind else { return operand(cx, syntax) };
    let ty = pattern::type_of(cx, written, Some(source), span)?;
    let count = ty.record().map(|it| it.fields.len() as u64).or_else(|| Some(ty.dimension()?.1.size()));
    let items = match &written.kind {
        PatternKind::Positional(items) if Some(items.len() as u64) == count => items,
        _ => {
            return Rule::Assignment.fail(span, format!("this pattern must list one target for each member of a {ty}"));
        }
    };
    let item = |(position, syntax)| {
        let member = ty.member(position);
        let item = shaped_like(cx, syntax, &member)?;
        check_source(&member, &item).map(|()| item)
    };
    let items = cx.all(items.iter().enumerate().map(item))?;
    Ok(Expr::new(ty, ExprKind::Items(items), span))
}

/// Checks that a target can take a value of this type.
pub fn check_source(source: &Type, target: &Expr) -> Result<()> {
    if !matches!(target.kind, ExprKind::Stream(_)) {
        return convert::check_assignable(source, &target.ty, target.span);
    }
    match convert::stream_width(source, target.span)? {
        Some(given) if given < target.ty.width() => {
            Rule::Type.fail(target.span, format!("the stream needs {} bits, and is given {given}", target.ty.width()))
        }
        _ => Ok(()),
    }
}

/// The target and the value of `target = value`.
pub fn assignment<'a>(
    cx: Context<'a>,
    to: &'a ast::Expr,
    value: &'a ast::Expr,
    writer: Writer,
) -> Result<(Expr, Expr)> {
    if matches!(to.kind, ast::ExprKind::Stream(_)) || matches!(&to.kind, ast::ExprKind::Pattern(it) if it.ty.is_none())
    {
        let value = super::alone(cx, value)?;
        let target = shaped_like(cx, to, &value.ty)?;
        check(cx, &target, writer)?;
        check_source(&value.ty, &target)?;
        return Ok((target, value));
    }
    let target = match shaped_like(cx, to, &Type::Void) {
        Ok(target) => target,
        // Without the target's type, only a value that needs none can be checked.
        Err(error) if needs_type(value) => return Err(error),
        Err(error) => return cx.both(Err(error), operand(cx, value)),
    };
    let value = super::assigned(cx, value, &target.ty);
    cx.both(check(cx, &target, writer).map(|()| target), value)
}

fn needs_type(value: &ast::Expr) -> bool {
    use ast::ExprKind::*;
    matches!(value.kind, Pattern(_) | Concat(_) | Conditional(_) | NewArray(..) | New(_) | Null | Tagged(..))
}

/// The target and the value of `target op= value`.
pub fn update<'a>(
    cx: Context<'a>,
    op: BinaryOp,
    to: &'a ast::Expr,
    value: Result<Expr>,
    span: Span,
) -> Result<(Expr, Expr)> {
    let (target, value) = cx.both(target(cx, to, Writer::Statement), value)?;
    let current = Expr::new(target.ty.clone(), ExprKind::Current, target.span);
    let value = convert::assign(cx, operator::binary(cx, op, current, value, span)?, &target.ty)?;
    Ok((target, value))
}

pub fn assignment_expression<'a>(
    cx: Context<'a>,
    op: Option<BinaryOp>,
    to: &'a ast::Expr,
    value: &'a ast::Expr,
    span: Span,
) -> Result<Expr> {
    refuse_outside_statement(cx, span);
    let (target, value) = match op {
        Some(op) => update(cx, op, to, operand(cx, value), span)?,
        None => assignment(cx, to, value, Writer::Statement)?,
    };
    Ok(as_operand(target, value, false, span))
}

/// `++x`, `x--` and the like.
pub fn step<'a>(cx: Context<'a>, op: StepOp, to: &'a ast::Expr, span: Span) -> Result<Expr> {
    refuse_outside_statement(cx, span);
    let binary = if matches!(op, StepOp::PreIncrement | StepOp::PostIncrement) { BinaryOp::Add } else { BinaryOp::Sub };
    let one = Expr::literal(Type::int(), Logic::from_i64(32, 1), Notation::Unsized, span);
    let (target, value) = update(cx, binary, to, Ok(one), span)?;
    Ok(as_operand(target, value, matches!(op, StepOp::PostIncrement | StepOp::PostDecrement), span))
}

/// Only a statement may write a variable in passing (IEEE 1800-2017 11.3.6 and 13.4).
pub fn refuse_outside_statement(cx: Context, span: Span) {
    if cx.flags.is_continuous {
        cx.lint(
            Lint::NonStd.error(span, "a continuous assignment, a connection or an event control cannot write this"),
        );
    }
}

pub fn as_operand(target: Expr, value: Expr, is_postfix: bool, span: Span) -> Expr {
    Expr::new(target.ty.clone(), ExprKind::Assign(Box::new(AssignExpr { target, value, is_postfix })), span)
}

/// Checks that something can be written in this way.
pub fn check(cx: Context, target: &Expr, writer: Writer) -> Result<()> {
    let span = target.span;
    let parts = match &target.kind {
        ExprKind::Concat(parts) if target.ty.is_text() && parts.len() > 1 => {
            return Rule::Assignment.fail(span, "a concatenation of strings cannot be assigned");
        }
        ExprKind::Concat(parts) | ExprKind::Items(parts) if !parts.is_empty() => &parts[..],
        ExprKind::Stream(stream) => &stream.items,
        ExprKind::Variable(_) => return check_variable(cx, target, writer),
        ExprKind::Object(_) if target.is_stored() => {
            return crate::check::class::object::check_target(cx, target, writer);
        }
        _ if let Some(base) = target.base() => {
            check(cx, base, writer)?;
            return check_select(cx, target, writer);
        }
        _ => return Rule::Assignment.fail(span, format!("`{}` cannot be assigned", cx.text(span))),
    };
    if matches!(writer, Writer::Hold | Writer::Force) && !matches!(target.kind, ExprKind::Concat(_)) {
        return Rule::Assignment.fail(span, "a pattern or a stream cannot be forced or continuously assigned");
    }
    cx.all(parts.iter().map(|part| check(cx, part, writer))).map(drop)
}

fn check_variable(cx: Context, target: &Expr, writer: Writer) -> Result<()> {
    let ExprKind::Variable(reference) = target.kind else { return Ok(()) };
    let variable = cx.variable(reference);
    let span = target.span;
    let text = || cx.text(span);
    match writer {
        _ if variable.is_const => Rule::Assignment.fail(span, format!("`{}` cannot be assigned", text())),
        Writer::Statement | Writer::Nonblocking | Writer::Hold if variable.net().is_some() => {
            Rule::Assignment.fail(span, format!("`{}` is a net or an input, so a statement cannot assign it", text()))
        }
        Writer::Nonblocking if variable.is_automatic() => {
            Rule::Lifetime.fail(span, "an automatic variable cannot take a non-blocking assignment")
        }
        Writer::Hold | Writer::Force if variable.is_automatic() => {
            Rule::Lifetime.fail(span, "an automatic variable cannot be forced or continuously assigned")
        }
        _ => Ok(()),
    }
}

/// What is driven or held must stay the same bits.
fn check_select(cx: Context, select: &Expr, writer: Writer) -> Result<()> {
    let index = match &select.kind {
        ExprKind::Element(_, index) => index,
        ExprKind::Slice(slice) => &slice.index,
        ExprKind::Sublist(parts) => &parts[1],
        _ => return Ok(()),
    };
    let is_net = || select.variable().is_some_and(|variable| cx.variable(variable).net().is_some());
    match writer {
        Writer::Statement | Writer::Nonblocking | Writer::Deposit => {}
        _ if index.as_constant().is_some() || constant::is_constant(cx, index) => {}
        Writer::Driver if is_net() => {
            cx.lint(Lint::NetSelect.error(select.span, "the part of a net that is driven must be constant"));
        }
        Writer::Driver => {}
        Writer::Hold | Writer::Force => {
            return Rule::Constant
                .fail(index.span, "the part that is forced or continuously assigned must be constant");
        }
    }
    Ok(())
}

/// Checks what is passed for a `ref` of this type.
pub fn check_reference(cx: Context, actual: &Expr, ty: &Type) -> Result<()> {
    check_equivalent(actual, ty)?;
    if !actual.is_stored() {
        let message = format!("`{}` must be a variable here, or part of one", cx.text(actual.span));
        return Rule::Assignment.fail(actual.span, message);
    }
    check(cx, actual, Writer::Statement)
}

pub fn check_equivalent(actual: &Expr, ty: &Type) -> Result<()> {
    if !actual.ty.is_equivalent(ty) {
        let message = format!("a `ref` must be given a `{}` itself, not a `{}`", ty.spelling(), actual.ty.spelling());
        return Rule::Type.fail(actual.span, message);
    }
    Ok(())
}

/// Refuses an automatic variable in what is worked out after its statement has gone by.
pub fn refuse_automatic(cx: Context, value: &Expr, what: &str) -> Result<()> {
    let mut iterators = Vec::new();
    let mut culprit = None;
    Node::Expr(value).walk(&mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Method(call), .. }) => {
            iterators.extend(call.with.iter().flat_map(|with| [with.item, with.index]));
        }
        Node::Expr(&Expr { kind: ExprKind::Variable(variable), span, .. })
            if cx.variable(variable).is_automatic() && !iterators.contains(&variable.id) =>
        {
            culprit.get_or_insert(span);
        }
        _ => {}
    });
    let refuse =
        |span| Rule::Lifetime.fail(span, format!("`{}` is automatic, so it cannot be in {what}", cx.text(span)));
    culprit.map_or(Ok(()), refuse)
}
