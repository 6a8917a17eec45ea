//! `--junit`: the verdicts in the XML that CI services read.

use std::fmt::Write;
use std::time::Duration;

use indexmap::IndexMap;

use super::{Case, Verdict, summary};

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
/// Of a failure's text, in bytes. The log under `out/failed` has it all.
const LONGEST: usize = 16 << 10;

/// Each test is a suite.
pub(super) fn of_cases(cases: &[Case], time: Duration) -> String {
    let mut suites: IndexMap<_, Vec<_>> = IndexMap::new();
    cases.iter().for_each(|case| suites.entry(summary::test_of(case)).or_default().push(case));
    let all: Vec<_> = cases.iter().collect();
    let mut xml = format!("{DECLARATION}<testsuites name=\"fud3\" {}>\n", totals(&all, time));
    for (name, cases) in suites {
        let time = cases.iter().map(|case| case.time).sum();
        let _ = writeln!(xml, "  <testsuite name=\"{}\" {}>", escape(name), totals(&cases, time));
        xml.extend(cases.iter().map(|case| element(case, name)));
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

/// The report of a run that ended before it had any case.
pub(super) fn of_error(error: &str) -> String {
    let totals = "tests=\"1\" failures=\"0\" errors=\"1\"";
    format!(
        "{DECLARATION}<testsuites name=\"fud3\" {totals}>\n  <testsuite name=\"fud3\" {totals}>\n    \
         <testcase name=\"fud3 test\" classname=\"fud3\">\n{}    </testcase>\n  </testsuite>\n</testsuites>\n",
        problem("error", error)
    )
}

fn totals(cases: &[&Case], time: Duration) -> String {
    let failures = cases.iter().filter(|case| case.has_failed()).count();
    let skipped = cases.iter().filter(|case| matches!(case.verdict, Verdict::NotRun)).count();
    let seconds = time.as_secs_f64();
    format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\" time=\"{seconds:.3}\"",
        cases.len()
    )
}

fn element(case: &Case, suite: &str) -> String {
    let mut inner = String::new();
    if !case.options.is_empty() {
        inner += "      <properties>\n";
        for (name, value) in &case.options {
            let _ = writeln!(inner, "        <property name=\"{}\" value=\"{}\"/>", escape(name), escape(value));
        }
        inner += "      </properties>\n";
    }
    inner.extend(case.failure().map(|text| problem("failure", &text)));
    if matches!(case.verdict, Verdict::NotRun) {
        inner += "      <skipped message=\"the run ended before this case did\"/>\n";
    }
    let start = format!(
        "    <testcase name=\"{}\" classname=\"{}\" time=\"{:.3}\"",
        escape(&case.name),
        escape(suite),
        case.time.as_secs_f64()
    );
    if inner.is_empty() { format!("{start}/>\n") } else { format!("{start}>\n{inner}    </testcase>\n") }
}

fn problem(tag: &str, text: &str) -> String {
    let first = text.lines().next().unwrap_or_default();
    let message = escape(&first[..first.floor_char_boundary(500)]);
    let end = escape(&text[text.floor_char_boundary(text.len().saturating_sub(LONGEST))..]);
    format!("      <{tag} message=\"{message}\">{end}</{tag}>\n")
}

/// XML has no way to hold most control characters, even as references.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\n' | '\t' => escaped.push(letter),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(letter),
        }
    }
    escaped
}
