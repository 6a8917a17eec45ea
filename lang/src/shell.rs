//! Follows bash's quoting through a command's text, to tell what surrounds each `${}`.

/// What bash is in the middle of reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// Ordinary words, at the top or inside `$( )`.
    Bare,
    /// `'…'`
    Single,
    /// `"…"`
    Double,
    /// `$'…'`
    Escaped,
    /// `$(( ))`, `(( ))` or `$[ ]`, where bash evaluates what it is given.
    Arithmetic,
    /// The delimiter or the body of a here-document.
    HereDocument,
    /// The shell's own backticks, whose text is read twice.
    Backticks,
    /// From `#` to the end of the line.
    Comment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Open {
    Quote(Quoting),
    /// `(` or `$(`, with the number of unfinished `case`s in it, whose patterns end in `)`.
    Subshell(u32),
    /// `((` or `$[`: the closing bracket, and how many are still due.
    Arithmetic(char, u32),
}

/// Reads a command piece by piece: [`text`](Scanner::text) for what is written, and
/// [`argument`](Scanner::argument) for each value between.
#[derive(Clone, Debug, Default)]
pub struct Scanner {
    open: Vec<Open>,
    in_word: bool,
    /// The delimiters of here-documents that start at the next line, and whether each was `<<-`.
    documents: Vec<(String, bool)>,
}

impl Scanner {
    /// Passes over an interpolated value, and returns the quoting around it.
    pub fn argument(&mut self) -> Quoting {
        self.in_word = true;
        self.quoting()
    }

    pub fn quoting(&self) -> Quoting {
        // Quotes inside arithmetic do not stop bash from evaluating their contents.
        let mut here = self.open.iter().rev().take_while(|open| !matches!(open, Open::Subshell(_)));
        match self.open.last() {
            _ if here.any(|open| matches!(open, Open::Arithmetic(..))) => Quoting::Arithmetic,
            Some(Open::Quote(quoting)) => *quoting,
            _ => Quoting::Bare,
        }
    }

    /// Passes over literal text.
    pub fn text(&mut self, mut text: &str) {
        while let Some(first) = text.chars().next() {
            let length = match self.open.last() {
                Some(&Open::Quote(quoting)) => self.quoted(quoting, first, text),
                Some(&Open::Arithmetic(close, depth)) => self.arithmetic(close, depth, first, text),
                _ => self.bare(first, text),
            };
            text = &text[text.ceil_char_boundary(length)..];
        }
    }

    fn enter(&mut self, open: Open, length: usize) -> usize {
        self.open.push(open);
        self.in_word = !matches!(open, Open::Subshell(_));
        length
    }

    fn leave(&mut self, length: usize) -> usize {
        self.open.pop();
        self.in_word = true;
        length
    }

    /// What is special both inside and outside double quotes.
    fn expansion(&mut self, text: &str) -> usize {
        match text.as_bytes() {
            [b'\\', ..] | [b'$', b'$', ..] => 2,
            [b'$', b'(', b'(', ..] => self.enter(Open::Arithmetic(')', 2), 3),
            [b'$', b'[', ..] => self.enter(Open::Arithmetic(']', 1), 2),
            [b'$', b'(', ..] => self.enter(Open::Subshell(0), 2),
            [b'`', ..] => self.enter(Open::Quote(Quoting::Backticks), 1),
            _ => 1,
        }
    }

    fn quoted(&mut self, quoting: Quoting, first: char, text: &str) -> usize {
        match (quoting, first) {
            (Quoting::Single | Quoting::Escaped, '\'') | (Quoting::Double, '"') | (Quoting::Backticks, '`') => {
                self.leave(1)
            }
            (Quoting::Escaped | Quoting::Backticks, '\\') => 2,
            (Quoting::Double, _) => self.expansion(text),
            (Quoting::Comment, '\n') => self.leave(0),
            (Quoting::HereDocument, _) => self.document_line(text),
            _ => 1,
        }
    }

    fn arithmetic(&mut self, close: char, depth: u32, first: char, text: &str) -> usize {
        let depth = match (close, first) {
            (')', '(') | (']', '[') => depth + 1,
            _ if first == close => depth - 1,
            _ => return self.expansion(text),
        };
        self.leave(1);
        if depth > 0 {
            self.open.push(Open::Arithmetic(close, depth));
        }
        1
    }

    fn bare(&mut self, first: char, text: &str) -> usize {
        let starts_word = !std::mem::replace(&mut self.in_word, !ends_word(first));
        match first {
            '\'' => self.enter(Open::Quote(Quoting::Single), 1),
            '"' => self.enter(Open::Quote(Quoting::Double), 1),
            '$' if text.starts_with("$'") => self.enter(Open::Quote(Quoting::Escaped), 2),
            '#' if starts_word => self.enter(Open::Quote(Quoting::Comment), 1),
            '(' if text.starts_with("((") => self.enter(Open::Arithmetic(')', 2), 2),
            '(' => self.enter(Open::Subshell(0), 1),
            ')' if self.open.last() == Some(&Open::Subshell(0)) => self.leave(1),
            '<' if text.starts_with("<<<") => 3,
            '<' if text.starts_with("<<") => self.document_start(text),
            '\n' if !self.documents.is_empty() => self.enter(Open::Quote(Quoting::HereDocument), 1),
            'c' | 'e' if starts_word => self.keyword(text),
            _ => self.expansion(text),
        }
    }

    fn keyword(&mut self, text: &str) -> usize {
        if let Some(Open::Subshell(cases)) = self.open.last_mut() {
            let mut words = text.split(ends_word).filter(|word| !word.is_empty());
            match words.next() {
                // The subject may be a `${}`, which ends this piece of text.
                Some("case") if matches!(words.nth(1), Some("in") | None) => *cases += 1,
                Some("esac") => *cases = cases.saturating_sub(1),
                _ => {}
            }
        }
        1
    }

    fn document_start(&mut self, text: &str) -> usize {
        let strips_tabs = text.starts_with("<<-");
        let rest = text[2 + usize::from(strips_tabs)..].trim_start_matches([' ', '\t']);
        let length = match rest.chars().next() {
            Some(quote @ ('\'' | '"')) => rest[1..].find(quote).map(|end| end + 2),
            _ => rest.find(ends_word),
        };
        let word = &rest[..length.unwrap_or(rest.len())];
        self.documents.push((word.replace(['\'', '"', '\\'], ""), strips_tabs));
        if length.is_none() {
            self.open.push(Open::Quote(Quoting::HereDocument));
        }
        text.len() - rest.len() + word.len()
    }

    fn document_line(&mut self, text: &str) -> usize {
        let line = text.split('\n').next().unwrap_or_default();
        let ends = self.documents.first().is_some_and(|(delimiter, strips_tabs)| {
            delimiter == if *strips_tabs { line.trim_start_matches('\t') } else { line }
        });
        if ends && line.len() < text.len() {
            self.documents.remove(0);
        }
        if self.documents.is_empty() {
            self.open.pop();
            self.in_word = false;
        }
        line.len() + 1
    }
}

fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}
