//! Finds the first mistake in a VCD file, and where it is. On the way it reads the notes.

use rustc_hash::FxHashMap;

use super::{MAX_DEPTH, MAX_VALUES, MAX_WIDTH, Notes, TOO_LARGE};
use crate::text::shorten;

/// An offset in the text, and what is wrong there.
type Mistake = (usize, String);

#[derive(Clone, Copy)]
enum Kind {
    Bits(u32),
    Real,
    Text,
}

/// Gives the offset at which the changes begin.
pub(super) fn check(text: &str) -> Result<(usize, Notes), Mistake> {
    let mut notes = Notes::default();
    let (kinds, body) = declarations(text, &mut notes)?;
    changes(text, body, &kinds, &mut notes)?;
    Ok((body, notes))
}

fn declarations<'a>(text: &'a str, notes: &mut Notes) -> Result<(FxHashMap<&'a str, Kind>, usize), Mistake> {
    let mut kinds = FxHashMap::default();
    let mut rest = text;
    let mut depth = 0;
    loop {
        rest = rest.trim_ascii_start();
        let at = text.len() - rest.len();
        let fail = |problem: &str| Err((at, problem.to_owned()));
        if !rest.is_empty() && !rest.starts_with('$') {
            let is_first = text[..at].trim_ascii().is_empty();
            return fail(if is_first {
                "this is neither a VCD nor an FST file"
            } else {
                "`$enddefinitions` is missing"
            });
        }
        let Some((command, after)) = rest.split_once("$end").and_then(|split| match split {
            ("", after) if after.starts_with("definitions") => Some(("$enddefinitions", after.split_once("$end")?.1)),
            _ => Some(split),
        }) else {
            return fail("the file ends before `$enddefinitions $end`");
        };
        rest = after;
        match command.split_ascii_whitespace().take(4).collect::<Vec<_>>()[..] {
            ["$enddefinitions"] => return Ok((kinds, text.len() - rest.len())),
            ["$comment", ..] => notes.read(&command["$comment".len()..]),
            ["$timescale", ref words @ ..] if !is_timescale(&words.concat()) => {
                return fail("a timescale is a whole number and a unit from `s` to `zs`");
            }
            ["$scope", ..] if depth == MAX_DEPTH => {
                return fail(&format!("scopes are nested more than {MAX_DEPTH} deep"));
            }
            ["$scope", ..] => depth += 1,
            ["$upscope", ..] if depth == 0 => return fail("there is no scope for this `$upscope` to close"),
            ["$upscope", ..] => depth -= 1,
            ["$var", "real" | "realtime" | "shortreal" | "real_parameter", _, id] => drop(kinds.insert(id, Kind::Real)),
            ["$var", "string", _, id] => drop(kinds.insert(id, Kind::Text)),
            ["$var", _, width, id] => match width.parse() {
                Ok(width @ 0..=MAX_WIDTH) => drop(kinds.insert(id, Kind::Bits(width))),
                _ => return fail(&format!("a width is a number up to {MAX_WIDTH}, not `{}`", shorten(width))),
            },
            _ => {}
        }
    }
}

fn changes(text: &str, body: usize, kinds: &FxHashMap<&str, Kind>, notes: &mut Notes) -> Result<(), Mistake> {
    let mut words = text[body..].split_ascii_whitespace();
    let offset = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    let fail = |word: &str, problem: String| Err((offset(word), problem));
    let mut now = 0;
    let mut size = 0;
    let mut open = None;
    while let Some(word) = words.next() {
        let (value, id) = match word.as_bytes()[0] {
            b'#' => {
                match time(&word[1..]) {
                    Some(time) if time >= now => now = time,
                    Some(_) if word.as_bytes().as_ptr_range().end == text.as_bytes().as_ptr_range().end => {
                        return fail(word, "the file ends in the middle of this time".into());
                    }
                    Some(time) => return fail(word, format!("time goes back from {now} to {time}")),
                    None => return fail(word, format!("`{}` is not a time", shorten(word))),
                }
                // Some writers never close `$dumpvars`.
                open = None;
                continue;
            }
            b'$' => {
                open = match word {
                    "$comment" => match words.find(|word| *word == "$end") {
                        Some(end) => {
                            notes.read(&text[offset(word) + word.len()..offset(end)]);
                            None
                        }
                        None => Some(word),
                    },
                    "$dumpvars" | "$dumpall" | "$dumpon" | "$dumpoff" => Some(word),
                    "$end" => None,
                    _ => return fail(word, format!("`{}` cannot stand among the changes", shorten(word))),
                };
                continue;
            }
            b'b' | b'B' | b'r' | b'R' | b's' | b'S' => (word, words.next().unwrap_or_default()),
            first if is_bit(first) => word.split_at(1),
            _ => return fail(word, format!("`{}` is neither a time nor a change", shorten(word))),
        };
        let kind = match kinds.get(id) {
            Some(&kind) => kind,
            None if id.is_empty() => return fail(word, format!("the value `{}` is for no variable", shorten(value))),
            None => return fail(word, format!("no variable has the code `{}`", shorten(id))),
        };
        if let Err(wanted) = fits(value, kind) {
            return fail(word, format!("the variable with the code `{id}` takes {wanted}, not `{}`", shorten(value)));
        }
        size += if let Kind::Bits(width) = kind { width.div_ceil(8) as usize } else { 8 };
        if size > MAX_VALUES {
            return fail(word, TOO_LARGE.into());
        }
    }
    open.map_or(Ok(()), |word| fail(word, format!("the file ends before the `$end` of this `{word}`")))
}

fn is_timescale(text: &str) -> bool {
    let (factor, unit) = text.split_at(text.find(|digit: char| !digit.is_ascii_digit()).unwrap_or(text.len()));
    let is_unit = ["", "s", "ms", "us", "ns", "ps", "fs", "as", "zs"].contains(&unit);
    is_unit && factor.parse::<std::num::NonZeroU32>().is_ok()
}

/// Some writers give a whole time as `10.0`.
fn time(digits: &str) -> Option<u64> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if fraction.bytes().any(|digit| digit != b'0') {
        return None;
    }
    whole.parse().ok()
}

fn is_bit(letter: u8) -> bool {
    matches!(letter.to_ascii_lowercase(), b'0' | b'1' | b'x' | b'z' | b'u' | b'w' | b'h' | b'l' | b'-')
}

/// The error says what would fit.
fn fits(value: &str, kind: Kind) -> Result<(), String> {
    match kind {
        Kind::Text if value.starts_with(['s', 'S']) => Ok(()),
        Kind::Text => Err("a string".into()),
        Kind::Real if value.strip_prefix(['r', 'R']).is_some_and(|real| real.parse::<f64>().is_ok()) => Ok(()),
        Kind::Real => Err("a real number".into()),
        Kind::Bits(width) => {
            // PyMTL writes `b0b101`, and an event may have any value or none.
            let bits = ["b0b", "b", "B"].iter().find_map(|prefix| value.strip_prefix(prefix)).unwrap_or(value);
            let is_right = (width == 0 || (1..=width as usize).contains(&bits.len())) && bits.bytes().all(is_bit);
            if is_right { Ok(()) } else { Err(format!("{width} bit{}", if width == 1 { "" } else { "s" })) }
        }
    }
}
