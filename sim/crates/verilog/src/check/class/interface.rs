//! Virtual interfaces (IEEE 1800-2017 25.9).
//!
//! A name after one is looked up in the body of some interface of its type, by a route that begins at the handle. So
//! whatever an interface can hold is reached as it would be through a port.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::{self, ModuleKind};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::parameters;
use crate::check::declare::resolve;
use crate::check::draft::{Definition, Draft, Entity, Reached, Scope, ScopeKind, Site, Written};
use crate::check::expr::name::{self, Meaning};
use crate::check::hierarchy::Share;
use crate::check::lookup::Found;
use crate::check::{Compilation, Context};
use crate::error::{Result, Rule};
use crate::scope::Declaration;
use crate::typed::{Expr, ExprKind, InterfaceType, ObjectExpr, Range, Referent, Step, Type};

#[derive(Default)]
pub struct Interfaces<'a> {
    /// By the address of the definition, and the values of its parameters.
    signatures: RefCell<FxHashMap<(usize, parameters::Key), u32>>,
    /// By signature.
    kinds: RefCell<Vec<Kind<'a>>>,
    pub selectors: RefCell<Vec<Expr>>,
}

struct Kind<'a> {
    name: String,
    /// The first with this signature, which may have no instance.
    first: &'a Scope<'a>,
    /// The one that names are looked up in.
    model: OnceCell<&'a Scope<'a>>,
}

fn signature<'a>(compilation: &'a Compilation<'a>, root: &'a Scope<'a>) -> Result<u32> {
    let values = root.table.parameters.iter().map(|&slot| resolve(compilation, Found { scope: root, slot }));
    let values = values.collect::<Result<Vec<_>>>()?;
    let Interfaces { signatures, kinds, .. } = &compilation.classes.interfaces;
    let key = (std::ptr::from_ref(root.table).addr(), parameters::key(&values));
    Ok(*signatures.borrow_mut().entry(key).or_insert_with(|| {
        let name = parameters::spelled(&root.body.typed.borrow().name, &values);
        let mut kinds = kinds.borrow_mut();
        kinds.push(Kind { name, first: root, model: OnceCell::new() });
        kinds.len() as u32 - 1
    }))
}

pub fn signature_if_needed<'a>(compilation: &'a Compilation<'a>, draft: &'a Draft<'a>) -> Option<u32> {
    let is_needed =
        draft.definition.is(ModuleKind::Interface) && !compilation.classes.interfaces.kinds.borrow().is_empty();
    is_needed.then(|| signature(compilation, draft.root()).ok()).flatten()
}

fn type_of<'a>(cx: Context<'a>, root: &'a Scope<'a>, modport: Option<&str>) -> Result<Type> {
    let signature = signature(cx.compilation, root)?;
    let name = cx.compilation.classes.interfaces.kinds.borrow()[signature as usize].name.clone();
    Ok(Type::Handle(Referent::Interface(Rc::new(InterfaceType {
        name,
        signature,
        modport: modport.map(str::to_owned),
    }))))
}

pub fn virtual_type<'a>(cx: Context<'a>, syntax: &'a ast::VirtualInterface) -> Result<Type> {
    let compilation = cx.compilation;
    let ast::Ident { name, span } = syntax.name;
    let text = cx.name(name);
    let nested = cx
        .scope
        .outward()
        .find_map(|scope| Some((*scope.table.modules.iter().find(|it| it.name.name == name)?, scope)));
    let found = nested.or_else(|| Some((*compilation.survey.modules.get(&name)?, compilation.unit())));
    let Some((module, outer)) = found.filter(|(module, _)| module.kind == ModuleKind::Interface) else {
        return Rule::Undeclared.fail(span, format!("there is no interface `{text}`"));
    };
    let definition = Definition::Module(module);
    let connections = vec![Written::Absent; definition.table(compilation)?.ports.len()];
    let site = Site {
        scope: compilation.unit(),
        name: text.to_owned(),
        span,
        connections,
        share: Share::WHOLE,
        is_faulty: false,
    };
    let root = Draft::open(compilation, definition, Some(outer), Some(compilation.arenas.sites.alloc(site)))?;
    parameters::give(cx, root, text, &syntax.params)?;
    if let Some(modport) = syntax.modport
        && !Found::in_scope(root, modport.name)
            .is_some_and(|it| matches!(it.entry().declaration, Declaration::Modport(_)))
    {
        return Rule::Kind.fail(modport.span, format!("`{text}` has no modport `{}`", cx.name(modport.name)));
    }
    type_of(cx, root, syntax.modport.map(|modport| cx.name(modport.name)))
}

/// The scope that a virtual interface leads to.
pub(in crate::check) fn selected(cx: Context<'_>, handle: Expr) -> Result<Reached<'_>> {
    let compilation = cx.compilation;
    let ty = handle.ty.clone();
    let interface = ty.interface().expect("the handle is of an interface");
    let root = model(compilation, interface.signature);
    let selectors = &mut *compilation.classes.interfaces.selectors.borrow_mut();
    let route = compilation.route(None, Step::Virtual(selectors.len() as u32), root.body);
    selectors.push(handle);
    let modport =
        interface.modport.as_ref().and_then(|modport| Found::in_scope(root, compilation.names.find(modport)?));
    Ok(match modport.map(|found| resolve(compilation, found)).transpose()? {
        Some(Entity::Scope(scope, _)) => Reached { scope, route },
        _ => Reached { scope: root, route },
    })
}

/// The body of a real instance is preferred, since its structs are then the types that the instance has.
fn model<'a>(compilation: &'a Compilation<'a>, wanted: u32) -> &'a Scope<'a> {
    let kinds = &compilation.classes.interfaces.kinds;
    if let Some(model) = kinds.borrow()[wanted as usize].model.get() {
        return model;
    }
    let first = kinds.borrow()[wanted as usize].first;
    let mut roots = (0..).map_while(|index| compilation.draft_at(index)).map(Draft::root);
    let real = roots.find(|root| {
        std::ptr::eq(root.table, first.table) && signature(compilation, root).is_ok_and(|it| it == wanted)
    });
    kinds.borrow()[wanted as usize].model.get_or_init(|| real.unwrap_or(first))
}

/// The value of an instance of an interface, or of an array of them. Nothing else has one here.
pub fn value<'a>(cx: Context<'a>, meaning: &Meaning<'a>, span: Span) -> Result<Option<Expr>> {
    match meaning {
        Meaning::Scope(Reached { scope, route }) => {
            let modport = match scope.kind {
                _ if !scope.body.definition.is(ModuleKind::Interface) => return Ok(None),
                ScopeKind::Root => None,
                ScopeKind::Modport => scope.name.map(|name| cx.name(name)),
                _ => return Ok(None),
            };
            Ok(Some(ObjectExpr::Interface(*route).typed(type_of(cx, scope.body.root(), modport)?, span)))
        }
        Meaning::Scopes(array, route) => {
            let element = |entity: &Entity<'a>| match entity {
                Entity::Scopes(inner) => value(cx, &Meaning::Scopes(Rc::clone(inner), *route), span),
                _ => value(cx, &Meaning::Scope(name::scopes_of(cx, entity, *route)[0]), span),
            };
            let items: Option<Vec<Expr>> = array.elements.iter().map(element).collect::<Result<_>>()?;
            Ok(items.filter(|items| !items.is_empty()).map(|items| {
                let ty = Type::Array(items[0].ty.clone().into(), Range { left: 0, right: items.len() as i32 - 1 });
                Expr::new(ty, ExprKind::Items(items), span)
            }))
        }
        _ => Ok(None),
    }
}
