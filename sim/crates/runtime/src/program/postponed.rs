//! The processes that run at the end of each time step.

use fud3_sim_ir::{Design, Expr, ExprKind, Layout, Place, PlaceKind, ProcessId, ProcessKind, Stmt};

pub(crate) struct Postponed {
    pub process: ProcessId,
    /// One for each statement, if it does nothing but copy variables. A design with many assertions has thousands of
    /// such copies, of which few change anything in a step.
    pub copies: Option<Vec<WordCopy>>,
}

#[derive(Clone, Copy)]
pub(crate) struct WordCopy {
    from: u32,
    to: u32,
    len: u32,
}

impl Postponed {
    pub fn all(design: &Design, layout: &Layout) -> Vec<Self> {
        let processes = (0..).map(ProcessId).zip(&design.processes);
        let postponed = processes.filter(|(_, process)| process.kind == ProcessKind::Postponed);
        let copies = |body: &[Stmt]| body.iter().map(|stmt| WordCopy::of(stmt, layout)).collect();
        postponed.map(|(id, process)| Self { process: id, copies: copies(&process.body) }).collect()
    }
}

impl WordCopy {
    fn of(stmt: &Stmt, layout: &Layout) -> Option<Self> {
        let Stmt::Assign(Place { kind: PlaceKind::Var(to), .. }, Expr { kind: ExprKind::Var(from), ty }) = stmt else {
            return None;
        };
        Some(Self { from: layout.offset(*from)? as u32, to: layout.offset(*to)? as u32, len: ty.words()? as u32 })
    }

    #[inline]
    pub fn is_idle(self, words: &[u64]) -> bool {
        (0..self.len).all(|at| words[(self.from + at) as usize] == words[(self.to + at) as usize])
    }
}
