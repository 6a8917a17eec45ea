//! The page of a VCD or FST file.
//!
//! `wellen` reads both, but it trusts them: on a damaged one it may panic, hang, or skip changes.
//! So each format has a check of its own first.

mod fst;
mod notes;
mod pack;
mod vcd;

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context as _, Result, anyhow, ensure};
use fud3_executor::{Context, NativeResult, Value};
use wellen::simple::Waveform;
use wellen::{LoadOptions, WellenError};

use self::notes::Notes;
use super::{COMMON, Page, VIEWER, assets};
use crate::{panics, text};

const MAX_FILE: u64 = 4 << 30;
const MAX_WIDTH: u32 = 1 << 20;
const MAX_DEPTH: usize = 1000;
/// The bytes of all values, as the browser holds them.
const MAX_VALUES: usize = 1 << 30;
/// A browser's longest string is a little longer.
const MAX_PAGE: usize = 500 << 20;

const TOO_LARGE: &str = "the waveform is too large for a page; record fewer signals or a shorter time";

pub(super) fn run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let source = argument.field("src")?.file()?;
    let name = context.name(source);
    let path = context.input_path(source)?;
    if path.metadata()?.len() > MAX_FILE {
        return Err(format!("{name}: {TOO_LARGE}").into());
    }
    let page = page(&name, std::fs::read(path)?).map_err(|error| format!("{error:#}"))?;
    Ok(context.write(argument.field("out")?.file()?, page)?)
}

fn page(name: &str, bytes: Vec<u8>) -> Result<String> {
    let (mut waveform, notes) = if fst::is_fst(&bytes) { read_fst(name, bytes) } else { read_vcd(name, bytes) }?;
    let packed =
        panics::caught(|| pack::pack(&mut waveform, notes)).unwrap_or_else(|| Err(anyhow!("its changes are damaged")));
    let (index, changes) = packed.context(name.to_owned())?;
    let title = Path::new(name).file_name().map_or(name.into(), |name| name.to_string_lossy());
    let own = assets!["wave/parts.js", "wave/load.js", "wave/address.js", "wave/main.js"];
    let page = Page::new(&title, &[COMMON, VIEWER, own]).json("index", &index).bytes("changes", &changes).finish();
    ensure!(page.len() <= MAX_PAGE, "{name}: {TOO_LARGE}");
    Ok(page)
}

fn read_fst(name: &str, bytes: Vec<u8>) -> Result<(Waveform, Notes)> {
    fst::check(&bytes).context(name.to_owned())?;
    let notes = panics::caught(|| fst::notes(&bytes)).flatten().unwrap_or_default();
    let waveform = read(bytes).map_err(|problem| anyhow!("{name}: the FST file is damaged{problem}"))?;
    Ok((waveform, notes))
}

fn read_vcd(name: &str, bytes: Vec<u8>) -> Result<(Waveform, Notes)> {
    let mut text = fud3_executor::decode_text(bytes);
    let line = |text: &str, offset| text::line_and_column(text, offset).0;
    let (body, notes) = vcd::check(&text).map_err(|(at, problem)| anyhow!("{name}:{}: {problem}", line(&text, at)))?;
    // Reading the declarations alone leaves the cursor at the one that is refused.
    let mut cursor = Cursor::new(text.as_bytes());
    if let Err(problem) = attempt(|| wellen::viewers::read_header(&mut cursor, &LoadOptions::default()).map(drop)) {
        let line = line(&text, cursor.position() as usize);
        return Err(anyhow!("{name}:{line}: cannot read this declaration{problem}"));
    }
    // `wellen` skips the rest of the line on which the declarations end.
    text.insert(body, '\n');
    let waveform = read(text.into_bytes()).map_err(|problem| anyhow!("{name}: cannot read its changes{problem}"))?;
    Ok((waveform, notes))
}

fn read(bytes: Vec<u8>) -> Result<Waveform, String> {
    attempt(|| wellen::simple::read_from_reader(Cursor::new(bytes)))
}

/// The error is what can be added to a message: a colon and a reason, or nothing.
fn attempt<T>(work: impl FnOnce() -> wellen::Result<T>) -> Result<T, String> {
    match panics::caught(work) {
        Some(Ok(read)) => Ok(read),
        Some(Err(WellenError::FailedToLoad(_, why))) => {
            Err(format!(": {}", text::shorten(why.trim_start_matches("[vcd] "))))
        }
        _ => Err(String::new()),
    }
}
