//! Finds state machines, and the transitions that their code has.
//!
//! A machine is a register that is the subject of a `case` whose arms assign constants to it, or to the variable
//! that it takes its next value from.

use std::collections::{BTreeMap, BTreeSet};

use fud3_sim_coverage::Kind;
use fud3_source::Sources;

use super::{abridged, known_ones};
use crate::typed::{
    Assign, BinaryOp, Body, Case, Expr, ExprKind, Label, Logic, Node, ProcessKind, Reference, Stmt, StmtKind, Type,
    Variable, VariableId, Watch,
};

#[derive(Default)]
struct Machine {
    /// The names of the states, by their values.
    states: BTreeMap<i64, String>,
    transitions: BTreeSet<(i64, i64)>,
}

pub(super) fn of(body: &Body, sources: &Sources) -> Vec<Watch> {
    let mut cases = Vec::new();
    // For each register, itself and the variables that it is assigned from.
    let mut registers = BTreeMap::<VariableId, Vec<VariableId>>::new();
    for process in body.processes() {
        let ProcessKind::Procedure(_, stmt) = &process.kind else { continue };
        Node::Stmt(stmt).walk_live(&mut |node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Case(case), .. }) => cases.push(&**case),
            Node::Stmt(Stmt { kind: StmtKind::Assign(assign), .. })
                if assign.is_nonblocking
                    && let Some(register) = whole(&assign.target) =>
            {
                let holders = registers.entry(register).or_insert(vec![register]);
                for_each_choice(&assign.value, &mut |value| holders.extend(whole(value)));
            }
            _ => {}
        });
    }
    let mut machines = BTreeMap::<VariableId, Machine>::new();
    for case in cases {
        if let Some(register) = whole(&case.subject).filter(|&id| body[id].ty.width() < 64 && !body[id].is_automatic())
            && let Some(holders) = registers.get(&register)
        {
            machines.entry(register).or_default().read(case, holders, sources);
        }
    }
    machines.retain(|_, machine| !machine.transitions.is_empty());
    machines.into_iter().flat_map(|(register, machine)| machine.watches(register, &body[register])).collect()
}

/// The variable of this body that it is, whatever it is converted to.
fn whole(expr: &Expr) -> Option<VariableId> {
    match &expr.kind {
        &ExprKind::Variable(Reference { route: None, id }) if expr.ty.is_packed() => Some(id),
        ExprKind::Convert(operand) | ExprKind::Cast(operand) => whole(operand),
        _ => None,
    }
}

fn for_each_choice<'e>(value: &'e Expr, visit: &mut impl FnMut(&'e Expr)) {
    match &value.kind {
        ExprKind::Conditional(arms, last) => {
            arms.iter().map(|(_, arm)| arm).chain([&**last]).for_each(|arm| for_each_choice(arm, visit));
        }
        ExprKind::Convert(operand) | ExprKind::Cast(operand) => for_each_choice(operand, visit),
        _ => visit(value),
    }
}

impl Machine {
    fn read(&mut self, case: &Case, holders: &[VariableId], sources: &Sources) {
        let mut listed = BTreeSet::new();
        for (labels, arm) in &case.items {
            let labels =
                labels.iter().filter_map(|label| if let Label::Value(value) = label { Some(value) } else { None });
            let from: Vec<i64> = labels.filter_map(|label| self.state(label, sources)).collect();
            self.read_arm(arm, &from, holders, sources);
            listed.extend(from);
        }
        if let Some(arm) = &case.default {
            // The first reading finds the states that only this arm leads to.
            self.read_arm(arm, &[], holders, sources);
            let others: Vec<_> = self.states.keys().copied().filter(|state| !listed.contains(state)).collect();
            self.read_arm(arm, &others, holders, sources);
        }
    }

    fn read_arm(&mut self, arm: &Stmt, from: &[i64], holders: &[VariableId], sources: &Sources) {
        Node::Stmt(arm).walk_live(&mut |node| {
            let Node::Stmt(Stmt { kind: StmtKind::Assign(assign), .. }) = node else { return };
            let Assign { target, value, .. } = &**assign;
            if whole(target).is_some_and(|target| holders.contains(&target)) {
                for_each_choice(value, &mut |next| {
                    let Some(to) = self.state(next, sources) else { return };
                    self.transitions.extend(from.iter().filter(|&&from| from != to).map(|&from| (from, to)));
                });
            }
        });
    }

    /// Notes the state that a constant stands for.
    fn state(&mut self, constant: &Expr, sources: &Sources) -> Option<i64> {
        let value = constant.as_logic()?.to_i64(false)?;
        self.states.entry(value).or_insert_with(|| abridged(sources.text(constant.span)));
        Some(value)
    }

    fn watches(mut self, id: VariableId, register: &Variable) -> Vec<Watch> {
        let &Variable { ref name, span, scope, ref ty, .. } = register;
        let members = ty.enumeration().into_iter().flat_map(|enumeration| &enumeration.members);
        self.states.extend(members.filter_map(|(name, value)| Some((value.to_i64(false)?, name.clone()))));
        let test = |op, state: i64| {
            let register = Expr::new(ty.clone(), ExprKind::Variable(Reference { route: None, id }), span);
            let state = Expr::constant(ty.clone(), Logic::from_i64(ty.width(), state), span);
            known_ones(Expr::new(Type::BIT, ExprKind::Binary(op, register.into(), state.into()), span))
        };
        let watch = |kind, what: String, from, to: i64| Watch {
            kind,
            scope,
            span,
            names: vec![format!("{name}: {what}")],
            from,
            to: test(BinaryOp::CaseEq, to),
            starts_set: kind == Kind::State,
            toggle: None,
        };
        let states = self
            .states
            .iter()
            .map(|(&state, name)| watch(Kind::State, name.clone(), test(BinaryOp::CaseNe, state), state));
        let transitions = self.transitions.iter().map(|&(from, to)| {
            watch(
                Kind::Transition,
                format!("{} -> {}", self.states[&from], self.states[&to]),
                test(BinaryOp::CaseEq, from),
                to,
            )
        });
        states.chain(transitions).collect()
    }
}
