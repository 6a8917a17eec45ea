//! How long each file took to make, for `--csv`.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use fud3_evaluator::Build;
use fud3_executor::{Action, ActionId, Artifact, Event, Graph};

use crate::export::Names;

#[derive(Default)]
pub(super) struct Durations {
    started: HashMap<ActionId, Instant>,
    /// Each action's place in the order of completion, and its time. Ids are no use as keys,
    /// since each round of late tags brings a new graph.
    ended: HashMap<Action, (usize, Duration)>,
}

impl Durations {
    pub fn event(&mut self, graph: &Graph, event: &Event<'_>) {
        match *event {
            Event::Started { action, .. } => drop(self.started.insert(action, Instant::now())),
            Event::Finished { action, .. } | Event::Cached { action, .. } => {
                let took = self.started.remove(&action).map_or(Duration::ZERO, |start| start.elapsed());
                let place = self.ended.len();
                self.ended.entry(graph[action].clone()).or_insert((place, took));
            }
            _ => {}
        }
    }

    /// A row for each file, in the order in which they were finished. A cached one took no time.
    pub fn csv(&self, build: &Build, names: &Names) -> Result<Vec<u8>> {
        let ended = |artifact: &Artifact| match artifact {
            Artifact::Output(action, _) => self.ended.get(&build.graph[*action]).copied().unwrap_or_default(),
            Artifact::Source(_) | Artifact::Literal { .. } => Default::default(),
        };
        let mut rows: Vec<_> = names.by_artifact(build).into_iter().map(|(file, name)| (ended(&file), name)).collect();
        rows.sort_by_key(|&(ended, _)| ended);

        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(["filename", "duration"])?;
        for ((_, took), name) in rows {
            // A spreadsheet would take such a name for a formula.
            let prefix = if name.text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "./" } else { "" };
            csv.write_record([format!("{prefix}{}", name.text), took.as_millis().to_string()])?;
        }
        Ok(csv.into_inner()?)
    }
}
