//! Modules, and instances of them that have yet to be flattened into their design.

use serde::{Deserialize, Serialize};

use crate::{Design, Location, ModuleId, ScopeId, VarId};

/// A part of a design that is stated once, however many instances it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    /// Its [top](Design::top) is the module. It has no modules of its own: its instances are of those that come
    /// before it in the outermost design.
    pub design: Design,
    /// Whether its delays and times count in ticks of its own precision, which is then no finer than that of a design
    /// that instantiates it. Otherwise they count in that design's ticks.
    pub has_timescale: bool,
    /// Its scopes that stand for instances of modules from elsewhere, which the design around it supplies.
    pub black_boxes: Vec<ScopeId>,
}

/// In each pair, the first id is the module's and the second that of the design around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub module: ModuleId,
    /// The module's scopes that the design has already: its top, its black boxes, and any others.
    pub scopes: Vec<(ScopeId, ScopeId)>,
    /// The module reads the design's variable in place of its own.
    pub inputs: Vec<(VarId, VarId)>,
    /// The design's variable only stands for the module's, which has the same type and takes its place.
    pub stand_ins: Vec<(VarId, VarId)>,
    pub location: Location,
}
