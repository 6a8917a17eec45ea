//! Declarations of variables, parameters, types, ports and subroutines.

use fud3_source::Diagnostic;

use super::expr::{expr, target, typical};
use super::label::end_label;
use super::stmt::{refuse_ports, sequence};
use super::types::{at_any_type, at_named_type, data_type, dimensions, optional_type, starts_type};
use crate::ast::{
    DataType, Decl, Declarator, Direction, Expr, ExprKind, ForwardKind, Ident, Import, Let, Lifetime, NetKind, Nettype,
    ParamDecl, PortDecl, Strengths, Subroutine, TypeKind, VarDecl,
};
use crate::parser::Parser;
use crate::parser::recovery::enclosed;
use crate::token::Kind;
use crate::{Result, Symbol, fail};

pub(super) fn direction(kind: Kind) -> Option<Direction> {
    match kind {
        Kind::Input => Some(Direction::Input),
        Kind::Output => Some(Direction::Output),
        Kind::Inout => Some(Direction::Inout),
        Kind::Ref => Some(Direction::Ref),
        _ => None,
    }
}

pub(super) fn net_kind(kind: Kind) -> Option<NetKind> {
    match kind {
        Kind::Wire | Kind::Tri => Some(NetKind::Wire),
        Kind::Uwire => Some(NetKind::Uwire),
        Kind::Interconnect => Some(NetKind::Interconnect),
        Kind::Wand | Kind::Triand => Some(NetKind::Wand),
        Kind::Wor | Kind::Trior => Some(NetKind::Wor),
        Kind::Tri0 => Some(NetKind::Tri0),
        Kind::Tri1 => Some(NetKind::Tri1),
        Kind::Supply0 => Some(NetKind::Supply0),
        Kind::Supply1 => Some(NetKind::Supply1),
        Kind::Trireg => Some(NetKind::Trireg(Strengths::MEDIUM)),
        _ => None,
    }
}

pub(super) fn at_decl(p: &Parser<'_>) -> bool {
    match p.token.kind {
        Kind::Parameter | Kind::Localparam | Kind::Specparam | Kind::Typedef | Kind::Import => true,
        Kind::Virtual => super::class::at_virtual_interface(p),
        Kind::Static if p.peek(1) == Kind::Constraint => false,
        Kind::Var | Kind::Static | Kind::Automatic | Kind::Const | Kind::Let | Kind::Nettype => true,
        Kind::Name | Kind::SystemName => at_named_type(p),
        kind => direction(kind).is_some() || starts_type(kind) && p.peek(1) != Kind::Tick,
    }
}

pub(super) fn decl(p: &mut Parser<'_>) -> Result<Decl> {
    Ok(match p.token.kind {
        Kind::Typedef => typedef(p)?,
        Kind::Nettype => Decl::Nettype(p.before(Kind::Semicolon, nettype)?.into()),
        Kind::Import => Decl::Import(imports(p)?),
        Kind::Let => Decl::Let(let_decl(p)?),
        Kind::Parameter | Kind::Localparam | Kind::Specparam => Decl::Param(params(p)?),
        kind if direction(kind).is_some() || kind == Kind::Const && p.peek(1) == Kind::Ref => {
            let port = port_head(p, Direction::Input)?;
            Decl::Port(PortDecl { names: declarators(p)?, ..port })
        }
        _ => {
            let constant = p.eat(Kind::Const);
            let var = p.eat(Kind::Var);
            let lifetime = lifetime(p);
            let ty = if var || p.eat(Kind::Var) { optional_type(p)? } else { data_type(p)? };
            Decl::Var(VarDecl { constant, lifetime, ty, names: declarators(p)? })
        }
    })
}

pub(super) fn lifetime(p: &mut Parser<'_>) -> Option<Lifetime> {
    p.eat_as(|kind| match kind {
        Kind::Static => Some(Lifetime::Static),
        Kind::Automatic => Some(Lifetime::Automatic),
        _ => None,
    })
}

pub(super) fn declarator(p: &mut Parser<'_>) -> Result<Declarator> {
    Ok(Declarator { name: p.name()?, unpacked: dimensions(p)?, init: p.after(Kind::Eq, typical)? })
}

/// The names of a declaration, and its semicolon.
pub(super) fn declarators(p: &mut Parser<'_>) -> Result<Vec<Declarator>> {
    p.before(Kind::Semicolon, |p| p.list(declarator))
}

/// Parameters outside a module's header.
fn params(p: &mut Parser<'_>) -> Result<ParamDecl> {
    let keyword = p.bump().kind;
    let local = keyword != Kind::Parameter || p.place.params_are_local;
    let ty = param_type(p)?;
    let names = declarators(p)?;
    check_values(p, &names);
    Ok(ParamDecl { local, specparam: keyword == Kind::Specparam, ty, names })
}

/// Only an instance could give a value to a parameter that has none (IEEE 1800-2017 6.20.1).
fn check_values(p: &mut Parser<'_>, params: &[Declarator]) {
    if let Some(Declarator { name, .. }) = params.iter().find(|param| param.init.is_none()) {
        let mistake = Diagnostic::error(name.span, format!("`{}` needs a value", &p.names()[name.name]));
        p.report(mistake.help("only a `parameter` in a module's header may be left without one"));
    }
}

/// `None` for `type`.
fn param_type(p: &mut Parser<'_>) -> Result<Option<DataType>> {
    if p.peek(1) == Kind::LParen || !p.eat(Kind::Type) {
        return optional_type(p).map(Some);
    }
    // `type enum T` only narrows what may be passed, so a right design means the same without it.
    p.eat_any(&[Kind::Enum, Kind::Struct, Kind::Union]);
    p.unit.types.insert(Symbol(p.token.value));
    Ok(None)
}

/// The list after the `#` of a module's header.
pub(super) fn param_ports(p: &mut Parser<'_>) -> Result<Vec<ParamDecl>> {
    let mut decls: Vec<ParamDecl> = Vec::new();
    p.expect(Kind::LParen)?;
    p.list_until(Kind::RParen, |p| {
        let keyword = p.eat_as(|kind| matches!(kind, Kind::Parameter | Kind::Localparam).then_some(kind));
        match decls.last_mut() {
            Some(last) if keyword.is_none() && !at_any_type(p) => last.names.push(declarator(p)?),
            last => {
                let inherited = last.is_some_and(|last| last.local);
                let local = keyword.map_or(inherited, |keyword| keyword == Kind::Localparam);
                if keyword.is_none() && matches!(p.token.kind, Kind::Signed | Kind::Unsigned | Kind::LBracket) {
                    return fail(p.token.span, "a range or a sign here needs `parameter` or a type before it");
                }
                let ty = param_type(p)?;
                decls.push(ParamDecl { local, specparam: false, ty, names: vec![declarator(p)?] });
            }
        }
        Ok(())
    })?;
    decls.iter().filter(|decl| decl.local).for_each(|decl| check_values(p, &decl.names));
    Ok(decls)
}

fn typedef(p: &mut Parser<'_>) -> Result<Decl> {
    p.bump();
    if p.at(Kind::Interface) && p.peek(1) == Kind::Class {
        p.bump();
    }
    let promised = match p.token.kind {
        Kind::Class => Some(ForwardKind::Class),
        Kind::Enum => Some(ForwardKind::Enum),
        Kind::Struct => Some(ForwardKind::Struct),
        Kind::Union => Some(ForwardKind::Union),
        _ => None,
    };
    let ahead = usize::from(promised.is_some());
    if p.peek(ahead) == Kind::Name && p.peek(ahead + 1) == Kind::Semicolon {
        if promised.is_some() {
            p.bump();
        }
        return Ok(Decl::ForwardTypedef(promised, p.before(Kind::Semicolon, Parser::name)?));
    }
    let in_interface = p.at(Kind::Name) && p.peek(p.past_brackets(1)) == Kind::Dot;
    let ty = if in_interface { interface_type(p)? } else { data_type(p)? };

    let name = Declarator { name: p.name()?, unpacked: dimensions(p)?, init: None };
    p.expect(Kind::Semicolon)?;
    p.unit.types.insert(name.name.name);
    Ok(Decl::Typedef(ty, name))
}

fn nettype(p: &mut Parser<'_>) -> Result<Nettype> {
    p.bump();
    let ty = data_type(p)?;
    let declarator = Declarator { name: p.name()?, unpacked: dimensions(p)?, init: None };
    p.unit.types.insert(declarator.name.name);
    Ok(Nettype { ty, declarator, resolver: p.after(Kind::With, target)? })
}

fn let_decl(p: &mut Parser<'_>) -> Result<Let> {
    p.bump();
    let name = p.name()?;
    let mut formals = subroutine_ports(p)?;
    for formal in &mut formals {
        if matches!(formal.ty.kind, TypeKind::Named(None, ty) if &p.names()[ty.name] == "untyped") {
            formal.ty.kind = TypeKind::Implicit;
        }
    }
    p.expect(Kind::Eq)?;
    Ok(Let { name, formals, value: p.before(Kind::Semicolon, expr)? })
}

fn interface_type(p: &mut Parser<'_>) -> Result<DataType> {
    let Expr { kind: ExprKind::Member(port, name), span } = target(p)? else {
        return p.expected("the name of a type");
    };
    Ok(DataType { kind: TypeKind::InInterface(port, name), signed: None, packed: Vec::new(), span })
}

/// An `import` or an `export`, to its semicolon.
pub(super) fn imports(p: &mut Parser<'_>) -> Result<Vec<Import>> {
    if p.peek(1) == Kind::Literal {
        return fail(p.token.span, "a DPI declaration belongs among the items of a module, an interface or a package");
    }
    let exports = p.bump().kind == Kind::Export;
    p.before(Kind::Semicolon, |p| {
        if exports && p.eat(Kind::Star) {
            p.expect(Kind::ColonColon)?;
            return p.expect(Kind::Star).map(|()| Vec::new());
        }
        p.list(|p| {
            let package = p.before(Kind::ColonColon, Parser::name)?;
            p.unit.needed.push(package.name);
            Ok(Import { package, name: if p.eat(Kind::Star) { None } else { Some(p.name()?) } })
        })
    })
}

/// Whether the next port has nothing but its name, and so is like the one before it.
pub(super) fn at_bare_port(p: &Parser<'_>) -> bool {
    p.at(Kind::Name) && !at_named_type(p)
}

/// A port's declaration up to its names.
pub(super) fn port_head(p: &mut Parser<'_>, inherited: Direction) -> Result<PortDecl> {
    let constant = p.eat(Kind::Const);
    let direction = p.eat_as(direction).unwrap_or(inherited);
    let net = p.eat_as(net_kind);
    let explicit_var = p.eat(Kind::Var);
    let var = explicit_var || p.at(Kind::Reg);
    p.eat_any(&[Kind::Vectored, Kind::Scalared]);
    Ok(PortDecl { direction, net, var, explicit_var, constant, ty: optional_type(p)?, names: Vec::new() })
}

/// A function or a task, and the class that its name begins with.
pub(super) fn subroutine(p: &mut Parser<'_>) -> Result<(Option<Ident>, Subroutine)> {
    let is_task = p.bump().kind == Kind::Task;
    let (class, subroutine) = enclosed(p, if is_task { Kind::Endtask } else { Kind::Endfunction }, |p| {
        let (class, header) = method_header(p, is_task)?;
        let (decls, body) = sequence(p)?;
        if !header.ports.is_empty() {
            refuse_ports(p, &decls, "the header has the arguments, so the body cannot declare more");
        }
        Ok((class, Subroutine { decls, body, ..header }))
    })?;
    end_label(p, Some(subroutine.name))?;
    Ok((class, subroutine))
}

/// What follows `function` or `task`, to the semicolon.
pub(super) fn method_header(p: &mut Parser<'_>, is_task: bool) -> Result<(Option<Ident>, Subroutine)> {
    let lifetime = lifetime(p);
    let mut returns = if is_task { None } else { Some(optional_type(p)?) };
    let (class, name) = super::class::method_name(p)?;
    if &p.names()[name.name] == "new" {
        match &mut returns {
            Some(DataType { kind: kind @ TypeKind::Implicit, .. }) => *kind = TypeKind::Void,
            _ => return fail(name.span, "a constructor is a function without a type"),
        }
    }
    let ports = p.before(Kind::Semicolon, subroutine_ports)?;
    Ok((class, Subroutine { name, lifetime, returns, ports, decls: Vec::new(), body: Vec::new(), import: None }))
}

pub(super) fn subroutine_ports(p: &mut Parser<'_>) -> Result<Vec<PortDecl>> {
    let mut ports: Vec<PortDecl> = Vec::new();
    if !p.eat(Kind::LParen) {
        return Ok(ports);
    }
    p.list_until(Kind::RParen, |p| {
        match ports.last_mut() {
            Some(last) if at_bare_port(p) => last.names.push(declarator(p)?),
            last => {
                let port = port_head(p, last.map_or(Direction::Input, |last| last.direction))?;
                ports.push(PortDecl { names: vec![declarator(p)?], ..port });
            }
        }
        Ok(())
    })?;
    Ok(ports)
}
