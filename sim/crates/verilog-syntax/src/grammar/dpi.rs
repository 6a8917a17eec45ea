//! `import "DPI-C"` and `export "DPI-C"` (IEEE 1800-2017 35.5.4 and 35.7).

use super::decl::{at_bare_port, declarator, port_head};
use super::types::{data_type, dimensions, optional_type};
use crate::ast::{
    Declarator, Direction, DpiExport, DpiImport, ExprKind, Ident, ItemKind, Lifetime, PortDecl, Subroutine, TypeKind,
};
use crate::parser::Parser;
use crate::token::Kind;
use crate::{Result, Symbol, fail};

pub(super) fn at_dpi(p: &Parser<'_>) -> bool {
    matches!(p.token.kind, Kind::Import | Kind::Export) && p.peek(1) == Kind::Literal
}

pub(super) fn dpi(p: &mut Parser<'_>) -> Result<ItemKind> {
    let is_import = p.bump().kind == Kind::Import;
    let span = p.token.span;
    if !matches!(p.literal(), ExprKind::Str(text) if matches!(&*text, b"DPI-C" | b"DPI")) {
        return fail(span, "the only foreign interface is `\"DPI-C\"`");
    }
    p.before(Kind::Semicolon, if is_import { import } else { export })
}

fn import(p: &mut Parser<'_>) -> Result<ItemKind> {
    let property = p.token.span;
    let has_property = p.peek(1) != Kind::Eq;
    let is_pure = has_property && p.eat_word("pure");
    let is_context = has_property && !is_pure && p.eat_word("context");
    let c_name = c_name(p)?;
    let returns = if is_task(p)? { None } else { Some(optional_type(p)?) };
    if is_pure && returns.is_none() {
        return fail(property, "a task cannot be `pure`");
    }
    let name = p.name()?;
    Ok(ItemKind::Subroutine(Box::new(Subroutine {
        name,
        lifetime: Some(Lifetime::Automatic),
        returns,
        ports: formals(p)?,
        decls: Vec::new(),
        body: Vec::new(),
        import: Some(DpiImport { c_name: c_name.unwrap_or(name), is_pure, is_context }),
    })))
}

fn export(p: &mut Parser<'_>) -> Result<ItemKind> {
    let c_name = c_name(p)?;
    let is_task = is_task(p)?;
    let name = p.name()?;
    Ok(ItemKind::DpiExport(DpiExport { name, c_name: c_name.unwrap_or(name), is_task }))
}

fn c_name(p: &mut Parser<'_>) -> Result<Option<Ident>> {
    if p.peek(1) == Kind::Eq { p.before(Kind::Eq, Parser::name).map(Some) } else { Ok(None) }
}

fn is_task(p: &mut Parser<'_>) -> Result<bool> {
    match p.token.kind {
        Kind::Function | Kind::Task => Ok(p.bump().kind == Kind::Task),
        _ => p.expected("`function` or `task`"),
    }
}

/// As those of any subroutine, but that a prototype may leave out their names.
fn formals(p: &mut Parser<'_>) -> Result<Vec<PortDecl>> {
    let mut ports: Vec<PortDecl> = Vec::new();
    if !p.eat(Kind::LParen) {
        return Ok(ports);
    }
    p.list_until(Kind::RParen, |p| {
        let position = ports.len();
        match ports.last_mut() {
            // Verilator lets the list end with a comma.
            Some(_) if p.at(Kind::RParen) => {}
            Some(last) if at_bare_port(p) && !at_type_name(p) => last.names.push(declarator(p)?),
            last => {
                let mut port = port_head(p, last.map_or(Direction::Input, |last| last.direction))?;
                if matches!(port.ty.kind, TypeKind::Implicit) && port.ty.packed.is_empty() && at_type_name(p) {
                    port.ty = data_type(p)?;
                }
                let name = if p.at(Kind::Name) { declarator(p)? } else { nameless(p, position)? };
                ports.push(PortDecl { names: vec![name], ..port });
            }
        }
        Ok(())
    })?;
    Ok(ports)
}

fn at_type_name(p: &Parser<'_>) -> bool {
    p.at(Kind::Name) && (p.peek(1) == Kind::ColonColon || p.unit.types.contains(&Symbol(p.token.value)))
}

fn nameless(p: &mut Parser<'_>, position: usize) -> Result<Declarator> {
    let name = Ident { name: p.intern(&format!("_{position}")), span: p.previous };
    Ok(Declarator { name, unpacked: dimensions(p)?, init: None })
}
