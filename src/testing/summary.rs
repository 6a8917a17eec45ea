//! What `fud3 test` prints: a line for each verdict, and at the end the failures and the counts.

use std::collections::HashSet;
use std::fmt::Write;
use std::rc::Rc;
use std::time::Duration;

use fud3_executor::quote;
use indexmap::IndexMap;

use super::{Case, Verdict};
use crate::report;

const RULE: &str = "────────────";
/// Further failures get one line each.
const FAILURES_IN_FULL: usize = 10;
/// A long failure shows this many first lines, and twice as many last ones.
const LINES: usize = 10;

const GREEN: &str = "1;32";
const RED: &str = "1;31";
const YELLOW: &str = "1;33";
const FAINT: &str = "2";

fn paint(style: &str, text: &str) -> String {
    if report::color() { format!("\x1b[{style}m{text}\x1b[0m") } else { text.into() }
}

/// A word at the right of the first column.
fn heading(style: &str, word: &str) -> String {
    paint(style, &format!("{word:>12}"))
}

fn seconds(time: Duration) -> String {
    format!("[{:>8.3}s]", time.as_secs_f64())
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The test that a case is part of.
pub(super) fn test_of(case: &Case) -> &str {
    case.name.split('.').next().unwrap_or_default()
}

pub(super) fn opening(cases: &[Case]) -> String {
    let tests: HashSet<_> = cases.iter().map(test_of).collect();
    format!("{} {} of {}", heading(GREEN, "Starting"), counted(cases.len(), "case"), counted(tests.len(), "test"))
}

/// The line of a case, and of `others` that failed for the same reason.
pub(super) fn status(case: &Case, others: usize) -> String {
    let (word, time) = match case.verdict {
        Verdict::Passed { is_cached: true } => (heading(GREEN, "PASS"), "[   cached]".into()),
        Verdict::Passed { .. } => (heading(GREEN, "PASS"), seconds(case.time)),
        _ => (heading(RED, "FAIL"), seconds(case.time)),
    };
    let options: Vec<_> = case.options.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let rest = match others {
        0 if options.is_empty() => String::new(),
        0 => paint(FAINT, &format!(" ({})", options.join(", "))),
        _ => format!(" and {}", counted(others, "other case")),
    };
    format!("{word} {time} {}{rest}", case.name)
}

pub(super) fn slow(step: &str, time: Duration) -> String {
    format!("{} [>{:>7.3}s] {step}", heading(YELLOW, "SLOW"), time.as_secs_f64())
}

/// Groups the failed cases that one step has stopped, as when a design does not compile.
pub(super) fn by_cause<'a>(cases: impl Iterator<Item = &'a Case>) -> Vec<Vec<&'a Case>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for case in cases {
        match &case.verdict {
            Verdict::Failed(cause) => groups.entry(Ok(Rc::as_ptr(cause))).or_default().push(case),
            Verdict::Broken(_) => groups.entry(Err(&case.name)).or_default().push(case),
            Verdict::NotRun | Verdict::Passed { .. } => {}
        }
    }
    groups.into_values().collect()
}

/// `flags` go on the commands that it suggests.
pub(super) fn ending(cases: &[Case], time: Duration, flags: &str) -> String {
    let mut text = String::new();
    let groups = by_cause(cases.iter());
    for (index, group) in groups.iter().enumerate() {
        if index <= FAILURES_IN_FULL {
            let _ = writeln!(text, "{RULE}");
        }
        let _ = writeln!(text, "{}", status(group[0], group.len() - 1));
        if index < FAILURES_IN_FULL {
            text += &details(group[0], flags);
        }
    }
    let count = |test: fn(&Verdict) -> bool| cases.iter().filter(|case| test(&case.verdict)).count();
    let passed = count(|verdict| matches!(verdict, Verdict::Passed { .. }));
    let cached = count(|verdict| matches!(verdict, Verdict::Passed { is_cached: true }));
    let not_run = count(|verdict| matches!(verdict, Verdict::NotRun));
    let failed = cases.len() - passed - not_run;
    let style = if passed == cases.len() { GREEN } else { RED };
    let _ = write!(text, "{RULE}\n{} {} {passed} passed, {failed} failed", heading(style, "Summary"), seconds(time));
    if not_run > 0 {
        let _ = write!(text, ", {not_run} not run");
    }
    if cached > 0 {
        text += &paint(FAINT, &format!(" ({cached} from the cache)"));
    }
    text
}

fn details(case: &Case, flags: &str) -> String {
    let failure = case.failure().unwrap_or_default();
    let mut lines: Vec<_> = failure.trim_end().lines().collect();
    let gap = format!("[{} are left out]", counted(lines.len().saturating_sub(3 * LINES), "line"));
    if lines.len() > 3 * LINES + 1 {
        lines.splice(LINES..lines.len() - 2 * LINES, [gap.as_str()]);
    }
    let mut text: String = lines.iter().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect();
    text += "\n";

    let mut row = |name: &str, value: &str| text += &format!("{} {value}\n", heading(FAINT, name));
    if let Some(log) = &case.log {
        row("log", &log.to_string_lossy());
    }
    if let Some(waveform) = &case.waveform {
        row("waveform", &waveform.to_string_lossy());
    }
    row("rerun", &format!("fud3 test {}{flags}", quote(&case.name)));
    if case.waveform.is_some() {
        row("debug", &format!("fud3 repl {}{flags}", quote(format!(":sim {}", case.name))));
    }
    text
}
