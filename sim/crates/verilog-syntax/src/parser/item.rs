//! The items of a file, a module or a generate block.

use super::Parser;
use super::decl::{direction, net_kind};
use super::instance::gate_kind;
use crate::ast::{
    ContinuousAssign, Decl, Ident, Item, ItemKind, Modport, ModportPort, NetDecl, NetKind, ParamDecl, ProcessKind,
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
    pub fn file(mut self, items: &mut Vec<Item>) -> Result<()> {
        while !self.at(Kind::EndOfText) {
            if matches!(self.token.kind, Kind::Function | Kind::Task) && self.unit.subroutine_timescale.is_none() {
                self.unit.subroutine_timescale = self.lexer.settings[self.token.value as usize].timescale;
            }
            let first = items.len();
            self.item(items)?;
            if let Some(stray) = items[first..].iter().find(|item| needs_module(&item.kind)) {
                return fail(stray.span, "this must be inside a module");
            }
        }
        Ok(())
    }

    pub(super) fn items_until(&mut self, end: Kind, items: &mut Vec<Item>) -> Result<()> {
        while !self.eat(end) {
            if matches!(self.token.kind, Kind::EndOfText | Kind::Endmodule) {
                return Err(self.missing(end));
            }
            self.item(items)?;
        }
        Ok(())
    }

    /// Appends the next item, or the several or none that the next construct amounts to.
    pub(super) fn item(&mut self, items: &mut Vec<Item>) -> Result<()> {
        let start = self.token.span;
        let kind = match self.token.kind {
            Kind::Semicolon => return self.expect(Kind::Semicolon),
            Kind::Timeunit | Kind::Timeprecision => return self.time_units(),
            Kind::Specify => return self.specify(items),
            Kind::Generate => {
                self.bump();
                return self.nested(|this| this.items_until(Kind::Endgenerate, items));
            }
            Kind::Unsupported | Kind::Default if self.at_skipped_declaration() => return self.skip_declaration(),
            _ if self.at_instances() => ItemKind::Instances(self.instances()?.into()),
            _ if self.at_decl() => match self.decl()? {
                Some(decl) => ItemKind::Decl(decl.into()),
                None => return Ok(()),
            },
            _ => self.nested(Self::other_item)?,
        };
        items.push(Item { kind, span: self.since(start) });
        Ok(())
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
                let decl = ParamDecl { local: true, ty: Some(self.optional_type()?), names: self.declarators()? };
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

fn needs_module(kind: &ItemKind) -> bool {
    use ItemKind::{Bind, Export, Module, Net, Subroutine};
    match kind {
        ItemKind::Decl(decl) => matches!(**decl, Decl::Port(_)),
        _ => !matches!(kind, Module(_) | Net(_) | Subroutine(_) | Export(_) | Bind(..)),
    }
}
