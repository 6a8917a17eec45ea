//! What all instances of a module have in common.

use rustc_hash::FxHashMap;

use crate::ground::{Circuit, Role, TermId};
use crate::infer::Inferred;

pub(super) struct Plan {
    /// The names of the nets and the arrays, as Chisel's Verilog has them.
    pub nets: Vec<String>,
    pub arrays: Vec<String>,
    /// How often each of the module's terms is read.
    pub uses: Vec<u32>,
}

impl Plan {
    pub fn new(circuit: &Circuit, inferred: &Inferred, module: usize) -> Self {
        let module = &circuit.modules[module];
        let mut names = Namespace::default();
        let nets = module.nets.iter().map(|net| match net.role {
            Role::Hidden | Role::Probe => net.path.clone(),
            _ => names.flatten(&net.path),
        });
        let nets = nets.collect();
        let arrays = module.arrays.iter().map(|array| names.flatten(&array.path)).collect();

        let first = module.terms.start;
        let mut uses = vec![0; module.terms.len()];
        module.for_each_root(|term| uses[term.index() - first] += 1);
        for at in module.terms.clone().rev() {
            if uses[at - first] > 0 && inferred.width(TermId(at as u32)) > 0 {
                circuit.terms.all[at].inputs().iter().for_each(|input| uses[input.index() - first] += 1);
            }
        }
        Self { nets, arrays, uses }
    }
}

/// Each name that is taken, with the next suffix to try for it.
#[derive(Default)]
struct Namespace(FxHashMap<String, u32>);

impl Namespace {
    /// `a.b[0]` becomes `a_b_0`, or `a_b_0_0` if that is taken: the scalarized convention of the specification.
    fn flatten(&mut self, path: &str) -> String {
        let plain = path.replace(['.', '['], "_").replace(']', "");
        let mut name = plain.clone();
        while self.0.contains_key(&name) {
            let suffix = self.0.entry(plain.clone()).or_default();
            name = format!("{plain}_{suffix}");
            *suffix += 1;
        }
        self.0.insert(name.clone(), 0);
        name
    }
}
