//! Today's Calyx syntax, rewritten for the older parser with every line kept in its place.

use std::fmt::Write;
use std::ops::Range;

/// Stands for `ref` at the start of a cell's name, where the parser would see the keyword.
pub(super) const REF_IN_NAME: &str = "_'_";

/// A mistake, and the byte at which it starts.
pub(super) type Mistake = (usize, String);

struct Tokens<'a> {
    text: &'a str,
    spans: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    /// Words, strings and single signs, up to the closing tables of metadata.
    fn of(text: &'a str) -> Self {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_'-.".contains(byte);
        let (mut spans, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let rest = &text[at..];
            let through =
                |skip: usize, end: &str| rest[skip..].find(end).map_or(rest.len(), |found| skip + found + end.len());
            let (length, kept) = match rest.as_bytes() {
                [b'/', b'/', ..] => (through(2, "\n"), false),
                [b'/', b'*', ..] => (through(2, "*/"), false),
                [b'#', b'{', ..] => (through(2, "}#"), true),
                [b'"', ..] => (through(1, "\""), true),
                bytes @ [first, ..] if is_word(first) => (bytes.iter().take_while(|byte| is_word(byte)).count(), true),
                bytes => (rest.ceil_char_boundary(1), !bytes[0].is_ascii_whitespace()),
            };
            if kept {
                spans.push(at..at + length);
            }
            at += length;
        }
        Tokens { text, spans }
    }

    fn get(&self, index: usize) -> &'a str {
        self.spans.get(index).map_or("", |span| &self.text[span.clone()])
    }

    /// The index of the `}` that closes a set of numbers such as `{1, 2}`.
    fn number_set(&self, open: usize) -> Option<usize> {
        let inside = |token: &str| token == "," || token.parse::<u64>().is_ok();
        let close = (open + 1..).find(|&index| !inside(self.get(index)))?;
        (self.get(open) == "{" && self.get(close) == "}").then_some(close)
    }

    /// The tokens of a set-valued attribute such as `@pos{1}` or `"pos"={1},`, or a source table.
    fn source_position(&self, at: usize) -> Option<(usize, usize)> {
        match self.get(at) {
            "@" => Some((at, self.number_set(at + 2)?)),
            word if word.starts_with('"') && self.get(at + 1) == "=" => {
                let close = self.number_set(at + 2)?;
                Some(match (self.get(at.wrapping_sub(1)), self.get(close + 1)) {
                    ("<", ">") => (at - 1, close + 1),
                    (_, ",") => (at, close + 1),
                    _ => (at, close),
                })
            }
            word if word.eq_ignore_ascii_case("sourceinfo") => {
                self.get(at + 1).starts_with("#{").then_some((at, at + 1))
            }
            _ => None,
        }
    }

    /// The width and the index of the value, in `= std_float_const(0, 32, 1.5)`.
    fn float_constant(&self, at: usize) -> Option<(&'a str, usize)> {
        let is_cell = self.get(at) == "std_float_const" && self.get(at + 1) == "(";
        (is_cell && self.get(at + 7) == ")").then(|| (self.get(at + 4), at + 6))
    }

    /// Whether this is the name in `reference = std_reg(8)`.
    fn is_cell_named_like_ref(&self, at: usize) -> bool {
        self.get(at).starts_with("ref")
            && self.get(at.wrapping_sub(1)) != "ref"
            && self.get(at + 1) == "="
            && self.get(at + 3) == "("
    }
}

/// Applies replacements, which are in order and do not overlap.
fn splice(text: &str, edits: Vec<(Range<usize>, String)>) -> String {
    let mut spliced = String::with_capacity(text.len() + 1);
    let mut from = 0;
    for (span, replacement) in edits {
        spliced += &text[from..span.start];
        spliced += &replacement;
        from = span.end;
    }
    spliced + &text[from..]
}

/// Blanks source positions, and turns the values of float constants into their bits.
pub(super) fn for_parser(text: &str) -> Result<String, Mistake> {
    let tokens = Tokens::of(text);
    let mut edits = Vec::new();
    let mut at = 0;
    while let Some(span) = tokens.spans.get(at) {
        if let Some((first, last)) = tokens.source_position(at) {
            let span = tokens.spans[first].start..tokens.spans[last].end;
            let blank = text[span.clone()].replace(|c| c != '\n', " ");
            edits.push((span, blank));
            at = last;
        } else if let Some((width, value)) = tokens.float_constant(at) {
            let bits = float_bits(tokens.get(at + 2), width, tokens.get(value));
            let bits = bits.map_err(|message| (span.start, message))?;
            edits.push((tokens.spans[value].clone(), bits.to_string()));
            at = value;
        } else if tokens.is_cell_named_like_ref(at) {
            edits.push((span.start..span.start + 3, REF_IN_NAME.to_owned()));
        } else if tokens.get(at) == "fsm" && tokens.get(at + 2) == "{" && tokens.get(at + 4) == ":" {
            let message = format!("`fsm` blocks are not supported\n{}", super::NEWER_COMPILER);
            return Err((span.start, message));
        }
        at += 1;
    }
    // The parser wants a newline after a comment on the last line.
    Ok(splice(text, edits) + "\n")
}

fn float_bits(representation: &str, width: &str, value: &str) -> Result<u64, String> {
    let bits = match (representation, width) {
        ("0", "32") => value.parse().ok().filter(|x: &f32| x.is_finite()).map(|x| x.to_bits().into()),
        ("0", "64") => value.parse().ok().filter(|x: &f64| x.is_finite()).map(f64::to_bits),
        _ => return Err("std_float_const takes the representation 0, and 32 or 64 bits".into()),
    };
    bits.ok_or_else(|| format!("`{value}` is not a {width}-bit floating-point number"))
}

/// Renames each file that an `import` or an `extern` names. `rename` also learns if it is an import.
pub(super) fn rename_files<E>(
    text: &str,
    mut rename: impl FnMut(&str, bool) -> Result<String, E>,
) -> Result<String, E> {
    let tokens = Tokens::of(text);
    let mut edits = Vec::new();
    for at in 1..tokens.spans.len() {
        if let (keyword @ ("import" | "extern"), Some(quoted)) = (tokens.get(at - 1), tokens.get(at).strip_prefix('"'))
        {
            let name = rename(quoted.trim_end_matches('"'), keyword == "import")?;
            edits.push((tokens.spans[at].clone(), format!("\"{name}\"")));
        }
    }
    Ok(splice(text, edits))
}

/// Writes the float constants of a printed program in decimal again.
pub(super) fn from_printer(text: &str) -> String {
    let tokens = Tokens::of(text);
    let edits = (0..tokens.spans.len()).filter_map(|at| {
        let (width, value) = tokens.float_constant(at)?;
        let bits: u64 = tokens.get(value).parse().ok()?;
        let mut decimal = String::new();
        match width {
            "32" => write!(decimal, "{}", f32::from_bits(bits as u32)).ok()?,
            _ => write!(decimal, "{}", f64::from_bits(bits)).ok()?,
        }
        Some((tokens.spans[value].clone(), decimal))
    });
    splice(text, edits.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_blanked_in_place() {
        let text = r#"group g<"pos"={1, 2}> h<"a"=1, "pos"={3}> @pos{4} @bound(2) x; // @pos{5}
sourceinfo #{ FILES
 0: it's "odd
}#"#;
        let blanked = for_parser(text).unwrap();
        assert_eq!(blanked.len(), text.len() + 1);
        assert_eq!(blanked.lines().count(), text.lines().count());
        let words: Vec<_> = blanked.split_whitespace().collect();
        assert_eq!(words.join(" "), r#"group g h<"a"=1, > @bound(2) x; // @pos{5}"#);
    }

    #[test]
    fn float_constants_make_a_round_trip() {
        let text = "a = std_float_const(0, 32, -0.1); b = std_float_const(0, 64, 2);";
        let parsed = for_parser(text).unwrap();
        assert!(parsed.contains(&format!("32, {})", 0xbdcc_cccd_u32)), "{parsed}");
        assert_eq!(from_printer(&parsed).trim_end(), text);
    }
}
