//! Clears away empty statements such as `par {}` and `repeat 0`, which the later passes refuse.

use calyx_ir::{self as ir, Builder, Control, StaticControl};

pub(super) fn remove(context: &mut ir::Context) {
    for component in &mut context.components {
        let control = component.control.clone();
        dynamic(&mut control.borrow_mut(), &mut Builder::new(component, &context.lib));
    }
}

/// A cycle in which nothing happens, for the places that need a statement.
fn idle(builder: &mut Builder<'_>) -> StaticControl {
    let group = builder.add_static_group("idle", 1);
    StaticControl::Enable(ir::StaticEnable { group, attributes: ir::Attributes::default() })
}

fn dynamic(control: &mut Control, builder: &mut Builder<'_>) {
    let mut required = |body: &mut Control| {
        dynamic(body, builder);
        if body.is_empty() {
            *body = Control::Static(idle(builder));
        }
    };
    let vanishes = match control {
        Control::Seq(ir::Seq { stmts, .. }) | Control::Par(ir::Par { stmts, .. }) => {
            stmts.iter_mut().for_each(|statement| dynamic(statement, builder));
            stmts.retain(|statement| !statement.is_empty());
            stmts.is_empty()
        }
        Control::If(branch) => {
            required(&mut branch.tbranch);
            dynamic(&mut branch.fbranch, builder);
            false
        }
        Control::While(ir::While { body, .. }) | Control::Repeat(ir::Repeat { body, .. }) => {
            required(body);
            false
        }
        Control::Static(inner) => {
            timed(inner, builder);
            inner.get_latency() == 0
        }
        Control::Invoke(_) | Control::Enable(_) | Control::Empty(_) => false,
    };
    if vanishes {
        *control = Control::empty();
    }
}

fn timed(control: &mut StaticControl, builder: &mut Builder<'_>) {
    if control.get_latency() == 0 {
        *control = StaticControl::empty();
    }
    match control {
        StaticControl::Seq(ir::StaticSeq { stmts, .. }) | StaticControl::Par(ir::StaticPar { stmts, .. }) => {
            stmts.retain(|statement| statement.get_latency() > 0);
            stmts.iter_mut().for_each(|statement| timed(statement, builder));
        }
        StaticControl::If(branch) => {
            if branch.tbranch.get_latency() == 0 {
                *branch.tbranch = idle(builder);
            }
            timed(&mut branch.tbranch, builder);
            timed(&mut branch.fbranch, builder);
        }
        StaticControl::Repeat(repeat) => timed(&mut repeat.body, builder),
        StaticControl::Enable(_) | StaticControl::Invoke(_) | StaticControl::Empty(_) => {}
    }
}
