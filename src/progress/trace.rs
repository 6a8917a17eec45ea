//! `--trace`: the steps that ran, in the format that Chrome's and Perfetto's viewers read.

use std::time::Instant;

use fud3_executor::ActionId;
use serde_json::json;

use super::Step;

pub(super) struct Trace {
    began: Instant,
    /// The viewer's rows, and the step that is running in each.
    lanes: Vec<Option<ActionId>>,
    events: Vec<String>,
}

impl Trace {
    pub fn new() -> Self {
        Self { began: Instant::now(), lanes: Vec::new(), events: Vec::new() }
    }

    pub fn begin(&mut self, action: ActionId) {
        match self.lanes.iter_mut().find(|lane| lane.is_none()) {
            Some(lane) => *lane = Some(action),
            None => self.lanes.push(Some(action)),
        }
    }

    pub fn end(&mut self, action: ActionId, step: &Step, outcome: &str) {
        let Some(lane) = self.lanes.iter().position(|lane| *lane == Some(action)) else { return };
        self.lanes[lane] = None;
        self.add(&step.label, step.since, lane + 1, outcome);
    }

    pub fn text(mut self) -> String {
        self.add("build", self.began, 0, "done");
        format!("{{\"traceEvents\":[\n{}\n]}}\n", self.events.join(",\n"))
    }

    fn add(&mut self, name: &str, since: Instant, lane: usize, outcome: &str) {
        let start = (since - self.began).as_micros() as u64;
        let duration = since.elapsed().as_micros() as u64;
        let event = json!({
            "name": name, "ph": "X", "ts": start, "dur": duration, "pid": 1, "tid": lane, "args": { "outcome": outcome },
        });
        self.events.push(event.to_string());
    }
}
