//! Visits the statements and expressions of a typed body.

use super::{Argument, Event, Expr, ExprKind, Label, Sink, Stmt, StmtKind, SystemCall, Timing};

#[derive(Clone, Copy, Debug)]
pub enum Node<'t> {
    Stmt(&'t Stmt),
    /// An expression that is read.
    Expr(&'t Expr),
    /// An expression that is written. Its indices are read. What is both read and written is visited as both.
    Target(&'t Expr),
}

impl<'t> Node<'t> {
    /// Visits it, and then all that is inside it. The first values of a block's variables are not: the variables
    /// have those.
    pub fn walk(self, visit: &mut impl FnMut(Self)) {
        visit(self);
        self.for_each_child(&mut |child| child.walk(visit));
    }

    /// As [`walk`](Self::walk), but for the arms that constants rule out.
    pub fn walk_live(self, visit: &mut impl FnMut(Self)) {
        if !matches!(self, Self::Stmt(Stmt { kind: StmtKind::RuledOut(_), .. })) {
            visit(self);
            self.for_each_child(&mut |child| child.walk_live(visit));
        }
    }

    /// Whether the test holds of it, or of anything inside it.
    pub fn any(self, test: &mut impl FnMut(Self) -> bool) -> bool {
        let mut found = test(self);
        if !found {
            self.for_each_child(&mut |child| found = found || child.any(test));
        }
        found
    }

    pub fn for_each_child(self, visit: &mut dyn FnMut(Self)) {
        match self {
            Self::Stmt(stmt) => stmt_children(stmt, visit),
            Self::Expr(expr) => expr_children(expr, Self::Expr, visit),
            Self::Target(expr) => expr_children(expr, Self::Target, visit),
        }
    }
}

/// `part` makes a node of an operand that is written if the whole is.
fn expr_children<'t>(expr: &'t Expr, part: fn(&'t Expr) -> Node<'t>, visit: &mut dyn FnMut(Node<'t>)) {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Variable(_) | ExprKind::Current => {}
        ExprKind::Element(base, index) => {
            visit(part(base));
            visit(Node::Expr(index));
        }
        ExprKind::Slice(slice) => {
            visit(part(&slice.base));
            visit(Node::Expr(&slice.index));
        }
        ExprKind::Sublist(parts) => {
            visit(part(&parts[0]));
            read(&parts[1..], visit);
        }
        ExprKind::Member(base, _) => visit(part(base)),
        ExprKind::Concat(parts) | ExprKind::Items(parts) => parts.iter().map(part).for_each(visit),
        ExprKind::Stream(stream) => stream.items.iter().map(part).for_each(visit),
        ExprKind::Unary(_, operand)
        | ExprKind::Convert(operand)
        | ExprKind::Cast(operand)
        | ExprKind::BitCast(operand)
        | ExprKind::Uniform(operand) => visit(Node::Expr(operand)),
        ExprKind::Binary(_, left, right) | ExprKind::Replicate(left, right) => read([&**left, right], visit),
        ExprKind::Conditional(arms, last) => read(pairs(arms).chain([&**last]), visit),
        ExprKind::Entries(entries, default) => read(pairs(entries).chain(default.as_deref()), visit),
        ExprKind::Inside(subject, set) => {
            read([&**subject].into_iter().chain(set.iter().flat_map(Label::exprs)), visit)
        }
        ExprKind::NewArray(size, first) => read([&**size].into_iter().chain(first.as_deref()), visit),
        ExprKind::Call(call) => pass(&call.arguments, visit),
        ExprKind::Builtin(_, arguments) => pass(arguments, visit),
        ExprKind::Method(call) => {
            visit(Node::Expr(&call.object));
            if call.method.changes_object() {
                visit(Node::Target(&call.object));
            }
            read(call.arguments.iter().chain(call.with.iter().map(|with| &with.value)), visit);
            if call.method.finds_key() {
                call.arguments.iter().map(Node::Target).for_each(visit);
            }
        }
        ExprKind::Object(object) => {
            object.for_each_operand(visit);
            object.call().into_iter().for_each(|call| pass(&call.arguments, visit));
        }
        ExprKind::System(call) => system_children(call, visit),
        ExprKind::Assign(assign) => {
            visit(Node::Expr(&assign.value));
            visit(Node::Target(&assign.target));
        }
    }
}

fn system_children<'t>(call: &'t SystemCall, visit: &mut dyn FnMut(Node<'t>)) {
    match call {
        SystemCall::Print(print) => {
            if let Sink::Output { file, .. } = &print.sink {
                read(file, visit);
            }
            read(print.arguments.iter().flatten(), visit);
        }
        SystemCall::Scan(arguments) => pass(arguments, visit),
        SystemCall::CountBits { value, controls } => read([value].into_iter().chain(controls), visit),
        SystemCall::IsUnknown(value) | SystemCall::Annotate(value, _) => visit(Node::Expr(value)),
        SystemCall::Cast { target, value } | SystemCall::Deposit { target, value } => {
            visit(Node::Expr(value));
            visit(Node::Target(target));
        }
        SystemCall::DumpVars { depth, variables, .. } => read(depth.iter().chain(variables), visit),
        SystemCall::Sampling(sampling) => sampling.for_each_child(visit),
        SystemCall::Exit => {}
        SystemCall::User(_, operands) => {
            for operand in operands {
                if let super::UserOperand::Value(value) = operand {
                    visit(Node::Expr(value));
                }
            }
        }
        SystemCall::Time(_) | SystemCall::PrintTimescale(_) | SystemCall::AssertControl(_) => {}
    }
}

fn stmt_children<'t>(stmt: &'t Stmt, visit: &mut dyn FnMut(Node<'t>)) {
    use StmtKind::*;
    match &stmt.kind {
        Empty | Count(_) | Invalid(_) | Break | Continue | WaitFork | Disable(_) | DisableFork => {}
        RuledOut(arm) => visit(Node::Stmt(arm)),
        Block(block) => run(&block.body, visit),
        Assign(assign) => {
            visit(Node::Expr(&assign.value));
            assign.timing.iter().for_each(|timing| timing_children(timing, visit));
            visit(Node::Target(&assign.target));
        }
        Expr(expr) => visit(Node::Expr(expr)),
        If(branch) => {
            for (condition, arm) in &branch.arms {
                visit(Node::Expr(condition));
                visit(Node::Stmt(arm));
            }
            run(&branch.otherwise, visit);
        }
        Case(case) => {
            visit(Node::Expr(&case.subject));
            for (labels, arm) in &case.items {
                read(labels.iter().flat_map(Label::exprs), visit);
                visit(Node::Stmt(arm));
            }
            run(&case.default, visit);
        }
        Loop(repeated) => {
            run(&repeated.init, visit);
            read(&repeated.condition, visit);
            run([&repeated.body].into_iter().chain(&repeated.step), visit);
        }
        DoWhile(body, condition) => {
            visit(Node::Stmt(body));
            visit(Node::Expr(condition));
        }
        Repeat(value, body) | Wait(value, body) => {
            visit(Node::Expr(value));
            visit(Node::Stmt(body));
        }
        Foreach(each) => {
            visit(Node::Expr(&each.array));
            visit(Node::Stmt(&each.body));
        }
        Return(value) => read(value, visit),
        Timed(timing, body) => {
            timing_children(timing, visit);
            visit(Node::Stmt(body));
        }
        Trigger(trigger) => {
            trigger.timing.iter().for_each(|timing| timing_children(timing, visit));
            visit(Node::Target(&trigger.event));
        }
        Hold(_, sides) => {
            visit(Node::Expr(&sides[1]));
            visit(Node::Target(&sides[0]));
        }
        Release(_, target) => visit(Node::Target(target)),
        Concurrent(assertion) => assertion.for_each_child(visit),
        Assert(assert) => {
            visit(Node::Expr(&assert.condition));
            run(assert.pass.iter().chain(&assert.fail), visit);
        }
    }
}

fn timing_children<'t>(timing: &'t Timing, visit: &mut dyn FnMut(Node<'t>)) {
    let (value, events): (Option<&Expr>, &[Event]) = match timing {
        Timing::Delay(delay) => (Some(delay), &[]),
        Timing::Event(events) => (None, events),
        Timing::Implicit => (None, &[]),
        Timing::Repeat(count, events) => (Some(count), events),
    };
    read(value, visit);
    read(events.iter().flat_map(|event| [&event.value].into_iter().chain(&event.iff)), visit);
}

fn pass<'t>(arguments: &'t [Argument], visit: &mut dyn FnMut(Node<'t>)) {
    for argument in arguments {
        if !matches!(argument, Argument::Output(..)) {
            visit(Node::Expr(argument.expr()));
        }
        if !matches!(argument, Argument::Input(_) | Argument::ConstRef(_)) {
            visit(Node::Target(argument.expr()));
        }
    }
}

fn pairs(pairs: &[(Expr, Expr)]) -> impl Iterator<Item = &Expr> {
    pairs.iter().flat_map(|(first, second)| [first, second])
}

fn read<'t>(exprs: impl IntoIterator<Item = &'t Expr>, visit: &mut dyn FnMut(Node<'t>)) {
    exprs.into_iter().map(Node::Expr).for_each(visit);
}

fn run<'t>(stmts: impl IntoIterator<Item = &'t Stmt>, visit: &mut dyn FnMut(Node<'t>)) {
    stmts.into_iter().map(Node::Stmt).for_each(visit);
}
