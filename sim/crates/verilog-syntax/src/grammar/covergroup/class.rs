//! Puts the class of a cover group together.

use fud3_source::Span;

use super::code::{Code, call, escaped, quoted};
use super::{Group, Part};
use crate::ast::{Class, Decl, Declarator, Direction, Edge, Ident, Item, ItemKind, PortDecl, Subroutine, VarDecl};
use crate::grammar::item::item;
use crate::parser::Parser;
use crate::preprocess::Expanded;
use crate::{Result, fail};

const MEMBERS: &str = include_str!("members.sv");

/// The class, and within another class the variable that has the group's name.
pub(super) fn declare(p: &mut Parser<'_>, mut group: Group) -> Result<Vec<ItemKind>> {
    let span = group.name.span;
    let is_embedded = p.place.in_class;
    let class = escaped(p, group.name.name, if is_embedded { "$type" } else { "" });
    add_implicit_points(&mut group);
    let mut code = Code::default();
    code.add(span, format!("class {class}; typedef {class} self$$;"));
    MEMBERS.lines().filter(|line| !line.starts_with("//")).for_each(|line| code.add(span, line));
    code.add(span, "static function type_options$$ first_type_options$$(); type_options$$ type_option$;");
    code.append(&group.type_options);
    code.add(span, "return type_option$; endfunction");
    constructor(p, &mut group, is_embedded, &mut code);
    build(p, &group, &mut code);
    sample(p, &group, &mut code);
    code.add(span, "endclass");
    if is_embedded {
        code.add(span, format!("{class} {};", escaped(p, group.name.name, "")));
    }

    let mut text = Expanded::default();
    // Every word of a line must have the same place, or a use could seem to come before its declaration.
    code.0.iter().for_each(|(span, line)| text.push(line, Span { end: span.start, ..*span }));
    p.unit.holes = std::mem::take(&mut group.holes.0);
    let mut items = Vec::new();
    let mistake = p.parse_instead(&text, |p| {
        let parsed = item(p, &mut items).and_then(|()| if is_embedded { item(p, &mut items) } else { Ok(()) });
        p.recovery.mistakes.pop().map(Box::new).or(parsed.err())
    });
    p.unit.holes.clear();
    match (mistake, items.first_mut()) {
        (None, Some(Item { kind: ItemKind::Class(class), .. })) => add_formals(p, class, group),
        (Some(mistake), _) => return Err(mistake),
        (None, _) => return fail(span, "this cover group cannot be read"),
    }
    Ok(items.into_iter().map(|item| item.kind).collect())
}

/// A variable that is crossed gets a cover point of its own.
fn add_implicit_points(group: &mut Group) {
    let crossed: Vec<Ident> = group.crosses.iter().flat_map(|(_, crossed, _)| crossed).copied().collect();
    for name in crossed {
        if group.position(Some(name.name)).is_none() {
            group.points.push(Part::new(Some(name), name.span, group.holes.add(name.into())));
        }
    }
}

fn formals(group: &Group) -> impl Iterator<Item = (Ident, bool)> {
    group.formals.iter().flat_map(|decl| decl.names.iter().map(|it| (it.name, decl.direction == Direction::Ref)))
}

fn constructor(p: &Parser<'_>, group: &mut Group, is_embedded: bool, code: &mut Code) {
    let span = group.name.span;
    let references: Vec<_> = formals(group).filter(|&(_, is_ref)| is_ref).map(|(name, _)| name.name).collect();
    references.iter().for_each(|&name| code.add(span, format!("int {};", escaped(p, name, "$$place"))));
    if is_embedded {
        code.add(span, "type($cover_owner) owner$$;");
        code.add(span, "function new(input type($cover_owner) maker$$ = $cover_owner); owner$$ = maker$$;");
    } else {
        code.add(span, "function new();");
    }
    // An argument is known only after its own place.
    let span = formals(group).last().map_or(span, |(name, _)| Span { start: name.span.end, ..name.span });
    formals(group).for_each(|(name, _)| code.add(span, format!("this.{0} = {0};", escaped(p, name.name, ""))));
    for &name in &references {
        let [place, name] = ["$$place", ""].map(|suffix| escaped(p, name, suffix));
        // A thread that waits for the variable keeps it up to date and alive.
        code.add(span, format!("{place} = $cover_remember({name}); fork forever @({name}); join_none"));
    }
    code.add(span, "group$$ = int'($cover_New($cover_type)); instances$$.push_back(this); build$$();");
    let mut events = Vec::new();
    for term in std::mem::take(&mut group.events) {
        let edge = term.edge.map_or("", |edge| match edge {
            Edge::Pos => "posedge",
            Edge::Neg => "negedge",
            Edge::Both => "edge",
        });
        let iff = term.iff.map(|iff| format!("iff {}", group.holes.add(iff))).unwrap_or_default();
        events.push(format!("{edge} {} {iff}", group.holes.add(term.expr)));
    }
    if !events.is_empty() {
        let events = events.join(" or ");
        code.add(
            span,
            format!("fork begin if (type_option$.strobe) $cover_strobe; forever @({events}) sample$(); end join_none"),
        );
    }
    code.add(span, "endfunction");
}

/// Each item with its name as a string.
fn parts<'g>(p: &Parser<'_>, group: &'g Group) -> Vec<(&'g Part, String)> {
    let point_name = |(position, point): (usize, &'g Part)| {
        (point, point.name.map_or(format!("\"coverpoint{position}\""), |name| quoted(p, name.name)))
    };
    let crosses = group.crosses.iter().map(|(name, _, cross)| (cross, quoted(p, name.name)));
    group.points.iter().enumerate().map(point_name).chain(crosses).collect()
}

fn build(p: &Parser<'_>, group: &Group, code: &mut Code) {
    let span = group.name.span;
    let parts = parts(p, group);
    for name in parts.iter().filter_map(|(part, _)| part.name) {
        code.add(name.span, format!("part$$ {};", escaped(p, name.name, "$")));
    }
    code.add(span, "function void build$$(); part$$ item$$;");
    code.append(&group.options);
    for (position, (part, name)) in parts.iter().enumerate() {
        match position.checked_sub(group.points.len()).map(|cross| &group.crosses[cross].1) {
            None => code.op(part.span, "Point", &[name, &part.value]),
            Some(crossed) => {
                let positions = crossed.iter().filter_map(|point| group.position(Some(point.name)));
                code.op(
                    part.span,
                    "Cross",
                    &[name, &positions.map(|it| it.to_string()).collect::<Vec<_>>().join(", ")],
                );
            }
        }
        code.add(part.span, "item$$ = add_item$$();");
        part.name.iter().for_each(|name| code.add(part.span, format!("{} = item$$;", escaped(p, name.name, "$"))));
        code.append(&part.body);
        code.add(part.span, "item$$.pass_options();");
        code.op(part.span, "Close", &[]);
    }
    code.add(span, "pass_options$$(); endfunction");
}

fn sample(p: &Parser<'_>, group: &Group, code: &mut Code) {
    let span = group.name.span;
    code.add(span, "function void sample$();");
    for (name, _) in formals(group).filter(|&(_, is_ref)| is_ref) {
        let [place, name] = ["$$place", ""].map(|suffix| escaped(p, name.name, suffix));
        code.add(span, format!("this.{name} = $cover_recall({place}, this.{name});"));
    }
    code.op(span, "Begin", &[]);
    for (position, (Part { span, value, iff, guards, .. }, name)) in parts(p, group).into_iter().enumerate() {
        let position = position.to_string();
        code.add(*span, format!("if ({}) begin type({value}) value$$ = {value};", iff.as_deref().unwrap_or("1")));
        for (number, guard) in guards.iter().enumerate() {
            code.op(*span, "Guard", &[&position, &number.to_string(), &format!("{guard} ? 1 : 0")]);
        }
        let sample = call("Sample", &[&position, "value$$"]);
        code.add(*span, format!("if (!$isunknown(value$$)) begin string illegal$$ = {sample}; if (illegal$$ != \"\")"));
        code.add(
            *span,
            format!("$error(\"the illegal bin `%s` of `%s.%s` was hit\", illegal$$, $cover_type, {name}); end end"),
        );
    }
    code.add(span, "endfunction");
}

/// The group's arguments are those of `new`, and properties too. Those of `sample` are also variables of `build$$`,
/// which needs their types.
fn add_formals(p: &Parser<'_>, class: &mut Class, Group { formals, sample_formals, .. }: Group) {
    let variables = |port: &PortDecl| {
        let names = port.names.iter().map(|name| Declarator { init: None, ..name.clone() }).collect();
        Decl::Var(VarDecl { constant: false, lifetime: None, ty: port.ty.clone(), names })
    };
    class.is_covergroup = true;
    for (_, member) in &mut class.members {
        let ItemKind::Subroutine(method) = &mut member.kind else { continue };
        let Subroutine { name, ports, decls, .. } = &mut **method;
        match &p.names()[name.name] {
            "new" => drop(ports.splice(..0, formals.iter().cloned())),
            "sample$" => ports.clone_from(&sample_formals),
            "build$$" => decls.extend(sample_formals.iter().map(variables)),
            _ => {}
        }
    }
    let property = |port: &PortDecl| Item { kind: ItemKind::Decl(variables(port).into()), span: port.ty.span };
    class.members.extend(formals.iter().map(|port| (Default::default(), property(port))));
}
