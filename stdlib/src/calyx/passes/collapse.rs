//! `collapse-control`: flattens nested `seq` and `par`, and drops statements that only wrap another.
//!
//! A `par` that holds a barrier keeps its own threads, since a barrier joins those of the nearest `par`. A program
//! that does nothing stays a `seq`, which must still signal `done`.

use calyx_ir::{self as ir, BoolAttr, Control, NumAttr};
use calyx_opt::passes::CompileRepeat;
use calyx_opt::traversal::Visitor;
use calyx_utils::CalyxResult;

use super::control::{bottom_up, children};

pub fn run(component: &mut ir::Component, _: &ir::LibrarySignatures) {
    rewrite(component, collapse);
}

/// `compile-repeat`, with the same care for a program that is only a `repeat 0`.
pub fn compile_repeat(context: &mut ir::Context) -> CalyxResult<()> {
    for component in &context.components {
        rewrite(component, collapse_repeat);
    }
    CompileRepeat::do_pass_default(context).map(drop)
}

fn rewrite(component: &ir::Component, mut rule: fn(&mut Control)) {
    let mut control = component.control.borrow_mut();
    if control.is_empty() {
        return;
    }
    bottom_up(&mut control, &mut rule);
    if control.is_empty() {
        *control = Control::seq(Vec::new());
    }
}

fn collapse(control: &mut Control) {
    match control {
        Control::Seq(ir::Seq { stmts, .. }) | Control::Par(ir::Par { stmts, .. }) if stmts.len() <= 1 => {
            *control = stmts.pop().unwrap_or_else(Control::empty);
        }
        Control::Seq(seq) => {
            for statement in std::mem::take(&mut seq.stmts) {
                match statement {
                    Control::Seq(inner) if !stands_apart(&inner) => seq.stmts.extend(inner.stmts),
                    other => seq.stmts.push(other),
                }
            }
        }
        Control::Par(par) => {
            for thread in std::mem::take(&mut par.stmts) {
                match thread {
                    Control::Par(inner) if !inner.stmts.iter().any(has_barrier) => par.stmts.extend(inner.stmts),
                    other => par.stmts.push(other),
                }
            }
        }
        _ => collapse_repeat(control),
    }
}

fn collapse_repeat(control: &mut Control) {
    match control {
        Control::Repeat(repeat) if repeat.num_repeats == 0 => *control = Control::empty(),
        Control::Repeat(repeat) if repeat.num_repeats == 1 => *control = repeat.body.take_control(),
        _ => {}
    }
}

fn stands_apart(seq: &ir::Seq) -> bool {
    seq.attributes.has(BoolAttr::NewFSM) || seq.attributes.has(ir::Attribute::Unknown("fast".into()))
}

fn has_barrier(thread: &Control) -> bool {
    !matches!(thread, Control::Par(_))
        && (thread.has_attribute(NumAttr::Sync) || children(thread).into_iter().any(has_barrier))
}
