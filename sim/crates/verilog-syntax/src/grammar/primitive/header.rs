//! The ports of a user-defined primitive, and the rules that they must keep (IEEE 1800-2017 29.3).

use crate::ast::{
    AnsiPort, Decl, Declarator, Direction, Expr, ExprKind, Fill, Ident, IntBits, PortDecl, Ports, TypeKind,
};
use crate::grammar::decl::{at_decl, decl};
use crate::grammar::module;
use crate::grammar::stmt::target_and_value;
use crate::parser::Parser;
use crate::token::Kind;
use crate::{Result, fail};

const MAX_INPUTS: usize = 64;

/// All that comes before a primitive's table.
pub(super) struct Header {
    /// The output is first.
    pub ports: Vec<Ident>,
    /// The output is a `reg`, so the table has a state.
    pub is_sequential: bool,
    /// A digit.
    pub initial: char,
}

/// One declaration of one name. A `reg` on its own has no direction.
struct Declared {
    direction: Option<Direction>,
    is_reg: bool,
    declarator: Declarator,
}

pub(super) fn primitive_header(p: &mut Parser<'_>) -> Result<Header> {
    let (ports, declared) = primitive_declarations(p)?;
    let is_output = |name| ports.first().is_some_and(|output| output.name == name);
    for (index, port) in ports.iter().enumerate() {
        let name = &p.names()[port.name];
        let mut directions =
            declared.iter().filter(|it| it.declarator.name.name == port.name).filter_map(|it| it.direction);
        let (wanted, word) = if index == 0 { (Direction::Output, "output") } else { (Direction::Input, "input") };
        if ports[..index].iter().any(|earlier| earlier.name == port.name) {
            return fail(port.span, format!("the port `{name}` is listed twice"));
        }
        if directions.next() != Some(wanted) || directions.next().is_some() {
            return fail(port.span, format!("`{name}` must be declared once, as an {word}"));
        }
    }
    for Declared { is_reg, declarator: Declarator { name, init, .. }, .. } in &declared {
        if ports.iter().all(|port| port.name != name.name) {
            return fail(name.span, format!("`{}` is not a port of this primitive", &p.names()[name.name]));
        }
        if (*is_reg || init.is_some()) && !is_output(name.name) {
            return fail(name.span, "only a primitive's output may be a `reg`, or have a first value");
        }
    }

    let is_sequential = declared.iter().any(|it| it.is_reg);
    let mut initial = declared.into_iter().find_map(|it| it.declarator.init);
    if p.eat(Kind::Initial) {
        let (target, value) = p.before(Kind::Semicolon, target_and_value)?;
        if !matches!(target.kind, ExprKind::Name(name) if is_output(name)) {
            return fail(target.span, "a primitive's `initial` must assign to its output");
        }
        initial = Some(value);
    }
    let initial = match initial {
        Some(value) if !is_sequential => return fail(value.span, "a first value needs an output that is a `reg`"),
        Some(value) => digit(&value)?,
        None => 'x',
    };
    Ok(Header { ports, is_sequential, initial })
}

/// The ports in their order, and every declaration.
fn primitive_declarations(p: &mut Parser<'_>) -> Result<(Vec<Ident>, Vec<Declared>)> {
    let mut ports = Vec::new();
    let mut decls = Vec::new();
    match p.before(Kind::Semicolon, module::ports)? {
        Ports::Listed(listed) => ports.extend(listed.iter().filter_map(|port| port.name)),
        Ports::Ansi(ansi) => {
            for port in ansi {
                let AnsiPort::Data(port) = port else {
                    return fail(p.previous, "a primitive has no interfaces");
                };
                ports.extend(port.names.iter().map(|it| it.name));
                decls.push(Decl::Port(port));
            }
        }
    }
    if !(2..=MAX_INPUTS + 1).contains(&ports.len()) {
        return fail(p.previous, format!("a primitive has an output and from 1 to {MAX_INPUTS} inputs"));
    }
    while at_decl(p) {
        decls.push(decl(p)?);
    }
    let mut declared = Vec::new();
    for decl in decls {
        let (direction, ty, names) = match decl {
            Decl::Port(PortDecl { direction, ty, names, .. }) => (Some(direction), ty, names),
            Decl::Var(var) => (None, var.ty, var.names),
            _ => return fail(p.previous, "a primitive declares only its ports"),
        };
        let is_reg = matches!(ty.kind, TypeKind::Logic);
        let is_scalar = ty.packed.is_empty() && names.iter().all(|it| it.unpacked.is_empty());
        if !is_scalar || !is_reg && !matches!(ty.kind, TypeKind::Implicit) {
            return fail(ty.span, "each port of a primitive is one bit");
        }
        declared.extend(names.into_iter().map(|declarator| Declared { direction, is_reg, declarator }));
    }
    Ok((ports, declared))
}

fn digit(value: &Expr) -> Result<char> {
    match &value.kind {
        ExprKind::Int(literal) if let IntBits::Small(bit @ 0..=1) = literal.bits => {
            Ok(if bit == 1 { '1' } else { '0' })
        }
        ExprKind::Int(literal) if matches!(&literal.bits, IntBits::General(bits) if bits.x[0] & 1 == 1) => Ok('x'),
        ExprKind::Fill(Fill::Zero) => Ok('0'),
        ExprKind::Fill(Fill::One) => Ok('1'),
        ExprKind::Fill(Fill::X) => Ok('x'),
        _ => fail(value.span, "a primitive's first value is 0, 1 or `1'bx`"),
    }
}
