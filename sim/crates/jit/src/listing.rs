//! The kernels and their specialized versions, as text for people.

use fud3_sim_ir::{Design, Type};
use fud3_sim_netlist::{Kernel, Key, Optimizations, Plan, Slot, State};

use crate::automaton::{Automaton, Specializer};
use crate::compiled::Model;
use crate::steps;
use crate::version::Compiler;

pub(crate) struct Listing<'a> {
    pub design: &'a Design,
    pub model: &'a Model,
    pub optimizations: Optimizations,
}

impl Listing<'_> {
    pub fn kernels(&self) -> String {
        let netlist = &self.model.netlist;
        let ([settle, trigger], _) = steps::kernels(netlist, self.optimizations);
        let mut text = format!("settle:\n{}trigger:\n{}", self.kernel(&settle), self.kernel(&trigger));
        if let Some(cycle) = &self.model.cycle {
            text += &format!("cycle of {}:\n{}", self.clocks(), self.kernel(&cycle.kernel(netlist)));
        }
        text
    }

    pub fn versions(&self, specializer: &Specializer, automaton: &Automaton) -> String {
        let plan = automaton.plan.clone().unwrap_or_default();
        let compiler = Compiler::new(&self.model.netlist, specializer.cycle(self.model), &plan);
        let mut states: Vec<&State> = automaton.versions.iter().map(|version| &version.description.state).collect();
        states.sort_by_key(|state| (state.lane, &state.values));
        let mut text = String::new();
        for state in states {
            let (part, key) = match &*plan {
                Plan::Plain => continue,
                Plan::Whole(key) => ("cycle".to_owned(), key),
                Plan::Lanes(lanes) => (format!("lane {}", state.lane), &lanes[state.lane as usize].key),
            };
            text += &format!("{part} of {} {}:\n", self.clocks(), self.condition(key, &state.values));
            compiler.kernels(state).iter().for_each(|kernel| text += &self.kernel(kernel));
        }
        text
    }

    fn condition(&self, key: &Key, values: &[u64]) -> String {
        if values.is_empty() {
            return "in any state".to_owned();
        }
        let terms = key.0.iter().zip(values).map(|((slot, _), value)| format!("{} = {value}", self.slot(*slot)));
        format!("when {}", terms.collect::<Vec<_>>().join(", "))
    }

    fn kernel(&self, kernel: &Kernel) -> String {
        kernel.display(&|slot| self.slot(slot)).to_string()
    }

    fn clocks(&self) -> String {
        let clocks = self.model.netlist.bench().into_iter().flat_map(|bench| &bench.clocks);
        clocks.map(|&clock| self.design.var_path(clock)).collect::<Vec<_>>().join(" and ")
    }

    /// A variable of several words is followed by the number of the word.
    fn slot(&self, slot: Slot) -> String {
        let word = match slot {
            Slot::State(word) => word as usize,
            Slot::Scratch(word) => return format!("scratch[{word}]"),
        };
        let layout = self.model.netlist.layout();
        let var = layout.owner(word);
        let own = || (self.design.var_path(var), &self.design.vars[var.index()].ty);
        let (name, ty) = self.model.netlist.added_var(var).unwrap_or_else(own);
        match ty {
            Type::Bits(..=64) => name,
            Type::Logic(..=64) if layout.value_word(var, word).is_some() => format!("known({name})"),
            Type::Logic(..=64) => name,
            _ => format!("{name}[{}]", word - layout.offset(var).unwrap_or(0)),
        }
    }
}
