//! The ports of a body, and what each instance connects to them (IEEE 1800-2017 23.3).

use fud3_sim_ir::{self as ir, SignalKind};
use fud3_sim_verilog_syntax::Lint;

use super::interface;
use crate::check::declare::{self, variable};
use crate::check::draft::{Definition, Draft, Site, Written};
use crate::check::expr::target::{self, Writer};
use crate::check::expr::{self, constant, convert, name, select};
use crate::check::{Compilation, Context};
use crate::error::{Result, Rule};
use crate::scope::{self, PortTarget};
use crate::typed::{Connection, Direction, Expr, NetKind, Notation, Port, Type};

/// Which instance of an array this is, from the left.
#[derive(Clone, Copy)]
pub struct Share {
    pub position: u32,
    pub count: u32,
}

impl Share {
    pub const WHOLE: Self = Self { position: 0, count: 1 };

    /// Deals out an array of this length: gives the position of this instance's element, from the left, and becomes
    /// its share of that element.
    pub fn split(&mut self, length: u64) -> Option<u32> {
        let length = u32::try_from(length).ok().filter(|&length| length > 0 && self.count.is_multiple_of(length))?;
        let count = self.count / length;
        let position = self.position / count;
        *self = Self { position: self.position % count, count };
        Some(position)
    }

    /// The part of a connection that goes to this instance (IEEE 1800-2017 23.3.3.5).
    pub fn of(mut self, cx: Context, mut whole: Expr, port: &Type) -> Result<Expr> {
        let span = whole.span;
        while let Type::Array(_, range) = whole.ty
            && whole.ty.unpacked_dimensions() > port.unpacked_dimensions()
            && let Some(position) = self.split(range.size())
        {
            let index = range.index(position as usize);
            whole = select::element(cx, whole, Expr::int(index, span), span);
        }
        let width = whole.ty.width();
        let each = port.width();
        if self.count == 1 || width == each || each == 0 || width == 0 || whole.notation() == Some(Notation::Fill) {
            return Ok(whole);
        }
        let count = self.count;
        let all = u64::from(each) * u64::from(count);
        if u64::from(width) != all {
            return Rule::Port
                .fail(span, format!("an array of {count} instances needs {each} or {all} bits here, not {width}"));
        }
        Ok(select::bits(cx, whole, (count - 1 - self.position) * each, each))
    }
}

/// A port whose declaration has a mistake has nothing inside.
pub fn ports<'a>(compilation: &'a Compilation<'a>, body: &'a Draft<'a>) -> &'a [Port] {
    body.ports.get_or_init(|| {
        let cx = Context::new(compilation, body.root());
        cx.scope.table.ports.iter().map(|port| typed_port(cx, port)).collect()
    })
}

fn typed_port<'a>(cx: Context<'a>, port: &scope::Port<'a>) -> Port {
    let table = cx.scope.table;
    let inside = match port.target {
        PortTarget::Slot(slot) if table.interface_port(port).is_none() => {
            cx.recover(declare::variable_in(cx, slot)).map(|id| variable::read(cx, None, id, table.entries[slot].span))
        }
        PortTarget::Expr(syntax) => cx.recover(expr::operand(cx, syntax)),
        PortTarget::Slot(_) | PortTarget::Nothing => None,
    };
    let default = table.default_of(port).zip(inside.as_ref()).and_then(|(syntax, inside)| {
        let value = expr::assigned(cx, syntax, &inside.ty).and_then(|value| constant::value(cx, &value));
        cx.recover(value).map(|value| Expr::constant(inside.ty.clone(), value, syntax.span))
    });
    let pull = match (port.direction, cx.scope.body.definition.module()) {
        (Direction::Input, Some(module)) => module.unconnected_drive,
        _ => None,
    };
    let name = port.name.map(|name| cx.name(name).to_owned());
    Port { name, span: port.span, direction: port.direction, inside, default, pull }
}

/// The connections of an instance in the current scope.
pub fn connections<'a>(cx: Context<'a>, site: &'a Site<'a>, body: &'a Draft<'a>) -> Vec<Connection> {
    let inner = Context::new(cx.compilation, body.root());
    let table = inner.scope.table;
    let connection = |((port, declared), written): ((&Port, _), &Written<'a>)| {
        let connection = match table.interface_port(declared) {
            Some((_, port)) => interface::connected(inner, port, site)
                .map(|interfaces| Connection::Interfaces(interfaces.iter().map(|it| it.route).collect())),
            None => connect(cx, site, body, port, *written),
        };
        cx.recover(connection).unwrap_or(Connection::Open)
    };
    ports(cx.compilation, body).iter().zip(&table.ports).zip(&site.connections).map(connection).collect()
}

fn connect<'a>(cx: Context<'a>, site: &Site, body: &Draft, port: &Port, written: Written<'a>) -> Result<Connection> {
    let inside = port.inside.as_ref().map(|inside| &inside.ty);
    let outside = match (written, inside) {
        (Written::Absent, _) => return Ok(leave_out(cx, site, port)),
        (Written::Open, _) => return Ok(Connection::Open),
        (Written::Name(name), _) => name::value_of(cx, name::simple(cx, name)?, name.span)?,
        (Written::Signal(signal), _) => external_port(cx, site, body, port, signal)?,
        (Written::Expr(syntax), Some(inside)) if port.direction == Direction::Output => {
            target::shaped_like(cx, syntax, inside)?
        }
        (Written::Expr(syntax), Some(inside)) => expr::operand_for(cx, syntax, Some(inside))?,
        (Written::Expr(_), None) => return Ok(Connection::Open),
    };
    let Some(inside) = inside else { return Ok(Connection::Open) };
    let is_typeless = |variable| cx.variable(variable).net().is_some_and(|net| net.kind == NetKind::Interconnect);
    if outside.variable().is_some_and(is_typeless) && !inside.is_packed() {
        return crate::error::unsupported(outside.span, &format!("an `interconnect` that carries a {inside}"));
    }
    if site.share.count == 1 {
        warn_of_width(cx, body, port, inside, &outside);
    }
    let outside = site.share.of(cx, outside, inside)?;
    Ok(match port.direction {
        Direction::Input => Connection::Input(convert::convert(cx, outside, inside)?),
        Direction::Output => {
            target::check(cx, &outside, Writer::Driver)?;
            target::check_source(inside, &outside)?;
            Connection::Output(outside)
        }
        // A constant on an `inout` is common where that is a supply pin.
        Direction::Inout if constant::is_constant(cx, &outside) => Connection::Shared(outside),
        Direction::Inout => {
            target::check(cx, &outside, Writer::Deposit)?;
            if outside.variable().is_some_and(|variable| cx.variable(variable).net().is_none()) {
                cx.lint(Lint::NonStd.error(outside.span, "an `inout` port needs a net, and this is a variable"));
            }
            Connection::Shared(outside)
        }
        Direction::Ref => {
            target::check_reference(cx, &outside, inside)?;
            Connection::Shared(outside)
        }
    })
}

fn leave_out(cx: Context, site: &Site, port: &Port) -> Connection {
    let has_value = port.default.is_some() || port.pull.is_some();
    if let (Direction::Input, Some(name), Some(_)) = (port.direction, &port.name, &port.inside)
        && !has_value
        && !site.is_faulty
        && site.share.position == 0
    {
        let message = format!("the input `{name}` of `{}` is not connected", site.name);
        cx.lint(Lint::PinMissing.at(site.span, message).help(format!("write `.{name}()` if that is meant")));
    }
    Connection::Absent
}

/// A signal, or part of one, that is cut or padded on its way through a port.
fn warn_of_width(cx: Context, body: &Draft, port: &Port, inside: &Type, outside: &Expr) {
    let wanted = inside.width();
    let given = outside.ty.width();
    let Some(name) = &port.name else { return };
    if wanted == given || wanted == 0 || given == 0 {
        return;
    }
    if outside.is_signal() {
        let message = match body.definition {
            // Its widths are often inferred, so its user may well have guessed wrong.
            Definition::Foreign(foreign) => {
                let module = &foreign.lowered.definition.name;
                format!("the port `{name}` of `{module}` has {}, but this has {}", size(inside), size(&outside.ty))
            }
            _ => format!("port `{name}` has {}, and is connected to {given}", size(inside)),
        };
        cx.lint(Lint::PortWidth.at(outside.span, message));
    }
}

/// The net by which a black box is connected to a port. Other languages do not pad or turn around a port, as Verilog
/// would.
fn external_port(cx: Context, site: &Site, body: &Draft, port: &Port, signal: &ir::Signal) -> Result<Expr> {
    let outside = variable::stand_in(cx, &site.name, signal, variable::net(NetKind::Wire), site.span);
    let problem = match (&port.inside, port.direction, signal.kind) {
        (None, ..) => "is not a net".to_owned(),
        (_, Direction::Input, SignalKind::Output) => "is an input, but is an output here".to_owned(),
        (_, Direction::Output, SignalKind::Input) => "is an output, but is an input here".to_owned(),
        (Some(inside), ..) if size(&inside.ty) == size(&outside.ty) => {
            return Ok(Expr { ty: inside.ty.clone().with_two_states(outside.ty.is_two_state()), ..outside });
        }
        (Some(inside), ..) => format!("has {}, but has {} here", size(&inside.ty), size(&outside.ty)),
    };
    let message = format!("the port `{}` of `{}` {problem}", signal.name, body.typed.borrow().name);
    Err(Rule::Port
        .at(site.span, message)
        .label(port.inside.as_ref().map_or(port.span, |it| it.span), "the port")
        .into())
}

fn size(ty: &Type) -> String {
    match ty {
        Type::Packed(packed) if packed.width == 1 => "1 bit".to_owned(),
        Type::Packed(packed) => format!("{} bits", packed.width),
        Type::Array(element, range) => format!("{} elements of {}", range.size(), size(element)),
        _ => format!("the type {ty}"),
    }
}
