//! Variables and nets, and their storage in the design.

use fud3_sim_ir::{self as ir, Bits, SignalKind, VarId};
use fud3_sim_verilog_syntax::ast::{self, Direction, Ident, Lifetime, NetKind, TypeKind};
use fud3_source::{Diagnostic, Span};

use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, fail, unsupported};
use crate::frame::Mode;
use crate::scope::{Access, Declaration, Entity, ScopeId, ScopeKind, Storage, Variable, VariableSyntax};
use crate::types::{Shape, Type};

/// How a variable of the design is driven.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wiring<'a> {
    pub net: Option<NetKind>,
    /// The delays in a net's declaration, and the scope of that.
    pub delays: Option<(&'a [ast::Expr], ScopeId)>,
    /// It also stands for an output port that is a variable.
    pub claimed: bool,
    /// Where a statement first assigns it.
    pub assigned: Option<Span>,
}

/// A variable of a block, a function or a task.
///
/// Its own process or routine uses a local for it. A static one gets a variable of the design only once something
/// could tell the difference, and then `passes` puts that in the local's place.
pub(crate) struct Procedural {
    pub name: Ident,
    pub scope: ScopeId,
    pub ty: Type,
    pub automatic: bool,
    pub var: Option<VarId>,
}

pub(crate) struct Initializer<'a> {
    var: VarId,
    ty: Type,
    value: &'a ast::Expr,
    scope: ScopeId,
}

impl<'a> Elaborator<'a> {
    pub fn declare_variable(&mut self, slot: usize, syntax: VariableSyntax<'a>) -> Result<Entity> {
        let ty = self.variable_type(&syntax)?;
        if matches!(self[self.scope].kind, ScopeKind::Block | ScopeKind::Subroutine(_)) {
            return Ok(self.declare_procedural(slot, ty));
        }
        let name = syntax.declarator.name;
        let kind = match (syntax.direction, syntax.net) {
            _ if ty == Type::Event => SignalKind::Event,
            (Some(Direction::Input), _) => SignalKind::Input,
            (Some(Direction::Output), _) => SignalKind::Output,
            (_, Some(_)) => SignalKind::Net,
            (_, None) => SignalKind::Variable,
        };
        let storage = match self.join_port(&syntax, &ty)? {
            Some(storage) => storage,
            None => Storage::Var(self.add_var(name, self.scope, &ty)),
        };
        if let Storage::Var(var) = storage {
            self.add_signal(name, self.scope, var, &ty, kind);
            match (syntax.net, &syntax.declarator.init) {
                (Some(net), _) => self.make_net(var, net, syntax.delays, name.span)?,
                (None, Some(value)) if syntax.direction != Some(Direction::Input) => {
                    self.initializers.push(Initializer { var, ty: ty.clone(), value, scope: self.scope });
                }
                (None, _) => {}
            }
        }
        let access = match syntax.net {
            _ if syntax.constant => Access::ReadOnly,
            Some(_) => Access::Net,
            None => Access::Variable,
        };
        Ok(Entity::Variable(Variable { ty, storage, access }))
    }

    fn variable_type(&mut self, syntax: &VariableSyntax) -> Result<Type> {
        let is_bare =
            |ty: &ast::DataType| matches!(ty.kind, TypeKind::Implicit | TypeKind::Logic) && ty.packed.is_empty();
        let written = syntax.port_type.filter(|_| is_bare(syntax.ty)).unwrap_or(syntax.ty);
        let ty = self.declared_type(written, syntax.declarator)?;
        if ty == Type::Void {
            return error(written.span, "a variable cannot be `void`");
        }
        if let Some(port) = syntax.port_type.filter(|port| !port.packed.is_empty() && ty.is_packed())
            && self.data_type(port)?.width() != ty.width()
        {
            let name = &self.names[syntax.declarator.name.name];
            let diagnostic = Diagnostic::error(written.span, format!("`{name}` is declared with two different widths"));
            return fail(diagnostic.label(port.span, "the port's width"));
        }
        let signed = syntax.port_type.is_some_and(|port| port.signed == Some(true) || syntax.ty.signed == Some(true));
        Ok(if signed { ty.with_sign(true) } else { ty })
    }

    fn make_net(&mut self, var: VarId, kind: NetKind, delays: &'a [ast::Expr], span: Span) -> Result<()> {
        let wiring = &mut self.wiring[var.index()];
        if wiring.net.is_none_or(|net| matches!(net, NetKind::Wire | NetKind::Uwire)) {
            wiring.net = Some(kind);
        }
        if !delays.is_empty() {
            wiring.delays = Some((delays, self.scope));
        }
        if matches!(kind, NetKind::Tri1 | NetKind::Supply1) {
            let var = &mut self.design.vars[var.index()];
            let Some(width) = var.ty.width() else { return unsupported(span, "an array of pulled-up nets") };
            var.initial = Some(ir::Expr::bits(Bits::ones(width)));
        }
        Ok(())
    }

    pub fn declare_implicit(&mut self, name: Ident) -> Result<Entity> {
        if let Some(entity) = self.lookup_outside(name)? {
            return Ok(entity);
        }
        let Some(net) = self[self.scope].module.and_then(|module| module.default_net) else {
            return self.undeclared(name);
        };
        let var = self.add_var(name, self.scope, &Type::BIT);
        self.add_signal(name, self.scope, var, &Type::BIT, SignalKind::Net);
        self.make_net(var, net, &[], name.span)?;
        Ok(Entity::Variable(Variable { ty: Type::BIT, storage: Storage::Var(var), access: Access::Net }))
    }

    pub fn declare_result(&mut self, slot: usize, ty: &ast::DataType) -> Result<Entity> {
        let outer = self[self.scope].outer.unwrap_or(self.scope);
        let ty = self.within(outer, |this| this.data_type(ty))?;
        Ok(self.declare_procedural(slot, ty))
    }

    /// Declares the variable in a slot of the current block or subroutine.
    pub fn declare_procedural(&mut self, slot: usize, ty: Type) -> Entity {
        let scope = self.scope;
        let entry = self[scope].table.entries[slot];
        let (automatic, constant, first) = match entry.declaration {
            Declaration::Variable(syntax) => {
                let automatic = syntax.lifetime.map_or(self[scope].automatic, |it| it == Lifetime::Automatic);
                let first = syntax.declarator.init.as_ref().filter(|_| syntax.direction.is_none());
                let is_reference = syntax.direction.is_some_and(|it| it == Direction::Ref || ty == Type::Event);
                (automatic || is_reference, syntax.constant, first)
            }
            Declaration::Result(_) => (self[scope].automatic, false, None),
            _ => (true, false, None),
        };
        let name = Ident { name: entry.name.expect("a variable has a name"), span: entry.span };
        let id = self.procedurals.len() as u32;
        self.procedurals.push(Procedural { name, scope, ty: ty.clone(), automatic, var: None });
        if !automatic && (first.is_some() || ty.has_defaults()) {
            let var = self.static_var(id);
            self.initializers.extend(first.map(|value| Initializer { var, ty: ty.clone(), value, scope }));
        }
        let access = match (constant, automatic) {
            (true, _) => Access::ReadOnly,
            (_, true) => Access::Automatic,
            (_, false) => Access::Variable,
        };
        Entity::Variable(Variable { ty, storage: Storage::Procedural(id), access })
    }

    /// The variable of the design behind a static procedural one.
    pub fn static_var(&mut self, id: u32) -> VarId {
        let Procedural { name, scope, ref ty, var, .. } = self.procedurals[id as usize];
        if let Some(var) = var {
            return var;
        }
        let ty = ty.clone();
        let var = self.add_var(name, scope, &ty);
        if self[scope].name.is_some() {
            self.add_signal(
                name,
                scope,
                var,
                &ty,
                if ty == Type::Event { SignalKind::Event } else { SignalKind::Variable },
            );
        }
        self.procedurals[id as usize].var = Some(var);
        var
    }

    fn add_var(&mut self, name: Ident, scope: ScopeId, ty: &Type) -> VarId {
        let starts_known = ty.has_defaults() || ty.is_two_state() || *ty == Type::Event;
        let initial = starts_known.then(|| self.default_of(ty, name.span));
        self.push_var(ir::Var {
            name: self.names[name.name].to_owned(),
            scope: self[scope].level,
            ty: ty.lower(),
            initial,
            location: self.location(name.span),
        })
    }

    pub fn push_var(&mut self, var: ir::Var) -> VarId {
        self.design.vars.push(var);
        self.wiring.push(Wiring::default());
        VarId(self.design.vars.len() as u32 - 1)
    }

    fn add_signal(&mut self, name: Ident, scope: ScopeId, var: VarId, mut ty: &Type, kind: SignalKind) {
        let mut first_indices = Vec::new();
        while let Type::Array(element, range) = ty {
            first_indices.push(range.low());
            ty = element;
        }
        let range = ty.packed().and_then(|packed| match packed.shape {
            Shape::Scalar => None,
            Shape::Vector(range) => Some((range.left, range.right)),
            _ => Some((packed.width as i32 - 1, 0)),
        });
        let name = self.names[name.name].to_owned();
        let level = self[scope].level.index();
        self.design.scopes[level].signals.push(ir::Signal {
            name,
            var,
            kind,
            signed: ty.is_signed(),
            range,
            first_indices,
            form: ty.form(self.names),
        });
    }

    /// Lowers the first values of variables. Doing so can meet more of them, in the functions that they call.
    pub fn lower_initializers(&mut self) {
        while !self.initializers.is_empty() {
            for initializer in std::mem::take(&mut self.initializers) {
                let outcome = self.within(initializer.scope, |this| this.lower_initializer(&initializer));
                self.recover(outcome);
            }
        }
    }

    fn lower_initializer(&mut self, initializer: &Initializer) -> Result<()> {
        let Initializer { var, ty, value, .. } = initializer;
        let (mut initial, mut frame) = self.framed(Mode::Run, |this| this.assigned(value, ty))?;
        if !frame.locals.is_empty() {
            // Only a routine has a frame to keep the temporaries in.
            let (mut body, ty, location) = (Vec::new(), initial.ty.clone(), self.location(value.span));
            let result = Some(ir::LocalId(frame.locals.len() as u32));
            frame.temporary(initial, &mut body);
            let name = self.design.vars[var.index()].name.clone();
            let callee = self.add_routine(ir::Routine { name, locals: frame.locals, result, body, location });
            initial =
                ir::Expr::new(ty, ir::ExprKind::Call(Box::new(ir::Call { callee, arguments: Vec::new(), location })));
        }
        let goes_without_saying = ty.is_aggregate() && build::is_zero(&initial);
        self.design.vars[var.index()].initial = (!goes_without_saying).then_some(initial);
        Ok(())
    }
}
