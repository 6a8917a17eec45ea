//! The files and steps that an evaluation has described. Equal ones are stored once.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{ConfigId, Options};
use crate::address::{Address, Lineage};
use crate::analysis::Def;
use crate::constant::Constant;
use crate::declared::{Op, State};
use crate::planner::PortTag;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FileId {
    Given(u32),
    /// An output port of a step.
    Made(StepId, u32),
    /// A port as a step's own body sees it: the inputs, then the outputs. So long as the body only
    /// names it, what the body gives holds for any other file too.
    Port(StepId, u32),
}

/// A step comes after those that make its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StepId(pub(crate) u32);

/// A file that no op makes.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Given<'db> {
    pub(crate) address: Address,
    pub(crate) state: &'db State<'db>,
    /// The tags that are not those of `state`.
    pub(crate) tags: Vec<(usize, Constant)>,
}

/// An op applied to files.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Step<'db> {
    pub(crate) op: Def<'db>,
    pub(crate) config: ConfigId,
    /// The files of each port in turn.
    pub(crate) inputs: SmallVec<[FileId; 2]>,
    /// The `any` tags that a consumer has settled, sorted.
    pub(crate) choices: Vec<(PortTag, Constant)>,
    /// Behind a pointer, since a sweep has many steps and few of them have any.
    pub(crate) arguments: Option<Rc<Arguments>>,
}

impl<'db> Step<'db> {
    pub(crate) fn new(op: Def<'db>, config: ConfigId, inputs: SmallVec<[FileId; 2]>) -> Self {
        Step { op, config, inputs, choices: Vec::new(), arguments: None }
    }

    pub(crate) fn with_arguments(self, arguments: Arguments) -> Self {
        let arguments = if arguments == NO_ARGUMENTS { None } else { Some(Rc::new(arguments)) };
        Step { arguments, ..self }
    }

    pub(crate) fn arguments(&self) -> &Arguments {
        self.arguments.as_deref().unwrap_or(&NO_ARGUMENTS)
    }
}

/// What a step has beyond what the planner can give it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Arguments {
    /// The list ports that do not have just one file, in order, each with its number of files.
    pub(crate) lengths: Vec<(usize, usize)>,
    /// The parameters that do not take their defaults.
    pub(crate) values: Vec<(usize, Constant)>,
    /// Takes the place of the op's `timeout`.
    pub(crate) time_limit: Option<Duration>,
}

static NO_ARGUMENTS: Arguments = Arguments { lengths: Vec::new(), values: Vec::new(), time_limit: None };

impl Arguments {
    /// Where a port's files are among the step's inputs and then its outputs.
    pub(crate) fn slots(&self, port: usize) -> Range<usize> {
        let start = |port| self.lengths.iter().filter(|it| it.0 < port).fold(port, |start, it| start + it.1 - 1);
        start(port)..start(port + 1)
    }

    pub(crate) fn port_at(&self, slot: usize) -> usize {
        if self.lengths.is_empty() { slot } else { (0..).find(|&port| slot < self.slots(port).end).unwrap_or(slot) }
    }
}

#[derive(Default)]
pub(crate) struct Files<'db> {
    given: IndexSet<Given<'db>, FxBuildHasher>,
    steps: IndexMap<Step<'db>, &'db Op<'db>, FxBuildHasher>,
    pub(super) tags: FxHashMap<(FileId, usize), Constant>,
    /// Of the first so many steps.
    lineages: Vec<Lineage>,
    /// The made files that have an [`Address`].
    addressed: FxHashMap<Lineage, (StepId, u32)>,
    /// The tags that have been read through a [`FileId::Port`], by its slot.
    pub(crate) port_reads: Vec<(StepId, PortTag, Constant)>,
    /// How often a [`FileId::Port`] has been traced to its file.
    pub(crate) ports_identified: usize,
}

impl<'db> Files<'db> {
    pub(crate) fn add_given(&mut self, given: Given<'db>) -> FileId {
        FileId::Given(self.given.insert_full(given).0 as u32)
    }

    pub(crate) fn add_step(&mut self, step: Step<'db>, op: &'db Op<'db>) -> StepId {
        StepId(self.steps.insert_full(step, op).0 as u32)
    }

    pub(crate) fn given(&self, index: u32) -> &Given<'db> {
        &self.given[index as usize]
    }

    pub(crate) fn step(&self, step: StepId) -> &Step<'db> {
        self.steps.get_index(step.0 as usize).expect("steps are never removed").0
    }

    pub(crate) fn op(&self, step: StepId) -> &'db Op<'db> {
        self.steps[step.0 as usize]
    }

    pub(crate) fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// The file behind a port, for a use that does not depend on which file it is.
    pub(crate) fn behind(&self, file: FileId) -> FileId {
        let FileId::Port(step, slot) = file else { return file };
        let inputs = &self.step(step).inputs;
        match inputs.get(slot as usize) {
            Some(&input) => input,
            None => FileId::Made(step, slot - inputs.len() as u32),
        }
    }

    /// The file behind a port, for any other use.
    pub(crate) fn identify(&mut self, file: FileId) -> FileId {
        self.ports_identified += usize::from(matches!(file, FileId::Port(..)));
        self.behind(file)
    }

    pub(crate) fn state(&self, file: FileId) -> &'db State<'db> {
        match file {
            FileId::Given(given) => self.given(given).state,
            FileId::Made(step, port) => &self.op(step).outputs[port as usize].state,
            FileId::Port(step, slot) => &self.op(step).port(self.step(step).arguments().port_at(slot as usize)).state,
        }
    }

    /// Names a made file in a way that holds from one evaluation to the next.
    pub(crate) fn lineage(&mut self, step: StepId, port: u32, options: &Options<'db>) -> Lineage {
        while self.lineages.len() <= step.0 as usize {
            let next = self.step(StepId(self.lineages.len() as u32));
            let mut digest = Digest::default();
            (next.op, &options[next.config], &next.choices, &next.arguments).hash(&mut digest);
            for &input in &next.inputs {
                match input {
                    FileId::Given(given) => (0, self.given(given)).hash(&mut digest),
                    FileId::Made(step, port) | FileId::Port(step, port) => {
                        (1, self.lineages[step.0 as usize], port).hash(&mut digest);
                    }
                }
            }
            self.lineages.push(digest.0.finalize().into());
        }
        blake3::keyed_hash(&self.lineages[step.0 as usize], &port.to_le_bytes()).into()
    }

    /// A file as the value of an option or a parameter.
    pub(crate) fn address(&mut self, file: FileId, options: &Options<'db>) -> Address {
        match self.identify(file) {
            FileId::Given(given) => self.given(given).address.clone(),
            FileId::Made(step, port) | FileId::Port(step, port) => {
                let lineage = self.lineage(step, port, options);
                self.addressed.insert(lineage, (step, port));
                let output = &self.op(step).outputs[port as usize];
                Address::Made((output.state.file_name(&output.name).into(), lineage).into())
            }
        }
    }

    /// The step and the port that make the file at an address, or a copy's original.
    pub(crate) fn maker(&self, address: &Address) -> Option<(StepId, u32)> {
        let Address::Made(file) = address.original() else { return None };
        self.addressed.get(&file.1).copied()
    }

    /// The steps that `files` come from, by way of ports, parameters and options, in dependency order.
    pub(crate) fn ancestry(&self, files: impl IntoIterator<Item = FileId>, options: &Options<'db>) -> Vec<StepId> {
        let mut needed = vec![false; self.steps.len()];
        let need = |needed: &mut [bool], file| match file {
            FileId::Made(step, _) => needed[step.0 as usize] = true,
            FileId::Given(given) => self.mark_maker(&self.given(given).address, needed),
            FileId::Port(..) => {}
        };
        files.into_iter().for_each(|file| need(&mut needed, file));
        let mut configs = FxHashSet::default();
        for (index, step) in self.steps.keys().enumerate().rev() {
            if !needed[index] {
                continue;
            }
            step.inputs.iter().for_each(|&input| need(&mut needed, input));
            step.arguments().values.iter().for_each(|(_, value)| self.mark_makers(value, &mut needed));
            if !self.addressed.is_empty() && configs.insert(step.config) {
                options[step.config].overrides.values().for_each(|value| self.mark_makers(value, &mut needed));
            }
        }
        (0..).map(StepId).zip(needed).filter_map(|(step, needed)| needed.then_some(step)).collect()
    }

    fn mark_makers(&self, value: &Constant, needed: &mut [bool]) {
        match value {
            Constant::Path(address) => self.mark_maker(address, needed),
            Constant::List(items) => items.iter().for_each(|item| self.mark_makers(item, needed)),
            _ => {}
        }
    }

    fn mark_maker(&self, address: &Address, needed: &mut [bool]) {
        if let Some((step, _)) = self.maker(address) {
            needed[step.0 as usize] = true;
        }
    }
}

#[derive(Default)]
struct Digest(blake3::Hasher);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let [a, b, c, d, e, f, g, h, ..] = *self.0.finalize().as_bytes();
        u64::from_le_bytes([a, b, c, d, e, f, g, h])
    }
}
