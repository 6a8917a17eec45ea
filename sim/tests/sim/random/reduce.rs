//! Shrinks a design while it still shows its fault.

use std::ops::Range;

/// Drops lines and statements and puts operands in place of operators, for as long as `fails` holds.
pub fn reduce(mut text: String, fails: impl Fn(&str) -> bool) -> String {
    loop {
        let before = text.len();
        for edits in [lines, statements, operands] {
            let mut candidates = edits(&text);
            let mut next = 0;
            while let Some((range, replacement)) = candidates.get(next) {
                let mut smaller = text.clone();
                smaller.replace_range(range.clone(), replacement);
                if smaller.len() < text.len() && fails(&smaller) {
                    text = smaller;
                    candidates = edits(&text);
                } else {
                    next += 1;
                }
            }
        }
        if text.len() == before {
            return text;
        }
    }
}

type Edit = (Range<usize>, String);

/// Last first, since a line is used only by those after it. The line that ends the run must stay.
fn lines(text: &str) -> Vec<Edit> {
    let mut end = text.len();
    let edit = |line: &str| {
        end -= line.len();
        (!line.contains("$finish")).then(|| (end..end + line.len(), String::new()))
    };
    text.split_inclusive('\n').rev().filter_map(edit).collect()
}

/// Removes each assignment within a process, or the whole run of text between two semicolons.
fn statements(text: &str) -> Vec<Edit> {
    let ends: Vec<usize> = text.match_indices(';').map(|(at, _)| at).collect();
    let mut edits = Vec::new();
    for (&start, &end) in ends.iter().zip(ends.iter().skip(1)) {
        let between = &text[start + 1..end];
        if between.contains(['\n', '#']) || between.starts_with(" i <") {
            continue;
        }
        edits.push((start..end, String::new()));
        let assignment = between.rfind(" = ").or(between.find(" <= "));
        edits.extend(assignment.and_then(|at| between[..at].rfind(' ')).map(|at| (start + 1 + at..end, String::new())));
    }
    edits
}

/// For each pair of parentheses: a constant, and each name or pair directly within.
fn operands(text: &str) -> Vec<Edit> {
    let mut open: Vec<(usize, Vec<&str>)> = Vec::new();
    let mut edits = Vec::new();
    for (at, byte) in text.bytes().enumerate() {
        if byte == b'(' {
            open.push((at, Vec::new()));
        } else if byte == b')'
            && let Some((start, mut inner)) = open.pop()
        {
            let group = &text[start..=at];
            if let Some((_, siblings)) = open.last_mut() {
                siblings.push(group);
            }
            if text[..start].ends_with('@') || text[..start].ends_with("$display") {
                continue;
            }
            let words = group.split([' ', '(', ')', '{', '}', ',']);
            inner.extend(words.filter(|word| word.starts_with(char::is_alphanumeric)).take(3));
            let wrap = |part: &&str| if part.starts_with('(') { part.to_string() } else { format!("({part})") };
            edits.extend(inner.iter().chain(&["1'b1"]).map(|part| (start..at + 1, wrap(part))));
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits
}
