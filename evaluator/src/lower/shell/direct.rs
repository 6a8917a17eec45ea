//! Reads commands that need no shell: words, plain quotes, redirections, and `;` between.

use std::iter::Peekable;

use fud3_executor::{Command, Piece, Redirect, Stream, Word};

use super::Fragment;
use super::programs::belongs_to_bash;

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Char(char),
    Value(&'a Piece),
    Int(i64),
    Space,
}

/// `None` if the text holds anything that only bash can be trusted with.
pub(super) fn commands(fragments: &[Fragment<'_>]) -> Option<Vec<Command>> {
    let tokens = fragments.iter().flat_map(|fragment| {
        let (text, value) = match fragment {
            Fragment::Code(text) => (&**text, None),
            Fragment::Piece(piece) => ("", Some(Token::Value(piece))),
            Fragment::Int(value) => ("", Some(Token::Int(*value))),
            Fragment::Space => ("", Some(Token::Space)),
        };
        text.chars().map(Token::Char).chain(value)
    });
    let mut reader = Reader { tokens: tokens.peekable() };
    let mut commands = Vec::new();
    while reader.tokens.peek().is_some() {
        commands.extend(reader.command()?);
    }
    Some(commands)
}

struct Reader<I: Iterator> {
    tokens: Peekable<I>,
}

impl<'a, I: Iterator<Item = Token<'a>> + Clone> Reader<I> {
    /// Passes over `text` if it comes next.
    fn eat(&mut self, text: &str) -> bool {
        let mut ahead = self.tokens.clone();
        let found = text.chars().all(|c| ahead.next() == Some(Token::Char(c)));
        if found {
            self.tokens = ahead;
        }
        found
    }

    fn skip_blanks(&mut self) {
        let is_blank = |token: &Token| matches!(token, Token::Space | Token::Char(' ' | '\t'));
        while self.tokens.next_if(is_blank).is_some() || self.eat("\\\n") {}
    }

    /// One command, or none for an empty line.
    fn command(&mut self) -> Option<Option<Command>> {
        let mut words = Vec::new();
        let mut redirects = Vec::new();
        loop {
            self.skip_blanks();
            if self.tokens.peek().is_none() || self.eat("\n") || (!words.is_empty() && self.eat(";")) {
                break;
            }
            match self.redirect()? {
                Some(redirect) => redirects.push(redirect),
                None => words.push(self.word()?),
            }
        }
        match words.first().map(Vec::as_slice) {
            None if redirects.is_empty() => Some(None),
            Some([Piece::Text(program)]) if belongs_to_bash(program) || program.contains('=') => None,
            None | Some([] | [Piece::Text(_), _, ..]) => None,
            Some(_) => Some(Some(Command::Exec { words, redirects })),
        }
    }

    fn redirect(&mut self) -> Option<Option<Redirect>> {
        let redirect = if self.eat("2>&1") {
            Redirect::Merge(Stream::Stderr)
        } else if self.eat(">&2") || self.eat("1>&2") {
            Redirect::Merge(Stream::Stdout)
        } else if self.eat(">>") || self.eat("1>>") {
            Redirect::Append(Stream::Stdout, self.target()?)
        } else if self.eat("2>>") {
            Redirect::Append(Stream::Stderr, self.target()?)
        } else if self.eat(">") || self.eat("1>") {
            Redirect::Write(Stream::Stdout, self.target()?)
        } else if self.eat("2>") {
            Redirect::Write(Stream::Stderr, self.target()?)
        } else if self.eat("<") {
            Redirect::Read(self.target()?)
        } else {
            return Some(None);
        };
        self.at_word_end().then_some(Some(redirect))
    }

    fn target(&mut self) -> Option<Word> {
        self.skip_blanks();
        // Bash gives some of these a meaning of its own.
        let is_device = |text: &str| text.starts_with("/dev/") && text != "/dev/null";
        self.word().filter(|word| !matches!(&word[0], Piece::Text(text) if is_device(text)))
    }

    fn at_word_end(&mut self) -> bool {
        matches!(self.tokens.peek(), None | Some(Token::Space | Token::Char(' ' | '\t' | '\n' | ';')))
    }

    /// A redirection that touches a word may take it for a descriptor, so that is left to bash.
    fn word(&mut self) -> Option<Word> {
        let mut word = Word::new();
        while !self.at_word_end() {
            match self.tokens.next()? {
                Token::Char(quote @ ('\'' | '"')) => self.quoted(quote, &mut word)?,
                Token::Char(c) if c.is_ascii() && !c.is_ascii_alphanumeric() && !"_-+=/.,:@%^".contains(c) => {
                    return None;
                }
                token => push(&mut word, token)?,
            }
        }
        (!word.is_empty()).then_some(word)
    }

    fn quoted(&mut self, quote: char, word: &mut Word) -> Option<()> {
        push_text(word, "");
        loop {
            match self.tokens.next()? {
                Token::Char(c) if c == quote => return Some(()),
                Token::Char('$' | '`' | '\\') if quote == '"' => return None,
                token => push(word, token)?,
            }
        }
    }
}

fn push(word: &mut Word, token: Token<'_>) -> Option<()> {
    match token {
        Token::Char(c) => push_text(word, c.encode_utf8(&mut [0; 4])),
        Token::Int(value) => push_text(word, &value.to_string()),
        Token::Value(Piece::Text(text)) => push_text(word, text),
        Token::Value(piece) => {
            word.pop_if(|last| matches!(last, Piece::Text(text) if text.is_empty()));
            word.push(piece.clone());
        }
        Token::Space => return None,
    }
    Some(())
}

fn push_text(word: &mut Word, text: &str) {
    match word.last_mut() {
        Some(Piece::Text(last)) => last.push_str(text),
        Some(_) if text.is_empty() => {}
        _ => word.push(Piece::Text(text.into())),
    }
}
