//! Puts into words why the parser stopped.

use super::lexer::{Lexeme, Literal, open_literal};
use super::recover::{Slip, Stop, enclosing, unmatched_bracket};
use super::token::{DECLARATIONS, Token};
use crate::suggest::list;
use crate::{Diagnostic, Span};

pub fn syntax_error(text: &str, tokens: &[Lexeme], stop: &Stop, slip: Option<Slip>) -> Diagnostic<Span> {
    let scene = Scene { text, tokens, stop };
    match (slip, scene.token(stop.at)) {
        (_, Some(Token::Unclosed)) => scene.unclosed_literal(),
        (_, Some(Token::Unknown)) => scene.unknown_character(),
        _ if stop.at == 0 => scene.not_a_declaration(),
        (Some(Slip::MissingSemicolon(at)), _) => {
            Diagnostic::error("missing `;`").label(scene.span(at - 1), "expected `;` after this")
        }
        (Some(Slip::Swapped(_)), _) => {
            Diagnostic::error("expected `;`, found `,`").label(scene.span(stop.at), "each binding ends with `;`")
        }
        (None, _) => scene.unexpected(),
    }
}

struct Scene<'a> {
    text: &'a str,
    tokens: &'a [Lexeme],
    stop: &'a Stop,
}

impl Scene<'_> {
    fn token(&self, at: usize) -> Option<Token> {
        self.tokens.get(at).map(|lexeme| lexeme.1)
    }

    /// Past the last token, the last token. Of a literal's piece, only the `${` or `}`.
    fn span(&self, at: usize) -> Span {
        match self.tokens[at.min(self.tokens.len() - 1)] {
            (_, Token::TextHead, end) => Span::new(end - 2, end),
            (start, _, end) => Span::new(start, end),
        }
    }

    fn spelling(&self, at: usize) -> &str {
        self.text.get(self.span(at).range()).unwrap_or_default()
    }

    fn unclosed_literal(&self) -> Diagnostic<Span> {
        let (what, closer) = match self.spelling(self.stop.at) {
            "/*" => ("comment", "`*/`"),
            "`" => ("command", "backtick"),
            "''" => ("string", "`''`"),
            _ => ("string", "`\"`"),
        };
        // With one quote missing, all later ones pair up wrongly. The first to span lines is to blame.
        let opener = self.spelling(self.stop.at);
        let runaway = self.tokens[..self.stop.at].iter().find(|&&(start, token, end)| {
            let literal = &self.text[start as usize..end as usize];
            token == Token::Text && opener == "\"" && literal.starts_with('"') && literal.contains('\n')
        });
        let span = runaway.map_or(self.span(self.stop.at), |&(start, ..)| Span::new(start, start + 1));
        Diagnostic::error(format!("this {what} is never closed"))
            .label(span, format!("the {what} starts here, and has no closing {closer}"))
    }

    fn unknown_character(&self) -> Diagnostic<Span> {
        let span = self.span(self.stop.at);
        let found = self.text[span.start as usize..].chars().next().unwrap_or_default();
        let diagnostic = Diagnostic::error(format!("unexpected character {found:?}"))
            .label(Span::new(span.start, span.start + found.len_utf8() as u32), "this has no meaning here");
        let help = match found {
            '\'' | '“' | '”' | '‘' | '’' => "a string is written in plain double quotes: \"text\"",
            '$' if self.stop.expects("name") && !self.stop.expects("number") => {
                "the name of a field cannot be computed"
            }
            '$' => "`${…}` belongs inside a string, a path or a command; here, write the expression alone",
            '&' => "\"and\" is written `&&`",
            '|' => "\"or\" is written `||`, and a pipe `|>`",
            '~' => "a path starts with `./` or `../`; take any other from an option of type `Path`",
            '\0' => "the file may be binary, or saved as UTF-16",
            _ if found.is_whitespace() => "replace it with a plain space",
            _ if found.is_alphabetic() => "names are ASCII; a field may have any name in quotes",
            _ => return diagnostic,
        };
        diagnostic.help(help)
    }

    fn not_a_declaration(&self) -> Diagnostic<Span> {
        let diagnostic = Diagnostic::error(format!("expected a declaration, found {}", self.found()))
            .label(self.span(0), format!("expected {}", list(DECLARATIONS, "or")));
        match (self.spelling(0), self.token(1)) {
            (name, Some(Token::Equals)) => diagnostic.help(format!("write `let {name} = …;`")),
            ("in", _) => diagnostic.help("at the top of a file, each `let` stands alone, without `in`"),
            ("//", _) => diagnostic.help("a comment starts with `#`"),
            (word, _) => diagnostic.suggest(word, DECLARATIONS),
        }
    }

    fn unexpected(&self) -> Diagnostic<Span> {
        let at = self.stop.at;
        let expected = self.expected();
        let mut diagnostic = Diagnostic::error(format!("expected {expected}, found {}", self.found()));
        diagnostic = match self.token(at) {
            Some(Token::TextMiddle | Token::TextTail) => {
                let start = self.span(at).start;
                diagnostic.label(Span::new(start, start + 1), format!("expected {expected}"))
            }
            Some(_) => diagnostic.label(self.span(at), format!("expected {expected}")),
            None => diagnostic.label(self.span(at), format!("expected {expected} after this")),
        };
        if let Some(opener) = unmatched_bracket(self.tokens).filter(|&opener| opener < at) {
            diagnostic = diagnostic.label(self.span(opener), "this is never closed");
        }
        diagnostic.help = self.hint();
        diagnostic
    }

    fn found(&self) -> String {
        let at = self.stop.at;
        match self.token(at) {
            None if self.token(0) == Some(Token::StartExpression) => "the end of the input".into(),
            None => "the end of the declaration".into(),
            Some(Token::Text | Token::TextHead) => match Literal::starting(&self.text[self.tokens[at].0 as usize..]) {
                Literal::String | Literal::Indented => "a string".into(),
                Literal::Command => "a command".into(),
                Literal::Path => "a path".into(),
            },
            Some(Token::TextMiddle | Token::TextTail) => "`}`".into(),
            Some(token) if token.is_keyword() => format!("the keyword `{}`", self.spelling(at)),
            Some(_) => format!("`{:.60}`", self.spelling(at)),
        }
    }

    fn expected(&self) -> String {
        let expects = |terminal| self.stop.expects(terminal);
        // After a whole operand, nearly anything may follow. Name only what would end it.
        let signs: &[&str] = if expects("operator") {
            &[";", ",", ")", "]", "}", "then", "else"]
        } else if expects("number") {
            return "an expression".into();
        } else if expects("[") {
            return "a type".into();
        } else if self.token(0) == Some(Token::Import) && self.stop.at <= 2 && !expects(";") {
            return "a path or `packages.NAME`".into();
        } else {
            &["=", ":", ";", ",", "(", "{", "->", ")", "]", "}", "in", "then", "else"]
        };
        let mut choices: Vec<_> = signs.iter().filter(|sign| expects(sign)).map(|sign| format!("`{sign}`")).collect();
        if expects("text tail") {
            choices.push("`}`".into());
        } else if expects("name") && !expects("operator") {
            choices.insert(0, "a name".into());
        }
        match choices.split_last() {
            None => "the end of the input".into(),
            Some((last, [])) => last.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        }
    }

    fn hint(&self) -> Option<String> {
        let at = self.stop.at;
        let expects = |terminal| self.stop.expects(terminal);
        let opener = enclosing(self.tokens, at).and_then(|opener| self.token(opener));
        let in_command = matches!(opener, Some(Token::TextHead | Token::TextMiddle))
            && open_literal(self.text, &self.tokens[..at]) == Some(Literal::Command);
        let next = self.token(at + 1);
        let hint = match (self.token(0)?, self.token(at)) {
            (_, Some(token))
                if token.is_keyword()
                    && expects("name")
                    && (!expects("number") || matches!(next, Some(Token::Equals | Token::Colon))) =>
            {
                return Some(format!("`{}` is a keyword, so choose another name", self.spelling(at)));
            }
            (_, Some(Token::If | Token::Let | Token::Assert)) if expects("number") => {
                return Some(format!("put this `{}` expression in parentheses", self.spelling(at)));
            }
            _ if in_command => "`${…}` holds a fud expression; for the shell's own, write `\\${…}`",
            (Token::Option, Some(Token::Equals | Token::Semicolon)) if expects(":") => {
                "an option needs a type: `option sort.key : Int = 1;`"
            }
            (Token::Import, _) if !expects(";") => "write `import ./file.fud;` or `import packages.NAME;`",
            (Token::Op, _) if opener.is_none() || (opener == Some(Token::OpenParen) && !expects("number")) => {
                "an op is written `op name (src : state) -> (out : state) { run = …; }`"
            }
            (_, Some(Token::Operator)) if self.spelling(at) == "//" => "a comment starts with `#`",
            (_, Some(Token::Operator)) if self.spelling(at) == "/" => {
                "a path starts with `./` or `../`; take any other from an option of type `Path`"
            }
            (_, Some(Token::Operator)) if self.spelling(at) == "<" => {
                "there are no search paths; a path starts with `./` or `../`"
            }
            (_, Some(Token::Semicolon)) if (0..at).any(|before| self.spelling(before) == "with") => {
                "there is no `with`; write `let inherit (record) a b; in …`"
            }
            _ if expects("@") && self.token(at - 1) == Some(Token::CloseBrace) && !expects("operator") => {
                "this is a function's pattern; a record is written `{ a = 1; }`, or `{ inherit a; }`"
            }
            (_, Some(Token::Equals)) if expects("operator") => "to compare two values, write `==`",
            (_, Some(Token::Colon)) if expects("operator") => "put the function in parentheses: `f (x: …)`",
            (_, Some(Token::FatArrow | Token::Arrow)) => "a function is written `x: body`",
            (_, Some(Token::Comma)) if opener == Some(Token::OpenParen) => {
                "arguments follow a function without commas or parentheses: `f a b`"
            }
            (_, Some(Token::Semicolon)) if opener == Some(Token::OpenBracket) => {
                "the elements of a list are separated by commas"
            }
            (_, Some(Token::Name)) if expects("=") && opener != Some(Token::OpenBrace) => {
                "a function's parameters come after the `=`: `f = x: y: body;`"
            }
            (_, Some(Token::Minus)) if !expects("number") => "a hyphen is part of a name only before a letter",
            (_, Some(Token::TextHead)) => "the name of a field cannot be computed",
            _ if expects("else") => "every `if` needs an `else`",
            _ if opener == Some(Token::OpenBrace) && self.token(at - 1) == Some(Token::Colon) => {
                "a field is written `name = value;`"
            }
            _ => return None,
        };
        Some(hint.into())
    }
}
