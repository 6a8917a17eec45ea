//! What a procedure assigns on some path and on every path, and what it reads before it has assigned that.
//!
//! Loops are not unrolled, so they get the benefit of the doubt: a loop runs at least once, and `x[i]` in it assigns
//! all of `x`. Jumps are passed over in the same spirit.

use std::collections::BTreeMap;
use std::rc::Rc;

use fud3_sim_verilog::typed::{
    Body, Case, Expr, ExprKind, If, Node, Part, Qualifier, ScopeId, ScopeKind, Stmt, StmtKind, SubroutineId, VariableId,
};
use fud3_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bit_set::BitSet;
use crate::cases::{self, Coverage};
use crate::walk::{self, Access};

/// It has only the static variables of the procedure's own body, without those of subroutines.
#[derive(Default)]
pub(crate) struct Flow {
    pub reads: FxHashSet<VariableId>,
    /// The bits that may be read before they are assigned.
    pub inputs: BTreeMap<VariableId, Touched>,
    /// The bits that some path may assign.
    pub writes: BTreeMap<VariableId, Touched>,
    /// Those of the latter that constants select.
    pub fixed_writes: Assigned,
    /// The bits that every path assigns.
    pub assigned: Assigned,
}

pub(crate) struct Touched {
    pub bits: BitSet,
    /// The first access.
    pub span: Span,
}

type Assigned = BTreeMap<VariableId, BitSet>;

/// Works out the flows of one body, and that of each subroutine once.
pub(crate) struct Flows<'t> {
    body: &'t Body,
    subroutines: FxHashMap<SubroutineId, Rc<Flow>>,
}

impl<'t> Flows<'t> {
    pub fn new(body: &'t Body) -> Self {
        Self { body, subroutines: FxHashMap::default() }
    }

    pub fn of(&mut self, stmt: &Stmt) -> Flow {
        let mut tracer = Tracer {
            flows: self,
            flow: Flow::default(),
            arms: Vec::new(),
            counters: Vec::new(),
            loops: 0,
            delayed: FxHashSet::default(),
        };
        tracer.flow.assigned = tracer.arm(Some(stmt));
        tracer.flow
    }

    pub fn of_subroutine(&mut self, id: SubroutineId) -> Rc<Flow> {
        if let Some(flow) = self.subroutines.get(&id) {
            return Rc::clone(flow);
        }
        // A recursive call finds this, and adds nothing.
        self.subroutines.insert(id, Rc::default());
        let flow = Rc::new(self.of(&self.body[id].body));
        self.subroutines.insert(id, Rc::clone(&flow));
        flow
    }
}

/// Follows the paths through one statement.
struct Tracer<'f, 't> {
    flows: &'f mut Flows<'t>,
    flow: Flow,
    /// What each arm around the current statement has assigned so far, from the outermost in.
    arms: Vec<Assigned>,
    /// The variables that the loops around it step.
    counters: Vec<VariableId>,
    loops: u32,
    /// The targets of `<=`, which still read as their old values.
    delayed: FxHashSet<VariableId>,
}

impl Tracer<'_, '_> {
    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::RuledOut(_) => {}
            StmtKind::If(branch) => self.if_else(branch),
            StmtKind::Case(case) => self.case(case),
            StmtKind::Loop(repeated) => {
                repeated.init.iter().for_each(|init| self.stmt(init));
                repeated.condition.iter().for_each(|condition| self.simple(Node::Expr(condition)));
                let mut counters = Vec::new();
                for step in &repeated.step {
                    walk::accesses(Node::Stmt(step), &mut |access| counters.push(access.part.variable.id));
                }
                self.rounds(counters, [&repeated.body].into_iter().chain(&repeated.step));
            }
            StmtKind::Foreach(each) => self.rounds(each.indices.iter().flatten().copied().collect(), [&each.body]),
            StmtKind::Repeat(head, body) | StmtKind::DoWhile(body, head) => {
                self.rounds(Vec::new(), [&**body]);
                self.simple(Node::Expr(head));
            }
            StmtKind::Assign(assign) => {
                if assign.is_nonblocking {
                    assign.target.for_each_part(&mut |part| self.delayed.extend(part.variable().map(|it| it.id)));
                }
                self.simple(Node::Stmt(stmt));
            }
            _ => Node::Stmt(stmt).for_each_child(&mut |child| match child {
                Node::Stmt(inner) => self.stmt(inner),
                _ => self.simple(child),
            }),
        }
    }

    fn rounds<'s>(&mut self, counters: Vec<VariableId>, body: impl IntoIterator<Item = &'s Stmt>) {
        let outer = self.counters.len();
        self.counters.extend(counters);
        self.loops += 1;
        body.into_iter().for_each(|stmt| self.stmt(stmt));
        self.loops -= 1;
        self.counters.truncate(outer);
    }

    fn if_else(&mut self, branch: &If) {
        let conditions = branch.arms.iter().map(|(condition, _)| condition);
        let mut arms: Vec<_> = branch.arms.iter().map(|(_, arm)| Some(arm)).collect();
        if branch.otherwise.is_some() || !promises_a_match(branch.qualifier) {
            arms.push(branch.otherwise.as_ref());
        }
        self.choice(conditions.collect(), arms);
    }

    fn case(&mut self, case: &Case) {
        let labels = case.items.iter().flat_map(|(labels, _)| labels).flat_map(|label| label.exprs());
        let mut arms: Vec<_> = case.items.iter().map(|(_, arm)| Some(arm)).collect();
        if case.default.is_some()
            || !(promises_a_match(case.qualifier) || matches!(cases::coverage(case), Coverage::Full))
        {
            arms.push(case.default.as_ref());
        }
        self.choice([&case.subject].into_iter().chain(labels).collect(), arms);
    }

    /// One of the arms runs. An absent one does nothing.
    fn choice(&mut self, tests: Vec<&Expr>, mut arms: Vec<Option<&Stmt>>) {
        let mut is_unrolled = true;
        for test in tests {
            self.simple(Node::Expr(test));
            walk::accesses(Node::Expr(test), &mut |access| {
                is_unrolled &= self.counters.contains(&access.part.variable.id)
            });
        }
        arms.retain(|arm| !matches!(arm, Some(Stmt { kind: StmtKind::RuledOut(_), .. })));
        // Tests of constants and counters choose the same arms in every run.
        if is_unrolled {
            return arms.into_iter().flatten().for_each(|arm| self.stmt(arm));
        }
        let common = arms.into_iter().map(|arm| self.arm(arm)).reduce(|mut common, arm| {
            common.retain(|variable, _| arm.contains_key(variable));
            common.iter_mut().for_each(|(variable, bits)| *bits = bits.intersection(&arm[variable]));
            common
        });
        common.iter().flatten().for_each(|(&variable, bits)| self.assign(variable, bits));
    }

    /// What every path through an arm assigns.
    fn arm(&mut self, arm: Option<&Stmt>) -> Assigned {
        self.arms.push(Assigned::new());
        arm.into_iter().for_each(|arm| self.stmt(arm));
        self.arms.pop().unwrap_or_default()
    }

    /// An assignment or an expression.
    fn simple(&mut self, node: Node) {
        node.walk(&mut |inner| {
            if let Node::Expr(Expr { kind: ExprKind::Call(call), span, .. }) = inner
                && call.subroutine.route.is_none()
            {
                self.call(call.subroutine.id, *span);
            }
        });
        walk::accesses(node, &mut |access| self.access(access));
    }

    fn call(&mut self, callee: SubroutineId, span: Span) {
        let callee = self.flows.of_subroutine(callee);
        self.flow.reads.extend(&callee.reads);
        callee.inputs.iter().for_each(|(&variable, read)| self.read(variable, read.bits.clone(), span));
        callee.writes.iter().for_each(|(&variable, write)| touch(&mut self.flow.writes, variable, &write.bits, span));
        callee.assigned.iter().for_each(|(&variable, bits)| self.assign(variable, bits));
    }

    fn access(&mut self, access: Access) {
        let Part { variable, bits, is_exact } = access.part;
        if variable.route.is_some() || is_private(self.flows.body, variable.id) {
            return;
        }
        let bits = BitSet::from(bits);
        if !access.is_write {
            return self.read(variable.id, bits, access.expr.span);
        }
        touch(&mut self.flow.writes, variable.id, &bits, access.expr.span);
        if is_exact {
            self.flow.fixed_writes.entry(variable.id).or_default().add(&bits);
        }
        if is_exact || self.loops > 0 {
            self.assign(variable.id, &bits);
        }
    }

    fn read(&mut self, variable: VariableId, mut bits: BitSet, span: Span) {
        self.flow.reads.insert(variable);
        if !self.delayed.contains(&variable) {
            self.arms.iter().filter_map(|arm| arm.get(&variable)).for_each(|assigned| bits = bits.without(assigned));
        }
        if !bits.is_empty() {
            touch(&mut self.flow.inputs, variable, &bits, span);
        }
    }

    fn assign(&mut self, variable: VariableId, bits: &BitSet) {
        if let Some(arm) = self.arms.last_mut() {
            arm.entry(variable).or_default().add(bits);
        }
    }
}

fn touch(all: &mut BTreeMap<VariableId, Touched>, variable: VariableId, bits: &BitSet, span: Span) {
    all.entry(variable).or_insert_with(|| Touched { bits: BitSet::default(), span }).bits.add(bits);
}

fn promises_a_match(qualifier: Option<Qualifier>) -> bool {
    matches!(qualifier, Some(Qualifier::Unique | Qualifier::Priority))
}

/// Whether a variable is automatic, or belongs to a subroutine.
fn is_private(body: &Body, id: VariableId) -> bool {
    let mut scopes = std::iter::successors(Some(body[id].scope), |&scope: &ScopeId| body[scope].parent);
    body[id].is_automatic() || scopes.any(|scope| body[scope].kind == ScopeKind::Subroutine)
}
