//! Methods and constructors, and calls of them.

use fud3_sim_verilog_syntax::ast::{self, Qualifiers};
use fud3_source::Span;

use super::{class_of, inheritance, object};
use crate::check::declare::resolve;
use crate::check::draft::{Entity, Reached, Scope};
use crate::check::lookup::{self, Found};
use crate::check::subroutine::Routine;
use crate::check::{Context, call};
use crate::error::{Result, Rule};
use crate::typed::{Block, Call, Expr, Node, ObjectExpr, Stmt, StmtKind, Type};

/// A method, with the object to call it on.
pub struct Bound<'a> {
    pub object: Expr,
    pub(in crate::check) callee: Reached<'a>,
    pub is_virtual: bool,
}

pub(super) fn routine<'a>(scope: &'a Scope<'a>) -> &'a Routine<'a> {
    scope.routine().expect("the scope is that of a method")
}

pub(super) fn is_constructor<'a>(cx: Context<'a>, scope: &'a Scope<'a>) -> bool {
    scope.routine().is_some_and(|routine| routine.qualifiers.is_some() && cx.name(routine.syntax.name.name) == "new")
}

/// The text that has the statements of a subroutine of the current scope. A prototype whose body is missing stands for
/// itself, which is an error only if something can call it.
pub fn body_of<'a>(
    cx: Context<'a>,
    prototype: &'a ast::Subroutine,
    qualifiers: Option<Qualifiers>,
) -> &'a ast::Subroutine {
    let (Some(class), Some(Qualifiers { is_extern: true, .. })) = (cx.scope.class(), qualifiers) else {
        return prototype;
    };
    let key = (class.syntax.name.name, prototype.name.name);
    let Some(body) = cx.scope.outward().find_map(|scope| scope.table.out_of_block.get(&key)) else { return prototype };
    let formals = |it: &ast::Subroutine| -> Vec<_> {
        let listed =
            it.decls.iter().filter_map(|decl| if let ast::Decl::Port(port) = decl { Some(port) } else { None });
        it.ports
            .iter()
            .chain(listed)
            .flat_map(|port| port.names.iter().map(|name| (port.direction, name.name.name)))
            .collect()
    };
    if formals(prototype) != formals(body) || prototype.returns.is_some() != body.returns.is_some() {
        let mistake =
            Rule::Class.at(body.name.span, format!("`{}` does not match its prototype", cx.name(body.name.name)));
        cx.report(&mistake.label(prototype.name.span, "the prototype").into());
    }
    body
}

/// The statements of the subroutine that is the current scope, with those that go without saying.
pub fn completed(cx: Context, body: Stmt) -> Stmt {
    let Routine { syntax, prototype, qualifiers: Some(qualifiers), .. } = routine(cx.scope) else { return body };
    let span = body.span;
    if qualifiers.is_extern && !qualifiers.is_optional && std::ptr::eq(*syntax, *prototype) {
        let missing =
            Rule::Class.at(span, format!("`{}` is `extern`, and no body follows its class", cx.scope.path())).into();
        if qualifiers.is_constraint {
            cx.report(&missing);
        }
        return Stmt { kind: StmtKind::Invalid(missing), span };
    }
    let initializes = &mut |node| match node {
        Node::Expr(expr) => matches!(expr.as_object(), Some(ObjectExpr::Initialize(..))),
        Node::Stmt(stmt) => matches!(stmt.kind, StmtKind::Invalid(_)),
        Node::Target(_) => false,
    };
    if !is_constructor(cx, cx.scope) || Node::Stmt(&body).any(initializes) {
        return body;
    }
    let kind =
        initialize(cx, None, span).inspect_err(|error| cx.report(error)).map_or_else(StmtKind::Invalid, StmtKind::Expr);
    let block = Block { scope: None, variables: Vec::new(), join: None, body: vec![Stmt { kind, span }, body] };
    Stmt { kind: StmtKind::Block(block.into()), span }
}

/// The arguments of a statement that is `super.new(…)`.
pub fn as_super_new<'a>(cx: Context, syntax: &'a ast::Expr) -> Option<&'a [ast::Arg]> {
    let (callee, args) = match &syntax.kind {
        ast::ExprKind::Call(call) => (&call.callee, &call.args[..]),
        _ => (syntax, &[][..]),
    };
    matches!(&callee.kind, ast::ExprKind::Member(base, name) if object::is_super(cx, base) && cx.name(name.name) == "new").then_some(args)
}

/// What a constructor does first. `written` has the arguments of its `super.new`, if it has one.
pub fn initialize<'a>(cx: Context<'a>, written: Option<&'a [ast::Arg]>, span: Span) -> Result<Expr> {
    let Some(constructor) = cx.home.subroutine().filter(|scope| is_constructor(cx, scope)) else {
        return Rule::Class.fail(span, "`super.new` stands only in a constructor");
    };
    let scope = constructor.outer.unwrap_or(constructor);
    let class = class_of(scope);
    let mut statements =
        routine(constructor).syntax.body.iter().filter(|stmt| !matches!(stmt.kind, ast::StmtKind::Null));
    let args = match (written, class.syntax.base_args.as_deref()) {
        (Some(_), _) if class.syntax.extends.is_empty() => {
            return Rule::Class.fail(span, "`super` stands only in a class that extends another");
        }
        (Some(_), Some([_, ..])) => {
            return Rule::Class.fail(span, "the arguments of the base have been given after `extends`");
        }
        (Some(_), _) if !statements.next().is_some_and(|first| begins_with_super_new(cx, first)) => {
            return Rule::Class.fail(span, "`super.new` must be the first statement of its constructor");
        }
        (written, declared) => written.or(declared).unwrap_or_default(),
    };
    let parent = inheritance::parent(cx.compilation, scope);
    let call = parent.map(|parent| construct(cx, parent, args, span)).transpose()?;
    Ok(ObjectExpr::Initialize(class.ty.id, call).typed(Type::Void, span))
}

fn begins_with_super_new(cx: Context, stmt: &ast::Stmt) -> bool {
    match &stmt.kind {
        ast::StmtKind::Expr(expr) => as_super_new(cx, expr).is_some(),
        ast::StmtKind::Block(block) => block.body.first().is_some_and(|first| begins_with_super_new(cx, first)),
        _ => false,
    }
}

/// A call of the constructor of a class.
pub(super) fn construct<'a>(cx: Context<'a>, class: &'a Scope<'a>, args: &'a [ast::Arg], span: Span) -> Result<Call> {
    let found = cx
        .compilation
        .names
        .find("new")
        .and_then(|new| Found::in_scope(class, new))
        .expect("a class has a constructor");
    object::check_access(cx, found, span)?;
    let Entity::Scope(constructor, _) = resolve(cx.compilation, found)? else {
        unreachable!("only a constructor is named `new`")
    };
    Ok(call::with_arguments(cx, lookup::reach_root(cx, constructor), None, args, span)?.0)
}

/// A call whose value is used.
pub fn function<'a>(cx: Context<'a>, method: Bound<'a>, args: &'a [ast::Arg], span: Span) -> Result<Expr> {
    if call::is_task(method.callee) {
        return Rule::Kind.fail(
            span,
            format!("`{}` is a task, and has no value", cx.name(routine(method.callee.scope).syntax.name.name)),
        );
    }
    invoke(cx, method, args, span)
}

pub fn invoke<'a>(cx: Context<'a>, method: Bound<'a>, args: &'a [ast::Arg], span: Span) -> Result<Expr> {
    let Bound { object, callee, is_virtual } = method;
    if is_constructor(cx, callee.scope) || routine(callee.scope).qualifiers.is_some_and(|it| it.is_constraint) {
        return Rule::Class.fail(span, format!("`{}` cannot be called", callee.scope.path()));
    }
    let class = class_of(callee.scope.outer.unwrap_or(callee.scope)).ty.id;
    let (call, ty) = call::with_arguments(cx, callee, Some(&object), args, span)?;
    Ok(ObjectExpr::Invoke { object, class, call, is_virtual }.typed(ty, span))
}
