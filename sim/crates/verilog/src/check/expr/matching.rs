//! Tagged values, and conditions that match patterns (IEEE 1800-2017 11.9, 12.6).

use fud3_sim_ir::Bits;
use fud3_sim_verilog_syntax::ast::{self, CaseKind, Ident, MatchPattern};
use fud3_source::Span;

use super::{constant, operator, target};
use crate::check::Context;
use crate::check::context::Bound;
use crate::check::declare::variable;
use crate::error::{Result, Rule, unsupported};
use crate::typed::{BinaryOp, Expr, ExprKind, Record, Type, Value, VariableKind};

/// `tagged member value`, which takes its type from where it stands.
pub fn tagged<'a>(
    cx: Context<'a>,
    member: Ident,
    value: Option<&'a ast::Expr>,
    ty: Option<&Type>,
    span: Span,
) -> Result<Expr> {
    let Some(ty) = ty else { return Rule::Type.fail(span, "a tagged value needs a union to be assigned to") };
    let (record, tag, position) = find_member(cx, ty, member)?;
    let value = match (position, value) {
        (Some(position), Some(value)) => Some(super::assigned(cx, value, &ty.member(position))?),
        (None, None) => None,
        (Some(_), None) => return Rule::Type.fail(span, format!("`{}` needs a value", cx.name(member.name))),
        (None, Some(value)) => return Rule::Type.fail(value.span, "a member that is `void` takes no value"),
    };
    let unset = |ty: Type| Expr::constant(ty.clone(), Value::default_of(&ty), span);
    if !ty.is_packed() {
        let mut items: Vec<_> = record.fields.iter().map(|field| unset(field.ty.clone())).collect();
        items[record.tag_position()] = tag;
        position.zip(value).into_iter().for_each(|(position, value)| items[position] = value);
        return Ok(Expr::new(ty.clone(), ExprKind::Items(items), span));
    }
    let spare = ty.width() - tag.ty.width() - value.as_ref().map_or(0, |value| value.ty.width());
    let gap = (spare > 0).then(|| unset(Type::vector(spare, false).with_two_states(ty.is_two_state())));
    let bits = Type::vector(ty.width(), false).with_two_states(ty.is_two_state());
    let whole = Expr::new(bits, ExprKind::Concat([Some(tag), gap, value].into_iter().flatten().collect()), span);
    Ok(Expr::new(ty.clone(), ExprKind::Cast(whole.into()), span))
}

/// The union, the tag of the member, and its position among the fields unless it is `void`.
fn find_member<'t>(cx: Context, ty: &'t Type, member: Ident) -> Result<(&'t Record, Expr, Option<usize>)> {
    let name = cx.name(member.name);
    let Some(record) = ty.record().filter(|record| !record.tags.is_empty()) else {
        return Rule::Type.fail(member.span, format!("a {ty} is not a tagged union"));
    };
    let Some(number) = record.tags.iter().position(|tag| tag == name) else {
        let missing = Rule::Type.at(member.span, format!("this union has no member `{name}`"));
        return Err(missing.suggest(name, &record.tags).into());
    };
    let tag = ty.member(record.tag_position());
    let bits = Bits::from_u64(tag.width(), number as u64);
    Ok((record, Expr::constant(tag, bits, member.span), record.position(name)))
}

/// A condition, and the context in which the variables of its patterns can be named.
pub fn condition<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<(Expr, Context<'a>)> {
    let ast::ExprKind::Predicate(predicate) = &syntax.kind else { return Ok((super::condition(cx, syntax)?, cx)) };
    let mut matcher = Matcher { cx, kind: predicate.kind, tests: Vec::new() };
    for (term, pattern) in &predicate.terms {
        let Some(pattern) = pattern else {
            matcher.tests.push(super::condition(matcher.cx, term)?);
            continue;
        };
        let subject = super::alone(matcher.cx, term)?;
        if subject.has_side_effects() {
            return unsupported(term.span, "matching the value of a call, before it is assigned to a variable,");
        }
        matcher.test(subject, pattern)?;
    }
    let mut all = Expr::constant(Type::BIT, true, syntax.span);
    for test in matcher.tests {
        all = operator::binary(cx, BinaryOp::LogicalAnd, all, test, syntax.span)?;
    }
    // A term that is X does not hold, so no later one is looked at.
    let one = Expr::constant(Type::BIT, true, syntax.span);
    Ok((operator::binary(cx, BinaryOp::CaseEq, all, one, syntax.span)?, matcher.cx))
}

struct Matcher<'a> {
    cx: Context<'a>,
    kind: CaseKind,
    /// Each may be evaluated only if those before it hold.
    tests: Vec<Expr>,
}

impl<'a> Matcher<'a> {
    fn test(&mut self, subject: Expr, pattern: &'a MatchPattern) -> Result<()> {
        let cx = self.cx;
        match pattern {
            MatchPattern::Any => {}
            MatchPattern::Variable(name) => self.bind(subject, *name),
            MatchPattern::Constant(syntax) => {
                let value = super::operand_for(cx, syntax, Some(&subject.ty))?;
                constant::value(cx, &value)?;
                let has_wildcards = self.kind != CaseKind::Exact && subject.ty.is_packed();
                let op = if has_wildcards { BinaryOp::WildEq } else { BinaryOp::CaseEq };
                self.tests.push(operator::binary(cx, op, subject, value, syntax.span)?);
            }
            MatchPattern::Tagged(name, inner) => {
                let (record, tag, position) = find_member(cx, &subject.ty, *name)?;
                let held = member(&subject, record.tag_position());
                self.tests.push(operator::binary(cx, BinaryOp::CaseEq, held, tag, name.span)?);
                match (position, inner) {
                    (Some(position), Some(inner)) => self.test(member(&subject, position), inner)?,
                    (None, Some(_)) => return Rule::Type.fail(name.span, "a member that is `void` has no value"),
                    (_, None) => {}
                }
            }
            MatchPattern::Members(members, span) => {
                let Some(record) = subject.ty.record().filter(|record| !record.is_union) else {
                    return Rule::Type.fail(*span, format!("this pattern needs a struct, not a {}", subject.ty));
                };
                if members.iter().any(|(name, _)| name.is_none()) && members.len() != record.fields.len() {
                    return Rule::Type.fail(*span, format!("the struct has {} members", record.fields.len()));
                }
                for (written, (name, inner)) in members.iter().enumerate() {
                    let position = name.map_or(Some(written), |name| record.position(cx.name(name.name)));
                    let Some(position) = position else {
                        return Rule::Type.fail(name.map_or(*span, |name| name.span), "the struct has no such member");
                    };
                    self.test(member(&subject, position), inner)?;
                }
            }
        }
        Ok(())
    }

    /// Copies the value to a variable, by a test that always holds.
    fn bind(&mut self, value: Expr, Ident { name, span }: Ident) {
        let cx = self.cx;
        let id = variable::add(cx, cx.name(name), span, value.ty.clone(), VariableKind::Automatic);
        let copy = variable::read(cx, None, id, span);
        let assignment = target::as_operand(copy.clone(), value, false, span);
        let parts =
            vec![Expr::new(Type::Void, ExprKind::Cast(assignment.into()), span), Expr::constant(Type::BIT, true, span)];
        self.tests.push(Expr::new(Type::BIT, ExprKind::Concat(parts), span));
        self.cx = cx.bind(name, Bound::Value(copy));
    }
}

fn member(whole: &Expr, position: usize) -> Expr {
    Expr::new(whole.ty.member(position), ExprKind::Member(whole.clone().into(), position), whole.span)
}
