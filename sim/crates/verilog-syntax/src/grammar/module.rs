//! Modules, interfaces, programs and packages, and their headers.

use fud3_source::Diagnostic;
use rustc_hash::FxHashSet;

use super::decl::{at_bare_port, declarator, imports, lifetime, param_ports, port_head};
use super::item::items;
use super::label::end_label;
use super::primary::arg;
use crate::Result;
use crate::ast::{AnsiPort, Direction, Expr, ExprKind, Ident, ListedPort, Module, ModuleKind, PortDecl, Ports};
use crate::parser::recovery::{enclosed, recovering, skip_module};
use crate::parser::{Parser, Place, TimeUnits};
use crate::token::Kind;

/// Keeps the header for a definition whose ports are `.*`.
pub(super) fn extern_module(p: &mut Parser<'_>) -> Result<()> {
    p.bump();
    let (mut module, _) = start(p)?;
    p.within(Place { container: Some(module.kind), ..Place::default() }, |p| header(p, &mut module))?;
    p.unit.externs.insert(module.name.name, module);
    Ok(())
}

/// A module with nothing but its name, and the keyword that ends it.
fn start(p: &mut Parser<'_>) -> Result<(Module, Kind)> {
    let keyword = p.bump();
    let settings = p.settings(keyword);
    let (kind, end) = match keyword.kind {
        Kind::Interface => (ModuleKind::Interface, Kind::Endinterface),
        Kind::Program => (ModuleKind::Program, Kind::Endprogram),
        Kind::Package => (ModuleKind::Package, Kind::Endpackage),
        _ => (ModuleKind::Module, Kind::Endmodule),
    };
    let lifetime = lifetime(p);
    if !p.at(Kind::Name) {
        return enclosed(p, end, |p| p.expected("a name"));
    }
    let module = Module {
        kind,
        name: p.word(),
        lifetime,
        timescale: None,
        default_net: settings.default_net,
        unconnected_drive: settings.unconnected_drive,
        library: false,
        imports: Vec::new(),
        params: Vec::new(),
        ports: Ports::Ansi(Vec::new()),
        items: Vec::new(),
        mentioned: FxHashSet::default(),
        skipped: FxHashSet::default(),
        refusal: None,
    };
    Ok((module, end))
}

pub(super) fn module(p: &mut Parser<'_>) -> Result<Module> {
    let settings = p.settings(p.token);
    let (mut module, end) = start(p)?;
    let kind = module.kind;
    p.unit.defined.insert(module.name.name);
    if kind == ModuleKind::Module {
        p.unit.modules.insert(module.name.name);
    }

    let outer = p.unit.time_units;
    p.unit.time_units = match settings.timescale {
        Some(timescale) if p.place.container.is_none() => TimeUnits::of(timescale),
        _ => outer.inherited(),
    };
    let place = Place { container: Some(kind), ..Place::default() };
    let skipped_outside = std::mem::take(&mut p.unit.skipped);
    let read = p.within(place, |p| rest_of_module(p, &mut module, end));
    module.skipped = std::mem::replace(&mut p.unit.skipped, skipped_outside);
    module.timescale = p.unit.time_units.timescale();
    module.mentioned = std::mem::take(&mut p.unit.mentioned);
    p.unit.time_units = outer;
    read.map(|()| module)
}

/// Fills in the module, or its refusal.
fn rest_of_module(p: &mut Parser<'_>, module: &mut Module, end: Kind) -> Result<()> {
    let failures = p.recovery.failures;
    let reported = p.recovery.mistakes.len();
    let read = enclosed(p, end, |p| {
        recovering(p, |p| header(p, module))?;
        items(p, &mut module.items)
    });
    if let Err(refusal) = read {
        p.note_trouble();
        if !refusal.is_unsupported() || !skip_module(p, end) {
            return Err(refusal);
        }

        module.refusal = Some(refusal);
    }
    end_label(p, Some(module.name))?;
    if p.recovery.failures > failures {
        let mistakes = &p.recovery.mistakes;
        module.refusal = mistakes.get(reported).or(mistakes.last()).cloned().map(Box::new);
    }
    Ok(())
}

fn header(p: &mut Parser<'_>, module: &mut Module) -> Result<()> {
    if let (Kind::LParen, Kind::DotStar, Some(declared)) =
        (p.token.kind, p.peek(1), p.unit.externs.get(&module.name.name))
    {
        Module { imports: module.imports, params: module.params, ports: module.ports, .. } = declared.clone();
        p.place.params_are_local = !module.params.is_empty();
        p.parenthesized(|p| p.expect(Kind::DotStar))?;
    } else if module.kind != ModuleKind::Package {
        while p.at(Kind::Import) {
            module.imports.extend(imports(p)?);
        }
        module.params = p.after(Kind::Hash, param_ports)?.unwrap_or_default();
        p.place.params_are_local = !module.params.is_empty();
        module.ports = ports(p)?;
    }
    p.expect(Kind::Semicolon)
}

pub(super) fn ports(p: &mut Parser<'_>) -> Result<Ports> {
    if !p.eat(Kind::LParen) || p.eat(Kind::RParen) {
        return Ok(Ports::Ansi(Vec::new()));
    }
    let listed =
        matches!(p.token.kind, Kind::Dot | Kind::LBrace | Kind::Comma) || at_bare_port(p) && !at_interface_port(p);
    if listed {
        return p.list_until(Kind::RParen, listed_port).map(Ports::Listed);
    }
    let mut ports = Vec::new();
    let mut direction = Direction::Inout;
    p.list_until(Kind::RParen, |p| ansi_port(p, &mut ports, &mut direction))?;
    Ok(Ports::Ansi(ports))
}

fn listed_port(p: &mut Parser<'_>) -> Result<ListedPort> {
    let port = arg(p)?;
    let name = port.name.or(match port.value {
        Some(Expr { kind: ExprKind::Name(name), span }) => Some(Ident { name, span }),
        _ => None,
    });
    Ok(ListedPort { name, expr: port.value, span: port.span })
}

/// IEEE 1800-2017 23.2.2.3.
pub(super) fn check_module_port(p: &mut Parser<'_>, port: &PortDecl) {
    let message = match port.direction {
        Direction::Inout if port.explicit_var => "an `inout` port is a net, and cannot be a `var`",
        _ if port.explicit_var && port.net.is_some() => "a port cannot be both a net and a `var`",
        Direction::Ref if port.net.is_some() => "a `ref` port is a variable, and cannot be a net",
        _ => return,
    };
    p.report(Diagnostic::error(port.ty.span, message));
}

fn at_interface_port(p: &Parser<'_>) -> bool {
    p.at(Kind::Interface) || p.at(Kind::Name) && p.peek(1) == Kind::Dot
}

fn ansi_port(p: &mut Parser<'_>, ports: &mut Vec<AnsiPort>, direction: &mut Direction) -> Result<()> {
    if at_interface_port(p) {
        let interface = if p.eat(Kind::Interface) { None } else { Some(p.word()) };
        p.unit.needed.extend(interface.map(|interface| interface.name));
        let modport = p.after(Kind::Dot, Parser::name)?;
        ports.push(AnsiPort::Interface { interface, modport, names: vec![declarator(p)?] });
    } else if let Some(last) = ports.last_mut()
        && at_bare_port(p)
    {
        let (AnsiPort::Data(PortDecl { names, .. }) | AnsiPort::Interface { names, .. }) = last;
        names.push(declarator(p)?);
    } else {
        let port = port_head(p, *direction)?;
        if p.at(Kind::Dot) {
            return p.refuse("port expressions in a header that declares its ports");
        }
        check_module_port(p, &port);
        *direction = port.direction;
        ports.push(AnsiPort::Data(PortDecl { names: vec![declarator(p)?], ..port }));
    }
    Ok(())
}
