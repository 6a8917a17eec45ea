//! Turns the chosen draft into a [`Plan`], cut where it depends on a late tag.

use super::check::Valid;
use super::oracle::Setter;
use super::problem::Problem;
use super::tags::Cell;
use super::{Ambiguity, End, Plan, Rules, Step, TagRule};

pub(super) fn finish<R: Rules>(
    problem: &Problem<R>,
    plan: &Valid,
    mut ambiguities: Vec<Ambiguity>,
) -> Result<Plan<R::Value>, R::Error> {
    let draft = &plan.draft;
    let done = problem.done.len();
    let awaited = awaited_steps(plan);
    let waits = !awaited.is_empty();
    let mut kept = if waits { draft.ancestry(awaited) } else { vec![true; draft.nodes.len()] };
    kept[..done].fill(true);
    for &(reader, cell) in &plan.tags.doubts {
        if let Cell::Failed(error) = cell
            && reader.map_or(!waits, |step| kept[step])
        {
            return Err(problem.oracle.error(error));
        }
    }

    let mut positions = vec![None; draft.nodes.len()];
    let mut steps = Vec::new();
    let mut late = Vec::new();
    for (step, node) in draft.among(&kept) {
        let settled = &plan.tags.by_step[step];
        for at in problem.output_tags(node.op) {
            let is_late = matches!(problem.oracle.setter(node.op, at), Setter::Rule(TagRule::Late));
            if is_late && settled.iter().all(|&(known, _)| known != at) {
                late.push((steps.len(), at));
            }
        }
        positions[step] = Some(steps.len());
        steps.push(Step {
            op: node.op,
            inputs: node.inputs.iter().map(|file| file.renumbered(&positions)).collect(),
            tags: problem.oracle.values_of(settled),
        });
    }
    ambiguities.retain(|ambiguity| steps[done..].iter().any(|step| step.op == ambiguity.op));
    Ok(Plan {
        steps,
        end: if waits { End::Waiting(late) } else { End::Wanted(draft.wanted.clone()) },
        input_guesses: Vec::new(),
        wanted_guesses: Vec::new(),
        ambiguities,
    })
}

/// The steps whose late tags are read, and which themselves depend on no late tag.
fn awaited_steps(plan: &Valid) -> Vec<usize> {
    let mut in_doubt = vec![false; plan.draft.nodes.len()];
    let mut awaited = Vec::new();
    for &(reader, cell) in &plan.tags.doubts {
        if let Cell::Awaiting(step) = cell {
            awaited.push(step);
            reader.into_iter().for_each(|reader| in_doubt[reader] = true);
        }
    }
    for (step, node) in plan.draft.nodes.iter().enumerate() {
        in_doubt[step] |= node.parents().any(|parent| in_doubt[parent]);
    }
    awaited.retain(|&step| !in_doubt[step]);
    awaited
}
