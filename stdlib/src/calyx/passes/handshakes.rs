//! Lets a component's `@go` and `@done` ports have any names.
//!
//! A few passes of the Calyx crates look for the names `go` and `done`. So while one of those runs, each such
//! port trades names with whatever port is called so.

use calyx_ir::{self as ir, Id, NumAttr};
use rustc_hash::FxHashMap;

use crate::calyx::statements::for_each_invocation;

const BY_NAME: [&str; 5] = ["compile-static-interface", "hole-inliner", "inline", "wire-inliner", "wrap-main"];

/// Does the `work` of a pass, with the names that the pass expects.
pub(super) fn around<T>(pass: &str, context: &mut ir::Context, work: impl FnOnce(&mut ir::Context) -> T) -> T {
    if !BY_NAME.contains(&pass) {
        return work(context);
    }
    let go = Trades::make(context, NumAttr::Go);
    let done = Trades::make(context, NumAttr::Done);
    let result = work(context);
    done.apply(context);
    go.apply(context);
    result
}

struct Trades {
    usual: Id,
    /// The name that each component chose instead.
    chosen: FxHashMap<Id, Id>,
}

impl Trades {
    fn make(context: &ir::Context, key: NumAttr) -> Trades {
        let usual = Id::new(key);
        let chosen = context.components.iter().filter_map(|component| {
            let name = component.signature.borrow().find_unique_with_attr(key).ok()??.borrow().name;
            (name != usual).then_some((component.name, name))
        });
        let trades = Trades { usual, chosen: chosen.collect() };
        trades.apply(context);
        trades
    }

    /// Applied a second time, this undoes itself.
    fn apply(&self, context: &ir::Context) {
        if self.chosen.is_empty() {
            return;
        }
        for component in &context.components {
            let instances = component.cells.iter().map(|cell| (cell.borrow().type_name(), cell));
            for (kind, cell) in instances.chain([(Some(component.name), &component.signature)]) {
                for port in &cell.borrow().ports {
                    self.trade(kind, &mut port.borrow_mut().name);
                }
            }
            for_each_invocation(component, |invocation| {
                let kind = invocation.cell.borrow().type_name();
                invocation.inputs.iter_mut().chain(invocation.outputs).for_each(|(name, _)| self.trade(kind, name));
            });
        }
    }

    fn trade(&self, component: Option<Id>, name: &mut Id) {
        let Some(&chosen) = component.and_then(|component| self.chosen.get(&component)) else { return };
        if *name == chosen {
            *name = self.usual;
        } else if *name == self.usual {
            *name = chosen;
        }
    }
}
