//! The words and signs of the language.

use logos::Logos;

pub const DECLARATIONS: [&str; 10] =
    ["environment", "import", "let", "op", "option", "package", "state", "target", "test", "tool"];

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\u{feff}]+")]
#[rustfmt::skip]
pub enum Token {
    // A hyphen belongs to a name only before a letter, so `n-1` subtracts.
    #[regex(r"[A-Za-z_][A-Za-z0-9_']*(-[A-Za-z][A-Za-z0-9_']*)*")]
    Name,
    // Letters are taken too, so that `1st` is one bad number and not a call of `1`.
    #[regex(r"[0-9][0-9A-Za-z_]*(\.[0-9][0-9A-Za-z_]*)?")]
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?[eE][+-][0-9]+")]
    Number,

    #[token("assert")] Assert,
    #[token("else")] Else,
    #[token("if")] If,
    #[token("in")] In,
    #[token("inherit")] Inherit,
    #[token("let")] Let,
    #[token("or")] Or,
    #[token("rec")] Rec,
    #[token("then")] Then,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token("@")] At,
    #[token(":")] Colon,
    #[token(",")] Comma,
    #[token(".")] Dot,
    #[token("...")] Ellipsis,
    #[token("=")] Equals,
    #[token("=>")] FatArrow,
    #[token("?")] Question,
    #[token(";")] Semicolon,

    #[token("->")] Arrow,
    #[token("!")] Bang,
    #[token("-")] Minus,
    /// Any other binary operator.
    #[regex(r"\+|\*|/|%|\+\+|//|==|!=|<|<=|>|>=|&&|\|\||\|>")]
    Operator,

    // The lexer reads on from these by hand, and never passes them on.
    #[regex(r#"["`]|''|\.\.?/"#)] Quote,
    #[regex(r"#|/\*")] Comment,

    /// A whole string, path or command with no `${}` in it.
    Text,
    /// `"text${`
    TextHead,
    /// `}text${`
    TextMiddle,
    /// `}text"`
    TextTail,

    // These are names, except at the start of a declaration.
    Environment, Import, Op, Option, Package, State, Target, Test, Tool,

    /// Put first, to have the parser read a lone expression.
    StartExpression,
    /// Put first, to have the parser read a lone type.
    StartType,
    /// Stands for an expression whose mistake has been reported.
    Skipped,
    /// A character that the language has no use for.
    Unknown,
    /// The start of a string, a command or a comment that never ends.
    Unclosed,
}

impl Token {
    /// The keyword that `word` is at the start of a declaration.
    pub fn declaration(word: &str) -> Option<Token> {
        Some(match word {
            "environment" => Token::Environment,
            "import" => Token::Import,
            "let" => Token::Let,
            "op" => Token::Op,
            "option" => Token::Option,
            "package" => Token::Package,
            "state" => Token::State,
            "target" => Token::Target,
            "test" => Token::Test,
            "tool" => Token::Tool,
            _ => return None,
        })
    }

    pub fn is_keyword(self) -> bool {
        use Token::*;
        matches!(self, Assert | Else | If | In | Inherit | Let | Or | Rec | Then)
    }

    pub fn opens(self) -> bool {
        use Token::*;
        matches!(self, OpenParen | OpenBracket | OpenBrace | TextHead | TextMiddle)
    }

    pub fn closes(self) -> bool {
        use Token::*;
        matches!(self, CloseParen | CloseBracket | CloseBrace | TextMiddle | TextTail)
    }

    pub fn can_end_expression(self) -> bool {
        use Token::*;
        matches!(self, Name | Number | Text | TextTail | CloseParen | CloseBracket | CloseBrace)
    }
}

/// Whether `text` can be written as a name, without quotes.
pub fn is_name(text: &str) -> bool {
    let mut lexer = Token::lexer(text);
    lexer.next() == Some(Ok(Token::Name)) && lexer.slice() == text
}
