//! Cover groups (IEEE 1800-2017 19).
//!
//! A cover group is used as an object is, so it becomes a `class`, whose constructor builds its bins and whose `sample`
//! evaluates its cover points. Here is what each part of the declaration adds to the code of those two.

mod bins;
mod class;
mod code;

use fud3_source::Span;

use self::code::{Code, Holes};
use super::decl::subroutine_ports;
use super::expr::expr;
use super::label::end_label;
use super::stmt::condition;
use super::timing::events;
use super::types::{at_named_type, data_type, starts_type};
use crate::ast::{Direction, EventTerm, Expr, ExprKind, Ident, Item, PortDecl};
use crate::parser::Parser;
use crate::parser::recovery::{at_end_of_list, enclosed, recovering};
use crate::token::Kind;
use crate::{Result, Symbol, fail};

/// A declaration that is being read.
struct Group {
    name: Ident,
    formals: Vec<PortDecl>,
    /// Those of `with function sample`.
    sample_formals: Vec<PortDecl>,
    events: Vec<EventTerm>,
    holes: Holes,
    /// Sets the group's own options, which come first since they are its items' defaults.
    options: Code,
    type_options: Code,
    points: Vec<Part>,
    /// They are built last, as they may name any cover point.
    crosses: Vec<(Ident, Vec<Ident>, Part)>,
}

/// A cover point or a cross. Its code has it as `item$$`, and its position in the group as `item$$.number`.
struct Part {
    name: Option<Ident>,
    span: Span,
    /// The hole of what a cover point samples.
    value: String,
    iff: Option<String>,
    /// Sets its options, and makes its bins.
    body: Code,
    /// The holes of its bins' `iff`.
    guards: Vec<String>,
    bins: Vec<Symbol>,
}

/// Takes the next token if it stands for an expression of the user's, in generated text.
pub(super) fn hole(p: &Parser<'_>) -> Option<Expr> {
    if p.unit.holes.is_empty() {
        return None;
    }
    let number: usize = p.names()[Symbol(p.token.value)].strip_prefix("$hole_")?.parse().ok()?;
    p.unit.holes.get(number).cloned()
}

pub(super) fn covergroup(p: &mut Parser<'_>, items: &mut Vec<Item>) -> Result<()> {
    let start = p.bump().span;
    let failures = p.recovery.failures;
    let group = enclosed(p, Kind::Endgroup, |p| {
        let mut group = header(p)?;
        while !at_end_of_list(p) {
            recovering(p, |p| member(p, &mut group))?;
        }
        Ok(group)
    })?;
    end_label(p, Some(group.name))?;
    if p.recovery.failures == failures {
        let span = p.since(start);
        items.extend(class::declare(p, group)?.into_iter().map(|kind| Item { kind, span }));
    }
    Ok(())
}

fn header(p: &mut Parser<'_>) -> Result<Group> {
    if p.at(Kind::Extends) {
        return p.refuse("cover groups that extend others");
    }
    let name = p.name()?;
    let formals = subroutine_ports(p)?;
    let mut group = Group {
        name,
        formals,
        sample_formals: Vec::new(),
        events: Vec::new(),
        holes: Holes::default(),
        options: Code::default(),
        type_options: Code::default(),
        points: Vec::new(),
        crosses: Vec::new(),
    };
    if p.eat(Kind::With) {
        p.expect(Kind::Function)?;
        if !p.eat_word("sample") {
            return p.expected("`sample`");
        }
        group.sample_formals = subroutine_ports(p)?;
    } else if p.eat(Kind::At) {
        if p.at(Kind::At) {
            return p.refuse("cover groups that are sampled as a block begins or ends");
        }
        group.events = events(p)?;
    }
    let mut formals = group.formals.iter().chain(&group.sample_formals);
    if let Some(output) = formals.find(|formal| matches!(formal.direction, Direction::Output | Direction::Inout)) {
        return fail(output.names[0].name.span, "an argument of a cover group is an `input` or a `ref`");
    }
    p.expect(Kind::Semicolon)?;
    Ok(group)
}

fn member(p: &mut Parser<'_>, group: &mut Group) -> Result<()> {
    if p.eat(Kind::Semicolon) {
        return Ok(());
    }
    if let Some((is_type_option, assignment)) = option(p, &mut group.holes)? {
        let (code, owner) =
            if is_type_option { (&mut group.type_options, "type_option$") } else { (&mut group.options, "option$") };
        code.add(assignment.1, format!("{owner}.{}", assignment.0));
        return p.expect(Kind::Semicolon);
    }
    let span = p.token.span;
    let is_keyword = |p: &Parser<'_>| matches!(p.spelling(p.token), "coverpoint" | "cross");
    let ty = if starts_type(p.token.kind) || !is_keyword(p) && at_named_type(p) { Some(data_type(p)?) } else { None };
    let label = if is_keyword(p) { None } else { Some(p.before(Kind::Colon, Parser::name)?) };
    if p.eat_word("cross") {
        return cross(p, group, label, span);
    }
    if !p.eat_word("coverpoint") {
        return p.expected("`coverpoint` or `cross`");
    }
    let mut value = expr(p)?;
    let name = label.or(as_name(&value));
    if let Some(ty) = ty {
        let span = value.span;
        value =
            Expr { kind: ExprKind::Cast(Expr { kind: ExprKind::Type(ty.into()), span }.into(), value.into()), span };
    }
    let mut point = Part::new(name, span, group.holes.add(value));
    body(p, &mut group.holes, &mut point, &bins::of_point)?;
    // A second cover point on one variable has no name of its own.
    if label.is_none() && group.position(name.map(|name| name.name)).is_some() {
        point.name = None;
    }
    group.points.push(point);
    Ok(())
}

fn cross(p: &mut Parser<'_>, group: &mut Group, label: Option<Ident>, span: Span) -> Result<()> {
    let crossed = p.list(Parser::name)?;
    if p.at(Kind::Dot) || p.at(Kind::LBracket) {
        return fail(p.token.span, "a cross is of cover points or whole variables; give this a cover point of its own");
    }
    if crossed.len() < 2 {
        return fail(span, "a cross needs at least two cover points");
    }
    let joined: Vec<_> = crossed.iter().map(|point| &p.names()[point.name]).collect();
    let joined = joined.join("_x_");
    let name = label.unwrap_or_else(|| Ident { name: p.intern(&joined), span });
    let mut part = Part::new(label, span, "0".to_owned());
    let points = &group.points;
    let crossing = bins::Crossing { name, crossed: &crossed, points };
    body(p, &mut group.holes, &mut part, &|p, holes, part| bins::of_cross(p, holes, part, &crossing))?;
    group.crosses.push((name, crossed, part));
    Ok(())
}

type Bins<'b> = &'b dyn Fn(&mut Parser<'_>, &mut Holes, &mut Part) -> Result<()>;

/// `iff (…)`, and then a semicolon, or options and bins in braces.
fn body(p: &mut Parser<'_>, holes: &mut Holes, part: &mut Part, bins: Bins<'_>) -> Result<()> {
    part.iff = p.after(Kind::Iff, condition)?.map(|iff| holes.add(iff));
    if !p.eat(Kind::LBrace) {
        return p.expect(Kind::Semicolon);
    }
    enclosed(p, Kind::RBrace, |p| {
        while !at_end_of_list(p) {
            recovering(p, |p| {
                match option(p, holes)? {
                    Some((is_type_option, (assignment, span))) => {
                        let owner = if is_type_option { "type_option" } else { "option" };
                        part.body.add(span, format!("item$$.{owner}.{assignment}"));
                    }
                    None if p.at(Kind::Semicolon) => {}
                    None => bins(p, holes, part)?,
                }
                p.expect(Kind::Semicolon)
            })?;
        }
        Ok(())
    })
}

/// Whether it is a `type_option`, and the text of its assignment from the option's name on.
fn option(p: &mut Parser<'_>, holes: &mut Holes) -> Result<Option<(bool, (String, Span))>> {
    let word = p.spelling(p.token);
    let is_type_option = word == "type_option";
    if p.peek(1) != Kind::Dot || !is_type_option && word != "option" {
        return Ok(None);
    }
    p.bump();
    p.bump();
    let name = p.before(Kind::Eq, Parser::name)?;
    let value = holes.add(expr(p)?);
    Ok(Some((is_type_option, (format!("{} = {value};", code::escaped(p, name.name, "")), name.span))))
}

fn as_name(value: &Expr) -> Option<Ident> {
    if let ExprKind::Name(name) = value.kind { Some(Ident { name, span: value.span }) } else { None }
}

impl Group {
    fn position(&self, name: Option<Symbol>) -> Option<usize> {
        self.points.iter().position(|point| name.is_some() && point.name.map(|own| own.name) == name)
    }
}

impl Part {
    fn new(name: Option<Ident>, span: Span, value: String) -> Self {
        Self { name, span, value, iff: None, body: Code::default(), guards: Vec::new(), bins: Vec::new() }
    }
}
