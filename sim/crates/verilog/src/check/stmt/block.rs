//! The statements that have a scope: blocks, loops that declare variables, and the bodies of subroutines.

use fud3_sim_verilog_syntax::Lint;
use fud3_sim_verilog_syntax::ast::{self, Ident, Lifetime};
use fud3_source::Span;

use super::{all, or_invalid, reported, round};
use crate::check::declare::{self, resolve, variable};
use crate::check::draft::{Entity, Scope, ScopeKind};
use crate::check::expr::name::{self, Meaning};
use crate::check::lookup::Found;
use crate::check::{Context, expr};
use crate::error::{Result, Rule};
use crate::scope::{Declaration, VariableSyntax};
use crate::typed::{Block, Foreach, Join, Loop, Shape, Stmt, StmtKind, VariableId, VariableKind};

pub fn open<'a>(cx: Context<'a>, block: &'a ast::Block, span: Span) -> Result<&'a Scope<'a>> {
    let table = cx.compilation.table(block, |collector| collector.statements(&block.decls, &block.body));
    let name = block.name.map(|name| cx.name(name.name).to_owned());
    cx.scope.inner(ScopeKind::Block, table).add(cx.compilation, name, span)
}

pub(super) fn block<'a>(cx: Context<'a>, syntax: &'a ast::Block, span: Span) -> Result<StmtKind> {
    let statements = |cx: Context<'a>| {
        let cx = cx.with(|flags| {
            flags.in_fork |= syntax.join.is_some();
            flags.in_loop &= syntax.join.is_none();
        });
        all(cx, &syntax.body)
    };
    let is_this =
        |found: &Found| matches!(found.entry().declaration, Declaration::Block(it) if std::ptr::eq(it, syntax));
    let declared = syntax.name.and_then(|name| Found::in_scope(cx.scope, name.name)).filter(is_this);
    let scope = match declared.map(|found| resolve(cx.compilation, found)).transpose()? {
        Some(Entity::Scope(scope, _)) => scope,
        _ if syntax.decls.is_empty() && syntax.name.is_none() => {
            let block = Block { scope: None, variables: Vec::new(), join: syntax.join, body: statements(cx) };
            return Ok(StmtKind::Block(block.into()));
        }
        _ => open(cx, syntax, span)?,
    };
    Ok(scoped(cx.inside(scope), syntax.join, statements))
}

pub fn subroutine_body<'a>(cx: Context<'a>, syntax: &'a ast::Subroutine) -> Stmt {
    Stmt { kind: scoped(cx, None, |cx| all(cx, &syntax.body)), span: syntax.name.span }
}

/// A block that is the current scope.
pub(super) fn scoped<'a>(
    cx: Context<'a>,
    join: Option<Join>,
    statements: impl FnOnce(Context<'a>) -> Vec<Stmt>,
) -> StmtKind {
    declare::check_all(cx);
    let mut variables = Vec::new();
    let mut body = Vec::new();
    for (slot, entry) in cx.scope.table.entries.iter().enumerate() {
        if let Declaration::Variable(syntax @ VariableSyntax { direction: None, .. }) = entry.declaration {
            match local(cx, slot, &syntax) {
                Ok(variable) => variables.push(variable),
                Err(error) => body.push(or_invalid(cx, Err(error), entry.span)),
            }
        }
    }
    body.append(&mut statements(cx));
    StmtKind::Block(Block { scope: Some(cx.scope.id), variables, join, body }.into())
}

fn local<'a>(cx: Context<'a>, slot: usize, syntax: &VariableSyntax<'a>) -> Result<VariableId> {
    let id = declare::variable_in(cx, slot)?;
    let Some(value) = &syntax.declarator.init else { return Ok(id) };
    variable::initialize(cx, id, value)?;
    // It is static without saying so, in code that comes round again (IEEE 1800-2017 6.21).
    if syntax.lifetime.is_none() && !cx.scope.automatic && !syntax.constant && !cx.flags.runs_once {
        let Ident { name, span } = syntax.declarator.name;
        let message =
            format!("`{}` gets this value only once, at time 0; declare it `automatic` or `static`", cx.name(name));
        cx.lint(Lint::ImplicitStatic.at(span, message));
    }
    Ok(id)
}

pub(super) fn for_loop<'a>(cx: Context<'a>, syntax: &'a ast::For, span: Span) -> Result<StmtKind> {
    let counted = |cx: Context<'a>| {
        let init = all(cx, &syntax.init);
        let condition = reported(cx, syntax.condition.as_ref().map(|it| expr::condition(cx, it)).transpose());
        let step = all(cx, &syntax.step);
        let body = round(cx, &syntax.body);
        Ok(StmtKind::Loop(Loop { init, condition: condition?, step, body }.into()))
    };
    if syntax.decls.is_empty() {
        return counted(cx);
    }
    let table = cx.compilation.table(syntax, |collector| {
        syntax.decls.iter().for_each(|decl| collector.variables(decl, Some(Lifetime::Automatic)));
        collector.named_blocks(&syntax.body);
    });
    let scope = cx.scope.inner(ScopeKind::Block, table).add(cx.compilation, None, span)?;
    Ok(scoped(cx.inside(scope), None, |cx| vec![or_invalid(cx, counted(cx), span)]))
}

pub(super) fn foreach<'a>(cx: Context<'a>, syntax: &'a ast::Foreach, span: Span) -> Result<StmtKind> {
    let array = expr::alone(cx, &syntax.array)?;
    let table = cx.compilation.table(syntax, |collector| {
        syntax.indices.iter().flatten().for_each(|&index| _ = collector.declare(index, Declaration::Counter));
        collector.named_blocks(&syntax.body);
    });
    let scope = cx.scope.inner(ScopeKind::Block, table).add(cx.compilation, None, span)?;
    let cx = cx.inside(scope);

    let used = syntax.indices.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    let mut ty = array.ty.clone();
    let mut indices = Vec::new();
    for index in &syntax.indices[..used] {
        let is_scalar = ty.packed().is_some_and(|packed| packed.shape == Shape::Scalar);
        let (Some(element), false) = (ty.indexed(), is_scalar) else {
            let span = index.map_or(array.span, |index| index.span);
            return Rule::Type.fail(span, format!("a {ty} has no elements to go through"));
        };
        if index.is_none() && (ty.dimension().is_none() || element.bit_count().is_none()) {
            return Rule::Type.fail(array.span, format!("`foreach` cannot skip a dimension of a {ty}"));
        }
        let slot = indices.iter().flatten().count();
        indices.push(index.map(|Ident { name, span }| {
            let id = variable::add(cx, cx.name(name), span, ty.key(), VariableKind::Automatic);
            scope.slots[slot].set(Ok(Entity::Variable(id)));
            id
        }));
        ty = element;
    }
    let body = round(cx, &syntax.body);
    let kind = if indices.is_empty() {
        StmtKind::RuledOut(body.into())
    } else {
        StmtKind::Foreach(Foreach { array, indices, body }.into())
    };
    let block = Block { scope: Some(scope.id), variables: Vec::new(), join: None, body: vec![Stmt { kind, span }] };
    Ok(StmtKind::Block(block.into()))
}

pub(super) fn disable<'a>(cx: Context<'a>, target: &'a ast::Expr) -> Result<StmtKind> {
    let span = target.span;
    let meaning = match target.kind {
        ast::ExprKind::Name(name) if let Some(scope) = name::lookup_scope(cx, Ident { name, span })? => scope,
        _ => name::meaning(cx, target)?,
    };
    // Inside a function, older code disables it in order to return.
    let is_other_function = |scope: &Scope<'a>| {
        scope.routine().is_some_and(|routine| routine.syntax.returns.is_some())
            && !cx.home.subroutine().is_some_and(|own| std::ptr::eq(own, scope))
    };
    match meaning {
        Meaning::Scope(block) if cx.compilation.is_virtual(block.route) => {
            crate::error::unsupported(span, "disabling a block through a virtual interface")
        }
        Meaning::Method(method) if !is_other_function(method.callee.scope) => {
            Ok(StmtKind::Disable(method.callee.reference()))
        }
        Meaning::Scope(block) if block.scope.is_procedural() && !is_other_function(block.scope) => {
            Ok(StmtKind::Disable(block.reference()))
        }
        _ => Rule::Kind.fail(span, "only a named block or a task can be disabled"),
    }
}
