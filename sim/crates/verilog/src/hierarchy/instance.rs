//! Instances of modules and interfaces, and arrays of them.

use std::rc::Rc;

use fud3_sim_ir as ir;
use fud3_sim_verilog_syntax::ast::{self, Ident};
use fud3_source::{Diagnostic, Span};

use crate::elaborator::Elaborator;
use crate::error::{Result, error, fail, suggest};
use crate::limits;
use crate::scope::{Entity, Scope, ScopeArray, ScopeId, ScopeKind, Slot, Table};
use crate::types::Range;

/// How an instance is wired into the scope above it.
pub(crate) struct Site<'a> {
    /// One for each port.
    pub connections: Vec<Connection<'a>>,
    pub share: Share,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum Connection<'a> {
    /// Not mentioned, so an input takes its default.
    Absent,
    /// `.port()`.
    Open,
    Expr(&'a ast::Expr),
    /// By `.*`, to the name of the port.
    Name(Ident),
    /// The port and its connection are one variable.
    Joined,
}

/// Which instance of an array this is, from the left.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    pub position: u32,
    pub count: u32,
}

impl Share {
    pub const WHOLE: Self = Self { position: 0, count: 1 };

    /// Deals out an array of this length: gives the position of this instance's element, from the left, and
    /// becomes its share of that element.
    pub fn split(&mut self, length: u64) -> Option<u32> {
        let length = u32::try_from(length).ok().filter(|&length| self.count.is_multiple_of(length))?;
        let count = self.count / length;
        let position = self.position / count;
        *self = Self { position: self.position % count, count };
        Some(position)
    }
}

impl Connection<'_> {
    /// Does some work on the connected expression, if there is one.
    pub fn with_expr<T>(self, work: impl FnOnce(&ast::Expr) -> T) -> Option<T> {
        match self {
            Self::Expr(expr) => Some(work(expr)),
            Self::Name(name) => Some(work(&ast::Expr { kind: ast::ExprKind::Name(name.name), span: name.span })),
            Self::Absent | Self::Open | Self::Joined => None,
        }
    }
}

/// An instance, or an array of them, as it is written.
struct Request<'a> {
    module: &'a ast::Module,
    /// The scope that the module is declared in.
    outer: ScopeId,
    parameters: &'a [ast::Arg],
    instance: &'a ast::Instance,
}

impl<'a> Elaborator<'a> {
    /// An instance that has the name of its module and no connections: a top, or a module nested in `parent`.
    pub fn open_alone(&mut self, module: &'a ast::Module, parent: Option<ScopeId>) -> Result<ScopeId> {
        let table = self.table(module, |collector| collector.module(module))?;
        let connections = vec![Connection::Absent; table.ports.len()];
        let site = Site { connections, share: Share::WHOLE, span: module.name.span };
        let name = self.names[module.name.name].to_owned();
        let level =
            self.add_level(name.clone(), parent.map(|parent| self[parent].level), ir::ScopeKind::Instance(name));
        let kind = ScopeKind::Instance(Box::new(site));
        let (outer, depth) = (parent.or(Some(ScopeId::UNIT)), parent.map_or(0, |parent| self[parent].depth + 1));
        self.add_scope(
            Scope { kind, parent, outer, depth, ..Scope::root(table, Some(module), level) },
            module.name.span,
        )
    }

    pub fn declare_instance(&mut self, instances: &'a ast::Instances, instance: &'a ast::Instance) -> Result<Entity> {
        let (module, outer) = self.find_module(instances.module)?;
        let request = Request { module, outer, parameters: &instances.params, instance };
        let (ranges, count) = self.copies(instance.name.span, &instance.dimensions)?;
        self.instance_array(&request, self.names[instance.name.name].to_owned(), &ranges, Share { position: 0, count })
    }

    /// The dimensions of an array of instances or gates, and how many it holds.
    pub fn copies(&mut self, span: Span, dimensions: &[ast::Dimension]) -> Result<(Vec<Range>, u32)> {
        let ranges = dimensions.iter().map(|dimension| self.fixed_range(dimension)).collect::<Result<Vec<_>>>()?;
        match ranges.iter().map(|range| range.len()).fold(1, u64::saturating_mul) {
            count @ ..=limits::COPIES => Ok((ranges, count as u32)),
            count => {
                let name = self.sources.text(span);
                error(
                    span,
                    format!("`{name}` is too large: it has {count} instances, and the limit is {}", limits::COPIES),
                )
            }
        }
    }

    fn find_module(&self, name: Ident) -> Result<(&'a ast::Module, ScopeId)> {
        for scope in std::iter::successors(Some(self.scope), |&scope| self[scope].outer) {
            if let Some(module) = self[scope].table.modules.iter().find(|module| module.name.name == name.name) {
                return Ok((module, scope));
            }
        }
        if let Some(module) = self.survey.modules.get(&name.name) {
            return Ok((module, ScopeId::UNIT));
        }
        let text = &self.names[name.name];
        fail(suggest(Diagnostic::error(name.span, format!("there is no module `{text}`")), text, self.module_names()))
    }

    fn instance_array(
        &mut self,
        request: &Request<'a>,
        name: String,
        ranges: &[Range],
        share: Share,
    ) -> Result<Entity> {
        let Some((range, inner)) = ranges.split_first() else {
            return self.open_instance(request, name, share).map(Entity::Scope);
        };
        let mut array = ScopeArray::default();
        for (offset, index) in (0..).zip(range.indices()) {
            let share = Share { position: share.position * range.len() as u32 + offset, ..share };
            array.push(index, self.instance_array(request, format!("{name}[{index}]"), inner, share)?);
        }
        Ok(Entity::Scopes(Rc::new(array)))
    }

    fn open_instance(&mut self, request: &Request<'a>, name: String, share: Share) -> Result<ScopeId> {
        let Request { module, outer, instance, .. } = *request;
        let table = self.table(module, |collector| collector.module(module))?;
        let site = Site { connections: self.connections(request, &table)?, share, span: instance.name.span };
        let kind = ir::ScopeKind::Instance(self.names[module.name.name].to_owned());
        let level = self.add_level(name, Some(self[self.scope].level), kind);
        let scope = Scope {
            kind: ScopeKind::Instance(Box::new(site)),
            name: Some(instance.name.name),
            parent: Some(self.scope),
            outer: Some(outer),
            depth: self[self.scope].depth + 1,
            ..Scope::root(table, Some(module), level)
        };
        let scope = self.add_scope(scope, instance.name.span)?;
        self.override_parameters(request, scope)?;
        Ok(scope)
    }

    fn override_parameters(&mut self, request: &Request<'a>, scope: ScopeId) -> Result<()> {
        let module = &self.names[request.module.name.name];
        for (position, arg) in request.parameters.iter().enumerate() {
            let table = &self[scope].table;
            let slot = match arg.name {
                Some(name) => table.parameter(name.name).map_or_else(|| self.no_parameter(scope, name), Ok)?,
                None if let Some(&slot) = table.parameters.get(position) => slot,
                None => return error(arg.span, format!("`{module}` has only {} parameters", table.parameters.len())),
            };
            if !matches!(self[scope].slots[slot], Slot::Pending) {
                return error(arg.span, "this parameter is given twice");
            }
            if let Some(value) = &arg.value {
                self[scope].slots[slot] = Slot::Overridden(value, self.scope);
            }
        }
        Ok(())
    }

    pub(super) fn no_parameter<T>(&self, scope: ScopeId, name: Ident) -> Result<T> {
        let text = &self.names[name.name];
        let owner = self[scope].module.map_or("$unit", |module| &self.names[module.name.name]);
        let message = format!("`{owner}` has no parameter `{text}` that can be overridden");
        fail(suggest(Diagnostic::error(name.span, message), text, self.parameter_names(scope)))
    }

    fn connections(&self, request: &Request<'a>, table: &Table) -> Result<Vec<Connection<'a>>> {
        let module = &self.names[request.module.name.name];
        let mut connections = vec![Connection::Absent; table.ports.len()];
        for (position, arg) in request.instance.connections.iter().enumerate() {
            let port = match arg.name {
                Some(name) if let Some(&port) = table.port_numbers.get(&name.name) => port,
                Some(name) => {
                    let text = &self.names[name.name];
                    let diagnostic = Diagnostic::error(name.span, format!("`{module}` has no port `{text}`"));
                    return fail(suggest(diagnostic, text, table.port_numbers.keys().map(|&name| &self.names[name])));
                }
                None if arg.value.is_none() => continue,
                None if position < connections.len() => position,
                None => return error(arg.span, format!("`{module}` has only {} ports", connections.len())),
            };
            if !matches!(connections[port], Connection::Absent) {
                return error(arg.span, "this port is connected twice");
            }
            connections[port] = arg.value.as_ref().map_or(Connection::Open, Connection::Expr);
        }
        if let Some(span) = request.instance.wildcard {
            for (connection, port) in connections.iter_mut().zip(&table.ports) {
                if let (Connection::Absent, Some(name)) = (*connection, port.name)
                    && !(table.default_of(port).is_some() && self.is_declared_below(Ident { name, span }))
                {
                    *connection = Connection::Name(Ident { name, span });
                }
            }
        }
        Ok(connections)
    }

    pub(super) fn site(&mut self, instance: ScopeId) -> Option<&mut Site<'a>> {
        match &mut self[instance].kind {
            ScopeKind::Instance(site) => Some(site),
            _ => None,
        }
    }
}
