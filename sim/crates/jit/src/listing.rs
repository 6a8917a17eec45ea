//! The kernels and their specialized versions, as text for people.

use fud3_sim_ir::{Design, Type};
use fud3_sim_netlist::{Kernel, Key, Plan, Slot, State};

use crate::automaton::{Automaton, Specializer};
use crate::compiled::{Model, Role};
use crate::version::Compiler;

pub(crate) struct Listing<'a> {
    pub design: &'a Design,
    pub model: &'a Model,
}

impl Listing<'_> {
    pub fn kernels(&self) -> String {
        let mut text = String::new();
        for role in self.model.roles() {
            let title = match role {
                Role::Starter => continue,
                Role::Settle => "settle".to_owned(),
                Role::Trigger => "trigger".to_owned(),
                Role::Edge(clock) => format!("settle after {}", self.clock(clock)),
                Role::Loop(clock) => format!("cycle of {}", self.clock(clock)),
            };
            text += &format!("{title}:\n{}", self.kernel(&self.model.kernel(role).0));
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
            text += &format!("{part} of {} {}:\n", self.clock(specializer.clock), self.condition(key, &state.values));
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

    fn clock(&self, clock: usize) -> String {
        self.design.var_path(self.model.clocks[clock])
    }

    /// A variable of several words is followed by the number of the word.
    fn slot(&self, slot: Slot) -> String {
        let word = match slot {
            Slot::State(word) => word as usize,
            Slot::Scratch(word) => return format!("scratch[{word}]"),
        };
        let var = self.model.layout.owner(word);
        let name = self.design.var_path(var);
        match self.design.vars[var.index()].ty {
            Type::Bits(..=64) => name,
            Type::Logic(..=64) if self.model.layout.value_word(var, word).is_some() => format!("known({name})"),
            Type::Logic(..=64) => name,
            _ => format!("{name}[{}]", word - self.model.layout.offset(var).unwrap_or(0)),
        }
    }
}
