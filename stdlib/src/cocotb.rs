//! Reads the results of a run of cocotb, so that each of its tests can be a case.

use fud3_executor::{Context, NativeResult, Value};
use quick_xml::events::{BytesStart, Event};

use crate::builtin::Builtin;

pub(crate) const NATIVES: &[Builtin] = &[
    Builtin {
        name: "cocotb-names",
        doc: "Lists the tests in cocotb's results that were not skipped, one to a line.",
        signature: "{ run : Readable; out : File; } -> Command",
        run: names,
    },
    Builtin {
        name: "cocotb-verdict",
        doc: "Writes what one test of a cocotb run printed, and fails if the test did.",
        signature: "{ run : Readable; name : String; out : File; } -> Command",
        run: verdict,
    },
];

/// One test.
#[derive(Debug, PartialEq, Eq)]
pub struct Case {
    /// With its module before it, as in `test_fifo.drains`.
    pub name: String,
    pub failure: Option<String>,
    pub is_skipped: bool,
}

/// Reads JUnit's XML.
pub fn cases(results: &str) -> Result<Vec<Case>, String> {
    let attribute = |tag: &BytesStart, name: &str| {
        let raw = tag.try_get_attribute(name).ok()??.value;
        Some(quick_xml::escape::unescape(&String::from_utf8_lossy(&raw)).ok()?.into_owned())
    };
    let mut reader = quick_xml::Reader::from_str(results);
    let mut cases: Vec<Case> = Vec::new();
    loop {
        let tag = match reader.read_event().map_err(|error| format!("cocotb's results are damaged: {error}"))? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok(cases),
            _ => continue,
        };
        match (tag.name().as_ref(), cases.last_mut()) {
            (b"testcase", _) => {
                let name = ["classname", "name"].map(|part| attribute(&tag, part).unwrap_or_default()).join(".");
                cases.push(Case { name, failure: None, is_skipped: false });
            }
            (b"failure" | b"error", Some(case)) => {
                case.failure =
                    Some(attribute(&tag, "message").or_else(|| attribute(&tag, "error_msg")).unwrap_or_default());
            }
            (b"skipped", Some(case)) => case.is_skipped = true,
            _ => {}
        }
    }
}

fn read_cases(argument: &Value, context: &Context<'_>) -> NativeResult<Vec<Case>> {
    Ok(cases(&context.read_text(&argument.field("run")?.file()?.join("results.xml"))?)?)
}

fn names(argument: &Value, context: &Context<'_>) -> NativeResult {
    let cases = read_cases(argument, context)?.into_iter().filter(|case| !case.is_skipped);
    Ok(context.write(argument.field("out")?.file()?, cases.map(|case| case.name + "\n").collect::<String>())?)
}

fn verdict(argument: &Value, context: &Context<'_>) -> NativeResult {
    let name = argument.field("name")?.string()?;
    let case = read_cases(argument, context)?.into_iter().find(|case| case.name == name);
    let log = context.read_text(&argument.field("run")?.file()?.join("log"))?;
    let printed = part_of(&log, name);
    match case.ok_or_else(|| format!("cocotb has run no test `{name}`"))?.failure {
        None => Ok(context.write(argument.field("out")?.file()?, printed)?),
        Some(message) => {
            context.warn(printed.trim_end());
            Err(format!("{name}: {}", message.lines().next().unwrap_or("it failed")).into())
        }
    }
}

/// From the line that announces a test to that which announces the next, or the summary.
fn part_of(log: &str, name: &str) -> String {
    let start = format!(" running {name} (");
    let is_heading =
        |line: &str| line.contains("cocotb.regression") && (line.contains(" running ") || line.ends_with("***\n"));
    let mut lines = log.split_inclusive('\n').skip_while(|line| !line.contains(&start));
    lines.next().into_iter().chain(lines.take_while(|line| !is_heading(line))).collect()
}
