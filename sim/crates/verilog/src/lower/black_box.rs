//! Makes each black box an instance of its module in the IR, which a pass flattens.

use fud3_sim_ir as ir;
use rustc_hash::FxHashMap;

use super::instances::At;
use super::{Lowering, storage};
use crate::typed::{BodyKind, Direction};

pub(super) fn place_all(lw: &mut Lowering) {
    let mut modules = FxHashMap::default();
    for instance in lw.instances.ids() {
        let body = lw.instances[instance].body;
        let BodyKind::BlackBox(black_box) = &body.kind else { continue };
        let module = *modules.entry(&body.name).or_insert_with(|| {
            lw.design.modules.push(black_box.module.to_ir());
            ir::ModuleId(lw.design.modules.len() as u32 - 1)
        });
        let location = lw.location(lw.instances[instance].site.map_or(body.span, |(_, site)| site.span));
        let mut placed =
            ir::Instance { module, scopes: Vec::new(), inputs: Vec::new(), stand_ins: Vec::new(), location };
        for &(scope, own) in &black_box.scopes {
            placed.scopes.push((own, lw.level(At { instance, scope })));
        }
        for &(external, own) in &black_box.instances {
            placed.scopes.push((own, lw.level(lw.instances.child(instance, external).root())));
        }
        for &(id, own) in &black_box.variables {
            let pairs =
                if body[id].direction == Some(Direction::Input) { &mut placed.inputs } else { &mut placed.stand_ins };
            pairs.push((own, storage::var(lw, instance, id)));
        }
        lw.design.instances.push(placed);
    }
}
