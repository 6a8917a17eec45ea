//! Before a run: checks the data against the design, and writes a hex file for each memory.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::design::{Design, Memory, Shape};
use super::file::DataFile;
use super::format::Format;

/// In the data folder, the list of [`Printed`] for the step after the run.
pub(super) const LAYOUT: &str = "layout.json";

const MAX_WORDS: usize = 1 << 28;

/// A memory that the result will show.
#[derive(Serialize, Deserialize)]
pub(super) struct Printed {
    pub name: String,
    pub format: Format,
    /// The memory's own width, or failing that the format's.
    pub width: u32,
    /// The nesting of the result's lists, if it is known.
    pub sizes: Option<Vec<usize>>,
    /// Where the data file gives the memory, if it does and the design could not confirm it.
    pub unconfirmed: Option<String>,
}

/// Fills `folder`, and returns warnings.
pub(super) fn write_folder(design: &Design, data: Option<&DataFile<'_>>, folder: &Path) -> Result<Vec<String>> {
    fs::create_dir_all(folder)?;
    let mut layout = Vec::new();
    let mut warnings = Vec::new();
    if let Some(data) = data {
        for (name, text) in data.members()? {
            let (printed, hex) = given(design, data, name, text, &mut warnings)?;
            fs::write(folder.join(format!("{}.dat", printed.name)), hex)?;
            layout.push(printed);
        }
    }
    let is_given = |memory: &&Memory| layout.iter().any(|printed| printed.name == memory.name);
    let others: Vec<_> = design.memories.iter().filter(|memory| !is_given(memory)).collect();
    for Memory { name, shape } in others {
        check_name(name).map_err(anyhow::Error::msg)?;
        let words = shape.as_ref().map_or(Ok(0), |shape| word_count(name, shape))?;
        fs::write(folder.join(format!("{name}.dat")), "0\n".repeat(words))?;
        let width = shape.as_ref().map_or(64, |shape| shape.width);
        match data {
            Some(data) => warnings.push(format!("{} leaves out the memory `{name}`, which starts as zeros", data.name)),
            None => layout.push(Printed {
                name: name.clone(),
                format: Format::unsigned(width),
                width,
                sizes: shape.as_ref().map(|shape| shape.sizes.clone()),
                unconfirmed: None,
            }),
        }
    }
    layout.sort_by(|a, b| a.name.cmp(&b.name));
    fs::write(folder.join(LAYOUT), serde_json::to_vec(&layout)?)?;
    Ok(warnings)
}

fn given<'a>(
    design: &Design,
    data: &DataFile<'a>,
    name: String,
    text: &'a str,
    warnings: &mut Vec<String>,
) -> Result<(Printed, String)> {
    let memory = design.find(&name);
    if memory.is_none() && design.complete {
        return Err(data.error(text, &name, no_such_memory(design, &name)));
    }
    check_name(&name).map_err(|message| data.error(text, &name, message))?;
    let entry = data.entry(name, text)?;
    warnings.extend(entry.warning.iter().map(|warning| data.error(text, &entry.name, warning).to_string()));

    let shape = memory.and_then(|memory| memory.shape.as_ref());
    let width = shape.map_or(entry.format.width, |shape| shape.width);
    let (hex, sizes) = data.convert(&entry, width)?;
    if let Some(shape) = shape {
        let found = sizes.iter().product();
        let words = word_count(&entry.name, shape)?;
        if found != words {
            return Err(data.error(entry.text, &entry.name, wrong_count(found, &shape.sizes)));
        }
    }
    let unconfirmed = shape.is_none().then(|| data.place(text));
    Ok((Printed { name: entry.name, format: entry.format, width, sizes: Some(sizes), unconfirmed }, hex))
}

pub(super) fn wrong_count(found: usize, sizes: &[usize]) -> String {
    let values = if found == 1 { "value is" } else { "values are" };
    format!("{found} {values} given, and the design's memory holds {}", sizes.iter().join(" by "))
}

fn no_such_memory(design: &Design, name: &str) -> String {
    let mut names: Vec<_> = design.memories.iter().map(|memory| &*memory.name).collect();
    let nearest = fud3_source::nearest(name, names.iter().copied());
    names.sort_by_key(|&other| Some(other) != nearest);
    let more = if names.len() > 12 { ", ..." } else { "" };
    match names.iter().take(12).map(|name| format!("`{name}`")).join(", ") {
        list if list.is_empty() => "the design has no @external memories".into(),
        list => format!("the design has no such @external memory; it has {list}{more}"),
    }
}

/// A memory's name becomes the name of a file.
fn check_name(name: &str) -> Result<(), String> {
    match name.contains(['/', '\\', '\0']) || name.len() > 240 {
        true => Err(format!("{:?} cannot be the name of a memory", crate::text::shorten(name))),
        false => Ok(()),
    }
}

fn word_count(name: &str, shape: &Shape) -> Result<usize> {
    match shape.sizes.iter().try_fold(1usize, |total, &size| total.checked_mul(size)) {
        Some(words @ ..=MAX_WORDS) => Ok(words),
        _ => bail!("the memory `{name}` has more than {MAX_WORDS} words"),
    }
}
