//! Makes typed statements, for those of the source that stand for several.

use fud3_sim_ir::Severity;
use fud3_source::Span;

use crate::check::Context;
use crate::check::declare::variable;
use crate::typed::{
    Block, Expr, ExprKind, If, Print, Sink, Stmt, StmtKind, SystemCall, Type, VariableId, VariableKind,
};

/// A block with variables that no source can name.
pub struct Temporaries<'a> {
    cx: Context<'a>,
    span: Span,
    variables: Vec<VariableId>,
    body: Vec<Stmt>,
}

impl<'a> Temporaries<'a> {
    pub fn new(cx: Context<'a>, span: Span) -> Self {
        Self { cx, span, variables: Vec::new(), body: Vec::new() }
    }

    /// A variable that takes this value here.
    pub fn add(&mut self, value: Expr) -> Expr {
        let id = variable::add(self.cx, "", self.span, value.ty.clone(), VariableKind::Automatic);
        let read = variable::read(self.cx, None, id, self.span);
        self.variables.push(id);
        self.body.push(assign(read.clone(), value));
        read
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.body.push(stmt);
    }

    pub fn finish(self) -> StmtKind {
        StmtKind::Block(Box::new(Block { scope: None, variables: self.variables, join: None, body: self.body }))
    }
}

/// `bit`.
pub fn boolean() -> Type {
    Type::BIT.with_two_states(true)
}

pub fn assign(target: Expr, value: Expr) -> Stmt {
    Stmt { span: target.span, kind: super::blocking(target, value) }
}

pub fn if_else(condition: Expr, then: Stmt, otherwise: Option<Stmt>) -> Stmt {
    Stmt {
        span: condition.span,
        kind: StmtKind::If(Box::new(If { qualifier: None, arms: vec![(condition, then)], otherwise })),
    }
}

/// `$error(message)`.
pub fn error(message: &str, span: Span) -> Stmt {
    let arguments = vec![Some(Expr::string_literal(message.as_bytes(), span))];
    let print = Print { sink: Sink::Report(Severity::Error), arguments, bare: 'd' };
    Stmt { kind: StmtKind::Expr(Expr::new(Type::Void, ExprKind::System(SystemCall::Print(print).into()), span)), span }
}
