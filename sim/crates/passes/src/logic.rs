//! Makes plain combinational logic, which can be compiled, of the blocks that `sensitivity` has found to act like it.
//!
//! Such a block loses its list, and its non-blocking assignments become blocking.

use fud3_sim_ir::{Design, NodeMut, ProcessKind, Stmt};

use crate::{Context, Error};

pub(crate) fn convert(design: &mut Design, _: &mut Context) -> Result<(), Error> {
    for process in &mut design.processes {
        if matches!(process.kind, ProcessKind::Level(_)) {
            process.kind = ProcessKind::Comb;
            make_blocking(&mut process.body);
        }
    }
    Ok(())
}

fn make_blocking(body: &mut [Stmt]) {
    let mut convert = |node: NodeMut<'_>| {
        if let NodeMut::Stmt(stmt @ Stmt::NonBlocking { .. }) = node
            && let Stmt::NonBlocking { place, value, .. } = std::mem::replace(stmt, Stmt::WaitFork)
        {
            // A hold does nothing, and as an assignment it would be a loop.
            let is_hold = place.to_expr() == value;
            *stmt =
                if is_hold { Stmt::If { arms: Vec::new(), otherwise: Vec::new() } } else { Stmt::Assign(place, value) };
        }
    };
    body.iter_mut().for_each(|stmt| NodeMut::Stmt(stmt).rewrite(&mut convert));
}
