//! The machine code for one state of a plan.

use std::sync::Arc;

use fud3_sim_netlist::{Cycle, Kernel, Netlist, Next, Plan, State};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::code::{self, Code};
use crate::codegen::{self, Object, Outcome, Shape};

pub(crate) struct Version {
    pub description: Description,
    /// Only a lane has a check.
    pub check: Option<Arc<Code>>,
    pub body: Arc<Code>,
}

/// A version as it is cached.
#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    pub state: State,
    /// The registers that may change without being stored, by their place in the key.
    pub changes: Vec<(u32, Next)>,
    check: Option<Object>,
    body: Object,
}

impl Description {
    fn objects(&self) -> impl Iterator<Item = &Object> {
        self.check.iter().chain([&self.body])
    }

    pub fn code_bytes(&self) -> usize {
        self.objects().flat_map(|object| &object.parts).map(|part| part.code.len()).sum()
    }
}

/// `first` numbers them, for a profiler.
pub(crate) fn load(descriptions: Vec<Description>, first: usize) -> Result<Vec<Version>, Error> {
    let objects: Vec<&Object> = descriptions.iter().flat_map(Description::objects).collect();
    let mut codes = code::load(&objects, |n| format!("version {}", first + n))?.into_iter().map(Arc::new);
    let version = |description: Description| {
        let check = description.check.as_ref().and_then(|_| codes.next());
        let body = codes.next().expect("each object has been loaded");
        Version { description, check, body }
    };
    Ok(descriptions.into_iter().map(version).collect())
}

pub(crate) struct Compiler<'a> {
    netlist: &'a Netlist,
    whole: &'a Cycle,
    plan: &'a Plan,
    /// By lane.
    cycles: Vec<Cycle>,
}

impl<'a> Compiler<'a> {
    pub fn new(netlist: &'a Netlist, whole: &'a Cycle, plan: &'a Plan) -> Self {
        let lanes = if let Plan::Lanes(lanes) = plan { &lanes[..] } else { &[] };
        Self { netlist, whole, plan, cycles: lanes.par_iter().map(|lane| lane.cycle(whole)).collect() }
    }

    /// The version's kernel, after its check if it has one.
    pub fn kernels(&self, state: &State) -> Vec<Kernel> {
        match self.plan {
            Plan::Plain => Vec::new(),
            Plan::Whole(key) => vec![self.whole.version(self.netlist, key, &state.values).kernel],
            Plan::Lanes(lanes) => {
                let lane = state.lane as usize;
                let version = lanes[lane].version(&self.cycles[lane], self.netlist, &state.values);
                version.check.into_iter().chain([version.body]).collect()
            }
        }
    }

    pub fn compile(&self, state: State) -> Result<Description, Error> {
        match self.plan {
            Plan::Plain => unreachable!("it has no states"),
            Plan::Whole(key) => {
                let version = self.whole.version(self.netlist, key, &state.values);
                let changes =
                    (0..).zip(version.next).filter(|&(n, next)| next != Next::Const(state.values[n as usize]));
                let changes = changes.collect();
                let body = codegen::compile(&version.kernel, Shape::Link(Outcome::new(version.outcome)))?;
                Ok(Description { state, changes, check: None, body })
            }
            Plan::Lanes(lanes) => {
                let lane = state.lane as usize;
                let version = lanes[lane].version(&self.cycles[lane], self.netlist, &state.values);
                let check = version.check.map(|check| codegen::compile(&check, Shape::Once)).transpose()?;
                let body = codegen::compile(&version.body, Shape::Turn(Outcome::new(version.outcome)))?;
                Ok(Description { state, changes: Vec::new(), check, body })
            }
        }
    }
}
