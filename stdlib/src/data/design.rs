//! The memories that a design loads, found in its Verilog and noted at the end of its simulator.
//!
//! A design loads `m` with `$readmemh({DATA, "/m.dat"}, ARRAY)`. The shape is known where ARRAY
//! is in an instance of a Calyx memory, or is declared with plain numbers. This reads the text
//! rather than elaborating it, so it works for designs that only another simulator accepts.

use std::path::{Component, Path};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Starts the last line of a simulator. Executables and `vvp` scripts both ignore such a line.
const MARK: &[u8] = b"\n# fud3 memories ";
const VERSION: &str = "1";

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Design {
    pub memories: Vec<Memory>,
    /// Whether the design is sure to load no others.
    pub complete: bool,
    /// Where the design opens files of its own: each of its strings that could be a path in the project.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Memory {
    pub name: String,
    pub shape: Option<Shape>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Shape {
    pub width: u32,
    pub sizes: Vec<usize>,
}

impl Design {
    pub fn scan(verilog: &str) -> Design {
        let mut design = Design { complete: !verilog.contains("`include"), ..Design::default() };
        let mut opens_files = verilog.contains("$fopen");
        let modules = verilog.split("\nendmodule").filter(|module| module.contains("$readmem"));
        for tokens in modules.map(tokens) {
            for at in (0..tokens.len()).filter(|&at| tokens[at].starts_with("$readmem")) {
                match loaded(&tokens[at..]) {
                    Some((name, _)) if design.find(name).is_some() => {}
                    Some((name, array)) => {
                        design.memories.push(Memory { name: name.into(), shape: shape(&tokens, array) })
                    }
                    // A fixed file name, such as a ROM's, is not in the data folder.
                    None => {
                        design.complete &= tokens.get(at + 2).is_some_and(|file| file.starts_with('"'));
                        opens_files = true;
                    }
                }
            }
        }
        if opens_files {
            design.files = tokens(verilog).into_iter().filter_map(relative_path).unique().map(str::to_owned).collect();
        }
        design
    }

    pub fn find(&self, name: &str) -> Option<&Memory> {
        self.memories.iter().find(|memory| memory.name == name)
    }

    /// The line to append to a simulator.
    pub fn note(&self) -> Result<Vec<u8>> {
        Ok([MARK, format!("{VERSION} {}\n", serde_json::to_string(self)?).as_bytes()].concat())
    }

    /// Reads the note back. Of a simulator without one, nothing is known.
    pub fn of_simulator(bytes: &[u8]) -> Result<Design> {
        let body = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        let last = body.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
        let Some(note) = body[last..].strip_prefix(MARK) else {
            return Ok(Design::default());
        };
        match String::from_utf8_lossy(note).split_once(' ') {
            Some((VERSION, json)) => serde_json::from_str(json).context("its list of memories is damaged"),
            _ => bail!("it was built by a newer fud3"),
        }
    }
}

/// The text of a string such as `"roms/sine.hex"`.
fn relative_path(token: &str) -> Option<&str> {
    let text = token.strip_prefix('"')?.strip_suffix('"')?;
    let is_inside = Path::new(text).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    (is_inside && Path::new(text).extension().is_some() && !text.contains(['%', '\\', '`'])).then_some(text)
}

/// The memory's name, and the first name in the path of its array.
fn loaded<'a>(call: &[&'a str]) -> Option<(&'a str, &'a str)> {
    let ["$readmemh", "(", "{", _, ",", file, "}", ",", array, ..] = call else {
        return None;
    };
    Some((file.strip_prefix("\"/")?.strip_suffix(".dat\"")?, array))
}

fn shape(tokens: &[&str], name: &str) -> Option<Shape> {
    let mut mentions = (1..tokens.len() - 1).filter(|&at| tokens[at] == name);
    let shape = mentions.find_map(|at| match (tokens[at - 1], tokens[at + 1]) {
        (")", "(") => instance_shape(&tokens[..at]),
        ("]", "[") => array_shape(&tokens[..at], &tokens[at + 1..]),
        _ => None,
    });
    shape.filter(|shape| shape.width > 0 && !shape.sizes.is_empty() && !shape.sizes.contains(&0))
}

/// From the tokens up to an instance's name: `comb_mem_d1 #(.WIDTH(8), .SIZE(2), ...)`.
fn instance_shape(before: &[&str]) -> Option<Shape> {
    let start = before.iter().rposition(|&token| token == "#" || token == ";")?;
    let parameter = |name: &str| {
        let binding = before[start..].windows(5).find(|w| w[..3] == [".", name, "("] && w[4] == ")")?;
        number(binding[3])
    };
    let sizes = match parameter("SIZE") {
        Some(size) => vec![size],
        None => (0..).map_while(|axis| parameter(&format!("D{axis}_SIZE"))).collect(),
    };
    if !before[start.checked_sub(1)?].contains("mem_d") {
        return None;
    }
    Some(Shape { width: parameter("WIDTH")?.try_into().ok()?, sizes })
}

/// From the tokens on each side of the name in `logic [7:0] m [0:3][2];`.
fn array_shape(before: &[&str], mut after: &[&str]) -> Option<Shape> {
    let span = |from, to| number(from)?.abs_diff(number(to)?).checked_add(1);
    let [.., "logic" | "reg" | "bit" | "signed", "[", high, ":", low, "]"] = before else {
        return None;
    };
    let mut sizes = Vec::new();
    loop {
        let size;
        (size, after) = match after {
            ["[", from, ":", to, "]", rest @ ..] => (span(from, to)?, rest),
            ["[", size, "]", rest @ ..] => (number(size)?, rest),
            [";" | ",", ..] => return Some(Shape { width: span(high, low)?.try_into().ok()?, sizes }),
            _ => return None,
        };
        sizes.push(size);
    }
}

fn number(token: &str) -> Option<usize> {
    token.rsplit("'d").next()?.parse().ok()
}

/// Words, strings and single signs, without the comments.
fn tokens(mut rest: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$'".contains(byte);
    let mut tokens = Vec::new();
    while let bytes @ [first, ..] = rest.trim_ascii_start().as_bytes() {
        rest = rest.trim_ascii_start();
        let through = |skip: usize, end: &str| rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len());
        let length = match bytes {
            [b'/', b'/', ..] => through(2, "\n"),
            [b'/', b'*', ..] => through(2, "*/"),
            [b'"', ..] => through(1, "\""),
            [b'\\', ..] => through(1, " "),
            _ if is_word(first) => bytes.iter().take_while(|byte| is_word(byte)).count(),
            _ => rest.ceil_char_boundary(1),
        };
        if *first != b'/' || length == 1 {
            tokens.push(&rest[..length]);
        }
        rest = &rest[length..];
    }
    tokens
}
