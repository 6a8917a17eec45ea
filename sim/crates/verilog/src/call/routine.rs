//! Lowers a function or a task, when it is first called.

use std::rc::Rc;

use fud3_sim_ir::{self as ir, RoutineId, Stmt};
use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{self, Direction, Lifetime};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::frame::{Behaviour, Mode, Returns};
use crate::process::Traits;
use crate::scope::{Declaration, Entity, PortTarget, ScopeId, ScopeKind};
use crate::types::Type;

#[derive(Default)]
pub(crate) struct Subroutines<'a> {
    signatures: FxHashMap<ScopeId, Rc<Signature<'a>>>,
    /// By scope, and by whether it is the copy that constants call.
    lowered: FxHashMap<(ScopeId, bool), RoutineId>,
    /// The functions that constants call. They see no variable, and have no static one.
    constant: Vec<ir::Routine>,
    /// One for each routine of the design.
    pub notes: Vec<RoutineNotes>,
}

/// What the passes need to know of a routine, besides its statements.
#[derive(Default)]
pub(crate) struct RoutineNotes {
    pub traits: Traits,
    pub directions: Vec<Direction>,
    pub is_recursive: bool,
    is_lowered: bool,
}

pub(super) struct Signature<'a> {
    pub name: Symbol,
    pub is_task: bool,
    pub formals: Vec<Formal<'a>>,
    pub result: Type,
    syntax: &'a ast::Subroutine,
    result_slot: Option<usize>,
}

pub(super) struct Formal<'a> {
    pub name: Symbol,
    pub direction: Direction,
    pub ty: Type,
    pub default: Option<&'a ast::Expr>,
    slot: usize,
}

impl Subroutines<'_> {
    pub fn for_constants(&self) -> &[ir::Routine] {
        &self.constant
    }
}

impl<'a> Elaborator<'a> {
    pub fn open_subroutine(&mut self, syntax: &'a ast::Subroutine) -> Result<ScopeId> {
        let table = self.table(syntax, |collector| collector.subroutine(syntax))?;
        let mut scope = self.inner_scope(ScopeKind::Subroutine(syntax), table);
        scope.name = Some(syntax.name.name);
        scope.level =
            self.add_level(self.names[syntax.name.name].to_owned(), Some(scope.level), ir::ScopeKind::Routine);
        scope.automatic = syntax.lifetime.map_or(scope.automatic, |lifetime| lifetime == Lifetime::Automatic);
        self.add_scope(scope, syntax.name.span)
    }

    pub(super) fn signature(&mut self, scope: ScopeId) -> Result<Rc<Signature<'a>>> {
        if let Some(signature) = self.subroutines.signatures.get(&scope) {
            return Ok(Rc::clone(signature));
        }
        let ScopeKind::Subroutine(syntax) = self[scope].kind else { unreachable!("only a subroutine is called") };
        let table = Rc::clone(&self[scope].table);
        let mut type_in = |slot| match self.resolve(scope, slot)? {
            Entity::Variable(variable) => Ok(variable.ty),
            _ => error(table.entries[slot].span, "this is not a variable"),
        };
        let mut formals = Vec::new();
        for port in &table.ports {
            let PortTarget::Slot(slot) = port.target else { continue };
            let Declaration::Variable(variable) = table.entries[slot].declaration else { continue };
            let (ast::Declarator { name, init, .. }, ty) = (variable.declarator, type_in(slot)?);
            // An event is a handle, so a task that is given one waits for the original.
            let direction = if ty == Type::Event { Direction::Ref } else { port.direction };
            formals.push(Formal { name: name.name, direction, ty, default: init.as_ref(), slot });
        }
        let result_slot = table.entries.iter().position(|entry| matches!(entry.declaration, Declaration::Result(_)));
        let result = result_slot.map_or(Ok(Type::Void), type_in)?;
        let is_task = syntax.returns.is_none();
        let signature = Rc::new(Signature { name: syntax.name.name, is_task, formals, result, syntax, result_slot });
        self.subroutines.signatures.insert(scope, Rc::clone(&signature));
        Ok(signature)
    }

    pub fn add_routine(&mut self, routine: ir::Routine) -> RoutineId {
        self.design.routines.push(routine);
        self.subroutines.notes.push(RoutineNotes::default());
        RoutineId(self.design.routines.len() as u32 - 1)
    }

    /// The routine that the current frame calls for a subroutine, and what that does.
    pub(super) fn routine(&mut self, scope: ScopeId, signature: &Signature<'a>) -> Result<(RoutineId, Behaviour)> {
        let (mode, key) = (self.frame.mode, (scope, self.frame.mode == Mode::Constant));
        if let Some(&id) = self.subroutines.lowered.get(&key) {
            return Ok((
                id,
                if mode == Mode::Constant { Behaviour::default() } else { self.behaviour_of(id, signature) },
            ));
        }
        // It is numbered before its body is lowered, since that may call it.
        let location = self.location(signature.syntax.name.span);
        let empty =
            ir::Routine { name: self.path(scope), locals: Vec::new(), result: None, body: Vec::new(), location };
        let id = if mode == Mode::Constant {
            self.subroutines.constant.push(empty);
            RoutineId(self.subroutines.constant.len() as u32 - 1)
        } else {
            self.add_routine(empty)
        };
        self.subroutines.lowered.insert(key, id);
        let lowered = self.within(scope, |this| this.framed(mode, |this| this.routine_body(signature)));
        let ((result, body), frame) = lowered.inspect_err(|_| _ = self.subroutines.lowered.remove(&key))?;
        let (locals, traits) = self.close_frame(frame);
        let behaviour = traits.behaviour;
        let routine = if mode == Mode::Constant {
            &mut self.subroutines.constant[id.index()]
        } else {
            let notes = &mut self.subroutines.notes[id.index()];
            let directions = signature.formals.iter().map(|formal| formal.direction).collect();
            *notes = RoutineNotes { traits, directions, is_recursive: notes.is_recursive, is_lowered: true };
            &mut self.design.routines[id.index()]
        };
        (routine.locals, routine.result, routine.body) = (locals, result, body);
        Ok((id, behaviour))
    }

    fn behaviour_of(&mut self, routine: RoutineId, signature: &Signature) -> Behaviour {
        let notes = &mut self.subroutines.notes[routine.index()];
        if notes.is_lowered {
            return notes.traits.behaviour;
        }
        // The call is from inside it, so the rest of it is not known yet.
        notes.is_recursive = true;
        Behaviour { suspends: signature.is_task && self.frame.timeless.is_none(), ..Behaviour::default() }
    }

    fn routine_body(&mut self, signature: &Signature<'a>) -> Result<(Option<ir::LocalId>, Vec<Stmt>)> {
        signature.formals.iter().try_for_each(|formal| self.bind_local(formal.slot).map(drop))?;
        let result = signature.result_slot.map(|slot| self.bind_local(slot)).transpose()?.map(|(local, _)| local);
        self.frame.timeless = (!signature.is_task).then_some("a function");
        self.frame.jumps.routine =
            Some(Returns { label: None, result: result.map(|local| (local, signature.result.clone())) });
        let mut body = Vec::new();
        if let Some(result) = result.filter(|_| signature.result.has_defaults()) {
            let value = self.default_of(&signature.result, signature.syntax.name.span);
            body.push(Stmt::Assign(ir::Place::local(result, value.ty.clone()), value));
        }
        self.enter(&mut body)?;
        self.disableable(&mut body, |this, out| {
            signature.syntax.body.iter().try_for_each(|stmt| this.stmt(stmt, out))
        })?;
        let Some(label) = self.frame.jumps.routine.take().and_then(|returns| returns.label) else {
            return Ok((result, body));
        };
        if body.last() == Some(&Stmt::Exit(label)) {
            body.pop();
        }
        let returns_early = body.iter().any(|stmt| ir::Node::Stmt(stmt).any(&mut |node| is_exit(node, label)));
        Ok((result, if returns_early { vec![Stmt::Block(label, body)] } else { body }))
    }

    pub fn return_statement(&mut self, value: Option<&ast::Expr>, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let fresh = self.new_label();
        let Some(returns) = &mut self.frame.jumps.routine else {
            return error(span, "`return` must be in a function or a task, and not inside a `fork`");
        };
        let label = *returns.label.get_or_insert(fresh);
        match (returns.result.clone(), value) {
            (Some((local, ty)), Some(value)) => {
                out.push(Stmt::Assign(ir::Place::local(local, ty.lower()), self.assigned(value, &ty)?))
            }
            (None, Some(value)) => return error(value.span, "a task or a `void` function returns no value"),
            (_, None) => {}
        }
        out.push(Stmt::Exit(label));
        Ok(())
    }
}

fn is_exit(node: ir::Node, label: ir::Label) -> bool {
    matches!(node, ir::Node::Stmt(&Stmt::Exit(target)) if target == label)
}
