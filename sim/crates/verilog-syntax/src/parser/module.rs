//! Modules, interfaces, programs and packages, and their headers.

use fud3_source::Diagnostic;

use super::Parser;
use super::placement::Place;
use super::time_units::TimeUnits;
use crate::Result;
use crate::ast::{AnsiPort, Direction, Expr, ExprKind, Ident, ListedPort, Module, ModuleKind, PortDecl, Ports};
use crate::token::Kind;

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
        let lifetime = self.lifetime();
        if !self.at(Kind::Name) {
            return self.enclosed(end, |this| this.expected("a name"));
        }
        let mut module = Module {
            kind,
            name: self.word(),
            lifetime,
            timescale: None,
            default_net: settings.default_net,
            unconnected_drive: settings.unconnected_drive,
            library: false,
            imports: Vec::new(),
            params: Vec::new(),
            ports: Ports::Ansi(Vec::new()),
            items: Vec::new(),
            refusal: None,
        };
        self.unit.defined.insert(module.name.name);
        self.unit.modules.extend((kind == ModuleKind::Module).then_some(module.name.name));

        let outer = self.unit.time_units;
        self.unit.time_units = match settings.timescale {
            Some(timescale) if self.place.container.is_none() => TimeUnits::of(timescale),
            _ => outer.inherited(),
        };
        let place = Place { container: Some(kind), ..Place::default() };
        let read = self.within(place, |this| this.rest_of_module(&mut module, end));
        module.timescale = self.unit.time_units.timescale();
        self.unit.time_units = outer;
        read.map(|()| module)
    }

    /// Fills in the module, or its refusal.
    fn rest_of_module(&mut self, module: &mut Module, end: Kind) -> Result<()> {
        let failures = self.recovery.failures;
        let reported = self.recovery.mistakes.len();
        let read = self.enclosed(end, |this| {
            this.recovering(|this| this.header(module))?;
            this.items(&mut module.items)
        });
        if let Err(refusal) = read {
            self.note_trouble();
            if !refusal.is_unsupported() || !self.skip_module(end) {
                return Err(refusal);
            }
            self.unit.has_refusal = true;
            module.refusal = Some(refusal);
        }
        self.end_label(Some(module.name))?;
        if self.recovery.failures > failures {
            let mistakes = &self.recovery.mistakes;
            module.refusal = mistakes.get(reported).or(mistakes.last()).cloned().map(Box::new);
        }
        Ok(())
    }

    fn header(&mut self, module: &mut Module) -> Result<()> {
        if module.kind != ModuleKind::Package {
            while self.at(Kind::Import) {
                module.imports.extend(self.imports()?);
            }
            module.params = self.after(Kind::Hash, Self::param_ports)?.unwrap_or_default();
            self.place.params_are_local = !module.params.is_empty();
            module.ports = self.ports()?;
        }
        self.expect(Kind::Semicolon)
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

    /// IEEE 1800-2017 23.2.2.3.
    pub(super) fn check_module_port(&mut self, port: &PortDecl) {
        let message = match port.direction {
            Direction::Inout if port.explicit_var => "an `inout` port is a net, and cannot be a `var`",
            Direction::Ref if port.net.is_some() => "a `ref` port is a variable, and cannot be a net",
            _ => return,
        };
        self.report(Diagnostic::error(port.ty.span, message));
    }

    fn at_interface_port(&self) -> bool {
        self.at(Kind::Interface) || self.at(Kind::Name) && self.peek(1) == Kind::Dot
    }

    fn ansi_port(&mut self, ports: &mut Vec<AnsiPort>, direction: &mut Direction) -> Result<()> {
        if self.at_interface_port() {
            let interface = if self.eat(Kind::Interface) { None } else { Some(self.word()) };
            self.unit.needed.extend(interface.map(|interface| interface.name));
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
            self.check_module_port(&port);
            *direction = port.direction;
            ports.push(AnsiPort::Data(PortDecl { names: vec![self.declarator()?], ..port }));
        }
        Ok(())
    }
}
