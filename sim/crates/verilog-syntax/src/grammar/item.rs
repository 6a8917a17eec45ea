//! The items of a file, a module or a generate block.

use fud3_source::Diagnostic;

use super::assertion::{assertion_item, at_assertion, at_verification_item, verification_item};
use super::attribute::attributes;
use super::class::{at_class, class, outer_constraint, subroutine_item};
use super::decl::{at_decl, decl, declarators, direction, imports, net_kind, subroutine_ports};
use super::dpi::{at_dpi, dpi};
use super::expr::{expr, target, typical};
use super::gate::{charge, gate_kind, gates, strengths};
use super::generate::{at_generate_block, generate_block, generate_case, generate_for, generate_if};
use super::instance::{at_instances, bind, instances};
use super::module::{check_module_port, extern_module, module};
use super::placement::check_placement;
use super::primary::primary;
use super::primitive::primitive;
use super::specify::specify;
use super::stmt::{stmt, target_and_value};
use super::time_units::time_units;
use super::timing::delays;
use super::types::optional_type;
use crate::ast::{
    ContinuousAssign, Decl, Ident, Item, ItemKind, Lifetime, Modport, ModportPort, NetDecl, NetKind, ProcessKind,
    Strengths, VarDecl,
};
use crate::parser::recovery::{at_end_of_list, enclosed, recovering};
use crate::parser::{Parser, Place, refusal};
use crate::token::Kind;
use crate::{Result, fail};

fn process_kind(kind: Kind) -> Option<ProcessKind> {
    match kind {
        Kind::Initial => Some(ProcessKind::Initial),
        Kind::Final => Some(ProcessKind::Final),
        Kind::Always => Some(ProcessKind::Always),
        Kind::AlwaysComb => Some(ProcessKind::AlwaysComb),
        Kind::AlwaysFf => Some(ProcessKind::AlwaysFf),
        Kind::AlwaysLatch => Some(ProcessKind::AlwaysLatch),
        _ => None,
    }
}

pub(super) fn items(p: &mut Parser<'_>, items: &mut Vec<Item>) -> Result<()> {
    while !at_end_of_list(p) {
        recovering(p, |p| item(p, items))?;
    }
    Ok(())
}

/// The items of a generate region or block, and the keyword that closes it.
pub(super) fn generated_items(p: &mut Parser<'_>, end: Kind, items: &mut Vec<Item>) -> Result<()> {
    p.within(Place { in_generate: true, ..p.place }, |p| enclosed(p, end, |p| self::items(p, items)))
}

/// Appends the next item, or the several or none that the next construct amounts to.
pub(super) fn item(p: &mut Parser<'_>, items: &mut Vec<Item>) -> Result<()> {
    let start = p.token.span;
    check_placement(p);
    attributes(p, items);
    match p.token.kind {
        Kind::Semicolon | Kind::Timeunit | Kind::Timeprecision => {}
        _ if p.place.container.is_some() => p.unit.time_units.is_late = true,
        Kind::Function | Kind::Task | Kind::Class | Kind::Virtual if p.unit.subroutine_timescale.is_none() => {
            p.unit.subroutine_timescale = p.settings(p.token).timescale;
        }
        _ => {}
    }
    let kind = match p.token.kind {
        Kind::Semicolon => return p.expect(Kind::Semicolon),
        Kind::Timeunit | Kind::Timeprecision => return time_units(p),
        Kind::Specify => return specify(p, items),
        Kind::Extern if matches!(p.peek(1), Kind::Module | Kind::Interface | Kind::Program) => return extern_module(p),
        Kind::Generate => {
            p.bump();
            return p.nested(|p| generated_items(p, Kind::Endgenerate, items));
        }
        Kind::Covergroup => return super::covergroup::covergroup(p, items),
        _ if at_verification_item(p) => p.nested(verification_item)?,
        _ if at_dpi(p) => dpi(p)?,
        _ if at_class(p) => p.nested(class)?,
        _ if at_instances(p) => ItemKind::Instances(instances(p)?.into()),
        _ if at_decl(p) => ItemKind::Decl(item_decl(p)?.into()),
        _ => p.nested(other_item)?,
    };
    items.push(Item { kind, span: p.since(start) });
    Ok(())
}

/// A declaration outside procedural code.
fn item_decl(p: &mut Parser<'_>) -> Result<Decl> {
    let decl = decl(p)?;
    match &decl {
        Decl::Port(port) => check_module_port(p, port),
        Decl::Var(VarDecl { lifetime: Some(Lifetime::Automatic), names, .. }) => {
            let message = "only a variable of a block, a function or a task can be `automatic`";
            p.report(Diagnostic::error(names[0].name.span, message));
        }
        _ => {}
    }
    Ok(decl)
}

fn other_item(p: &mut Parser<'_>) -> Result<ItemKind> {
    if let Some(kind) = p.eat_as(process_kind) {
        return Ok(ItemKind::Process(kind, stmt(p)?.into()));
    }
    if let Some(kind) = p.eat_as(net_kind) {
        return net(p, kind);
    }
    if let Some(kind) = p.eat_as(gate_kind) {
        return gates(p, kind);
    }
    Ok(match p.token.kind {
        Kind::Assign => continuous_assign(p)?,
        Kind::Module | Kind::Macromodule | Kind::Interface | Kind::Program | Kind::Package => {
            ItemKind::Module(module(p)?.into())
        }
        Kind::Primitive => primitive(p)?,
        Kind::Function | Kind::Task => subroutine_item(p)?,
        Kind::Constraint | Kind::Static => outer_constraint(p)?,
        Kind::Extern => return p.refuse("the `extern` methods of an interface"),
        Kind::Export => ItemKind::Export(imports(p)?),
        Kind::Genvar => ItemKind::Genvar(keyword_list(p, |p| p.name())?),
        Kind::Modport => ItemKind::Modport(keyword_list(p, modport)?),
        Kind::Defparam => ItemKind::Defparam(keyword_list(p, |p| Ok((p.before(Kind::Eq, target)?, typical(p)?)))?),
        Kind::Alias => alias(p)?,
        Kind::Bind => bind(p)?,
        Kind::If => generate_if(p)?,
        Kind::Case => generate_case(p)?,
        Kind::For => generate_for(p)?,
        _ if at_generate_block(p) => ItemKind::GenerateBlock(generate_block(p)?.into()),
        _ if at_assertion(p) => assertion_item(p)?,
        Kind::SystemName => ItemKind::ElaborationTask(p.before(Kind::Semicolon, primary)?.into()),
        Kind::Name => return stray_name(p),
        _ => return p.expected("a declaration, an instance or a process"),
    })
}

fn stray_name(p: &mut Parser<'_>) -> Result<ItemKind> {
    match p.peek(p.past_brackets(1)) {
        Kind::Eq | Kind::Le => fail(p.token.span, "an assignment here needs `assign`, `initial` or `always`"),
        Kind::Mistake | Kind::Unsupported => {
            p.bump();
            p.expected("a name")
        }
        _ => p.expected("a declaration, an instance or a process"),
    }
}

/// A keyword, a list and a semicolon.
fn keyword_list<T>(p: &mut Parser<'_>, parse: impl FnMut(&mut Parser<'_>) -> Result<T>) -> Result<Vec<T>> {
    p.bump();
    p.before(Kind::Semicolon, |p| p.list(parse))
}

fn net(p: &mut Parser<'_>, mut kind: NetKind) -> Result<ItemKind> {
    let start = p.token.span;
    let given = strengths(p)?;
    if let NetKind::Trireg(size) = &mut kind {
        *size = charge(p)?.unwrap_or(*size);
    }
    p.eat_any(&[Kind::Vectored, Kind::Scalared]);
    let ty = optional_type(p)?;
    let delays = delays(p)?;
    if let (NetKind::Trireg(_), Some(decay)) = (kind, delays.get(2)) {
        return Err(refusal(decay.span, "times in which a charge decays"));
    }
    let names = declarators(p)?;
    if given.is_some() && names.iter().any(|name| name.init.is_none()) {
        return fail(start, "a strength in the declaration of a net needs a value to drive");
    }
    Ok(ItemKind::Net(Box::new(NetDecl { kind, strengths: given.unwrap_or(Strengths::USUAL), ty, delays, names })))
}

fn alias(p: &mut Parser<'_>) -> Result<ItemKind> {
    p.bump();
    let mut nets = vec![p.before(Kind::Eq, target)?, target(p)?];
    while let Some(net) = p.after(Kind::Eq, target)? {
        nets.push(net);
    }
    p.expect(Kind::Semicolon)?;
    Ok(ItemKind::Alias(nets))
}

fn continuous_assign(p: &mut Parser<'_>) -> Result<ItemKind> {
    p.bump();
    let strengths = strengths(p)?.unwrap_or(Strengths::USUAL);
    let delays = delays(p)?;
    let assigns = p.before(Kind::Semicolon, |p| p.list(target_and_value))?;
    Ok(ItemKind::Assign(Box::new(ContinuousAssign { strengths, delays, assigns })))
}

fn modport(p: &mut Parser<'_>) -> Result<Modport> {
    let name = p.name()?;
    p.expect(Kind::LParen)?;
    let mut current = None;
    let ports = p.list_until(Kind::RParen, |p| {
        if let Some(direction) = p.eat_as(direction) {
            current = Some(direction);
        } else if p.eat_any(&[Kind::Import, Kind::Clocking]) {
            current = None;
        } else if p.at(Kind::Export) {
            return p.refuse("exported subroutines");
        }
        if let Some(name) = p.after(Kind::Dot, Parser::name)? {
            return Ok(ModportPort { direction: current, name, expr: Some(p.parenthesized(expr)?) });
        }
        Ok(ModportPort { direction: current, name: prototype_name(p)?, expr: None })
    })?;
    Ok(Modport { name, ports })
}

/// A name, alone or within the header of a function or a task.
fn prototype_name(p: &mut Parser<'_>) -> Result<Ident> {
    if p.eat(Kind::Function) {
        optional_type(p)?;
    } else if !p.eat(Kind::Task) {
        return p.name();
    }
    let name = p.name()?;
    subroutine_ports(p)?;
    Ok(name)
}
