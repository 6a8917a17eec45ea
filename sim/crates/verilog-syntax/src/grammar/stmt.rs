//! Procedural statements.

use fud3_source::Diagnostic;

use super::assertion::{assertion, at_assertion_keyword};
use super::decl::{at_decl, decl, declarator, lifetime};
use super::expr::{assignment_op, expr, target, value_range};
use super::label::{block_name, end_label};
use super::primary::selection;
use super::timing::{assignment_timing, path, timing};
use super::types::{data_type, starts_type};
use crate::ast::{
    Assign, AssignKind, Block, Case, CaseKind, Decl, Expr, ExprKind, For, Foreach, Ident, If, Join, Qualifier, Stmt,
    StmtKind, ValueRange, VarDecl,
};
use crate::parser::recovery::{at_end_of_list, enclosed, recovering, starts_item};
use crate::parser::{Parser, Place};
use crate::token::Kind;
use crate::{Result, fail};

fn join(kind: Kind) -> Option<Join> {
    match kind {
        Kind::Join => Some(Join::All),
        Kind::JoinAny => Some(Join::Any),
        Kind::JoinNone => Some(Join::None),
        _ => None,
    }
}

fn qualifier(kind: Kind) -> Option<Qualifier> {
    match kind {
        Kind::Unique => Some(Qualifier::Unique),
        Kind::Unique0 => Some(Qualifier::Unique0),
        Kind::Priority => Some(Qualifier::Priority),
        _ => None,
    }
}

fn sequential(name: Option<Ident>, (decls, body): (Vec<Decl>, Vec<Stmt>)) -> StmtKind {
    StmtKind::Block(Box::new(Block { name, join: None, decls, body }))
}

pub(super) fn stmt(p: &mut Parser<'_>) -> Result<Stmt> {
    spanned(p, |p| p.nested(labelled_stmt))
}

pub(super) fn spanned(p: &mut Parser<'_>, parse: impl FnOnce(&mut Parser<'_>) -> Result<StmtKind>) -> Result<Stmt> {
    let start = p.token.span;
    Ok(Stmt { kind: parse(p)?, span: p.since(start) })
}

fn body(p: &mut Parser<'_>) -> Result<Box<Stmt>> {
    stmt(p).map(Box::new)
}

pub(super) fn condition(p: &mut Parser<'_>) -> Result<Expr> {
    p.parenthesized(expr)
}

fn labelled_stmt(p: &mut Parser<'_>) -> Result<StmtKind> {
    if !p.at(Kind::Name) || p.peek(1) != Kind::Colon {
        return unlabelled_stmt(p);
    }
    let label = Some(p.word());
    p.bump();
    if p.at(Kind::Begin) || p.at(Kind::Fork) {
        return block(p, label);
    }
    Ok(sequential(label, (Vec::new(), vec![stmt(p)?])))
}

fn unlabelled_stmt(p: &mut Parser<'_>) -> Result<StmtKind> {
    let qualifier = p.eat_as(qualifier);
    match p.token.kind {
        Kind::If => if_stmt(p, qualifier),
        Kind::Case | Kind::Casez | Kind::Casex => case_stmt(p, qualifier),
        _ if qualifier.is_some() => p.expected("`if` or `case`"),
        Kind::Begin | Kind::Fork => block(p, None),
        Kind::For => for_stmt(p),
        Kind::Foreach => foreach_stmt(p, stmt),
        Kind::Randcase => super::constraint::rand_case(p),
        Kind::Randsequence => super::rand_sequence::rand_sequence(p),
        Kind::WaitOrder => super::class::wait_order(p),
        _ if at_assertion_keyword(p, 0) => assertion(p),
        Kind::Name if p.peek(1) == Kind::Name && p.unit.checkers.contains(&crate::Symbol(p.token.value)) => {
            p.refuse("instances of checkers in procedures")
        }
        Kind::While | Kind::Repeat | Kind::Forever => loop_stmt(p),
        Kind::Wait if p.peek(1) != Kind::Fork => {
            p.bump();
            Ok(StmtKind::Wait(condition(p)?, body(p)?))
        }
        _ => match timing(p)? {
            Some(timing) => Ok(StmtKind::Timed(timing, body(p)?)),
            None => p.before(Kind::Semicolon, simple_stmt),
        },
    }
}

fn loop_stmt(p: &mut Parser<'_>) -> Result<StmtKind> {
    Ok(match p.bump().kind {
        Kind::While => StmtKind::While(condition(p)?, body(p)?),
        Kind::Repeat => StmtKind::Repeat(condition(p)?, body(p)?),
        _ => StmtKind::Forever(body(p)?),
    })
}

/// A statement that ends in a semicolon, up to that.
fn simple_stmt(p: &mut Parser<'_>) -> Result<StmtKind> {
    let rest: fn(&mut Parser<'_>) -> Result<StmtKind> = match p.token.kind {
        Kind::Semicolon => return Ok(StmtKind::Null),
        Kind::Break => |_| Ok(StmtKind::Break),
        Kind::Continue => |_| Ok(StmtKind::Continue),
        Kind::Return if p.place.in_fork => return fail(p.token.span, "`return` cannot leave a `fork`"),
        Kind::Return if p.peek(1) == Kind::Semicolon => |_| Ok(StmtKind::Return(None)),
        Kind::Return => |p| Ok(StmtKind::Return(Some(expr(p)?))),
        Kind::Do => |p| Ok(StmtKind::DoWhile(p.before(Kind::While, body)?, condition(p)?)),
        Kind::Wait => |p| p.expect(Kind::Fork).map(|()| StmtKind::WaitFork),
        Kind::Disable if p.peek(1) == Kind::Fork => |p| p.expect(Kind::Fork).map(|()| StmtKind::DisableFork),
        Kind::Disable => |p| target(p).map(StmtKind::Disable),
        Kind::Arrow => |p| target(p).map(StmtKind::Trigger),
        Kind::LongArrow => |p| Ok(StmtKind::NonblockingTrigger(assignment_timing(p)?.map(Box::new), target(p)?)),
        Kind::Force => |p| Ok(StmtKind::Force(Box::new(target_and_value(p)?.into()))),
        Kind::Assign => |p| Ok(StmtKind::ProceduralAssign(Box::new(target_and_value(p)?.into()))),
        Kind::Release => |p| target(p).map(StmtKind::Release),
        Kind::Deassign => |p| target(p).map(StmtKind::Deassign),
        _ => return assignment_or_call(p),
    };
    p.bump();
    rest(p)
}

pub(super) fn target_and_value(p: &mut Parser<'_>) -> Result<(Expr, Expr)> {
    Ok((p.before(Kind::Eq, target)?, expr(p)?))
}

fn assignment_or_call(p: &mut Parser<'_>) -> Result<StmtKind> {
    match p.token.kind {
        Kind::Name | Kind::SystemName | Kind::LBrace | Kind::TickBrace => {}
        Kind::PlusPlus | Kind::MinusMinus | Kind::Void | Kind::This | Kind::Super => {}
        kind if starts_type(kind) => {
            return fail(p.token.span, "a declaration cannot stand here; put it in a `begin … end` block");
        }
        _ => return p.expected("a statement"),
    }
    let target = target(p)?;
    let kind = match p.eat_as(assignment_op) {
        Some(op) => op.map_or(AssignKind::Blocking, AssignKind::Compound),
        None if p.eat(Kind::Le) => AssignKind::Nonblocking,
        None if has_effect(&target) => return Ok(StmtKind::Expr(target)),
        None => return p.expected("`=` or `<=`"),
    };
    let timing = assignment_timing(p)?;
    if timing.is_some() && matches!(kind, AssignKind::Compound(_)) {
        return fail(p.previous, "only `=` and `<=` can have a delay or an event control");
    }
    Ok(StmtKind::Assign(Box::new(Assign { target, kind, timing, value: expr(p)? })))
}

fn block(p: &mut Parser<'_>, label: Option<Ident>) -> Result<StmtKind> {
    let forks = p.bump().kind == Kind::Fork;
    let block = enclosed(p, if forks { Kind::Join } else { Kind::End }, |p| {
        let name = block_name(p, label)?;
        if forks {
            return p.within(Place { in_fork: true, ..p.place }, |p| fork(p, name));
        }
        let (decls, body) = sequence(p)?;
        Ok(Block { name, join: None, decls, body })
    })?;
    refuse_ports(p, &block.decls, "a block cannot have ports");
    end_label(p, block.name)?;
    Ok(StmtKind::Block(block.into()))
}

/// What is between `fork` and its `join`.
fn fork(p: &mut Parser<'_>, name: Option<Ident>) -> Result<Block> {
    let decls = decls(p)?;
    let body = stmts(p)?;
    if at_decl(p) {
        return fail(p.token.span, "the declarations of a `fork` come before its statements");
    }
    Ok(Block { name, join: join(p.token.kind), decls, body })
}

/// Declarations and then statements. One that comes after a statement opens a block for the rest.
pub(super) fn sequence(p: &mut Parser<'_>) -> Result<(Vec<Decl>, Vec<Stmt>)> {
    let decls = decls(p)?;
    let mut body = stmts(p)?;
    if at_decl(p) {
        body.push(spanned(p, |p| {
            let (decls, body) = p.nested(sequence)?;
            refuse_ports(p, &decls, "a port cannot be declared after a statement");
            Ok(sequential(None, (decls, body)))
        })?);
    }
    Ok((decls, body))
}

pub(super) fn refuse_ports(p: &mut Parser<'_>, decls: &[Decl], message: &str) {
    for decl in decls {
        if let Decl::Port(port) = decl {
            p.report(Diagnostic::error(port.names[0].name.span, message));
        }
    }
}

fn decls(p: &mut Parser<'_>) -> Result<Vec<Decl>> {
    let mut decls = Vec::new();
    while at_decl(p) {
        if p.at(Kind::Specparam) {
            p.report(Diagnostic::error(p.token.span, "procedural code cannot hold a `specparam`"));
        }
        recovering(p, |p| decl(p).map(|decl| decls.push(decl)))?;
        while p.eat(Kind::Semicolon) {}
    }
    Ok(decls)
}

fn stmts(p: &mut Parser<'_>) -> Result<Vec<Stmt>> {
    let mut stmts = Vec::new();
    while !at_end_of_statements(p) && !at_decl(p) {
        recovering(p, |p| stmt(p).map(|stmt| stmts.push(stmt)))?;
    }
    Ok(stmts)
}

/// An item among statements means that an `end` is missing.
fn at_end_of_statements(p: &Parser<'_>) -> bool {
    at_end_of_list(p) || starts_item(p.token.kind)
}

fn if_stmt(p: &mut Parser<'_>, qualifier: Option<Qualifier>) -> Result<StmtKind> {
    let mut arms = Vec::with_capacity(1);
    let otherwise = loop {
        p.bump();
        arms.push((condition(p)?, stmt(p)?));
        if !p.eat(Kind::Else) {
            break None;
        }
        if !p.at(Kind::If) {
            break Some(stmt(p)?);
        }
    };
    Ok(StmtKind::If(Box::new(If { qualifier, arms, otherwise })))
}

fn case_stmt(p: &mut Parser<'_>, qualifier: Option<Qualifier>) -> Result<StmtKind> {
    let is_full = p.at_full_case();
    let keyword = p.bump().kind;
    enclosed(p, Kind::Endcase, |p| case_body(p, keyword, qualifier, is_full))
}

fn case_body(p: &mut Parser<'_>, keyword: Kind, qualifier: Option<Qualifier>, is_full: bool) -> Result<StmtKind> {
    let subject = condition(p)?;
    let kind = match keyword {
        Kind::Casez => CaseKind::Z,
        Kind::Casex => CaseKind::X,
        _ if p.eat(Kind::Inside) => CaseKind::Inside,
        _ => CaseKind::Exact,
    };
    if p.eat(Kind::Matches) {
        return super::matching::case(p, qualifier, kind, &subject);
    }
    let label = |p: &mut Parser<'_>| match kind {
        CaseKind::Inside => value_range(p),
        _ => expr(p).map(ValueRange::Value),
    };
    let mut items = Vec::new();
    let default = case_items(p, &mut items, label, stmt)?;
    Ok(StmtKind::Case(Box::new(Case { qualifier, is_full, kind, subject, items, default })))
}

/// Reads up to `endcase`, and returns the default.
pub(super) fn case_items<Label, Body>(
    p: &mut Parser<'_>,
    items: &mut Vec<(Vec<Label>, Body)>,
    label: impl Fn(&mut Parser<'_>) -> Result<Label>,
    body: impl Fn(&mut Parser<'_>) -> Result<Body>,
) -> Result<Option<Body>> {
    let mut default = None;
    while !at_end_of_statements(p) {
        recovering(p, |p| {
            if !p.eat(Kind::Default) {
                items.push((p.before(Kind::Colon, |p| p.list(&label))?, body(p)?));
                return Ok(());
            }
            if default.is_some() {
                p.report(Diagnostic::error(p.previous, "this case already has a default"));
            }
            p.eat(Kind::Colon);
            default = Some(body(p)?);
            Ok(())
        })?;
    }
    Ok(default)
}

/// An assignment or a call in the header of a `for`.
pub(super) fn loop_assignment(p: &mut Parser<'_>) -> Result<StmtKind> {
    let start = p.token.span;
    match assignment_or_call(p)? {
        StmtKind::Assign(assign) if assign.kind == AssignKind::Nonblocking || assign.timing.is_some() => {
            fail(p.since(start), "the header of a `for` assigns with `=`, and without a delay")
        }
        other => Ok(other),
    }
}

fn for_stmt(p: &mut Parser<'_>) -> Result<StmtKind> {
    p.bump();
    p.expect(Kind::LParen)?;
    let assignment = |p: &mut Parser<'_>| spanned(p, loop_assignment);
    let (decls, init) = if at_decl(p) {
        (p.before(Kind::Semicolon, loop_variables)?, Vec::new())
    } else {
        (Vec::new(), p.list_until(Kind::Semicolon, assignment)?)
    };
    let condition = if p.at(Kind::Semicolon) { None } else { Some(expr(p)?) };
    p.expect(Kind::Semicolon)?;
    let step = p.list_until(Kind::RParen, assignment)?;
    Ok(StmtKind::For(Box::new(For { decls, init, condition, step, body: stmt(p)? })))
}

fn loop_variables(p: &mut Parser<'_>) -> Result<Vec<VarDecl>> {
    let mut decls: Vec<VarDecl> = Vec::new();
    p.list(|p| {
        match decls.last_mut() {
            Some(last) if !at_decl(p) => last.names.push(declarator(p)?),
            _ => {
                p.eat(Kind::Var);
                let lifetime = lifetime(p);
                let ty = data_type(p)?;
                decls.push(VarDecl { constant: false, lifetime, ty, names: vec![declarator(p)?] });
            }
        }
        Ok(())
    })?;
    match decls.iter().flat_map(|decl| &decl.names).find(|it| it.init.is_none()) {
        Some(bare) => fail(bare.name.span, "a variable that a `for` declares needs a first value"),
        None => Ok(decls),
    }
}

pub(super) fn foreach_stmt(p: &mut Parser<'_>, body: fn(&mut Parser<'_>) -> Result<Stmt>) -> Result<StmtKind> {
    p.bump();
    p.expect(Kind::LParen)?;
    let mut array = p.measured(|p| path(p, false))?;
    // In `a[i][j]`, only the last brackets hold the loop's variables.
    while p.at(Kind::LBracket) && past_first_brackets(p) == Kind::LBracket {
        let start = array.span;
        let kind = selection(p, array)?;
        p.lengthen_chain()?;
        array = p.node(start, kind);
    }
    p.expect(Kind::LBracket)?;
    let indices = p.list_until(Kind::RBracket, |p| Ok(p.at(Kind::Name).then(|| p.word())))?;
    p.expect(Kind::RParen)?;
    Ok(StmtKind::Foreach(Box::new(Foreach { array, indices, body: body(p)? })))
}

/// What follows the `[…]` that comes next.
fn past_first_brackets(p: &Parser<'_>) -> Kind {
    let mut depth = 0;
    let is_inside = |token: &&crate::token::Token| {
        depth += i32::from(token.kind == Kind::LBracket) - i32::from(token.kind == Kind::RBracket);
        depth > 0
    };
    p.peek(p.upcoming().iter().take_while(is_inside).count() + 1)
}

/// Whether an expression may stand as a statement.
fn has_effect(expr: &Expr) -> bool {
    use ExprKind::{Call, Cast, Constrained, InClass, Member, Name, Scoped, Step, SystemCall};
    matches!(
        expr.kind,
        Name(_)
            | Scoped(..)
            | InClass(..)
            | Constrained(_)
            | Member(..)
            | Call(_)
            | SystemCall(..)
            | Cast(..)
            | Step(..)
    )
}
