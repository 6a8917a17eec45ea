//! The declarations of bins (IEEE 1800-2017 19.5 and 19.6.1), as the code that makes them.

use fud3_source::Span;

use super::Part;
use super::code::{Holes, call, escaped, quoted};
use crate::ast::{Expr, ExprKind, Ident, ValueRange};
use crate::grammar::expr::{expr, value_range};
use crate::grammar::stmt::condition;
use crate::parser::Parser;
use crate::token::Kind;
use crate::{Result, fail};

/// The cross whose bins are being read.
pub(super) struct Crossing<'c> {
    pub name: Ident,
    pub crossed: &'c [Ident],
    /// The cover points so far.
    pub points: &'c [Part],
}

/// The numbers of the shapes of bins.
const ONE: &str = "0";
const EACH: &str = "1";
const SHARED: &str = "2";
const DEFAULT: &str = "3";
const DEFAULT_SEQUENCE: &str = "4";

/// The number of the role, and the name.
fn head(p: &mut Parser<'_>, part: &mut Part) -> Result<(String, Ident)> {
    let Some(role) = ["bins", "ignore_bins", "illegal_bins"].into_iter().position(|word| p.eat_word(word)) else {
        return if p.at(Kind::Function) { p.refuse("functions in a cross") } else { p.expected("`bins` or an option") };
    };
    let name = p.name()?;
    if part.bins.contains(&name.name) {
        return fail(name.span, format!("there is already a bin `{}`", &p.names()[name.name]));
    }
    part.bins.push(name.name);
    Ok((role.to_string(), name))
}

fn finish(
    p: &mut Parser<'_>,
    holes: &mut Holes,
    part: &mut Part,
    (role, name): (String, Ident),
    [shape, count]: [&str; 2],
) -> Result<()> {
    let guard = p.after(Kind::Iff, condition)?.map_or("-1".to_owned(), |guard| {
        part.guards.push(holes.add(guard));
        (part.guards.len() - 1).to_string()
    });
    part.body.op(name.span, "Bins", &[&quoted(p, name.name), &role, shape, count, &guard]);
    Ok(())
}

pub(super) fn of_point(p: &mut Parser<'_>, holes: &mut Holes, part: &mut Part) -> Result<()> {
    let is_wildcard = p.eat_word("wildcard");
    let (role, name) = head(p, part)?;
    let mut shape = ONE;
    let mut count = "0".to_owned();
    if p.eat(Kind::LBracket) {
        shape = if p.at(Kind::RBracket) { EACH } else { SHARED };
        if shape == SHARED {
            count = holes.add(expr(p)?);
        }
        p.expect(Kind::RBracket)?;
    }
    p.expect(Kind::Eq)?;
    match p.token.kind {
        Kind::Default if role == "1" => return fail(p.token.span, "`default` cannot be ignored"),
        Kind::Default => {
            p.bump();
            shape = if p.eat(Kind::Sequence) { DEFAULT_SEQUENCE } else { DEFAULT };
        }
        Kind::LParen if shape == SHARED => {
            return fail(name.span, "transitions cannot be shared among a number of bins");
        }
        Kind::LParen => drop(p.list(|p| p.parenthesized(|p| transition(p, holes, part, is_wildcard)))?),
        Kind::LBrace => set(p, holes, part, is_wildcard)?,
        Kind::Name if p.peek(1) == Kind::With => {
            part.body.op(p.bump().span, "Values", &["$cover_bottom", "$cover_top"])
        }
        _ => {
            let array = holes.add(expr(p)?);
            let add = call("Values", &[&format!("{array}[at$$]"), &format!("{array}[at$$]")]);
            part.body.add(name.span, format!("foreach ({array}[at$$]) void'({add});"));
        }
    }
    if let Some(test) = p.after(Kind::With, condition)? {
        let variables = [("item".to_owned(), part.value.clone())];
        filter(part, &variables, &holes.add(test), "1", name.span);
    }
    finish(p, holes, part, (role, name), [shape, &count])
}

/// `{values}`.
fn set(p: &mut Parser<'_>, holes: &mut Holes, part: &mut Part, is_wildcard: bool) -> Result<()> {
    p.expect(Kind::LBrace)?;
    p.before(Kind::RBrace, |p| p.list(|p| values(p, holes, part, is_wildcard))).map(drop)
}

fn values(p: &mut Parser<'_>, holes: &mut Holes, part: &mut Part, is_wildcard: bool) -> Result<()> {
    let span = p.token.span;
    let mut bound = |bound: Expr, open: &str| {
        if matches!(bound.kind, ExprKind::Dollar) { open.to_owned() } else { holes.add(bound) }
    };
    match value_range(p)? {
        ValueRange::Range(low, high) => {
            part.body.op(span, "Values", &[&bound(low, "$cover_bottom"), &bound(high, "$cover_top")])
        }
        ValueRange::Value(value) if is_wildcard => {
            // Two states make an X or a Z 0, both in the value and in its inverse.
            let value = holes.add(value);
            let [ones, zeros] = ["", "~"].map(|sign| format!("bits$$'({{{sign}{value}}})"));
            part.body.op(
                span,
                "Wildcard",
                &[&ones, &format!("~({ones} | {zeros}) & ~(~bits$$'(0) << $bits({value}))")],
            );
        }
        ValueRange::Value(value) => {
            let value = holes.add(value);
            part.body.op(span, "Values", &[&value, &value]);
        }
    }
    Ok(())
}

/// `a, b => c [*2] => …`.
fn transition(p: &mut Parser<'_>, holes: &mut Holes, part: &mut Part, is_wildcard: bool) -> Result<()> {
    loop {
        let span = p.token.span;
        p.list(|p| values(p, holes, part, is_wildcard))?;
        let mut step = ["0", "1", "1"].map(str::to_owned);
        if p.eat(Kind::LBracket) {
            let Some(repetition) = [Kind::Star, Kind::Arrow, Kind::Eq].into_iter().position(|kind| p.eat(kind)) else {
                return p.expected("`*`, `->` or `=`");
            };
            let min = holes.add(expr(p)?);
            let max =
                p.before(Kind::RBracket, |p| p.after(Kind::Colon, expr))?.map_or(min.clone(), |max| holes.add(max));
            step = [repetition.to_string(), min, max];
        }
        part.body.op(span, "Step", &step.each_ref().map(String::as_str));
        if !p.eat(Kind::Eq) {
            part.body.op(span, "Transition", &[]);
            return Ok(());
        }
        p.expect(Kind::Gt)?;
    }
}

/// Puts each candidate to a test, in variables of these names that have the types of these values.
fn filter(part: &mut Part, variables: &[(String, String)], test: &str, matches: &str, span: Span) {
    let code = &mut part.body;
    code.add(span, "begin");
    for (position, (_, value)) in variables.iter().enumerate() {
        code.add(span, format!("typedef type({value}) type$${position};"));
    }
    code.add(span, format!("while ({}) begin", call("Next", &[matches])));
    for (position, (name, _)) in variables.iter().enumerate() {
        let candidate = call("Candidate", &[&position.to_string()]);
        code.add(span, format!("automatic type$${position} {name} = type$${position}'({candidate});"));
    }
    code.op(span, "Keep", &[&format!("{test} ? 1 : 0")]);
    code.add(span, "end end");
}

pub(super) fn of_cross(p: &mut Parser<'_>, holes: &mut Holes, part: &mut Part, crossing: &Crossing) -> Result<()> {
    let head = head(p, part)?;
    p.expect(Kind::Eq)?;
    selection(p, holes, part, crossing)?;
    finish(p, holes, part, head, [ONE, "0"])
}

/// `&&` binds tighter than `||`, and `with` applies to all that stands before it.
fn selection(p: &mut Parser<'_>, holes: &mut Holes, part: &mut Part, crossing: &Crossing) -> Result<()> {
    let span = p.token.span;
    let mut owes_or = false;
    selector(p, holes, part, crossing)?;
    loop {
        if p.eat(Kind::AmpAmp) {
            selector(p, holes, part, crossing)?;
            part.body.op(span, "And", &[]);
            continue;
        }
        if std::mem::take(&mut owes_or) {
            part.body.op(span, "Or", &[]);
        }
        if p.eat(Kind::BarBar) {
            selector(p, holes, part, crossing)?;
            owes_or = true;
        } else if let Some(test) = p.after(Kind::With, condition)? {
            let matches = match p.spelling(p.token) == "matches" && p.eat(p.token.kind) {
                false => "1".to_owned(),
                true if p.eat(Kind::Dollar) => "$cover_top".to_owned(),
                true => holes.add(expr(p)?),
            };
            let variable = |&name: &Ident| {
                let value = crossing.point(name).map_or_else(|| holes.add(name.into()), |point| point.value.clone());
                (escaped(p, name.name, ""), value)
            };
            let variables: Vec<_> = crossing.crossed.iter().map(variable).collect();
            filter(part, &variables, &holes.add(test), &matches, span);
        } else {
            return Ok(());
        }
    }
}

fn selector(p: &mut Parser<'_>, holes: &mut Holes, part: &mut Part, crossing: &Crossing) -> Result<()> {
    let span = p.token.span;
    if p.eat(Kind::Bang) {
        p.nested(|p| selector(p, holes, part, crossing))?;
        part.body.op(span, "Not", &[]);
        return Ok(());
    }
    if p.at(Kind::LParen) {
        return p.parenthesized(|p| p.nested(|p| selection(p, holes, part, crossing)));
    }
    if p.spelling(p.token) == &p.names()[crossing.name.name] {
        part.body.op(p.bump().span, "All", &[]);
        return Ok(());
    }
    if !p.eat_word("binsof") {
        return p.refuse("bins of a cross that are given as a queue of tuples");
    }
    let (point, bin) = p.parenthesized(|p| Ok((p.name()?, p.after(Kind::Dot, Parser::name)?)))?;
    let Some(position) = crossing.crossed.iter().position(|crossed| crossed.name == point.name) else {
        return fail(point.span, format!("`{}` is not part of this cross", &p.names()[point.name]));
    };
    if let (Some(bin), Some(declared)) = (bin, crossing.point(point))
        && !declared.bins.contains(&bin.name)
    {
        return fail(bin.span, format!("`{}` has no bin `{}`", &p.names()[point.name], &p.names()[bin.name]));
    }
    let intersects = p.eat_word("intersect");
    if intersects {
        set(p, holes, part, false)?;
    }
    let bin = bin.map_or("\"\"".to_owned(), |bin| quoted(p, bin.name));
    part.body.op(span, "BinsOf", &[&position.to_string(), &bin, if intersects { "1" } else { "0" }]);
    Ok(())
}

impl Crossing<'_> {
    fn point(&self, name: Ident) -> Option<&Part> {
        self.points.iter().find(|point| point.name.is_some_and(|own| own.name == name.name))
    }
}
