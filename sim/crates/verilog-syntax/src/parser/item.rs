//! The items of a file, a module or a generate block.

use fud3_source::Diagnostic;

use super::Parser;
use super::decl::{direction, net_kind};
use super::instance::gate_kind;
use super::placement::Place;
use crate::ast::{
    ContinuousAssign, Decl, Ident, Item, ItemKind, Lifetime, Modport, ModportPort, NetDecl, NetKind, ParamDecl,
    ProcessKind, VarDecl,
};
use crate::token::Kind;
use crate::{Result, Symbol, fail};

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

impl Parser<'_> {
    /// Fails with a refusal outside any module.
    pub fn file(&mut self, items: &mut Vec<Item>) -> Result<()> {
        let read = self.items(items);
        if read.is_err() {
            self.note_trouble();
        }
        if self.has_given_up() { Ok(()) } else { read }
    }

    pub(super) fn items(&mut self, items: &mut Vec<Item>) -> Result<()> {
        while !self.at_end_of_list() {
            self.recovering(|this| this.item(items))?;
        }
        Ok(())
    }

    /// The items of a generate region or block, and the keyword that closes it.
    pub(super) fn generated_items(&mut self, end: Kind, items: &mut Vec<Item>) -> Result<()> {
        self.within(Place { in_generate: true, ..self.place }, |this| this.enclosed(end, |this| this.items(items)))
    }

    /// Appends the next item, or the several or none that the next construct amounts to.
    pub(super) fn item(&mut self, items: &mut Vec<Item>) -> Result<()> {
        let start = self.token.span;
        self.check_placement();
        match self.token.kind {
            Kind::Semicolon | Kind::Timeunit | Kind::Timeprecision => {}
            _ if self.place.container.is_some() => self.unit.time_units.is_late = true,
            Kind::Function | Kind::Task if self.unit.subroutine_timescale.is_none() => {
                self.unit.subroutine_timescale = self.lexer.settings[self.token.value as usize].timescale;
            }
            _ => {}
        }
        let kind = match self.token.kind {
            Kind::Semicolon => return self.expect(Kind::Semicolon),
            Kind::Timeunit | Kind::Timeprecision => return self.time_units(),
            Kind::Specify => return self.specify(items),
            Kind::Generate => {
                self.bump();
                return self.nested(|this| this.generated_items(Kind::Endgenerate, items));
            }
            Kind::Unsupported | Kind::Default if self.at_skipped_declaration() => return self.skip_declaration(),
            _ if self.at_instances() => ItemKind::Instances(self.instances()?.into()),
            _ if self.at_decl() => ItemKind::Decl(self.item_decl()?.into()),
            _ => self.nested(Self::other_item)?,
        };
        items.push(Item { kind, span: self.since(start) });
        Ok(())
    }

    /// A declaration outside procedural code.
    fn item_decl(&mut self) -> Result<Decl> {
        let decl = self.decl()?;
        match &decl {
            Decl::Port(port) => self.check_module_port(port),
            Decl::Var(VarDecl { lifetime: Some(Lifetime::Automatic), names, .. }) => {
                let message = "only a variable of a block, a function or a task can be `automatic`";
                self.report(Diagnostic::error(names[0].name.span, message));
            }
            _ => {}
        }
        Ok(decl)
    }

    fn other_item(&mut self) -> Result<ItemKind> {
        if let Some(kind) = self.eat_as(process_kind) {
            return Ok(ItemKind::Process(kind, self.stmt()?.into()));
        }
        if let Some(kind) = self.eat_as(net_kind) {
            return self.net(kind);
        }
        if let Some(kind) = self.eat_as(gate_kind) {
            return self.gates(kind);
        }
        Ok(match self.token.kind {
            Kind::Assign => self.continuous_assign()?,
            Kind::Module | Kind::Macromodule | Kind::Interface | Kind::Program | Kind::Package => {
                ItemKind::Module(self.module()?.into())
            }
            Kind::Primitive => self.primitive()?,
            Kind::Function | Kind::Task => ItemKind::Subroutine(self.subroutine()?.into()),
            Kind::Export => ItemKind::Export(self.imports()?),
            Kind::Genvar => ItemKind::Genvar(self.keyword_list(Self::name)?),
            Kind::Modport => ItemKind::Modport(self.keyword_list(Self::modport)?),
            Kind::Defparam => ItemKind::Defparam(
                self.keyword_list(|this| Ok((this.before(Kind::Eq, Self::target)?, this.typical()?)))?,
            ),
            Kind::Bind => self.bind()?,
            Kind::If => self.generate_if()?,
            Kind::Case => self.generate_case()?,
            Kind::For => self.generate_for()?,
            _ if self.at_generate_block() => ItemKind::GenerateBlock(self.generate_block()?.into()),
            _ if self.at_assertion() => ItemKind::Process(ProcessKind::AlwaysComb, self.stmt()?.into()),
            Kind::SystemName => ItemKind::ElaborationTask(self.before(Kind::Semicolon, Self::primary)?.into()),
            Kind::Default if matches!(self.peek(1), Kind::Unsupported | Kind::Disable) => {
                return self.refuse("default clocking and concurrent assertions");
            }
            Kind::Name => return self.stray_name(),
            _ => return self.expected("a declaration, an instance or a process"),
        })
    }

    fn stray_name(&mut self) -> Result<ItemKind> {
        match self.peek(self.past_brackets(1)) {
            Kind::Eq | Kind::Le => fail(self.token.span, "an assignment here needs `assign`, `initial` or `always`"),
            Kind::Mistake | Kind::Unsupported => {
                self.bump();
                self.expected("a name")
            }
            _ => self.expected("a declaration, an instance or a process"),
        }
    }

    /// A keyword, a list and a semicolon.
    fn keyword_list<T>(&mut self, parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.bump();
        self.before(Kind::Semicolon, |this| this.list(parse))
    }

    /// Accepts only the strength that every driver has anyway.
    pub(super) fn strength(&mut self) -> Result<()> {
        if !self.at(Kind::LParen) {
            return Ok(());
        }
        match (self.peek(1), self.peek(3)) {
            (Kind::Strong0, Kind::Strong1) | (Kind::Strong1, Kind::Strong0) => {
                self.parenthesized(|this| this.list(|this| Ok(this.bump()))).map(drop)
            }
            (Kind::Strong0 | Kind::Strong1 | Kind::Supply0 | Kind::Supply1 | Kind::Unsupported, _) => {
                self.refuse("drive strengths")
            }
            _ => Ok(()),
        }
    }

    fn net(&mut self, kind: NetKind) -> Result<ItemKind> {
        self.strength()?;
        let _ = self.eat(Kind::Vectored) || self.eat(Kind::Scalared);
        let ty = self.optional_type()?;
        let delays = self.delays()?;
        Ok(ItemKind::Net(Box::new(NetDecl { kind, ty, delays, names: self.declarators()? })))
    }

    fn continuous_assign(&mut self) -> Result<ItemKind> {
        self.bump();
        self.strength()?;
        let delays = self.delays()?;
        let assigns = self.before(Kind::Semicolon, |this| this.list(Self::target_and_value))?;
        Ok(ItemKind::Assign(Box::new(ContinuousAssign { delays, assigns })))
    }

    /// Skips path delays and timing checks, as simulators do by default, and keeps the `specparam`s.
    fn specify(&mut self, items: &mut Vec<Item>) -> Result<()> {
        while !self.eat(Kind::Endspecify) {
            if self.at(Kind::Specparam) && !self.at_pulse_limit() {
                let start = self.bump().span;
                let decl = ParamDecl {
                    local: true,
                    specparam: true,
                    ty: Some(self.optional_type()?),
                    names: self.declarators()?,
                };
                items.push(Item { kind: ItemKind::Decl(Decl::Param(decl).into()), span: self.since(start) });
            } else {
                self.skip_token(Kind::Endspecify.spelling())?;
            }
        }
        Ok(())
    }

    fn at_pulse_limit(&self) -> bool {
        let declaration = self.lexer.tokens[self.index..].iter().take_while(|token| token.kind != Kind::Semicolon);
        let mut names = declaration.filter(|token| token.kind == Kind::Name);
        names.any(|token| self.lexer.names[Symbol(token.value)].starts_with("PATHPULSE$"))
    }

    fn modport(&mut self) -> Result<Modport> {
        let name = self.name()?;
        self.expect(Kind::LParen)?;
        let mut current = None;
        let ports = self.list_until(Kind::RParen, |this| {
            if let Some(direction) = this.eat_as(direction) {
                current = Some(direction);
            } else if this.eat(Kind::Import) {
                current = None;
            } else if this.at(Kind::Export) {
                return this.refuse("exported subroutines");
            }
            if let Some(name) = this.after(Kind::Dot, Self::name)? {
                return Ok(ModportPort { direction: current, name, expr: Some(this.parenthesized(Self::expr)?) });
            }
            Ok(ModportPort { direction: current, name: this.prototype_name()?, expr: None })
        })?;
        Ok(Modport { name, ports })
    }

    /// A name, alone or within the header of a function or a task.
    fn prototype_name(&mut self) -> Result<Ident> {
        if self.eat(Kind::Function) {
            self.optional_type()?;
        } else if !self.eat(Kind::Task) {
            return self.name();
        }
        let name = self.name()?;
        self.subroutine_ports()?;
        Ok(name)
    }
}
