//! The pass `default-assigns`: an input of a primitive that nothing drives, and that is not mere data, gets 0.

use calyx_ir::{self as ir, BoolAttr, Builder, Direction, Id};
use calyx_utils::CalyxResult;
use rustc_hash::FxHashSet;

use crate::calyx::elaborate::constant;
use crate::calyx::messages::error_on;

pub(super) fn assign(context: &mut ir::Context) -> CalyxResult<()> {
    for component in &mut context.components {
        if !component.is_structural() {
            let message = format!(
                "`default-assigns` needs the passes `compile` and `lower` to run on `{}` first",
                component.name
            );
            return Err(error_on(&component.attributes, message));
        }
        let driven: FxHashSet<_> =
            component.continuous_assignments.iter().map(|it| it.dst.borrow().canonical()).collect();
        let needs_default = |port: &ir::Port| {
            let is_exempt =
                [BoolAttr::Data, BoolAttr::Clk, BoolAttr::Reset].into_iter().any(|key| port.has_attribute(key));
            port.direction == Direction::Input && !is_exempt && !driven.contains(&port.canonical())
        };
        let primitives = component.cells.iter().filter(|cell| cell.borrow().is_primitive::<Id>(None));
        let ports = primitives.flat_map(|cell| cell.borrow().ports.clone());
        let undriven: Vec<_> = ports.filter(|port| needs_default(&port.borrow())).collect();
        let mut builder = Builder::new(component, &context.lib);
        for port in undriven {
            let zero = constant(&mut builder, 0, port.borrow().width);
            builder.component.continuous_assignments.push(ir::Assignment::new(port, zero));
        }
    }
    Ok(())
}
