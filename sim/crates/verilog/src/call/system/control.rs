//! `$assertcontrol`, and the tasks that stand for calls of it (IEEE 1800-2017 20.12).

use fud3_sim_ir as ir;
use fud3_sim_verilog_syntax::ast;

use super::SystemCall;
use crate::call::void;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, unsupported};
use crate::expr::{Meaning, Operand};
use crate::frame::Mode;
use crate::stmt::{Control, Switch};

/// The control type that a task stands for, and the assertion types that it applies to.
fn shorthand(name: &str) -> Option<(i64, i64)> {
    let tasks = ["on", "off", "kill", "passon", "passoff", "failon", "failoff", "nonvacuouson", "vacuousoff"];
    let position = tasks.iter().position(|&task| Some(task) == name.strip_prefix("$assert"))?;
    Some((3 + position as i64, if position < 3 { 15 } else { 31 }))
}

impl Elaborator<'_> {
    pub(super) fn control_call(&mut self, call: SystemCall) -> Result<Option<Operand>> {
        let (action, classes, rest) = match shorthand(call.name) {
            Some((action, types)) => (action, [types, 7], call.args),
            None if call.name == "$assertcontrol" => {
                let [action, types, directives] =
                    [(0, 0), (1, 255), (2, 7)].map(|(at, usual)| self.setting(call.args.get(at), usual));
                (action?, [types?, directives?], call.args.get(3..).unwrap_or_default())
            }
            None => return Ok(None),
        };
        let (switch, off) = match action {
            1 | 2 => return unsupported(call.span, "locking assertions"),
            3..=5 => (Switch::Check, action != 3),
            6 | 7 | 10 => (Switch::Pass, action == 7),
            8 | 9 => (Switch::Fail, action == 9),
            // No immediate assertion is vacuous.
            11 => return Ok(Some(void(Vec::new()))),
            _ => return error(call.span, "`$assertcontrol` needs a control type from 1 to 11"),
        };
        let (levels, mut scopes) = (self.setting(rest.first(), 0)?, Vec::new());
        for name in rest.iter().skip(1).flat_map(|arg| &arg.value) {
            match self.meaning(name)? {
                Meaning::Scope(scope) => scopes.push(scope),
                Meaning::Scopes(array) => array.elements.iter().for_each(|element| element.collect_scopes(&mut scopes)),
                Meaning::Root => scopes.extend(&self.tops),
                _ => return error(name.span, "this must name an instance, a block or an assertion"),
            }
        }
        if self.frame.mode != Mode::Run {
            return Ok(Some(void(Vec::new())));
        }
        let (name, location) = (call.name.to_owned(), self.location(call.span));
        let routine =
            self.add_routine(ir::Routine { name, locals: Vec::new(), result: None, body: Vec::new(), location });
        self.assertions.controls.push(Control { routine, switch, off, classes, levels, scopes });
        self.frame.behaviour.effects = true;
        let call = ir::ExprKind::Call(Box::new(ir::Call { callee: routine, arguments: Vec::new(), location }));
        Ok(Some(void(vec![ir::Stmt::Eval(ir::Expr::new(ir::Type::unit(), call))])))
    }

    /// A constant argument, which may be left out.
    fn setting(&mut self, arg: Option<&ast::Arg>, usual: i64) -> Result<i64> {
        arg.and_then(|arg| arg.value.as_ref()).map_or(Ok(usual), |value| self.constant_integer(value))
    }
}
