//! Functions and tasks. A call needs only a signature, so a body may call itself.

use std::cell::Cell;
use std::rc::Rc;

use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{self, Direction, Lifetime};

use super::context::Bound;
use super::draft::{Entity, Lazy, Scope, ScopeKind};
use super::lookup::Found;
use super::{Compilation, Context, class, declare, expr, stmt};
use crate::error::{Result, Rule};
use crate::scope::{Declaration, PortTarget};
use crate::typed::{Reference, Subroutine, SubroutineId, Type, VariableId};

pub(super) struct Routine<'a> {
    pub syntax: &'a ast::Subroutine,
    /// How its class declares it, if its body is elsewhere. Otherwise the same as `syntax`.
    pub prototype: &'a ast::Subroutine,
    /// `None` outside a class.
    pub qualifiers: Option<ast::Qualifiers>,
    signature: Lazy<Rc<Signature<'a>>>,
    definition: Lazy<Rc<Subroutine>>,
    /// Whether a constant may call it.
    pub constancy: Lazy<()>,
}

pub(super) struct Signature<'a> {
    pub id: SubroutineId,
    pub formals: Vec<Formal<'a>>,
    pub result: Option<(VariableId, Type)>,
    /// The automatic variables around a production of a `randsequence`, which it is given by reference after its formals.
    pub captures: Vec<VariableId>,
}

pub(super) struct Formal<'a> {
    pub name: Symbol,
    pub direction: Direction,
    pub is_const: bool,
    pub ty: Type,
    pub default: Option<&'a ast::Expr>,
    variable: VariableId,
    is_expanding: Cell<bool>,
}

impl<'a> Routine<'a> {
    /// Whether it is a method that takes an object.
    pub fn has_this(&self) -> bool {
        self.qualifiers.is_some_and(|it| !it.is_static || it.is_constraint)
    }

    fn default_of(&self, formal: &'a ast::Declarator) -> Option<&'a ast::Expr> {
        let mut declared = self.prototype.ports.iter().flat_map(|port| &port.names);
        declared.find(|it| it.name.name == formal.name.name).unwrap_or(formal).init.as_ref()
    }
}

impl Formal<'_> {
    /// Checks its default for one call, unless that is inside the default itself.
    pub fn expanding<T>(&self, check: impl FnOnce() -> T) -> Option<T> {
        if self.is_expanding.replace(true) {
            return None;
        }
        let checked = check();
        self.is_expanding.set(false);
        Some(checked)
    }
}

pub(super) fn open<'a>(cx: Context<'a>, prototype: &'a ast::Subroutine, slot: usize) -> Result<&'a Scope<'a>> {
    let qualifiers = cx.scope.table.qualifiers.get(slot).copied();
    let syntax = class::method::body_of(cx, prototype, qualifiers);
    let table = cx.compilation.table(syntax, |collector| collector.subroutine(syntax));
    let routine = Routine {
        syntax,
        prototype,
        qualifiers,
        signature: Lazy::default(),
        definition: Lazy::default(),
        constancy: Lazy::default(),
    };
    let mut scope = cx.scope.inner(ScopeKind::Subroutine(Box::new(routine)), table);
    scope.automatic = syntax.lifetime.map_or(scope.automatic, |lifetime| lifetime == Lifetime::Automatic);
    scope.add(cx.compilation, Some(cx.name(syntax.name.name).to_owned()), syntax.name.span)
}

fn routine<'a>(scope: &'a Scope<'a>) -> &'a Routine<'a> {
    scope.routine().expect("the scope is that of a subroutine")
}

/// Whether a subroutine is a production of a `randsequence`, which alone stands among statements.
pub(super) fn is_production(scope: &Scope) -> bool {
    scope.routine().is_some() && scope.outer.is_some_and(Scope::is_procedural)
}

/// The function or the task around a scope, which may be in a production.
fn outermost<'a>(scope: &'a Scope<'a>) -> Option<&'a Routine<'a>> {
    scope.outward().filter(|scope| !is_production(scope)).find_map(Scope::routine)
}

pub(super) fn is_in_function<'a>(scope: &'a Scope<'a>) -> bool {
    outermost(scope).is_some_and(|routine| routine.syntax.returns.is_some())
}

pub(super) fn has_this<'a>(scope: &'a Scope<'a>) -> bool {
    outermost(scope).is_some_and(Routine::has_this)
}

fn captures<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) -> Vec<VariableId> {
    let around = scope.outward().skip(1).take_while(|outer| outer.is_procedural());
    let slots = around.flat_map(|scope| (0..scope.slots.len()).map(move |slot| Found { scope, slot }));
    let variables = slots.filter(|found| {
        matches!(found.entry().declaration, Declaration::Variable(_) | Declaration::Result(_) | Declaration::Counter)
    });
    let automatic = |found| match declare::resolve(compilation, found) {
        Ok(Entity::Variable(id)) if scope.body.typed.borrow()[id].is_automatic() => Some(id),
        _ => None,
    };
    variables.filter_map(automatic).collect()
}

fn context<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) -> Context<'a> {
    Context::new(compilation, scope).with(|flags| flags.is_optional = true)
}

fn circular<'a, T>(compilation: &Compilation, scope: &'a Scope<'a>) -> Result<T> {
    let name = routine(scope).syntax.name;
    Rule::Circular.fail(name.span, format!("`{}` is defined in terms of itself", &compilation.names[name.name]))
}

/// Checks a subroutine, whether or not anything calls it.
pub(super) fn check<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) {
    let cx = context(compilation, scope);
    let Some(signature) = cx.recover(signature(compilation, scope)) else {
        // The body may have mistakes of its own.
        return drop(stmt::block::subroutine_body(cx, routine(scope).syntax));
    };
    let mut outer = cx.inside(scope.outer.unwrap_or(scope));
    for formal in &signature.formals {
        let default = formal.default.filter(|_| formal.direction == Direction::Input);
        cx.recover(default.map(|default| expr::assigned(outer, default, &formal.ty)).transpose());
        if signature.formals.last().is_some_and(|last| last.default.is_some()) {
            outer = outer.bind(
                formal.name,
                Bound::Value(declare::variable::read(cx, None, formal.variable, routine(scope).syntax.name.span)),
            );
        }
    }
    cx.recover(try_definition(compilation, scope));
}

pub(super) fn signature<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) -> Result<Rc<Signature<'a>>> {
    let work_out = || {
        let cx = context(compilation, scope);
        let typed = |slot| {
            let id = declare::variable_in(cx, slot)?;
            Ok((id, cx.variable(Reference { route: None, id }).ty.clone()))
        };
        let formals = scope.table.ports.iter().filter_map(|port| {
            let PortTarget::Slot(slot) = port.target else { return None };
            let Declaration::Variable(syntax) = scope.table.entries[slot].declaration else { return None };
            Some(typed(slot).map(|(variable, ty)| Formal {
                name: syntax.declarator.name.name,
                direction: if ty == Type::Event { Direction::Ref } else { port.direction },
                is_const: syntax.constant,
                ty,
                default: routine(scope).default_of(syntax.declarator),
                variable,
                is_expanding: Cell::new(false),
            }))
        });
        let result = scope.table.entries.iter().position(|entry| matches!(entry.declaration, Declaration::Result(_)));
        let (formals, result) = cx.both(cx.all(formals), result.map(typed).transpose())?;
        let subroutines = &mut scope.body.subroutines.borrow_mut();
        subroutines.push(scope);
        Ok(Rc::new(Signature {
            id: SubroutineId(subroutines.len() as u32 - 1),
            formals,
            result,
            captures: captures(compilation, scope),
        }))
    };
    routine(scope).signature.get_or_init(work_out).unwrap_or_else(|| circular(compilation, scope))
}

/// Fails for a function that a constant inside it calls.
pub(super) fn try_definition<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) -> Result<Rc<Subroutine>> {
    let Routine { syntax, definition, .. } = routine(scope);
    let work_out = || {
        let signature = signature(compilation, scope)?;
        Ok(Rc::new(Subroutine {
            name: compilation.names[syntax.name.name].to_owned(),
            span: syntax.name.span,
            scope: scope.id,
            is_task: syntax.returns.is_none()
                || is_production(scope) && signature.result.is_none() && !is_in_function(scope),
            has_this: has_this(scope),
            formals: signature
                .formals
                .iter()
                .map(|formal| formal.variable)
                .chain(signature.captures.iter().copied())
                .collect(),
            result: signature.result.as_ref().map(|&(variable, _)| variable),
            import: super::dpi::import(context(compilation, scope), syntax, &signature),
            body: class::method::completed(
                context(compilation, scope),
                stmt::block::subroutine_body(context(compilation, scope), syntax),
            ),
        }))
    };
    definition.get_or_init(work_out).unwrap_or_else(|| circular(compilation, scope))
}

/// That of a subroutine with a signature, once nothing is being worked out.
pub(super) fn definition<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) -> Rc<Subroutine> {
    try_definition(compilation, scope).expect("a mistake in a body is only an invalid statement")
}
