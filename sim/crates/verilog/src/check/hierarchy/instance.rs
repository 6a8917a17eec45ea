//! Instances and arrays of them, and the choice of a body for each.

use std::rc::Rc;

use fud3_sim_ir as ir;
use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{self, Ident};
use fud3_source::Span;

use super::Share;
use crate::check::declare::{data_type, resolve};
use crate::check::draft::{Definition, Draft, Entity, Override, Scope, ScopeArray, Site, Written};
use crate::check::lookup::{self, Found, Seeking};
use crate::check::{Compilation, Context};
use crate::error::{Result, Rule};
use crate::foreign::External;
use crate::limits;
use crate::scope::{Declaration, Table};
use crate::typed::{self, Constant, ExprKind, InstanceId, Range, Step, Type};

/// All that a body depends on, unless it looks up the hierarchy.
#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    /// The addresses of its table, of the scope around its definition, and of the interfaces on its ports.
    addresses: Vec<usize>,
    /// The slot, the type and perhaps the value of each parameter that is overridden.
    parameters: Vec<(usize, Type, Option<Rc<Constant>>)>,
}

/// An instance, or an array of them, with the names that it uses looked up.
struct Request<'a> {
    definition: Definition<'a>,
    /// The scope that the module is declared in.
    outer: &'a Scope<'a>,
    table: &'a Table<'a>,
    name: Ident,
    overrides: Vec<(usize, Override<'a>)>,
    connections: Vec<Written<'a>>,
    is_faulty: bool,
    /// The scope that stands for it in the black box that it is part of.
    external: Option<ir::ScopeId>,
}

pub fn definition<'a>(compilation: &'a Compilation<'a>, name: Symbol) -> Option<Definition<'a>> {
    let foreign = compilation.options.imported.modules.get(&name).map(Definition::Foreign);
    foreign.or_else(|| compilation.survey.modules.get(&name).map(|module| Definition::Module(module)))
}

pub fn module_names<'a>(compilation: &'a Compilation<'a>) -> impl Iterator<Item = &'a str> {
    let names = compilation.survey.modules.keys().chain(compilation.options.imported.modules.keys());
    names.map(|&name| &compilation.names[name])
}

pub fn parameter_names<'a>(cx: Context<'a>, table: &'a Table<'a>) -> impl Iterator<Item = &'a str> {
    table.parameters.iter().filter_map(move |&slot| Some(cx.name(table.entries[slot].name?)))
}

pub fn is_private(compilation: &Compilation, module: Symbol, instance: Symbol) -> bool {
    compilation.private.contains(&module) || compilation.survey.addressed.contains(&instance)
}

pub fn declared<'a>(cx: Context<'a>, all: &'a ast::Instances, instance: &'a ast::Instance) -> Result<Entity<'a>> {
    let mut request = Request::new(cx, all.module, instance.name)?;
    for (position, arg) in all.params.iter().enumerate() {
        let value = arg.value.as_ref().map(|value| Override::Syntax(value, cx.scope));
        cx.recover(request.set_parameter(cx, arg.name.map_or(Which::Position(position), Which::Name), value, arg.span));
    }
    for &(name, value) in cx.scope.table.local_defparams.get(&instance.name.name).into_iter().flatten() {
        if let Some(slot) = cx.recover(defparam_slot(cx, request.definition, request.table, name)) {
            request.overrides.retain(|&(other, _)| other != slot);
            request.overrides.push((slot, Override::Syntax(value, cx.scope)));
        }
    }
    for (position, arg) in
        instance.connections.iter().enumerate().filter(|(_, it)| it.name.is_some() || it.value.is_some())
    {
        let written = arg.value.as_ref().map_or(Written::Open, Written::Expr);
        request.connect(cx, arg.name.map_or(Which::Position(position), Which::Name), written, arg.span);
    }
    if let Some(span) = instance.wildcard {
        request.connect_by_name(cx, span)?;
    }
    let (ranges, count) = copies(cx, instance.name.span, &instance.dimensions)?;
    request.array(cx, cx.name(instance.name.name).to_owned(), &ranges, Share { position: 0, count })
}

/// A module inside another that is its own instance.
pub fn nested<'a>(cx: Context<'a>, module: &'a ast::Module) -> Result<Entity<'a>> {
    Request::new(cx, module.name, module.name)?.single(cx, cx.name(module.name.name).to_owned(), Share::WHOLE)
}

pub fn external<'a>(cx: Context<'a>, external: &'a External) -> Result<Entity<'a>> {
    let mut request = Request::new(cx, external.module, external.name)?;
    request.external = Some(external.scope);
    for (name, setting) in &external.parameters {
        cx.recover(request.set_parameter(cx, Which::Name(*name), Some(Override::of(setting, cx.scope)), name.span));
    }
    for (name, signal) in &external.ports {
        request.connect(cx, Which::Name(*name), Written::Signal(signal), name.span);
    }
    request.single(cx, cx.name(external.name.name).to_owned(), Share::WHOLE)
}

/// The dimensions of an array of instances or gates, and how many it holds.
pub fn copies<'a>(cx: Context<'a>, span: Span, dimensions: &'a [ast::Dimension]) -> Result<(Vec<Range>, u32)> {
    let ranges = cx.all(dimensions.iter().map(|dimension| data_type::fixed_range(cx, dimension)))?;
    match ranges.iter().map(|range| range.size()).fold(1, u64::saturating_mul) {
        count @ ..=limits::COPIES => Ok((ranges, count as u32)),
        count => {
            let name = cx.text(span);
            let limit = limits::COPIES;
            Rule::Limit.fail(span, format!("`{name}` is too large: it has {count} instances, and the limit is {limit}"))
        }
    }
}

fn parameter_slot<'a>(cx: Context<'a>, owner: Definition, table: &'a Table<'a>, name: Ident) -> Result<usize> {
    table.parameter(name.name).ok_or_else(|| {
        let text = cx.name(name.name);
        let owner = owner.name().map_or("$unit", |name| cx.name(name));
        let message = format!("`{owner}` has no parameter `{text}` that can be overridden");
        Rule::Parameter.at(name.span, message).suggest(text, parameter_names(cx, table)).into()
    })
}

pub fn defparam_slot<'a>(cx: Context<'a>, owner: Definition, table: &'a Table<'a>, name: Ident) -> Result<usize> {
    let slot = parameter_slot(cx, owner, table, name)?;
    if matches!(table.entries[slot].declaration, Declaration::Parameter(decl, _) if decl.ty.is_none()) {
        return Rule::Parameter
            .fail(name.span, format!("`{}` is a type, which `defparam` cannot set", cx.name(name.name)));
    }
    Ok(slot)
}

/// How an instance names a port or a parameter.
#[derive(Clone, Copy)]
enum Which {
    Name(Ident),
    Position(usize),
}

impl<'a> Request<'a> {
    fn new(cx: Context<'a>, module: Ident, name: Ident) -> Result<Self> {
        let compilation = cx.compilation;
        let nested = cx.scope.outward().find_map(|scope| {
            let found = scope.table.modules.iter().find(|it| it.name.name == module.name)?;
            Some((Definition::Module(found), scope))
        });
        let Some((definition, outer)) =
            nested.or_else(|| Some((definition(compilation, module.name)?, compilation.unit())))
        else {
            let text = cx.name(module.name);
            let missing = Rule::Undeclared.at(module.span, format!("there is no module `{text}`"));
            return Err(missing.suggest(text, module_names(compilation)).into());
        };
        let table = definition.table(compilation)?;
        let connections = vec![Written::Absent; table.ports.len()];
        Ok(Self {
            definition,
            outer,
            table,
            name,
            overrides: Vec::new(),
            connections,
            is_faulty: false,
            external: None,
        })
    }

    fn module(&self, cx: Context<'a>) -> &'a str {
        self.definition.name().map_or("", |name| cx.name(name))
    }

    fn set_parameter(&mut self, cx: Context<'a>, which: Which, value: Option<Override<'a>>, span: Span) -> Result<()> {
        let parameters = &self.table.parameters;
        let slot = match which {
            Which::Name(name) => parameter_slot(cx, self.definition, self.table, name)?,
            Which::Position(position) if let Some(&slot) = parameters.get(position) => slot,
            Which::Position(_) => {
                let message = format!("`{}` has only {} parameters", self.module(cx), parameters.len());
                return Rule::Parameter.fail(span, message);
            }
        };
        if self.overrides.iter().any(|&(other, _)| other == slot) {
            return Rule::Parameter.fail(span, "this parameter is given twice");
        }
        self.overrides.extend(value.map(|value| (slot, value)));
        Ok(())
    }

    fn connect(&mut self, cx: Context<'a>, which: Which, written: Written<'a>, span: Span) {
        let ports = &self.table.port_numbers;
        let number = match which {
            Which::Name(name) => ports.get(&name.name).copied(),
            Which::Position(position) => Some(position),
        };
        let mistake = match (number.and_then(|number| self.connections.get_mut(number)), which) {
            (Some(connection @ Written::Absent), _) => return *connection = written,
            (Some(_), _) => Rule::Port.at(span, "this port is connected twice"),
            (None, Which::Name(name)) => {
                let text = cx.name(name.name);
                let missing = Rule::Port.at(name.span, format!("`{}` has no port `{text}`", self.module(cx)));
                missing.suggest(text, ports.keys().map(|&name| cx.name(name)))
            }
            (None, Which::Position(_)) => {
                Rule::Port.at(span, format!("`{}` has only {} ports", self.module(cx), self.table.ports.len()))
            }
        };
        self.is_faulty = true;
        cx.report(&mistake.into());
    }

    /// `.*`. An input with a default takes that, unless its name is declared by here.
    fn connect_by_name(&mut self, cx: Context<'a>, span: Span) -> Result<()> {
        for (connection, port) in self.connections.iter_mut().zip(&self.table.ports) {
            let (Written::Absent, Some(name)) = (*connection, port.name) else { continue };
            let name = Ident { name, span };
            let is_late =
                |found: Found<'a>| std::ptr::eq(found.scope, cx.scope) && lookup::precedes(span, found.entry().span);
            if self.table.default_of(port).is_none() || !lookup::find(cx, name, Seeking::Anything)?.is_none_or(is_late)
            {
                *connection = Written::Name(name);
            }
        }
        Ok(())
    }

    fn array(&self, cx: Context<'a>, name: String, ranges: &[Range], share: Share) -> Result<Entity<'a>> {
        let Some((range, inner)) = ranges.split_first() else { return self.single(cx, name, share) };
        let mut array = ScopeArray::default();
        for (offset, index) in (0..).zip(range.indices()) {
            let share = Share { position: share.position * range.size() as u32 + offset, ..share };
            array.push(index, self.array(cx, format!("{name}[{index}]"), inner, share)?);
        }
        Ok(Entity::Scopes(Rc::new(array)))
    }

    fn single(&self, cx: Context<'a>, name: String, share: Share) -> Result<Entity<'a>> {
        let Self { is_faulty, external, name: Ident { span, .. }, .. } = *self;
        let connections = self.connections.clone();
        let site = Site { scope: cx.scope, name: name.clone(), span, connections, share, is_faulty };
        let site = cx.compilation.arenas.sites.alloc(site);
        let body = self.body(cx.compilation, site)?;
        body.sites.update(|count| count + 1);

        let parent = cx.scope.body;
        let id = InstanceId(parent.instances.borrow().len() as u32);
        parent.instances.borrow_mut().push((site, body));
        let instance = typed::Instance {
            name,
            span,
            scope: cx.scope.id,
            body: cx.compilation.id_of(body),
            connections: Vec::new(),
        };
        parent.typed.borrow_mut().instances.push(instance);
        parent.note_foreign(|black_box| black_box.instances.extend(external.map(|scope| (id, scope))));
        Ok(Entity::Scope(body.root(), Some(Step::Child(id))))
    }

    /// The body of an equal instance, or else a new one.
    fn body(&self, compilation: &'a Compilation<'a>, site: &'a Site<'a>) -> Result<&'a Draft<'a>> {
        let is_private = self.definition.name().is_some_and(|module| is_private(compilation, module, self.name.name));
        let addresses = vec![std::ptr::from_ref(self.table).addr(), std::ptr::from_ref(self.outer).addr()];
        let mut key = Key { addresses, parameters: Vec::new() };
        // The key of a body with interface ports is longer than this one.
        if self.overrides.is_empty()
            && !is_private
            && let Some(body) = compilation.shared.borrow().get(&key)
        {
            return Ok(body);
        }
        // An override is converted to the type of its parameter, which only a body can tell.
        let root = Draft::open(compilation, self.definition, Some(self.outer), Some(site))?;
        root.overrides.borrow_mut().extend(self.overrides.iter().copied());
        if is_private || self.complete(compilation, root, &mut key).is_err() {
            return Ok(root.body);
        }
        Ok(compilation.shared.borrow_mut().entry(key).or_insert(root.body))
    }

    /// Adds the parameters and the interfaces of a new body to its key. An error is reported when that is checked.
    fn complete(&self, compilation: &'a Compilation<'a>, scope: &'a Scope<'a>, key: &mut Key) -> Result<()> {
        for &(slot, _) in &self.overrides {
            match resolve(compilation, Found { scope, slot })? {
                Entity::Type(ty) => key.parameters.push((slot, ty, None)),
                Entity::Constant(ref value) if let ExprKind::Constant(constant) = &value.kind => {
                    key.parameters.push((slot, value.ty.clone(), Some(Rc::clone(constant))));
                }
                _ => unreachable!("a parameter is a type or a constant"),
            }
        }
        key.parameters.sort_unstable_by_key(|&(slot, ..)| slot);
        for (slot, _) in self.table.ports.iter().filter_map(|port| self.table.interface_port(port)) {
            let interfaces = resolve(compilation, Found { scope, slot })?;
            interfaces.for_each_scope(&mut |interface, _| key.addresses.push(std::ptr::from_ref(interface).addr()));
        }
        Ok(())
    }
}
