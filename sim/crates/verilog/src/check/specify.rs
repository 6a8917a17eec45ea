//! Checks module paths and timing checks (IEEE 1800-2017 30, 31).

use fud3_sim_verilog_syntax::ast::{self, Direction, PathCondition};
use fud3_source::Span;

use super::Context;
use super::expr::target::{self, Writer};
use super::expr::{self, constant};
use super::stmt::timing;
use crate::error::{Result, Rule, unsupported};
use crate::typed::{Expr, ModulePath, TimingCheck, Type, Value};

pub(super) fn path<'a>(cx: Context<'a>, syntax: &'a ast::ModulePath, span: Span) -> Result<()> {
    let sources = cx.all(syntax.sources.iter().map(|source| terminal(cx, source, Direction::Input)))?;
    let targets = cx.all(syntax.targets.iter().map(|target| terminal(cx, target, Direction::Output)))?;
    let delays = cx.all(syntax.delays.iter().map(|delay| time(cx, delay)))?;
    let condition = match &syntax.condition {
        PathCondition::If(condition) => Some(expr::condition(cx.continuous(), condition)?),
        PathCondition::Always | PathCondition::Otherwise => None,
    };
    for (source, target) in sources.iter().flat_map(|source| targets.iter().map(move |target| (source, target))) {
        cx.home.body.typed.borrow_mut().paths.push(ModulePath {
            source: source.clone(),
            edge: syntax.edge,
            target: target.clone(),
            // Cell libraries often write `=>` from a clock to a vector.
            is_full: syntax.is_full || syntax.edge.is_some() || source.ty.width() != target.ty.width(),
            condition: condition.clone(),
            is_default: matches!(syntax.condition, PathCondition::Otherwise),
            delays: delays.clone(),
            span,
        });
    }
    Ok(())
}

fn terminal<'a>(cx: Context<'a>, syntax: &'a ast::Expr, wanted: Direction) -> Result<Expr> {
    let terminal = expr::alone(cx, syntax)?;
    let own = terminal.variable().filter(|variable| variable.route.is_none() && terminal.ty.is_packed());
    match (own.and_then(|variable| cx.variable(variable).direction), wanted) {
        (Some(Direction::Inout), Direction::Output) => unsupported(syntax.span, "a path that ends at an `inout` port"),
        (Some(Direction::Output), Direction::Output) => target::check(cx, &terminal, Writer::Force).map(|()| terminal),
        // A path from one output to another is common in flip-flops.
        (Some(_), Direction::Input) => Ok(terminal),
        _ => Rule::Port.fail(syntax.span, "a path leads from a port of its module to an output"),
    }
}

pub(super) fn timing_check<'a>(cx: Context<'a>, syntax: &'a ast::TimingCheck, span: Span) -> Result<()> {
    let event = |term| timing::events(cx, std::slice::from_ref(term)).map(|mut events| events.remove(0));
    let (opens, closes) = cx.both(event(&syntax.opens), event(&syntax.closes))?;
    let limit = time(cx, &syntax.limit)?;
    let threshold = syntax.threshold.as_ref().map_or(Ok(0.0), |threshold| time(cx, threshold))?;
    let notifier = syntax.notifier.as_ref().map(|it| target::target(cx, it, Writer::Deposit)).transpose()?;
    if let Some(notifier) = notifier.as_ref().filter(|notifier| notifier.ty.width() != 1) {
        return Rule::Type.fail(notifier.span, "a notifier is a variable of one bit");
    }
    let check = TimingCheck { kind: syntax.kind, opens, closes, limit, threshold, notifier, span };
    cx.home.body.typed.borrow_mut().timing_checks.push(check);
    Ok(())
}

fn time<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<f64> {
    match constant::value(cx, &expr::assigned(cx, syntax, &Type::Real)?)? {
        Value::Real(time) => Ok(time.max(0.0)),
        _ => unreachable!("the time has been converted to a real"),
    }
}
