//! Walks over control programs.

use calyx_ir::{self as ir, Control, RRC, StaticControl};

pub fn children(control: &Control) -> Vec<&Control> {
    match control {
        Control::Seq(ir::Seq { stmts, .. }) | Control::Par(ir::Par { stmts, .. }) => stmts.iter().collect(),
        Control::If(branch) => vec![&branch.tbranch, &branch.fbranch],
        Control::While(ir::While { body, .. }) | Control::Repeat(ir::Repeat { body, .. }) => vec![body],
        Control::Enable(_) | Control::Invoke(_) | Control::Static(_) | Control::Empty(_) => Vec::new(),
    }
}

pub fn children_mut(control: &mut Control) -> Vec<&mut Control> {
    match control {
        Control::Seq(ir::Seq { stmts, .. }) | Control::Par(ir::Par { stmts, .. }) => stmts.iter_mut().collect(),
        Control::If(branch) => vec![&mut branch.tbranch, &mut branch.fbranch],
        Control::While(ir::While { body, .. }) | Control::Repeat(ir::Repeat { body, .. }) => vec![body],
        Control::Enable(_) | Control::Invoke(_) | Control::Static(_) | Control::Empty(_) => Vec::new(),
    }
}

/// Visits each dynamic statement and each outermost static one, children first.
pub fn bottom_up(control: &mut Control, visit: &mut impl FnMut(&mut Control)) {
    for child in children_mut(control) {
        bottom_up(child, visit);
    }
    visit(control);
}

/// Something that a control program runs or reads.
pub enum Use<'a> {
    Group(&'a RRC<ir::Group>),
    StaticGroup(&'a RRC<ir::StaticGroup>),
    CombGroup(&'a RRC<ir::CombGroup>),
    Condition(&'a RRC<ir::Port>),
    Invoke(Call<'a>),
}

/// An `invoke`, static or not.
pub struct Call<'a> {
    pub cell: &'a RRC<ir::Cell>,
    pub inputs: &'a [(ir::Id, RRC<ir::Port>)],
    pub outputs: &'a [(ir::Id, RRC<ir::Port>)],
    pub refs: &'a [(ir::Id, RRC<ir::Cell>)],
}

/// Visits what one statement uses itself. A static statement counts as a whole.
pub fn own_uses(control: &Control, visit: &mut impl FnMut(Use<'_>)) {
    match control {
        Control::Enable(enable) => visit(Use::Group(&enable.group)),
        Control::If(ir::If { port, cond, .. }) | Control::While(ir::While { port, cond, .. }) => {
            cond.iter().for_each(|group| visit(Use::CombGroup(group)));
            visit(Use::Condition(port));
        }
        Control::Invoke(ir::Invoke { comp, inputs, outputs, ref_cells, comb_group, .. }) => {
            comb_group.iter().for_each(|group| visit(Use::CombGroup(group)));
            visit(Use::Invoke(Call { cell: comp, inputs, outputs, refs: ref_cells }));
        }
        Control::Static(inner) => static_uses(inner, visit),
        Control::Seq(_) | Control::Par(_) | Control::Repeat(_) | Control::Empty(_) => {}
    }
}

pub fn uses(control: &Control, visit: &mut impl FnMut(Use<'_>)) {
    own_uses(control, visit);
    for child in children(control) {
        uses(child, visit);
    }
}

fn static_uses(control: &StaticControl, visit: &mut impl FnMut(Use<'_>)) {
    match control {
        StaticControl::Enable(enable) => visit(Use::StaticGroup(&enable.group)),
        StaticControl::Seq(ir::StaticSeq { stmts, .. }) | StaticControl::Par(ir::StaticPar { stmts, .. }) => {
            stmts.iter().for_each(|statement| static_uses(statement, visit));
        }
        StaticControl::If(branch) => {
            visit(Use::Condition(&branch.port));
            static_uses(&branch.tbranch, visit);
            static_uses(&branch.fbranch, visit);
        }
        StaticControl::Repeat(repeat) => static_uses(&repeat.body, visit),
        StaticControl::Invoke(ir::StaticInvoke { comp, inputs, outputs, ref_cells, comb_group, .. }) => {
            comb_group.iter().for_each(|group| visit(Use::CombGroup(group)));
            visit(Use::Invoke(Call { cell: comp, inputs, outputs, refs: ref_cells }));
        }
        StaticControl::Empty(_) => {}
    }
}
