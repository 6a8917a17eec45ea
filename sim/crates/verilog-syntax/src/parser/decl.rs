//! Declarations of variables, parameters, types, ports and subroutines.

use fud3_source::Diagnostic;

use super::Parser;
use super::types::starts_type;
use crate::ast::{
    DataType, Decl, Declarator, Direction, Expr, ExprKind, ForwardKind, Import, Let, Lifetime, NetKind, ParamDecl,
    PortDecl, Subroutine, TypeKind, VarDecl,
};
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
        Kind::Wand | Kind::Triand => Some(NetKind::Wand),
        Kind::Wor | Kind::Trior => Some(NetKind::Wor),
        Kind::Tri0 => Some(NetKind::Tri0),
        Kind::Tri1 => Some(NetKind::Tri1),
        Kind::Supply0 => Some(NetKind::Supply0),
        Kind::Supply1 => Some(NetKind::Supply1),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn at_decl(&self) -> bool {
        match self.token.kind {
            Kind::Parameter | Kind::Localparam | Kind::Specparam | Kind::Typedef | Kind::Import => true,
            Kind::Var | Kind::Static | Kind::Automatic | Kind::Const | Kind::Let => true,
            Kind::Name | Kind::SystemName => self.at_named_type(),
            kind => direction(kind).is_some() || starts_type(kind) && self.peek(1) != Kind::Tick,
        }
    }

    pub(super) fn decl(&mut self) -> Result<Decl> {
        Ok(match self.token.kind {
            Kind::Typedef => self.typedef()?,
            Kind::Import => Decl::Import(self.imports()?),
            Kind::Let => Decl::Let(self.let_decl()?),
            Kind::Parameter | Kind::Localparam | Kind::Specparam => Decl::Param(self.params()?),
            kind if direction(kind).is_some() || kind == Kind::Const && self.peek(1) == Kind::Ref => {
                let port = self.port_head(Direction::Input)?;
                Decl::Port(PortDecl { names: self.declarators()?, ..port })
            }
            _ => {
                let constant = self.eat(Kind::Const);
                let var = self.eat(Kind::Var);
                let lifetime = self.lifetime();
                let ty = if var || self.eat(Kind::Var) { self.optional_type()? } else { self.data_type()? };
                Decl::Var(VarDecl { constant, lifetime, ty, names: self.declarators()? })
            }
        })
    }

    pub(super) fn lifetime(&mut self) -> Option<Lifetime> {
        self.eat_as(|kind| match kind {
            Kind::Static => Some(Lifetime::Static),
            Kind::Automatic => Some(Lifetime::Automatic),
            _ => None,
        })
    }

    pub(super) fn declarator(&mut self) -> Result<Declarator> {
        Ok(Declarator { name: self.name()?, unpacked: self.dimensions()?, init: self.after(Kind::Eq, Self::typical)? })
    }

    /// The names of a declaration, and its semicolon.
    pub(super) fn declarators(&mut self) -> Result<Vec<Declarator>> {
        self.before(Kind::Semicolon, |this| this.list(Self::declarator))
    }

    /// Parameters outside a module's header.
    fn params(&mut self) -> Result<ParamDecl> {
        let keyword = self.bump().kind;
        let local = keyword != Kind::Parameter || self.place.params_are_local;
        let ty = self.param_type()?;
        let names = self.declarators()?;
        self.check_values(&names);
        Ok(ParamDecl { local, specparam: keyword == Kind::Specparam, ty, names })
    }

    /// Only an instance could give a value to a parameter that has none (IEEE 1800-2017 6.20.1).
    fn check_values(&mut self, params: &[Declarator]) {
        if let Some(Declarator { name, .. }) = params.iter().find(|param| param.init.is_none()) {
            let mistake = Diagnostic::error(name.span, format!("`{}` needs a value", &self.lexer.names[name.name]));
            self.report(mistake.help("only a `parameter` in a module's header may be left without one"));
        }
    }

    /// `None` for `type`.
    fn param_type(&mut self) -> Result<Option<DataType>> {
        if self.peek(1) == Kind::LParen || !self.eat(Kind::Type) {
            return self.optional_type().map(Some);
        }
        // `type enum T` only narrows what may be passed, so a right design means the same without it.
        let _ = self.eat(Kind::Enum) || self.eat(Kind::Struct) || self.eat(Kind::Union);
        self.unit.types.insert(Symbol(self.token.value));
        Ok(None)
    }

    /// The list after the `#` of a module's header.
    pub(super) fn param_ports(&mut self) -> Result<Vec<ParamDecl>> {
        let mut decls: Vec<ParamDecl> = Vec::new();
        self.expect(Kind::LParen)?;
        self.list_until(Kind::RParen, |this| {
            let keyword = this.eat_as(|kind| matches!(kind, Kind::Parameter | Kind::Localparam).then_some(kind));
            match decls.last_mut() {
                Some(last) if keyword.is_none() && !this.at_any_type() => last.names.push(this.declarator()?),
                last => {
                    let inherited = last.is_some_and(|last| last.local);
                    let local = keyword.map_or(inherited, |keyword| keyword == Kind::Localparam);
                    if keyword.is_none() && matches!(this.token.kind, Kind::Signed | Kind::Unsigned | Kind::LBracket) {
                        return fail(this.token.span, "a range or a sign here needs `parameter` or a type before it");
                    }
                    let ty = this.param_type()?;
                    decls.push(ParamDecl { local, specparam: false, ty, names: vec![this.declarator()?] });
                }
            }
            Ok(())
        })?;
        decls.iter().filter(|decl| decl.local).for_each(|decl| self.check_values(&decl.names));
        Ok(decls)
    }

    fn typedef(&mut self) -> Result<Decl> {
        self.bump();
        let promised = match self.token.kind {
            Kind::Enum => Some(ForwardKind::Enum),
            Kind::Struct => Some(ForwardKind::Struct),
            Kind::Union => Some(ForwardKind::Union),
            _ => None,
        };
        let ahead = usize::from(promised.is_some());
        if self.peek(ahead) == Kind::Name && self.peek(ahead + 1) == Kind::Semicolon {
            if promised.is_some() {
                self.bump();
            }
            return Ok(Decl::ForwardTypedef(promised, self.before(Kind::Semicolon, Self::name)?));
        }
        let in_interface = self.at(Kind::Name) && self.peek(self.past_brackets(1)) == Kind::Dot;
        let ty = if in_interface { self.interface_type()? } else { self.data_type()? };
        if self.at(Kind::Hash) {
            return self.refuse("classes");
        }
        let name = Declarator { name: self.name()?, unpacked: self.dimensions()?, init: None };
        self.expect(Kind::Semicolon)?;
        self.unit.types.insert(name.name.name);
        Ok(Decl::Typedef(ty, name))
    }

    fn let_decl(&mut self) -> Result<Let> {
        self.bump();
        let (name, mut formals) = (self.name()?, self.subroutine_ports()?);
        for formal in &mut formals {
            if matches!(formal.ty.kind, TypeKind::Named(None, ty) if &self.lexer.names[ty.name] == "untyped") {
                formal.ty.kind = TypeKind::Implicit;
            }
        }
        self.expect(Kind::Eq)?;
        Ok(Let { name, formals, value: self.before(Kind::Semicolon, Self::expr)? })
    }

    fn interface_type(&mut self) -> Result<DataType> {
        let Expr { kind: ExprKind::Member(port, name), span } = self.target()? else {
            return self.expected("the name of a type");
        };
        Ok(DataType { kind: TypeKind::InInterface(port, name), signed: None, packed: Vec::new(), span })
    }

    /// An `import` or an `export`, to its semicolon.
    pub(super) fn imports(&mut self) -> Result<Vec<Import>> {
        if self.peek(1) == Kind::Literal {
            return self.refuse("DPI functions");
        }
        let exports = self.bump().kind == Kind::Export;
        self.before(Kind::Semicolon, |this| {
            if exports && this.eat(Kind::Star) {
                this.expect(Kind::ColonColon)?;
                return this.expect(Kind::Star).map(|()| Vec::new());
            }
            this.list(|this| {
                let package = this.before(Kind::ColonColon, Self::name)?;
                this.unit.needed.push(package.name);
                Ok(Import { package, name: if this.eat(Kind::Star) { None } else { Some(this.name()?) } })
            })
        })
    }

    /// Whether the next port has nothing but its name, and so is like the one before it.
    pub(super) fn at_bare_port(&self) -> bool {
        self.at(Kind::Name) && !self.at_named_type()
    }

    /// A port's declaration up to its names.
    pub(super) fn port_head(&mut self, inherited: Direction) -> Result<PortDecl> {
        let constant = self.eat(Kind::Const);
        let direction = self.eat_as(direction).unwrap_or(inherited);
        let net = self.eat_as(net_kind);
        let explicit_var = self.eat(Kind::Var);
        let var = explicit_var || self.at(Kind::Reg);
        let _ = self.eat(Kind::Vectored) || self.eat(Kind::Scalared);
        Ok(PortDecl { direction, net, var, explicit_var, constant, ty: self.optional_type()?, names: Vec::new() })
    }

    pub(super) fn subroutine(&mut self) -> Result<Subroutine> {
        let is_task = self.bump().kind == Kind::Task;
        let subroutine = self.enclosed(if is_task { Kind::Endtask } else { Kind::Endfunction }, |this| {
            let lifetime = this.lifetime();
            let returns = if is_task { None } else { Some(this.optional_type()?) };
            let name = this.name()?;
            if this.at(Kind::ColonColon) {
                return this.refuse("classes");
            }
            let ports = this.before(Kind::Semicolon, Self::subroutine_ports)?;
            let (decls, body) = this.sequence()?;
            Ok(Subroutine { name, lifetime, returns, ports, decls, body })
        })?;
        self.end_label(Some(subroutine.name))?;
        Ok(subroutine)
    }

    pub(super) fn subroutine_ports(&mut self) -> Result<Vec<PortDecl>> {
        let mut ports: Vec<PortDecl> = Vec::new();
        if !self.eat(Kind::LParen) {
            return Ok(ports);
        }
        self.list_until(Kind::RParen, |this| {
            match ports.last_mut() {
                Some(last) if this.at_bare_port() => last.names.push(this.declarator()?),
                last => {
                    let port = this.port_head(last.map_or(Direction::Input, |last| last.direction))?;
                    ports.push(PortDecl { names: vec![this.declarator()?], ..port });
                }
            }
            Ok(())
        })?;
        Ok(ports)
    }
}
