//! Instances of modules and gates.

use super::{Parser, refusal};
use crate::ast::{Arg, Gate, GateKind, Gates, Ident, Instance, Instances, ItemKind};
use crate::token::Kind;
use crate::{Result, Symbol, fail};

pub(super) fn gate_kind(kind: Kind) -> Option<GateKind> {
    match kind {
        Kind::And => Some(GateKind::And),
        Kind::Nand => Some(GateKind::Nand),
        Kind::Or => Some(GateKind::Or),
        Kind::Nor => Some(GateKind::Nor),
        Kind::Xor => Some(GateKind::Xor),
        Kind::Xnor => Some(GateKind::Xnor),
        Kind::Buf => Some(GateKind::Buf),
        Kind::Not => Some(GateKind::Not),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn at_instances(&self) -> bool {
        self.at(Kind::Name)
            && match self.peek(1) {
                Kind::Hash | Kind::LParen => true,
                Kind::Name => self.peek(self.past_brackets(2)) == Kind::LParen || self.at_module_name(),
                _ => false,
            }
    }

    fn at_module_name(&self) -> bool {
        let name = Symbol(self.token.value);
        self.unit.modules.contains(&name) && !self.unit.types.contains(&name)
    }

    pub(super) fn instances(&mut self) -> Result<Instances> {
        let (is_module, module) = (self.at_module_name(), self.name()?);
        self.unit.needed.push(module.name);
        self.strength()?;
        let params = self.after(Kind::Hash, |this| {
            if this.at(Kind::LParen) {
                return this.call_args();
            }
            let value = this.bare_delay()?;
            Ok(vec![Arg { name: None, implicit: false, span: value.span, value: Some(value) }])
        })?;
        let params = params.unwrap_or_default();
        check_unmixed(&params)?;
        let name = &self.lexer.names[module.name];
        if self.peek(1) == Kind::Eq && self.peek(2) == Kind::New
            || name == "mailbox" && matches!(self.peek(1), Kind::Eq | Kind::Semicolon)
        {
            return Err(refusal(module.span, &format!("classes (`{name}`)")));
        }
        let instances = self.before(Kind::Semicolon, |this| this.list(|this| this.instance(is_module)))?;
        Ok(Instances { module, params, instances })
    }

    fn instance(&mut self, is_module: bool) -> Result<Instance> {
        let name = if self.at(Kind::LParen) { self.fresh_instance_name() } else { self.name()? };
        let dimensions = self.dimensions()?;
        if is_module && matches!(self.token.kind, Kind::Semicolon | Kind::Comma) {
            return Ok(Instance { name, dimensions, connections: Vec::new(), wildcard: None });
        }
        self.expect(Kind::LParen)?;
        let (mut connections, mut wildcard) = (Vec::new(), None);
        self.list_until(Kind::RParen, |this| {
            if this.eat(Kind::DotStar) {
                if wildcard.replace(this.previous).is_some() {
                    return fail(this.previous, "an instance may have only one `.*`");
                }
            } else {
                connections.push(this.arg()?);
            }
            Ok(())
        })?;
        // A stray comma among named connections does no harm.
        if connections.iter().any(|connection| connection.name.is_some()) {
            connections.retain(|connection| connection.name.is_some() || connection.value.is_some());
        }
        check_unmixed(&connections)?;
        Ok(Instance { name, dimensions, connections, wildcard })
    }

    /// An instance of a user-defined primitive needs no name.
    fn fresh_instance_name(&mut self) -> Ident {
        self.unit.unnamed += 1;
        Ident { name: self.lexer.names.intern(&format!("$unnamed{}", self.unit.unnamed)), span: self.token.span }
    }

    pub(super) fn bind(&mut self) -> Result<ItemKind> {
        self.bump();
        let target = self.measured(|this| this.path(true))?;
        if self.at(Kind::Colon) {
            return self.refuse("lists of instances in `bind`");
        }
        Ok(ItemKind::Bind(target.into(), self.instances()?.into()))
    }

    pub(super) fn gates(&mut self, kind: GateKind) -> Result<ItemKind> {
        self.strength()?;
        let delays = self.delays()?;
        if let Some(third) = delays.get(2) {
            return fail(third.span, "this gate never turns off, so it takes at most two delays");
        }
        let gates = self.before(Kind::Semicolon, |this| this.list(Self::gate))?;
        Ok(ItemKind::Gates(Box::new(Gates { kind, delays, gates })))
    }

    fn gate(&mut self) -> Result<Gate> {
        let start = self.token.span;
        let name = self.at(Kind::Name).then(|| self.word());
        let dimensions = self.dimensions()?;
        let terminals = self.parenthesized(|this| this.list(Self::expr))?;
        let span = self.since(start);
        if terminals.len() < 2 {
            return fail(span, "a gate needs an output and an input");
        }
        Ok(Gate { name, dimensions, terminals, span })
    }
}

fn check_unmixed(args: &[Arg]) -> Result<()> {
    match args.iter().find(|arg| arg.name.is_some() != args[0].name.is_some()) {
        Some(odd) => fail(odd.span, "connections by name and by position cannot be mixed"),
        None => Ok(()),
    }
}
