//! Finds the names in the text of one SystemVerilog block, and which of them it assigns.
//!
//! The IR says exactly which blocks use a signal, but its statements have no lines. The text narrows such a block
//! down to its lines. What a macro hides is missed here, and the caller then names the block.

/// A name such as `count` or `bus.valid`.
pub(super) struct Mention<'a> {
    pub name: &'a str,
    pub line: u32,
    pub is_assigned: bool,
}

/// The names in the procedure that `text` starts with, whose first line is `line`.
pub(super) fn in_procedure(text: &str, line: u32) -> Vec<Mention<'_>> {
    let mut tokens = Tokens { rest: text, line }.peekable();
    if !tokens.peek().is_some_and(|(first, _)| first.starts_with("always") || matches!(*first, "initial" | "final")) {
        return Vec::new();
    }
    let mut body = Vec::new();
    let mut depth = 0;
    while let Some((token, line)) = tokens.next() {
        let follows_wait = matches!(body.last(), Some(("wait" | "disable", _)));
        body.push((token, line));
        let closes = matches!(token, "end" | "endcase" | "join" | "join_any" | "join_none");
        match token {
            "(" | "begin" | "case" | "casez" | "casex" | "randcase" => depth += 1,
            "fork" if !follows_wait => depth += 1,
            _ if closes || token == ")" => depth -= 1,
            _ => {}
        }
        if depth <= 0 && (closes || token == ";") && tokens.peek().is_none_or(|(next, _)| *next != "else") {
            break;
        }
    }
    mentions(body)
}

/// The names in the function or task in whose header `text` starts.
pub(super) fn in_routine(text: &str, line: u32) -> Vec<Mention<'_>> {
    let tokens = Tokens { rest: text, line }.take_while(|(token, _)| !matches!(*token, "endfunction" | "endtask"));
    mentions(tokens.skip_while(|(token, _)| *token != ";").collect())
}

fn mentions(tokens: Vec<(&str, u32)>) -> Vec<Mention<'_>> {
    let mut found: Vec<Mention<'_>> = Vec::new();
    // The names that an assignment would have on its left, if one came now.
    let mut targets: Vec<usize> = Vec::new();
    let mut brackets = 0;
    let mut is_on_the_right = false;
    for (token, line) in tokens {
        match token {
            "(" | "[" => brackets += 1,
            ")" | "]" => brackets -= 1,
            _ => {}
        }
        if is_name(token) {
            found.push(Mention { name: token, line, is_assigned: false });
        }
        match token {
            _ if brackets > 0 => {}
            ";" => {
                targets.clear();
                is_on_the_right = false;
            }
            _ if is_on_the_right => {}
            ")" | ":" | "begin" | "end" | "endcase" | "else" => targets.clear(),
            "=" | "<=" | "++" | "--" => {
                targets.drain(..).for_each(|target| found[target].is_assigned = true);
                is_on_the_right = true;
            }
            _ if is_name(token) => targets.push(found.len() - 1),
            _ => {}
        }
    }
    found
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// Words and operators with their lines, less comments and strings.
struct Tokens<'a> {
    rest: &'a str,
    line: u32,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (&'a str, u32);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let first = self.rest.chars().next()?;
            let token;
            (token, self.rest) = self.rest.split_at(token_length(self.rest, first));
            self.line += token.matches('\n').count() as u32;
            if !(first.is_whitespace() || first == '"' || token.starts_with("//") || token.starts_with("/*")) {
                return Some((token, self.line));
            }
        }
    }
}

fn token_length(text: &str, first: char) -> usize {
    let through = |end: &str| text[2..].find(end).map_or(text.len(), |at| 2 + at + end.len());
    // A dot and a quote belong to a word, so that `q[0].id` does not mention `id`, nor `8'hff` mention `hff`.
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_$.'`".contains(c);
    match text.get(..2) {
        Some("//") => through("\n"),
        Some("/*") => through("*/"),
        Some("<=" | "==" | "!=" | ">=" | "++" | "--") => 2,
        _ if first == '"' => string_length(text),
        _ if is_in_word(first) => text.find(|c| !is_in_word(c)).unwrap_or(text.len()),
        _ => first.len_utf8(),
    }
}

fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (at, c) in text.char_indices().skip(1) {
        if c == '"' && !is_escaped {
            return at + 1;
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assigned(text: &str) -> Vec<(&str, u32)> {
        let found = in_procedure(text, 1).into_iter();
        found.filter(|it| it.is_assigned).map(|it| (it.name, it.line)).collect()
    }

    #[test]
    fn only_the_left_of_an_assignment_is_assigned() {
        let text = "always @(posedge clk) begin
            if (a <= b) mem[at] <= c <= d; // e = 1;
            $display(\"f = \\\"%d;\", g);
            case (h) i: {j, bus.k} = 8'hff; endcase /* l = 1; */
            m += 1; n++;
        end
        assign o = 1;";
        assert_eq!(assigned(text), [("mem", 2), ("j", 4), ("bus.k", 4), ("m", 5), ("n", 5)]);
    }

    #[test]
    fn a_procedure_without_a_block_ends_after_its_last_else() {
        assert_eq!(assigned("always @* if (a) b = 1;\nelse b = 2;\nassign c = 1;"), [("b", 1), ("b", 2)]);
    }
}
