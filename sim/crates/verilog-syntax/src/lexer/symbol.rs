//! Operators and punctuation.

use super::{Lexed, Lexer};
use crate::token::Kind::*;

impl Lexer<'_> {
    #[inline]
    pub(super) fn symbol(&mut self) -> Lexed {
        let (kind, length) = match self.rest() {
            [b'(', ..] => (LParen, 1),
            [b')', ..] => (RParen, 1),
            [b'[', ..] => (LBracket, 1),
            [b']', ..] => (RBracket, 1),
            [b'{', ..] => (LBrace, 1),
            [b'}', ..] => (RBrace, 1),
            [b',', ..] => (Comma, 1),
            [b';', ..] => (Semicolon, 1),
            [b'?', ..] => (Question, 1),
            [b'@', ..] => (At, 1),
            [b'$', ..] => (Dollar, 1),
            [b':', b':', ..] => (ColonColon, 2),
            [b':', ..] => (Colon, 1),
            [b'.', b'*', ..] => (DotStar, 2),
            [b'.', ..] => (Dot, 1),
            [b'#', b'#', ..] => (HashHash, 2),
            [b'#', ..] => (Hash, 1),
            [b'+', b':', ..] => (PlusColon, 2),
            [b'+', b'+', ..] => (PlusPlus, 2),
            [b'+', b'=', ..] => (PlusEq, 2),
            [b'+', ..] => (Plus, 1),
            [b'-', b'>', b'>', ..] => (LongArrow, 3),
            [b'-', b'>', ..] => (Arrow, 2),
            [b'-', b':', ..] => (MinusColon, 2),
            [b'-', b'-', ..] => (MinusMinus, 2),
            [b'-', b'=', ..] => (MinusEq, 2),
            [b'-', ..] => (Minus, 1),
            [b'*', b'*', ..] => (StarStar, 2),
            [b'*', b'=', ..] => (StarEq, 2),
            [b'*', ..] => (Star, 1),
            [b'/', b'=', ..] => (SlashEq, 2),
            [b'/', ..] => (Slash, 1),
            [b'%', b'=', ..] => (PercentEq, 2),
            [b'%', ..] => (Percent, 1),
            [b'!', b'=', b'=', ..] => (CaseNe, 3),
            [b'!', b'=', b'?', ..] => (WildNe, 3),
            [b'!', b'=', ..] => (Ne, 2),
            [b'!', ..] => (Bang, 1),
            [b'=', b'=', b'=', ..] => (CaseEq, 3),
            [b'=', b'=', b'?', ..] => (WildEq, 3),
            [b'=', b'=', ..] => (EqEq, 2),
            [b'=', ..] => (Eq, 1),
            [b'~', b'&', ..] => (TildeAmp, 2),
            [b'~', b'|', ..] => (TildeBar, 2),
            [b'~', b'^', ..] | [b'^', b'~', ..] => (TildeCaret, 2),
            [b'~', ..] => (Tilde, 1),
            [b'&', b'&', ..] => (AmpAmp, 2),
            [b'&', b'=', ..] => (AmpEq, 2),
            [b'&', ..] => (Amp, 1),
            [b'|', b'|', ..] => (BarBar, 2),
            [b'|', b'=', ..] => (BarEq, 2),
            [b'|', ..] => (Bar, 1),
            [b'^', b'=', ..] => (CaretEq, 2),
            [b'^', ..] => (Caret, 1),
            [b'<', b'<', b'<', b'=', ..] => (ShlEq, 4),
            [b'<', b'<', b'<', ..] => (Shl, 3),
            [b'<', b'<', b'=', ..] => (ShlEq, 3),
            [b'<', b'<', ..] => (Shl, 2),
            [b'<', b'-', b'>', ..] => (BothArrow, 3),
            [b'<', b'=', ..] => (Le, 2),
            [b'<', ..] => (Lt, 1),
            [b'>', b'>', b'>', b'=', ..] => (ArithShrEq, 4),
            [b'>', b'>', b'>', ..] => (ArithShr, 3),
            [b'>', b'>', b'=', ..] => (ShrEq, 3),
            [b'>', b'>', ..] => (Shr, 2),
            [b'>', b'=', ..] => (Ge, 2),
            [b'>', ..] => (Gt, 1),
            _ => return Err(self.stray_character()),
        };
        self.at += length;
        Ok((kind, 0))
    }

    #[cold]
    fn stray_character(&mut self) -> std::string::String {
        let stray = self.text[self.at..].chars().next().unwrap_or_default();
        self.at += stray.len_utf8();
        if stray == '\0' {
            return self.never_closed("this is not text; a file in UTF-16 needs a byte-order mark");
        }
        format!("unexpected character {stray:?} (U+{:04X})", u32::from(stray))
    }
}
