//! Checks what a builder is given. After a mistake it goes on with something of the right shape.

use fud3_sim_ir::{Bits, Expr, Place, ProcessKind, Stmt};

use super::draft::Caller;
use super::net::sealed::Given;
use super::{Builder, Net, Operand};

impl Builder {
    #[track_caller]
    pub(super) fn require(&self, holds: bool, problem: impl FnOnce() -> String) -> bool {
        if !holds {
            self.0.borrow_mut().fail(&problem(), Caller::caller());
        }
        holds
    }

    #[track_caller]
    pub(super) fn width(&self, width: u32) -> u32 {
        let problem = || format!("a net may have 1 to {} bits, not {width}", Bits::MAX_WIDTH);
        if self.require((1..=Bits::MAX_WIDTH).contains(&width), problem) { width } else { 1 }
    }

    #[track_caller]
    pub(super) fn number(&self, width: u32, value: u64) -> Expr {
        self.require(value.checked_shr(width).unwrap_or(0) == 0, || format!("{value} does not fit in {width} bits"));
        Expr::number(width, value)
    }

    /// A net of any width, or a number in `width` bits.
    #[track_caller]
    pub(super) fn operand(&self, operand: impl Operand, width: u32) -> Expr {
        match operand.given() {
            Given::Net(net) => {
                self.require(std::ptr::eq(net.builder, self), || "this net belongs to another builder".into());
                net.expr()
            }
            Given::Number(value) => self.number(width, value),
        }
    }

    #[track_caller]
    pub(super) fn sized(&self, operand: impl Operand, width: u32, role: &str) -> Expr {
        let value = self.operand(operand, width);
        let problem = || format!("{role} must be {width} wide here, but it is {} wide", value.width());
        if self.require(value.width() == width, problem) { value } else { Expr::number(width, 0) }
    }

    /// A net of its own for each value keeps expressions shallow, and shared ones from being copied.
    #[track_caller]
    pub(super) fn derive(&self, value: Expr) -> Net<'_> {
        let width = self.width(value.width());
        let caller = Caller::caller();
        let mut draft = self.0.borrow_mut();
        let var = draft.add_var(format!("(line {})", caller.line()), value.ty.clone(), caller);
        draft.add_process(ProcessKind::Comb, Stmt::Assign(Place::var(var, value.ty.clone()), value), caller);
        Net::new(self, var, width)
    }
}
