//! The grammar, by recursive descent: one function for each production, and one file for each part of the language.
//!
//! A production takes the [`Parser`], which knows tokens and no grammar. `at_x` tells whether an `x` comes next, and
//! `x` parses it. To add a construct:
//!
//! 1. Move its keywords from `token::UNSUPPORTED` to the kinds of token.
//! 2. Call its production from `item`, `stmt` or `primary`, and say in `placement` where an item may stand.
//! 3. If a keyword closes it, parse its inside with `enclosed` and each member with `recovering`, and add the keyword
//!    to `recovery::closer`. The parser then goes on after a mistake in it.

mod assertion;
mod attribute;
mod class;
mod clocking;
mod constraint;
mod covergroup;
mod decl;
mod dpi;
mod expr;
mod gate;
mod generate;
mod instance;
mod item;
mod label;
mod matching;
mod module;
mod path;
mod placement;
mod primary;
mod primitive;
mod rand_sequence;
mod specify;
mod stmt;
mod temporal;
mod time_units;
mod timing;
mod types;

use crate::Result;
use crate::ast::{Expr, Item};
use crate::parser::Parser;
use crate::token::Kind;

/// Appends the items of a file. It fails with a refusal outside any module.
pub(crate) fn file(p: &mut Parser<'_>, items: &mut Vec<Item>) -> Result<()> {
    let read = item::items(p, items);
    if read.is_err() {
        p.note_trouble();
    }
    if p.has_given_up() { Ok(()) } else { read }
}

/// An expression that is all of the text.
pub(crate) fn lone_expr(p: &mut Parser<'_>) -> Result<Expr> {
    let expr = expr::expr(p)?;
    if let Some(mistake) = p.recovery.mistakes.pop() {
        return Err(mistake.into());
    }
    if p.at(Kind::EndOfText) { Ok(expr) } else { p.expected("the end of the value") }
}
