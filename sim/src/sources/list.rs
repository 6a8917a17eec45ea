//! Cuts a file list into words: comments, quotes and environment variables.

pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(super) struct Word {
    pub text: String,
    pub line: usize,
}

/// The words of a list, or a line and what is wrong with it.
///
/// Icarus takes a whole line as a file's name, so a line that `is_file` is one word, spaces and all.
pub(super) fn words(
    text: &str,
    variables: Variables<'_>,
    is_file: &dyn Fn(&str) -> bool,
) -> Result<Vec<Word>, (usize, String)> {
    let mut words = Vec::new();
    let mut comment_from = None;
    for (line, mut rest) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        if rest.contains('\0') {
            return Err((line, "this is not text; a file in UTF-16 needs a byte-order mark".into()));
        }
        let first = words.len();
        loop {
            if comment_from.is_some() {
                let Some((_, after)) = rest.split_once("*/") else { break };
                rest = after;
                comment_from = None;
            }
            rest = rest.trim_start();
            if let Some(after) = rest.strip_prefix("/*") {
                rest = after;
                comment_from = Some(line);
            } else if rest.trim_end() == "\\" || rest.is_empty() || rest.starts_with("//") || rest.starts_with('#') {
                break;
            } else {
                words.push(Word { text: word(&mut rest, variables).map_err(|problem| (line, problem))?, line });
            }
        }
        if words.len() > first + 1 && !words[first].text.starts_with(['-', '+']) {
            let text = words[first..].iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
            if is_file(&text) {
                words.splice(first.., [Word { text, line }]);
            }
        }
    }
    comment_from.map_or(Ok(words), |line| Err((line, "this comment is never closed".into())))
}

/// Takes one word. Double quotes right after `=` make a string for the design, and so they stay.
fn word(rest: &mut &str, variables: Variables<'_>) -> Result<String, String> {
    let mut word = String::new();
    let mut quote: Option<(char, bool)> = None;
    while let Some(c) = rest.chars().next().filter(|c| quote.is_some() || !c.is_whitespace()) {
        *rest = &rest[c.len_utf8()..];
        match (c, quote) {
            ('\\', _) if rest.starts_with([' ', '"', '\'', '$']) => {
                word.push_str(&rest[..1]);
                *rest = &rest[1..];
            }
            ('$', None | Some(('"', false))) => word += &variable(rest, variables)?,
            (_, Some((close, kept))) if c == close => {
                if kept {
                    word.push(c);
                }
                quote = None;
            }
            // Any other apostrophe is that of a number, such as 8'hff.
            ('\'', None) if word.is_empty() || rest.starts_with('"') => quote = Some((c, false)),
            ('"', None) => {
                let kept = word.ends_with('=');
                if kept {
                    word.push(c);
                }
                quote = Some((c, kept));
            }
            _ => word.push(c),
        }
    }
    if quote.is_some() { Err("this quote is never closed".into()) } else { Ok(word) }
}

/// Takes the `NAME`, `{NAME}` or `(NAME)` after a dollar sign, and returns its value.
fn variable(rest: &mut &str, variables: Variables<'_>) -> Result<String, String> {
    let enclosed = |open, close| rest.strip_prefix(open)?.split_once(close);
    let bare = || rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()));
    let (name, after) = enclosed('{', '}').or_else(|| enclosed('(', ')')).unwrap_or_else(bare);
    if name.is_empty() {
        return Ok("$".into());
    }
    *rest = after;
    variables(name).ok_or_else(|| format!("the variable `{name}` is not set; write `\\$` for a plain dollar sign"))
}
