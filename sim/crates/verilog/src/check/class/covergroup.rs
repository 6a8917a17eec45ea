//! What sets the class of a cover group apart from other classes.
//!
//! Its members have a `$` after their names, so that `start`, or the name of a cover point, hides no signal from the
//! expressions inside it. Within another class it also sees the members of the object that made it.

use fud3_sim_verilog_syntax::ast::Ident;
use fud3_source::Span;

use super::{handle_type, object};
use crate::check::Context;
use crate::check::draft::Scope;
use crate::check::expr::name::Meaning;
use crate::check::lookup::Found;
use crate::error::{Result, Rule};
use crate::typed::{Expr, ObjectExpr};

fn is_covergroup(scope: &Scope<'_>) -> bool {
    scope.class().is_some_and(|class| class.syntax.is_covergroup)
}

pub(in crate::check) fn around<'a>(scope: &'a Scope<'a>) -> Option<&'a Scope<'a>> {
    scope.outward().find(|scope| is_covergroup(scope))
}

/// `group.name`, from outside. Inside, `this.name` may be an argument that has a cover point's name.
pub(super) fn member<'a>(cx: Context<'a>, class: &'a Scope<'a>, name: Ident) -> Option<Found<'a>> {
    let is_inside = around(cx.scope).is_some_and(|group| std::ptr::eq(group, class));
    let hidden = (is_covergroup(class) && !is_inside).then(|| format!("{}$", cx.name(name.name)))?;
    Found::in_scope(class, cx.compilation.names.find(&hidden)?)
}

/// The object whose method is making a cover group.
pub(in crate::check) fn owner(cx: Context<'_>, span: Span) -> Result<Expr> {
    match cx.home.outward().find(|scope| scope.class().is_some() && !is_covergroup(scope)) {
        Some(class) => Ok(ObjectExpr::This.typed(handle_type(class), span)),
        None => Rule::Class.fail(span, "a cover group of a class can be made only by that class"),
    }
}

/// The object that has made this one, if this is a cover group of a class.
pub(super) fn maker(cx: Context<'_>, group: &Expr) -> Option<Expr> {
    let class = cx.compilation.classes.scope(group.ty.class()?);
    let found = Found::in_scope(class, cx.compilation.names.find("owner$$")?).filter(|_| is_covergroup(class))?;
    match object::of_object(cx, group.clone(), found, group.span) {
        Ok(Meaning::Value(maker)) => Some(maker),
        _ => None,
    }
}
