//! The live display on a terminal: a bar, and a line for each step that is running.

use std::fmt::Write;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use super::{Step, Tally};

/// A build that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(150);

const STEPS_SHOWN: usize = 8;

pub(super) struct Display {
    began: Instant,
    bar: Option<ProgressBar>,
}

impl Display {
    pub fn new() -> Self {
        Self { began: Instant::now(), bar: None }
    }

    pub fn draw(&mut self, tally: &Tally) {
        if self.began.elapsed() < DELAY {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("[{bar:24}] {pos}/{len} {msg}").expect("a valid template");
            ProgressBar::new(0).with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear)
        });
        bar.update(|state| {
            state.set_len(tally.total as u64);
            state.set_pos(tally.done as u64);
        });
        bar.set_message(summary(tally));
    }

    /// Clears the display until it is next drawn.
    pub fn hide(&mut self) {
        self.bar = None;
    }
}

fn summary(tally: &Tally) -> String {
    let Tally { done, cached, failed, running, .. } = tally;
    let mut text = format!("{} running, {} done, {cached} cached", running.len(), done - cached);
    if *failed > 0 {
        let _ = write!(text, ", {failed} failed");
    }
    let mut steps: Vec<_> = running.values().collect();
    steps.sort_by_key(|step| step.since);
    for Step { label, since, progress, .. } in steps.into_iter().take(STEPS_SHOWN) {
        let _ = write!(text, "\n{:>6.1} s  {label}", since.elapsed().as_secs_f64());
        if let Some((count, unit)) = progress {
            let _ = write!(text, ": {} {unit}", HumanCount(*count));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use fud3_executor::{Action, Graph, Rule};

    use super::*;

    #[test]
    fn the_summary_counts_steps_and_shows_how_far_each_has_come() {
        let id = Graph::default().add(Action { rule: Rule::new("run").into(), inputs: Vec::new() });
        let step = Step {
            label: "run (a.sv)".into(),
            since: Instant::now(),
            progress: Some((1_234_567, "cycles")),
            console: false,
        };
        let text = summary(&Tally { total: 9, done: 5, cached: 3, failed: 1, running: [(id, step)].into() });
        assert!(text.starts_with("1 running, 2 done, 3 cached, 1 failed\n"), "{text}");
        assert!(text.ends_with(" s  run (a.sv): 1,234,567 cycles"), "{text}");
    }
}
