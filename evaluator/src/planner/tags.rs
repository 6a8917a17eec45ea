//! Moves tags through a draft: demands travel back to an `any`, then values travel forward.

use rustc_hash::FxHashMap;

use super::check::Flaw;
use super::draft::{Draft, Node};
use super::oracle::{Deferred, Setter, Val};
use super::problem::Problem;
use super::{OpId, PortTag, Rules, Source, StateId, TagRule};

/// What planning knows of a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Known(Val),
    /// The value depends on a late tag of this step.
    Awaiting(usize),
    Failed(Deferred),
}

impl From<Result<Val, Deferred>> for Cell {
    fn from(result: Result<Val, Deferred>) -> Self {
        result.map_or_else(Cell::Failed, Cell::Known)
    }
}

#[derive(Default)]
pub(super) struct Settled {
    /// The relevant output tags of each step, where they are known.
    pub by_step: Vec<Vec<(PortTag, Val)>>,
    /// Each `when` or demand that was taken to hold for want of a value, in the order of the steps.
    /// The reader is a step, or none for a wanted file.
    pub doubts: Vec<(Option<usize>, Cell)>,
}

/// The values of the tags that `reads` names, or else a reason why one has none.
pub(super) fn read(reads: &[PortTag], input: impl Fn(PortTag) -> Cell) -> Result<Vec<(PortTag, Val)>, Cell> {
    let value = |&at: &PortTag| match input(at) {
        Cell::Known(val) => Ok((at, val)),
        unknown => Err(unknown),
    };
    reads.iter().map(value).collect()
}

impl<R: Rules> Problem<'_, R> {
    pub fn input_tag(&self, input: usize, tag: usize) -> Cell {
        let kind = &self.inputs[input];
        let set = kind.tags.iter().rfind(|&&(set, _)| set == tag);
        set.map_or_else(|| self.default_tag(kind.state, tag), |&(_, val)| Cell::Known(val))
    }

    pub fn default_tag(&self, state: StateId, tag: usize) -> Cell {
        self.oracle.default(state, tag).into()
    }

    /// The relevant tags of an op's outputs.
    pub fn output_tags(&self, op: OpId) -> impl Iterator<Item = PortTag> {
        let outputs = self.graph.op(op).outputs.iter().enumerate();
        outputs.flat_map(|(port, output)| self.relevant[output.state.0].iter().map(move |&tag| PortTag { port, tag }))
    }

    /// A tag of an output of `step`, where nobody has chosen it.
    pub fn output_tag(&self, (step, op): (usize, OpId), at: PortTag, input: impl Fn(PortTag) -> Cell) -> Cell {
        match self.oracle.setter(op, at) {
            Setter::Rule(TagRule::Fixed(val)) => Cell::Known(*val),
            Setter::Rule(TagRule::Late) => Cell::Awaiting(step),
            Setter::Rule(TagRule::Computed(reads)) => match read(reads, input) {
                Ok(reads) => self.oracle.tag(op, at, reads).into(),
                Err(unknown) => unknown,
            },
            Setter::CarriedFrom(port) => input(PortTag { port, tag: at.tag }),
            Setter::Rule(TagRule::Any) | Setter::Default => {
                self.default_tag(self.graph.op(op).outputs[at.port].state, at.tag)
            }
        }
    }
}

pub(super) fn settle<R: Rules>(problem: &Problem<R>, draft: &Draft) -> Result<Settled, Flaw> {
    let mut flow = Flow { problem, draft, cells: FxHashMap::default(), doubts: Vec::new() };
    let new_steps = problem.done.len()..draft.nodes.len();
    let readers = new_steps.clone().map(Some).chain([None]);
    for (file, tag, val) in readers.flat_map(|reader| demands(problem, draft, reader)) {
        flow.choose(file, tag, val);
    }
    let mut by_step = problem.done_tags.clone();
    for step in new_steps {
        flow.meet_demands(Some(step))?;
        flow.meet_when(step)?;
        by_step.push(flow.set_outputs(step));
    }
    flow.meet_demands(None)?;
    Ok(Settled { by_step, doubts: flow.doubts })
}

/// What a step, or else the request, demands of the files that it reads.
fn demands<R: Rules>(problem: &Problem<R>, draft: &Draft, reader: Option<usize>) -> Vec<(Source, usize, Val)> {
    let Some(step) = reader else {
        let wanted = problem.wanted.iter().zip(&draft.wanted);
        return wanted.flat_map(|(kind, &file)| kind.tags.iter().map(move |&(tag, val)| (file, tag, val))).collect();
    };
    let node = &draft.nodes[step];
    let demands = problem.oracle.spec(node.op).demands.iter();
    demands.map(|&(at, val)| (node.inputs[at.port], at.tag, val)).collect()
}

impl<R: Rules> Problem<'_, R> {
    /// A tag of a file that is at hand: an input, or an output of a step that has run.
    pub fn tag_at_hand(&self, file: Source, tag: usize) -> Cell {
        let (step, at) = match file {
            Source::Input(input) => return self.input_tag(input, tag),
            Source::Output { step, port } => (step, PortTag { port, tag }),
        };
        let Node { op, inputs } = &self.done[step];
        match self.done_tags[step].iter().find(|&&(known, _)| known == at) {
            Some(&(_, val)) => Cell::Known(val),
            None => self.output_tag((step, *op), at, |at| self.tag_at_hand(inputs[at.port], at.tag)),
        }
    }
}

struct Flow<'a, R: Rules> {
    problem: &'a Problem<'a, R>,
    draft: &'a Draft,
    cells: FxHashMap<(usize, PortTag), Cell>,
    doubts: Vec<(Option<usize>, Cell)>,
}

impl<R: Rules> Flow<'_, R> {
    fn is_new(&self, step: usize) -> bool {
        step >= self.problem.done.len()
    }

    /// Takes a demand back to the nearest `any` upstream, if there is one. The first demand wins.
    fn choose(&mut self, mut file: Source, tag: usize, val: Val) {
        while let Source::Output { step, port } = file
            && self.is_new(step)
        {
            let node = &self.draft.nodes[step];
            let at = PortTag { port, tag };
            match self.problem.oracle.setter(node.op, at) {
                Setter::CarriedFrom(port) => file = node.inputs[port],
                Setter::Rule(TagRule::Any) => {
                    self.cells.entry((step, at)).or_insert(Cell::Known(val));
                    return;
                }
                Setter::Rule(_) | Setter::Default => return,
            }
        }
    }

    fn cell(&self, file: Source, tag: usize) -> Cell {
        match file {
            Source::Output { step, port } if self.is_new(step) => self.cells[&(step, PortTag { port, tag })],
            _ => self.problem.tag_at_hand(file, tag),
        }
    }

    fn meet_demands(&mut self, reader: Option<usize>) -> Result<(), Flaw> {
        for (file, tag, demanded) in demands(self.problem, self.draft, reader) {
            match self.cell(file, tag) {
                Cell::Known(found) if found == demanded => {}
                Cell::Known(found) => {
                    let reader = reader.map(|step| self.draft.nodes[step].op);
                    return Err(Flaw::Demand { reader, file, tag, demanded, found });
                }
                unknown => self.doubts.push((reader, unknown)),
            }
        }
        Ok(())
    }

    fn meet_when(&mut self, step: usize) -> Result<(), Flaw> {
        let Node { op, inputs } = &self.draft.nodes[step];
        let Some(reads) = &self.problem.oracle.spec(*op).when else {
            return Ok(());
        };
        let unknown = match read(reads, |at| self.cell(inputs[at.port], at.tag)) {
            Ok(reads) => match self.problem.oracle.when(*op, reads.clone()) {
                Ok(true) => return Ok(()),
                Ok(false) => return Err(Flaw::When(*op, reads)),
                Err(error) => Cell::Failed(error),
            },
            Err(unknown) => unknown,
        };
        self.doubts.push((Some(step), unknown));
        Ok(())
    }

    fn set_outputs(&mut self, step: usize) -> Vec<(PortTag, Val)> {
        let Node { op, inputs } = &self.draft.nodes[step];
        let mut known = Vec::new();
        for at in self.problem.output_tags(*op) {
            let cell =
                self.cells.get(&(step, at)).copied().unwrap_or_else(|| {
                    self.problem.output_tag((step, *op), at, |at| self.cell(inputs[at.port], at.tag))
                });
            self.cells.insert((step, at), cell);
            if let Cell::Known(val) = cell {
                known.push((at, val));
            }
        }
        known
    }
}
