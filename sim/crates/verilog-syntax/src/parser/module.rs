//! The headers of modules, interfaces, programs and packages, and their time units.

use super::Parser;
use crate::ast::{
    AnsiPort, Direction, Expr, ExprKind, Ident, ListedPort, Module, ModuleKind, PortDecl, Ports, Timescale,
};
use crate::lexer::time_exponent;
use crate::token::Kind;
use crate::{Result, fail};

/// What `timeunit` and `timeprecision` have declared.
#[derive(Clone, Copy, Default)]
pub(super) struct TimeUnits {
    unit: Option<i8>,
    precision: Option<i8>,
    /// They belong to a module, not to the compilation unit.
    in_module: bool,
}

impl TimeUnits {
    pub fn timescale(self) -> Option<Timescale> {
        self.unit.or(self.precision)?;
        let unit = self.unit.unwrap_or(0);
        Some(Timescale { unit, precision: self.precision.unwrap_or(unit).min(unit) })
    }
}

impl Parser<'_> {
    pub(super) fn module(&mut self) -> Result<Module> {
        let keyword = self.bump();
        let settings = self.lexer.settings[keyword.value as usize];
        let (kind, end) = match keyword.kind {
            Kind::Interface => (ModuleKind::Interface, Kind::Endinterface),
            Kind::Program => (ModuleKind::Program, Kind::Endprogram),
            Kind::Package => (ModuleKind::Package, Kind::Endpackage),
            _ => (ModuleKind::Module, Kind::Endmodule),
        };
        let (lifetime, name) = (self.lifetime(), self.name()?);
        self.unit.defined.insert(name.name);
        self.unit.modules.extend((kind == ModuleKind::Module).then_some(name.name));
        let mut imports = Vec::new();
        while self.at(Kind::Import) {
            imports.extend(self.imports()?);
        }
        let params = self.after(Kind::Hash, Self::param_ports)?.unwrap_or_default();
        let ports = self.before(Kind::Semicolon, Self::ports)?;

        let outer = (self.unit.time_units, self.params_are_local);
        if let Some(Timescale { unit, precision }) = settings.timescale.filter(|_| !outer.0.in_module) {
            self.unit.time_units = TimeUnits { unit: Some(unit), precision: Some(precision), in_module: true };
        }
        self.unit.time_units.in_module = true;
        self.params_are_local = !params.is_empty();
        let mut items = Vec::new();
        let refusal = match self.items_until(end, &mut items) {
            Ok(()) => None,
            Err(mistake) if self.unit.defers_refusals && mistake.is_unsupported() && self.skip_past(end) => {
                Some(mistake)
            }
            Err(mistake) => return Err(mistake),
        };
        self.end_label(Some(name))?;
        let timescale = self.unit.time_units.timescale();
        (self.unit.time_units, self.params_are_local) = outer;

        Ok(Module {
            kind,
            name,
            lifetime,
            timescale,
            default_net: settings.default_net,
            unconnected_drive: settings.unconnected_drive,
            library: false,
            imports,
            params,
            ports,
            items,
            refusal,
        })
    }

    /// Skips the rest of a module and those nested in it. Returns whether its end was found.
    fn skip_past(&mut self, end: Kind) -> bool {
        let mut nested = 0_u32;
        loop {
            match self.bump().kind {
                Kind::EndOfText | Kind::Mistake => return false,
                Kind::Module | Kind::Macromodule => nested += 1,
                Kind::Endmodule if nested > 0 => nested -= 1,
                kind if kind == end => return true,
                _ => {}
            }
        }
    }

    pub(super) fn time_units(&mut self) -> Result<()> {
        if self.bump().kind == Kind::Timeunit {
            self.unit.time_units.unit = Some(self.time_unit()?);
            if !self.eat(Kind::Slash) {
                return self.expect(Kind::Semicolon);
            }
        }
        self.unit.time_units.precision = Some(self.time_unit()?);
        self.expect(Kind::Semicolon)
    }

    fn time_unit(&mut self) -> Result<i8> {
        let Expr { kind, span } = self.primary()?;
        match kind {
            ExprKind::Time(count, unit) if let Some(exponent) = time_exponent(count, unit) => Ok(exponent),
            _ => fail(span, "expected 1, 10 or 100 of a unit of time, such as `10ns`"),
        }
    }

    pub(super) fn ports(&mut self) -> Result<Ports> {
        if !self.eat(Kind::LParen) || self.eat(Kind::RParen) {
            return Ok(Ports::Ansi(Vec::new()));
        }
        let listed = matches!(self.token.kind, Kind::Dot | Kind::LBrace | Kind::Comma)
            || self.at_bare_port() && !self.at_interface_port();
        if listed {
            return self.list_until(Kind::RParen, Self::listed_port).map(Ports::Listed);
        }
        let mut ports = Vec::new();
        let mut direction = Direction::Inout;
        self.list_until(Kind::RParen, |this| this.ansi_port(&mut ports, &mut direction))?;
        Ok(Ports::Ansi(ports))
    }

    fn listed_port(&mut self) -> Result<ListedPort> {
        let port = self.arg()?;
        let name = port.name.or(match port.value {
            Some(Expr { kind: ExprKind::Name(name), span }) => Some(Ident { name, span }),
            _ => None,
        });
        Ok(ListedPort { name, expr: port.value, span: port.span })
    }

    fn at_interface_port(&self) -> bool {
        self.at(Kind::Interface) || self.at(Kind::Name) && self.peek(1) == Kind::Dot
    }

    fn ansi_port(&mut self, ports: &mut Vec<AnsiPort>, direction: &mut Direction) -> Result<()> {
        if self.at_interface_port() {
            let interface = if self.eat(Kind::Interface) { None } else { Some(self.word()) };
            self.unit.instantiated.extend(interface.map(|interface| interface.name));
            let modport = self.after(Kind::Dot, Self::name)?;
            ports.push(AnsiPort::Interface { interface, modport, names: vec![self.declarator()?] });
        } else if let Some(last) = ports.last_mut().filter(|_| self.at_bare_port()) {
            let (AnsiPort::Data(PortDecl { names, .. }) | AnsiPort::Interface { names, .. }) = last;
            names.push(self.declarator()?);
        } else {
            let port = self.port_head(*direction)?;
            if self.at(Kind::Dot) {
                return self.refuse("port expressions in a header that declares its ports");
            }
            *direction = port.direction;
            ports.push(AnsiPort::Data(PortDecl { names: vec![self.declarator()?], ..port }));
        }
        Ok(())
    }
}
