//! Runs constant functions.

use fud3_sim_ir::with_stack;
use fud3_source::Span;

use super::convert::convert;
use super::expr::{holds, integer, value};
use super::{Failure, Frame, Machine, Outcome, method, operator, place, stop};
use crate::limits;
use crate::operator::{Matching, Size};
use crate::typed::{
    Argument, Assert, AssertKind, Block, Call, Case, Expr, Loop, Reference, ScopeId, Stmt, StmtKind, Subroutine, Type,
    Value, VariableId,
};

/// Where to go on after a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Break,
    Continue,
    Return,
    Leave(ScopeId),
}

pub(super) fn call(m: &mut Machine, call: &Call, span: Span) -> Outcome<Value> {
    m.step(span)?;
    if m.calls == limits::CALLS {
        return stop(span, format!("functions call one another over {} deep", limits::CALLS));
    }
    let route = call.subroutine.route.or(m.frame.route);
    let function = m.environment.function(Reference { route, ..call.subroutine }).map_err(Failure::Invalid)?;
    let mut frame = Frame { route, scope: Some(function.scope), result: function.result, ..Frame::default() };
    for (&formal, argument) in function.formals.iter().zip(&call.arguments) {
        let first = match argument {
            Argument::Output(target, ty) => m.default_of(ty, target.span)?,
            Argument::Inout(target, ty) => convert(value(m, target)?, &target.ty, ty),
            _ => value(m, argument.expr())?,
        };
        frame.locals.insert(formal, first);
    }

    let caller = std::mem::replace(&mut m.frame, frame);
    m.calls += 1;
    with_stack(|| run_function(m, &function))?;
    m.calls -= 1;
    let mut locals = std::mem::replace(&mut m.frame, caller).locals;

    for (formal, argument) in function.formals.iter().zip(&call.arguments) {
        match (argument, locals.remove(formal)) {
            (Argument::Output(target, ty) | Argument::Inout(target, ty), Some(last)) => {
                place::store(m, target, last, ty)?
            }
            (Argument::Ref(target), Some(last)) => place::store(m, target, last, &target.ty)?,
            _ => {}
        }
    }
    Ok(function.result.and_then(|result| locals.remove(&result)).unwrap_or(Value::VOID))
}

fn run_function(m: &mut Machine, function: &Subroutine) -> Outcome<Flow> {
    if let Some(result) = function.result {
        start(m, result, function.span)?;
    }
    run(m, &function.body)
}

/// A variable starts afresh each time that its block does, whatever its lifetime.
fn start(m: &mut Machine, id: VariableId, span: Span) -> Outcome<()> {
    let first = match m.environment.local(Reference { route: m.frame.route, id }) {
        (_, Some(initial)) => value(m, &initial)?,
        (ty, None) => m.default_of(&ty, span)?,
    };
    m.frame.locals.insert(id, first);
    Ok(())
}

fn run(m: &mut Machine, stmt: &Stmt) -> Outcome<Flow> {
    let span = stmt.span;
    match &stmt.kind {
        StmtKind::Empty | StmtKind::RuledOut(_) => Ok(Flow::Next),
        StmtKind::Invalid(error) => Err(Failure::Invalid(error.clone())),
        StmtKind::Block(block) if block.join.is_none() => run_block(m, block, span),
        StmtKind::Assign(assign) if !assign.is_nonblocking && assign.timing.is_none() => {
            place::assign(m, &assign.target, &assign.value).map(|_| Flow::Next)
        }
        StmtKind::Expr(expr) => value(m, expr).map(|_| Flow::Next),
        StmtKind::If(branch) => {
            for (condition, arm) in &branch.arms {
                if holds(m, condition)? {
                    return run(m, arm);
                }
            }
            run_all(m, &branch.otherwise)
        }
        StmtKind::Case(case) => match chosen_item(m, case)? {
            Some(item) => run(m, &case.items[item].1),
            None => run_all(m, &case.default),
        },
        StmtKind::Loop(repeated) => run_loop(m, repeated, span),
        StmtKind::DoWhile(body, condition) => {
            repeat(m, span, |m, round| if round == 0 || holds(m, condition)? { run(m, body) } else { Ok(Flow::Break) })
        }
        StmtKind::Repeat(count, body) => {
            let count = integer(m, count)?.unwrap_or(0);
            repeat(m, span, |m, round| if round < count { run(m, body) } else { Ok(Flow::Break) })
        }
        StmtKind::Foreach(each) => {
            let array = value(m, &each.array)?;
            let flow = run_foreach(m, &array, &each.array.ty, &each.indices, &each.body)?;
            Ok(if flow == Flow::Break { Flow::Next } else { flow })
        }
        StmtKind::Break => Ok(Flow::Break),
        StmtKind::Continue => Ok(Flow::Continue),
        StmtKind::Return(returned) => {
            if let (Some(returned), Some(result)) = (returned, m.frame.result) {
                let returned = value(m, returned)?;
                m.frame.locals.insert(result, returned);
            }
            Ok(Flow::Return)
        }
        StmtKind::Disable(block) if block.route.is_none() => Ok(Flow::Leave(block.id)),
        StmtKind::Assert(assert) => run_assertion(m, assert),
        _ => stop(span, "a constant function cannot have this statement"),
    }
}

fn run_all<'s>(m: &mut Machine, stmts: impl IntoIterator<Item = &'s Stmt>) -> Outcome<Flow> {
    for stmt in stmts {
        let flow = run(m, stmt)?;
        if flow != Flow::Next {
            return Ok(flow);
        }
    }
    Ok(Flow::Next)
}

fn run_block(m: &mut Machine, block: &Block, span: Span) -> Outcome<Flow> {
    block.variables.iter().try_for_each(|&variable| start(m, variable, span))?;
    Ok(match run_all(m, &block.body)? {
        Flow::Leave(scope) if Some(scope) == block.scope => Flow::Next,
        flow => flow,
    })
}

fn run_assertion(m: &mut Machine, assert: &Assert) -> Outcome<Flow> {
    if holds(m, &assert.condition)? {
        return run_all(m, &assert.pass);
    }
    if assert.fail.is_none() && assert.kind != AssertKind::Cover {
        return stop(assert.condition.span, "an assertion failed");
    }
    run_all(m, &assert.fail)
}

pub(super) fn chosen_item(m: &mut Machine, case: &Case) -> Outcome<Option<usize>> {
    let matching = Matching::of(case.kind);
    let size = Size::of_case(case);
    let subject = match size {
        Some(size) => {
            let bits = operator::sized(m, &case.subject, size)?;
            Expr::constant(Type::vector(size.width, size.signed), bits, case.subject.span)
        }
        None => operator::once(m, &case.subject)?,
    };
    for (position, (labels, _)) in case.items.iter().enumerate() {
        for label in labels {
            if operator::matches(m, &subject, label, matching)? == Some(true) {
                return Ok(Some(position));
            }
        }
    }
    Ok(None)
}

/// Runs rounds, counted from 0, until one breaks or leaves.
fn repeat(m: &mut Machine, span: Span, mut round: impl FnMut(&mut Machine, i64) -> Outcome<Flow>) -> Outcome<Flow> {
    for count in 0.. {
        m.step(span)?;
        match round(m, count)? {
            Flow::Next | Flow::Continue => {}
            Flow::Break => break,
            flow => return Ok(flow),
        }
    }
    Ok(Flow::Next)
}

fn run_loop(m: &mut Machine, repeated: &Loop, span: Span) -> Outcome<Flow> {
    run_all(m, &repeated.init)?;
    repeat(m, span, |m, round| {
        if round > 0 {
            run_all(m, &repeated.step)?;
        }
        match &repeated.condition {
            Some(condition) if !holds(m, condition)? => Ok(Flow::Break),
            _ => run(m, &repeated.body),
        }
    })
}

/// `Break` leaves every dimension.
fn run_foreach(
    m: &mut Machine,
    array: &Value,
    ty: &Type,
    indices: &[Option<VariableId>],
    body: &Stmt,
) -> Outcome<Flow> {
    let Some((index, inner)) = indices.split_first() else { return run(m, body) };
    let element = ty.indexed().unwrap_or(Type::Void);
    for (key, item) in method::elements(array, ty).into_iter().take(if index.is_some() { usize::MAX } else { 1 }) {
        m.step(body.span)?;
        m.frame.locals.extend(index.map(|index| (index, key)));
        match run_foreach(m, item, &element, inner, body)? {
            Flow::Next | Flow::Continue => {}
            flow => return Ok(flow),
        }
    }
    Ok(Flow::Next)
}
