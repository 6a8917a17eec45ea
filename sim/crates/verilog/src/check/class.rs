//! Classes (IEEE 1800-2017 8).
//!
//! A class with one set of parameter values is a scope in the body that declares it. That scope is opened when
//! something names it, and needs only its parameters then. Its bases are found later, since they may have it as a
//! parameter, and its members are checked later still, from a queue.

pub(super) mod constraint;
pub(super) mod covergroup;
pub(super) mod event;
mod inheritance;
pub(super) mod interface;
pub(super) mod method;
pub(super) mod object;
mod parameters;
pub(super) mod path;
pub(super) mod random;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use fud3_sim_verilog_syntax::{Symbol, ast};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use self::inheritance::Bases;
use super::declare::{self, resolve, variable};
use super::draft::{Entity, Lazy, Scope, ScopeKind};
use super::expr::name::Meaning;
use super::lookup::Found;
use super::{Compilation, Context, subroutine};
use crate::error::{Result, Rule};
use crate::limits;
use crate::scope::{Declaration, VariableSyntax};
use crate::typed::{self, ClassId, ClassType, Node, ObjectExpr, Referent, Type, VariableId};

pub(super) struct Class<'a> {
    pub syntax: &'a ast::Class,
    pub ty: Rc<ClassType>,
    bases: Lazy<Rc<Bases<'a>>>,
    /// The variable that switches each of its constraints off, made when it is first asked for.
    switches: RefCell<FxHashMap<Symbol, VariableId>>,
}

/// The classes of one compilation.
#[derive(Default)]
pub(super) struct Classes<'a> {
    /// By their ids.
    scopes: RefCell<Vec<&'a Scope<'a>>>,
    /// By the addresses of their syntax and of the scope around that, and by their parameters.
    known: RefCell<FxHashMap<(usize, usize, parameters::Key), &'a Scope<'a>>>,
    /// How many have had their bases found.
    linked: Cell<usize>,
    /// Those that have been checked, which are the first.
    typed: RefCell<Vec<typed::Class>>,
    pub interfaces: interface::Interfaces<'a>,
}

impl<'a> Classes<'a> {
    pub fn take_typed(&self) -> Vec<typed::Class> {
        self.typed.take()
    }

    fn scope(&self, class: &ClassType) -> &'a Scope<'a> {
        self.scopes.borrow()[class.id.index()]
    }

    fn at(&self, index: usize) -> Option<&'a Scope<'a>> {
        self.scopes.borrow().get(index).copied()
    }
}

fn class_of<'a>(scope: &'a Scope<'a>) -> &'a Class<'a> {
    scope.class().expect("the scope is that of a class")
}

fn handle_type<'a>(scope: &'a Scope<'a>) -> Type {
    Type::Handle(Referent::Class(Rc::clone(&class_of(scope).ty)))
}

/// The class around the code that is being checked that this syntax declares.
fn enclosing<'a>(cx: Context<'a>, syntax: &ast::Class) -> Option<&'a Scope<'a>> {
    cx.scope.outward().find(|scope| scope.class().is_some_and(|class| std::ptr::eq(class.syntax, syntax)))
}

/// The type that the bare name of a class stands for. Inside the class that has its present parameters.
pub(super) fn named<'a>(cx: Context<'a>, outer: &'a Scope<'a>, syntax: &'a ast::Class, span: Span) -> Result<Type> {
    enclosing(cx, syntax).map_or_else(|| specialize(cx, outer, syntax, &[], span), Ok).map(handle_type)
}

/// The class that `outer` declares, with these values of its parameters.
fn specialize<'a>(
    cx: Context<'a>,
    outer: &'a Scope<'a>,
    syntax: &'a ast::Class,
    args: &'a [ast::Arg],
    span: Span,
) -> Result<&'a Scope<'a>> {
    let compilation = cx.compilation;
    let classes = &compilation.classes;
    let values = parameters::of_class(cx, outer, syntax, args)?;
    let key = (std::ptr::from_ref(syntax).addr(), std::ptr::from_ref(outer).addr(), parameters::key(&values));
    if let Some(known) = classes.known.borrow().get(&key) {
        return Ok(known);
    }

    let own_name = cx.name(syntax.name.name);
    let id = ClassId(classes.scopes.borrow().len() as u32);
    let name = parameters::spelled(own_name, &values);
    if id.index() >= limits::CLASSES {
        let message = format!("`{own_name}` takes the design past {} classes", limits::CLASSES);
        return compilation.stop(Rule::Limit.at(span, message));
    }
    let class = Class {
        syntax,
        ty: Rc::new(ClassType { id, name, bases: OnceCell::new() }),
        bases: Lazy::default(),
        switches: RefCell::default(),
    };
    let table = compilation.table(syntax, |collector| collector.class(syntax));
    let scope = Scope { automatic: true, ..outer.inner(ScopeKind::Class(class.into()), table) };
    let scope = scope.add(compilation, Some(own_name.to_owned()), syntax.name.span)?;
    scope.slots.iter().zip(values).for_each(|(slot, value)| slot.set(Ok(value)));
    classes.scopes.borrow_mut().push(scope);
    classes.known.borrow_mut().insert(key, scope);
    Ok(scope)
}

/// A member of a class, its own or inherited. Any other scope has none.
pub(super) fn find<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>, name: Symbol) -> Option<Found<'a>> {
    scope.class()?;
    let own = Found::in_scope(scope, name).filter(|own| !matches!(own.entry().declaration, Declaration::Import(_)));
    own.or_else(|| {
        inheritance::bases(compilation, scope)?.extended.iter().find_map(|base| find(compilation, base, name))
    })
}

fn qualifiers(found: Found) -> ast::Qualifiers {
    found.scope.table.qualifiers.get(found.slot).copied().unwrap_or_default()
}

/// Finds the bases of the classes that have been opened, so that their types know which they may be assigned to.
pub(super) fn link_pending<'a>(compilation: &'a Compilation<'a>) {
    let classes = &compilation.classes;
    while let Some(scope) = classes.at(classes.linked.get()) {
        classes.linked.update(|count| count + 1);
        inheritance::bases(compilation, scope);
    }
}

/// Checks a class where it is declared. One with parameters is checked only as it is used, since its defaults may not
/// suit it and its static properties would take their first values. An interface class has none of those.
pub(super) fn check_declared<'a>(cx: Context<'a>, syntax: &'a ast::Class) {
    let has_defaults = syntax.params.iter().flat_map(|decl| &decl.names).all(|it| it.init.is_some());
    if syntax.params.is_empty() || syntax.kind == ast::ClassKind::Interface && has_defaults {
        cx.recover(specialize(cx, cx.scope, syntax, &[], syntax.name.span));
    }
    if cx.scope.class().is_none() {
        check_pending(cx.compilation);
    }
}

pub(super) fn check_pending<'a>(compilation: &'a Compilation<'a>) {
    let classes = &compilation.classes;
    let next = || classes.at(classes.typed.borrow().len()).filter(|_| !compilation.has_stopped());
    while let Some(scope) = next() {
        let class = check(Context::new(compilation, scope));
        classes.typed.borrow_mut().push(class);
    }
}

fn check(cx: Context) -> typed::Class {
    let Context { compilation, scope, .. } = cx;
    let parent = inheritance::parent(compilation, scope).map(|parent| class_of(parent).ty.id);
    let ty = Rc::clone(&class_of(scope).ty);
    let mut class = typed::Class {
        ty,
        body: compilation.id_of(scope.body),
        parent,
        properties: Vec::new(),
        methods: Vec::new(),
        random: Vec::new(),
        constraints: Vec::new(),
    };
    let this = ObjectExpr::This.typed(handle_type(scope), class_of(scope).syntax.name.span);
    declare::check_all(cx);
    for (slot, entry) in scope.table.entries.iter().enumerate() {
        let found = Found { scope, slot };
        match entry.declaration {
            Declaration::Class(nested) => check_declared(cx, nested),
            Declaration::Variable(syntax) if let Some(id) = cx.recover(declare::variable_in(cx, slot)) => {
                cx.recover(check_property(cx, id, &syntax));
                if syntax.lifetime.is_none() {
                    class.properties.push(id);
                }
                if let Some(randomness) = qualifiers(found).randomness
                    && let Ok(Meaning::Value(variable)) =
                        object::unprotected(cx, this.clone(), found, syntax.declarator.name, entry.span)
                {
                    cx.recover(random::check_random_type(&variable.ty, entry.span));
                    class.random.push((variable, randomness));
                }
            }
            Declaration::Subroutine(_)
                if let Some(Entity::Scope(routine, _)) = cx.recover(resolve(compilation, found)) =>
            {
                subroutine::check(compilation, routine);
                if method::routine(routine).has_this()
                    && let Ok(signature) = subroutine::signature(compilation, routine)
                {
                    class.methods.push(signature.id);
                    if let Some(name) = entry.name.filter(|_| qualifiers(found).is_constraint) {
                        class.constraints.push(typed::ConstraintBlock {
                            method: signature.id,
                            is_off: random::is_off(cx, this.clone(), scope, name),
                        });
                    }
                }
            }
            _ => {}
        }
    }
    let mut switches: Vec<_> = class_of(scope).switches.borrow().values().copied().collect();
    switches.sort_unstable();
    class.properties.extend(
        switches.into_iter().filter(|&id| matches!(scope.body.typed.borrow()[id].kind, typed::VariableKind::Property)),
    );
    inheritance::check(cx);
    class
}

fn check_property<'a>(cx: Context<'a>, id: VariableId, syntax: &VariableSyntax<'a>) -> Result<()> {
    let is_static = syntax.lifetime.is_some();
    // It takes its first value in turn with the variables around the class.
    if is_static && let Some(outer) = cx.scope.outward().find(|scope| scope.class().is_none()) {
        outer.edit(|outer| outer.variables.push(id));
    }
    let Some(value) = &syntax.declarator.init else { return Ok(()) };
    variable::initialize(cx, id, value)?;
    let initial = cx.scope.body.typed.borrow()[id].initial.clone();
    let is_this = &mut |node| matches!(node, Node::Expr(expr) if matches!(expr.as_object(), Some(ObjectExpr::This)));
    if is_static && initial.as_deref().is_some_and(|initial| Node::Expr(initial).any(is_this)) {
        return Rule::Class.fail(value.span, "the first value of a static property cannot depend on an object");
    }
    Ok(())
}

/// Each body of a method in the current scope must have a prototype.
pub(super) fn check_out_of_block(cx: Context) {
    fn declares(class: &ast::Class, owner: Symbol, name: Symbol) -> bool {
        class.members.iter().any(|(qualifiers, item)| match &item.kind {
            ast::ItemKind::Subroutine(it) => class.name.name == owner && it.name.name == name && qualifiers.is_extern,
            ast::ItemKind::Class(nested) => declares(nested, owner, name),
            _ => false,
        })
    }
    let table = cx.scope.table;
    for item in table.items {
        let ast::ItemKind::OutOfBlock(outer) = &item.kind else { continue };
        let [owner, name] = [outer.class, outer.subroutine.name];
        let has_it = |entry: &crate::scope::Entry| matches!(entry.declaration, Declaration::Class(class) if declares(class, owner.name, name.name));
        if !table.slots.get(&owner.name).is_some_and(|&slot| has_it(&table.entries[slot]))
            && !table.entries.iter().any(has_it)
        {
            let message = format!(
                "no class `{}` here has an `extern` prototype of `{}`",
                cx.name(owner.name),
                cx.name(name.name)
            );
            cx.report(&Rule::Class.at(name.span, message).into());
        }
    }
}
