//! Runs a Calyx design, and draws where its cycles go.

use std::collections::BTreeMap;

use fud3_executor::{Context, NativeResult, Value};
use fud3_sim::Hierarchy;
use inferno::flamegraph;

use super::{designs, harness};
use crate::activity::{Activity, Frame};

/// The parts into which a cycle is cut, to be shared. Every number up to 16 divides it.
const PARTS: u64 = 720_720;

pub(super) fn run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let file = argument.field("sim")?.file()?;
    let design = designs::load(&context.name(file), &context.read(file)?)?;
    let activity = Activity::of(&Hierarchy::of(&design));
    // The harness counts the edges at which its `go` is high.
    let bits = [&activity.probes[..], &["toplevel.go".to_owned()]].concat();
    let progress = |edges| context.progress(edges, "cycles");
    let mut counts = Default::default();
    harness::with_settings(argument, None, context, |settings| {
        counts = design.census(settings, "toplevel.clk", &bits, progress)?;
        Ok(())
    })?;

    let mut profile = Tally::default();
    for (values, cycles) in counts.iter().filter(|(values, _)| values.last() == Some(&true)) {
        let main = activity.frames(values).unwrap_or(Frame { name: "main", children: Vec::new() });
        profile.children.entry(main.name).or_default().add(&main, *cycles, cycles * PARTS);
    }
    if profile.children.is_empty() {
        return Err("the design ran for no cycles, so there is nothing to draw".into());
    }
    let mut lines = Vec::new();
    profile.fold("", &mut lines);

    let mut options = flamegraph::Options::default();
    (options.title, options.count_name, options.deterministic) = ("Cycles".into(), "cycles".into(), true);
    options.subtitle = Some("Parallel work shares each cycle equally. [N]: active in N cycles.".into());
    (options.factor, options.name_type) = (1.0 / PARTS as f64, String::new());
    options.text_truncate_direction = flamegraph::TextTruncateDirection::Right;
    // A chart takes the lines as they are, last first. Sorted, `a0` would come between `a` and `a;b`, and split `a`.
    options.flame_chart = true;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.iter().rev().map(String::as_str), &mut svg)?;
    Ok(context.write(argument.field("out")?.file()?, svg)?)
}

/// A component or a group, as reached by one chain of others.
#[derive(Default)]
struct Tally<'a> {
    /// The cycles in which it was active.
    active: u64,
    /// Its share of those, in parts, with its children's.
    share: u64,
    children: BTreeMap<&'a str, Tally<'a>>,
}

impl<'a> Tally<'a> {
    fn add(&mut self, frame: &Frame<'a>, cycles: u64, mut share: u64) {
        self.active += cycles;
        self.share += share;
        for (child, left) in frame.children.iter().zip((1..=frame.children.len() as u64).rev()) {
            self.children.entry(child.name).or_default().add(child, cycles, share / left);
            share -= share / left;
        }
    }

    /// Adds a line for each chain below it, with what that does not pass on.
    fn fold(&self, chain: &str, lines: &mut Vec<String>) {
        for (name, child) in &self.children {
            let is_shared = child.share != child.active * PARTS;
            let chain =
                format!("{chain}{name}{}", if is_shared { format!(" [{}]", child.active) } else { String::new() });
            let own = child.share - child.children.values().map(|it| it.share).sum::<u64>();
            child.fold(&format!("{chain};"), lines);
            lines.extend((own > 0).then(|| format!("{chain} {own}")));
        }
    }
}
