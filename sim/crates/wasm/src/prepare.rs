//! Turns into variables two things for which machine code calls on the interpreter: the time, and the reports of
//! combinational logic.

use fud3_sim_ir::{
    Argument, Builtin, Call, Design, Expr, ExprKind, Location, NodeMut, Place, Process, ProcessKind, ScopeId,
    SignalKind, Stmt, Type, Var, VarId,
};

use crate::inouts::{self, Driver};

pub(crate) struct Added {
    /// What `$time` reads, in ticks, if anything does.
    pub time: Option<VarId>,
    pub checks: Vec<Check>,
    pub drivers: Vec<Driver>,
}

/// A report in combinational logic.
pub(crate) struct Check {
    /// Whether the process reaches it.
    pub reached: VarId,
    /// Its arguments are constants, or variables that hold their values while it is reached.
    pub call: Call<Builtin>,
}

impl Added {
    /// Those that combinational logic writes for the host, or reads from it.
    pub fn shown(&self) -> impl Iterator<Item = VarId> {
        let held = |argument: &Argument| match argument {
            Argument::In(Expr { kind: ExprKind::Var(var), .. }) => Some(*var),
            _ => None,
        };
        let checks = self.checks.iter();
        let outputs = checks.flat_map(move |check| check.call.arguments.iter().filter_map(held).chain([check.reached]));
        outputs.chain(self.drivers.iter().flat_map(|driver| [driver.value, driver.enable]))
    }
}

/// Also drops the `final` blocks, which only save memories, and starts the inputs as 0.
pub(crate) fn prepare(design: &mut Design) -> Added {
    design.processes.retain(|process| process.kind != ProcessKind::Final);
    let ports = design.scopes.iter().filter(|scope| scope.parent.is_none()).flat_map(|scope| &scope.signals);
    for input in ports.filter(|port| port.kind == SignalKind::Input) {
        let var = &mut design.vars[input.var.index()];
        if var.ty.has_logic() && var.ty.words().is_some() {
            var.initial = Some(Expr::zeros(&var.ty));
        }
    }
    design.rewrite(&mut drop_doubt);
    let mut added = Added { time: None, checks: Vec::new(), drivers: inouts::add_drivers(design) };
    for process in &mut design.processes {
        let mut vars = Vars { all: &mut design.vars, scope: process.scope, location: process.location };
        match process.kind {
            ProcessKind::Clocked(_) => replace_time(&mut process.body, &mut vars, &mut added.time),
            ProcessKind::Comb => replace_reports(process, &mut vars, &mut added),
            _ => {}
        }
    }
    for routine in &mut design.routines {
        let mut vars = Vars { all: &mut design.vars, scope: ScopeId(0), location: routine.location };
        replace_time(&mut routine.body, &mut vars, &mut added.time);
    }
    added
}

/// The page shows every X, so it needs no warning about one.
fn drop_doubt(node: NodeMut<'_>) {
    if let NodeMut::Stmt(stmt) = node
        && matches!(stmt, Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. }) if matches!(call.callee, Builtin::Doubt(_)))
    {
        *stmt = Stmt::if_else(Expr::number(1, 0), Vec::new(), Vec::new());
    }
}

struct Vars<'a> {
    all: &'a mut Vec<Var>,
    scope: ScopeId,
    location: Location,
}

impl Vars<'_> {
    fn add(&mut self, name: &str, ty: Type) -> VarId {
        self.all.push(Var { name: name.into(), scope: self.scope, ty, initial: None, location: self.location });
        VarId(self.all.len() as u32 - 1)
    }
}

fn replace_time(body: &mut [Stmt], vars: &mut Vars, time: &mut Option<VarId>) {
    let mut replace = |node: NodeMut<'_>| {
        if let NodeMut::Expr(expr) = node
            && matches!(&expr.kind, ExprKind::Builtin(call) if call.callee == Builtin::Time)
        {
            expr.kind = ExprKind::Var(*time.get_or_insert_with(|| vars.add("$time", Type::Bits(64))));
        }
    };
    body.iter_mut().for_each(|stmt| NodeMut::Stmt(stmt).rewrite(&mut replace));
}

fn replace_reports(process: &mut Process, vars: &mut Vars, added: &mut Added) {
    let mut clearing = Vec::new();
    let mut replace = |node: NodeMut<'_>| {
        let NodeMut::Stmt(stmt) = node else { return };
        let Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. }) = stmt else { return };
        if !matches!(call.callee, Builtin::Report(..)) {
            return;
        }
        let mut call = (**call).clone();
        let mut setting = Vec::new();
        let mut hold = |value: Expr| {
            let var = vars.add("$check", value.ty.clone());
            let place = Place::var(var, value.ty.clone());
            clearing.push(Stmt::Assign(place.clone(), Expr::zeros(&value.ty)));
            setting.push(Stmt::Assign(place, value));
            var
        };
        for argument in &mut call.arguments {
            if let Argument::In(value @ Expr { ty: Type::Bits(_) | Type::Logic(_), .. }) = argument {
                value.kind = ExprKind::Var(hold(value.clone()));
            }
        }
        added.checks.push(Check { reached: hold(Expr::number(1, 1)), call });
        replace_time(&mut setting, vars, &mut added.time);
        *stmt = Stmt::if_else(Expr::number(1, 1), setting, Vec::new());
    };
    process.body.iter_mut().for_each(|stmt| NodeMut::Stmt(stmt).rewrite(&mut replace));
    process.body.splice(..0, clearing);
}
