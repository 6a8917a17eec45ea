//! After a run: the cycle count and the memories, as the JSON of the state `dat`.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

use super::load::{LAYOUT, Printed, wrong_count};

/// Returns the document, and warnings.
pub(super) fn read_folder(folder: &Path, cycles: u64) -> Result<(String, Vec<String>)> {
    let layout: Vec<Printed> = serde_json::from_slice(&fs::read(folder.join(LAYOUT))?)?;
    let mut json = format!("{{\n  \"cycles\": {cycles},\n  \"memories\": {{");
    let mut warnings = Vec::new();
    for memory in &layout {
        let name = &memory.name;
        let hex = match (fs::read_to_string(folder.join(format!("{name}.out"))), &memory.unconfirmed) {
            (Ok(hex), _) => hex,
            (Err(_), Some(place)) => bail!("{place}: memory `{name}`: the design did not write {name}.out"),
            (Err(_), None) => {
                warnings.push(format!("the design did not write the memory `{name}`"));
                continue;
            }
        };
        json += if json.ends_with('{') { "\n    " } else { ",\n    " };
        json += &serde_json::to_string(name)?;
        json += ": ";
        warnings.extend(print_memory(memory, &hex, &mut json)?);
    }
    json += if json.ends_with('{') { "}\n}\n" } else { "\n  }\n}\n" };
    Ok((json, warnings))
}

/// The words of a file that `$writememh` wrote.
fn words(hex: &str) -> impl Iterator<Item = &str> {
    let lines = hex.lines().filter(|line| !line.starts_with(['/', '@']));
    lines.flat_map(str::split_ascii_whitespace)
}

fn print_memory(memory: &Printed, hex: &str, json: &mut String) -> Result<Option<String>> {
    let Printed { name, format, width, .. } = memory;
    let count = words(hex).count();
    let sizes = memory.sizes.clone().unwrap_or(vec![count]);
    let given = sizes.iter().product();
    if count != given {
        let place = memory.unconfirmed.as_ref().map_or(String::new(), |place| format!("{place}: "));
        bail!("{place}memory `{name}`: {}", wrong_count(given, &[count]));
    }
    let unknown = words(hex).filter(|word| !word.bytes().all(|digit| digit.is_ascii_hexdigit())).count();
    let mut rest = words(hex);
    print_nested(&sizes, 2, json, &mut |json| {
        let word = rest.next().unwrap_or_default();
        let start = json.len();
        if format.print(word, *width, json).is_none() {
            *json += &serde_json::Value::from(word).to_string();
        } else if unknown > 0 && !json.ends_with('"') {
            json.insert(start, '"');
            json.push('"');
        }
    });
    Ok((unknown > 0).then(|| {
        format!("the memory `{name}` has unknown bits in {unknown} of its {count} words, which are shown as hex")
    }))
}

/// Lists with one element a line, indented by two spaces a level.
fn print_nested(sizes: &[usize], depth: usize, json: &mut String, word: &mut impl FnMut(&mut String)) {
    let Some((&size, inner)) = sizes.split_first() else {
        return word(json);
    };
    let indent = "  ".repeat(depth);
    json.push('[');
    for index in 0..size {
        json.extend([if index == 0 { "\n  " } else { ",\n  " }, &indent]);
        print_nested(inner, depth + 1, json, word);
    }
    json.extend(["\n", &indent, "]"]);
}
