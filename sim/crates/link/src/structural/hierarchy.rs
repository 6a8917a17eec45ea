//! Refuses a hierarchy that has no end or is too large, before any of it is built.

use fud3_source::{Diagnostic, Span};

use super::Order;

const MAX_DEPTH: u32 = 2_000;
const MAX_INSTANCES: u64 = 1 << 21;
const MAX_SIZE: u64 = 1 << 26;

/// What counts of a module.
pub struct Outline<'a> {
    pub name: &'a str,
    pub span: Span,
    /// Its own nets and operators.
    pub size: usize,
    /// The index of each instance's module, and where the instance is.
    pub instances: Vec<(usize, Span)>,
}

#[derive(Clone, Copy, Default)]
struct Total {
    depth: u32,
    instances: u64,
    size: u64,
}

/// Checks `modules[top]` and all below it.
pub fn check_hierarchy(modules: &[Outline<'_>], top: usize) -> Result<(), Diagnostic> {
    let order = Order::new(modules.len(), [top], |at| modules[at].instances.iter().map(|&(module, _)| module));
    if let (Some(&first), Some(&last)) = (order.cycle.first(), order.cycle.last()) {
        let closing = modules[last].instances.iter().find(|&&(module, _)| module == first);
        let span = closing.map_or(modules[first].span, |&(_, span)| span);
        return Err(Diagnostic::error(span, format!("`{}` contains an instance of itself", modules[first].name)));
    }
    let mut totals = vec![Total::default(); modules.len()];
    for at in order.nodes {
        let module = &modules[at];
        let mut total = Total { depth: 1, instances: 1, size: modules[at].size as u64 };
        for below in module.instances.iter().map(|&(module, _)| totals[module]) {
            total.depth = total.depth.max(below.depth + 1);
            total.instances += below.instances;
            total.size += below.size;
        }
        let excess = match total {
            Total { depth, .. } if depth > MAX_DEPTH => format!("{MAX_DEPTH} levels of instances"),
            Total { instances, .. } if instances > MAX_INSTANCES => format!("{MAX_INSTANCES} instances"),
            Total { size, .. } if size > MAX_SIZE => format!("{MAX_SIZE} nets and operators"),
            _ => {
                totals[at] = total;
                continue;
            }
        };
        return Err(Diagnostic::error(module.span, format!("`{}` has more than {excess}", module.name)));
    }
    Ok(())
}
