//! Writes the module that stands for a foreign one.

use std::rc::Rc;

use fud3_sim_ir::{self as ir, Design, Signal, SignalKind, VarId};
use fud3_sim_link::{External, Lowered, Parameter};
use fud3_sim_verilog_syntax::ast::{self, Decl, Direction, Ident, ItemKind, NetKind};
use fud3_sim_verilog_syntax::{Names, Symbol};
use fud3_source::{Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax;
use crate::error::{Result, error};

/// How the names of a stub correspond to the module that it stands for.
#[derive(Clone, Debug)]
pub(super) struct Stub {
    pub lowered: Rc<Lowered>,
    pub root: Level,
    pub inputs: Vec<(Ident, VarId)>,
    /// For each parameter, whether it still has the value that the module was built with.
    pub unchanged: Vec<ast::Expr>,
}

/// A scope of the module.
#[derive(Clone, Debug)]
pub(super) struct Level {
    pub scope: ir::ScopeId,
    pub stand_ins: Vec<(Ident, VarId)>,
    pub inner: Vec<(Ident, Level)>,
    /// Each instance, with its number among the module's externals.
    pub externals: Vec<(Ident, usize)>,
}

struct Writer<'a> {
    design: &'a Design,
    externals: FxHashMap<ir::ScopeId, (usize, &'a External)>,
    /// By scope, those inside it that are externals, hold one, or have a name that the sources spell.
    children: Vec<Vec<ir::ScopeId>>,
    names: &'a mut Names,
    sources: &'a mut Sources,
    span: Span,
}

/// A scope that is being written.
struct Body {
    level: Level,
    items: Vec<ast::Item>,
    taken: FxHashSet<Symbol>,
}

impl Stub {
    pub fn new(lowered: Rc<Lowered>, names: &mut Names, sources: &mut Sources) -> Result<(Self, ast::Module)> {
        let Lowered { definition, module, root } = &*lowered;
        let (design, span) = (&module.design, definition.span);
        let externals = module.externals.iter().enumerate().map(|numbered| (numbered.1.scope, numbered)).collect();
        let children = children(design, &module.externals, names);
        let mut writer = Writer { design, externals, children, names, sources, span };

        let (mut body, mut inputs) = (Body::new(*root), Vec::new());
        let ports = lowered.ports().filter_map(|port| writer.port(port, &mut body, &mut inputs)).collect();
        let parameters = module.parameters.iter().map(|parameter| writer.parameter(parameter, &mut body));
        let (params, unchanged) = parameters.collect::<Result<_>>()?;
        let Body { level, items, .. } = writer.scope(body)?;
        let tick = design.precision;
        let syntax = ast::Module {
            kind: ast::ModuleKind::Module,
            name: writer.ident(&definition.name, span),
            lifetime: None,
            timescale: module.has_timescale.then_some(ast::Timescale { unit: tick, precision: tick }),
            default_net: None,
            unconnected_drive: None,
            library: !definition.is_main,
            imports: Vec::new(),
            params,
            ports: ast::Ports::Ansi(ports),
            items,
            refusal: None,
        };
        Ok((Self { lowered, root: level, inputs, unchanged }, syntax))
    }
}

fn children(design: &Design, externals: &[External], names: &Names) -> Vec<Vec<ir::ScopeId>> {
    let mut is_needed = vec![false; design.scopes.len()];
    for external in externals {
        let mut next = Some(external.scope);
        while let Some(scope) = next.filter(|scope| !std::mem::replace(&mut is_needed[scope.index()], true)) {
            next = design.scopes[scope.index()].parent;
        }
    }
    let mut children = vec![Vec::new(); design.scopes.len()];
    for ((id, scope), is_needed) in (0..).zip(&design.scopes).zip(is_needed) {
        if let Some(parent) = scope.parent.filter(|_| is_needed || names.find(&scope.name).is_some()) {
            children[parent.index()].push(ir::ScopeId(id));
        }
    }
    children
}

impl Body {
    fn new(scope: ir::ScopeId) -> Self {
        let level = Level { scope, stand_ins: Vec::new(), inner: Vec::new(), externals: Vec::new() };
        Self { level, items: Vec::new(), taken: FxHashSet::default() }
    }

    fn push(&mut self, kind: ItemKind, span: Span) {
        self.items.push(ast::Item { kind, span });
    }
}

impl Writer<'_> {
    fn ident(&mut self, name: &str, span: Span) -> Ident {
        Ident { name: self.names.intern(name), span }
    }

    /// This name if it is free, or else one that no source can spell.
    fn fresh(&mut self, name: &str, span: Span, body: &mut Body) -> Ident {
        let mut ident = self.ident(name, span);
        while !body.taken.insert(ident.name) {
            ident = self.ident(&format!("{} {}", &self.names[ident.name], body.taken.len()), span);
        }
        ident
    }

    fn declaration(&self, name: Ident, signal: &Signal) -> Option<(ast::DataType, ast::Declarator)> {
        syntax::declaration(name, signal, &self.design.vars[signal.var.index()].ty)
    }

    /// Declares a variable or a net that stands for a signal, and returns whether it could.
    fn stand_in(&self, name: Ident, signal: &Signal, is_net: bool, body: &mut Body) -> bool {
        let Some((ty, declarator)) = self.declaration(name, signal) else { return false };
        let names = vec![declarator];
        let item = if is_net {
            ItemKind::Net(Box::new(ast::NetDecl { kind: NetKind::Wire, ty, delays: Vec::new(), names }))
        } else {
            ItemKind::Decl(Box::new(Decl::Var(ast::VarDecl { constant: false, lifetime: None, ty, names })))
        };
        body.push(item, name.span);
        body.level.stand_ins.push((name, signal.var));
        true
    }

    /// An output is driven from a stand-in, so that its net knows of the driver.
    fn port(&mut self, port: &Signal, body: &mut Body, inputs: &mut Vec<(Ident, VarId)>) -> Option<ast::AnsiPort> {
        let name = self.fresh(&port.name, self.span, body);
        let (ty, declarator) = self.declaration(name, port)?;
        let direction = if port.kind == SignalKind::Input {
            inputs.push((name, port.var));
            Direction::Input
        } else {
            let inner = self.fresh(&port.name, self.span, body);
            self.stand_in(inner, port, false, body);
            let assigns = vec![(syntax::name(name), syntax::name(inner))];
            body.push(ItemKind::Assign(Box::new(ast::ContinuousAssign { delays: Vec::new(), assigns })), self.span);
            Direction::Output
        };
        let net = matches!(ty.kind, ast::TypeKind::Logic).then_some(NetKind::Wire);
        Some(ast::AnsiPort::Data(ast::PortDecl {
            direction,
            net,
            var: net.is_none(),
            explicit_var: false,
            constant: false,
            ty,
            names: vec![declarator],
        }))
    }

    /// Its declaration, and the test that it is unchanged.
    fn parameter(&mut self, parameter: &Parameter, body: &mut Body) -> Result<(ast::ParamDecl, ast::Expr)> {
        let span = self.span;
        let name = self.fresh(&parameter.name, span, body);
        let value = syntax::literal(&parameter.value, span, self.names, self.sources)?;
        let test = ast::ExprKind::Binary(ast::BinaryOp::Eq, syntax::name(name).into(), value.clone().into());
        let ty = Some(ast::DataType { kind: ast::TypeKind::Implicit, signed: None, packed: Vec::new(), span });
        let names = vec![ast::Declarator { name, unpacked: Vec::new(), init: Some(value) }];
        Ok((ast::ParamDecl { local: false, specparam: false, ty, names }, ast::Expr { kind: test, span }))
    }

    fn scope(&mut self, mut body: Body) -> Result<Body> {
        let (design, span, scope) = (self.design, self.span, body.level.scope.index());
        for signal in &design.scopes[scope].signals {
            if let Some(name) = self.names.find(&signal.name).filter(|&name| body.taken.insert(name)) {
                self.stand_in(Ident { name, span }, signal, false, &mut body);
            }
        }
        for child in std::mem::take(&mut self.children[scope]) {
            if let Some(&(number, external)) = self.externals.get(&child) {
                self.external(number, external, &mut body)?;
                continue;
            }
            let name = self.fresh(&design.scopes[child.index()].name, span, &mut body);
            let Body { level, items, .. } = self.scope(Body::new(child))?;
            let block = ast::GenerateBlock { name: Some(name), bare: false, items, span };
            body.push(ItemKind::GenerateBlock(Box::new(block)), span);
            body.level.inner.push((name, level));
        }
        Ok(body)
    }

    fn external(&mut self, number: usize, external: &External, body: &mut Body) -> Result<()> {
        let (scope, span) = (&self.design.scopes[external.scope.index()], external.span);
        let name = self.fresh(&scope.name, span, body);
        let mut connections = Vec::new();
        for port in &scope.signals {
            let net = self.fresh(&format!("{} {}", scope.name, port.name), span, body);
            if !self.stand_in(net, port, true, body) {
                return error(span, format!("the port `{}` is neither a vector nor an array of them", port.name));
            }
            connections.push(ast::Arg {
                implicit: false,
                name: Some(self.ident(&port.name, span)),
                value: Some(syntax::name(net)),
                span,
            });
        }
        let mut params = Vec::new();
        for Parameter { name, value } in &external.parameters {
            let value = Some(syntax::literal(value, span, self.names, self.sources)?);
            params.push(ast::Arg { name: Some(self.ident(name, span)), value, implicit: false, span });
        }
        let instances = vec![ast::Instance { name, dimensions: Vec::new(), connections, wildcard: None }];
        let module = self.ident(&external.module, span);
        body.push(ItemKind::Instances(Box::new(ast::Instances { module, params, instances })), span);
        body.level.externals.push((name, number));
        Ok(())
    }
}
