//! Prepares static control for the published passes `static-inline` and `compile-static-interface`.

use calyx_ir::{self as ir, BoolAttr, Builder, Control, StaticControl};
use calyx_opt::passes::{CompileStaticInterface, StaticInliner};
use calyx_opt::traversal::Visitor;
use calyx_utils::CalyxResult;

use super::control::bottom_up;
use super::wiring;

/// `static-inline`, after the statements that take no time are gone, since it refuses those.
pub fn inline(context: &mut ir::Context) -> CalyxResult<()> {
    for component in &mut context.components {
        let control = component.control.clone();
        let mut builder = Builder::new(component, &context.lib);
        bottom_up(&mut control.borrow_mut(), &mut |statement| match statement {
            Control::Static(inner) if inner.get_latency() == 0 => *statement = Control::seq(Vec::new()),
            Control::Static(inner) => remove_empties(inner, &mut builder),
            _ => {}
        });
    }
    StaticInliner::do_pass_default(context).map(drop)
}

fn remove_empties(control: &mut StaticControl, builder: &mut Builder<'_>) {
    if control.get_latency() == 0 {
        *control = StaticControl::empty();
    }
    match control {
        StaticControl::Seq(ir::StaticSeq { stmts, .. }) | StaticControl::Par(ir::StaticPar { stmts, .. }) => {
            stmts.retain(|statement| statement.get_latency() > 0);
            stmts.iter_mut().for_each(|statement| remove_empties(statement, builder));
        }
        StaticControl::If(branch) => {
            if branch.tbranch.get_latency() == 0 {
                *branch.tbranch = builder.add_static_group("idle", 1).into();
            }
            remove_empties(&mut branch.tbranch, builder);
            remove_empties(&mut branch.fbranch, builder);
        }
        StaticControl::Repeat(repeat) => remove_empties(&mut repeat.body, builder),
        StaticControl::Enable(_) | StaticControl::Invoke(_) | StaticControl::Empty(_) => {}
    }
}

/// `compile-static-interface`, with a `done` for every static component, so that dynamic control can wait for one.
pub fn compile_interface(context: &mut ir::Context) -> CalyxResult<()> {
    for component in context.components.iter_mut().filter(|component| component.is_static()) {
        if wiring::undriven_done(component) {
            component.attributes.insert(BoolAttr::Promoted, 1);
        }
    }
    CompileStaticInterface::do_pass_default(context).map(drop)
}
