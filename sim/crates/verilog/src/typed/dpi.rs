//! What crosses between a body and C.

use fud3_sim_ir::foreign::Function;
use fud3_source::Span;

use super::{ScopeId, SubroutineId};

/// What stands in for the statements of an imported subroutine.
#[derive(Debug)]
pub struct Import {
    pub function: Function,
    pub is_pure: bool,
    /// It may call exports.
    pub is_context: bool,
}

#[derive(Debug)]
pub struct Export {
    pub function: Function,
    pub subroutine: SubroutineId,
    pub scope: ScopeId,
    pub span: Span,
}
