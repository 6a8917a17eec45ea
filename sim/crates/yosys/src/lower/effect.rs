//! Cells that print or check.

use std::cmp::Reverse;

use fud3_sim_ir::{Builtin, Expr, Field, Format, Piece, ProcessKind, Severity, Stmt, Type, When};
use fud3_sim_link::structural::gates::{and, not, zero};
use fud3_sim_link::structural::{edge, when};

use super::{Cell, Lowering};
use crate::Result;

impl Lowering<'_> {
    /// Of those that act at once, the one of higher priority goes first.
    pub(super) fn effects(&mut self, mut cells: Vec<&Cell>) -> Result<()> {
        cells.sort_by_key(|cell| Reverse(cell.optional("PRIORITY").to_u32().unwrap_or(0) as i32));
        for cell in cells {
            self.wiring.at(cell.span);
            let body = self.effect(cell)?;
            if !cell.flag("TRG_ENABLE") {
                self.wiring.add_process(ProcessKind::Comb, body);
                continue;
            }
            let bits = cell.port("TRG")?;
            let levels = cell.optional("TRG_POLARITY");
            let triggers = bits.chunks(1).enumerate().map(|(at, bit)| edge(self.homes.read(bit), levels.bit(at)));
            match bits {
                [] => self.wiring.add_process(ProcessKind::Thread, body),
                _ => self.wiring.on_edges(triggers.collect(), body),
            }
        }
        Ok(())
    }

    fn effect(&self, cell: &Cell) -> Result<Vec<Stmt>> {
        let location = self.wiring.location;
        let enable = self.input(cell, "EN", 1)?;
        let (mut format, values) = self.format(cell)?;
        if cell.ty == "$print" {
            let print = Builtin::Print { format: format.into(), to_file: false, when: When::Now };
            return Ok(when(enable, vec![Stmt::builtin(print, values, location)]));
        }
        if cell.ty == "$check" && !matches!(&*cell.text("FLAVOR")?, "assert" | "assume") {
            return Ok(Vec::new());
        }
        match format.pieces.last_mut() {
            Some(Piece::Text(last)) => drop(last.pop_if(|byte| *byte == b'\n')),
            Some(_) => {}
            None => {
                format.push_text(b"assertion failed");
                cell.attributes.src.iter().for_each(|place| format.push_text(&[b" at ", &*place.to_text()].concat()));
            }
        }
        let report = Stmt::builtin(Builtin::Report(Severity::Error, format.into()), values, location);
        Ok(when(and(enable, not(self.input(cell, "A", 1)?)), vec![report]))
    }

    /// `FORMAT` is text with fields such as `{8:> 3du}`, each of which takes the next bits of `ARGS`.
    fn format(&self, cell: &Cell) -> Result<(Format, Vec<Expr>)> {
        let mut format = Format { scope: self.wiring.design.scope_path(self.wiring.scope), ..Format::default() };
        let mut values = Vec::new();
        let text = cell.optional("FORMAT").to_text();
        let mut rest = &text[..];
        let mut arguments = if text.is_empty() { &[][..] } else { cell.port("ARGS")? };
        while let Some(&byte) = rest.split_off_first() {
            let is_doubled = b"{}".contains(&byte) && rest.first() == Some(&byte);
            if byte != b'{' || is_doubled {
                format.push_text(&[byte]);
                rest = &rest[usize::from(is_doubled)..];
                continue;
            }
            let start = rest;
            let parsed = take_field(&mut rest).and_then(|(bits, field)| Some((arguments.split_off(..bits)?, field)));
            let Some((bits, Substitution { field, is_time })) = parsed else {
                let field = String::from_utf8_lossy(start.split(|&byte| byte == b'}').next().unwrap_or_default());
                return cell.fail(format!("has the field `{{{field:.40}}}` in its `FORMAT`, which is not supported"));
            };
            format.pieces.push(Piece::Field(field));
            values.push(match bits {
                _ if is_time => Expr::builtin(Type::Bits(64), Builtin::Time, [], self.wiring.location),
                [] => zero(1),
                _ => self.homes.read_all(bits),
            });
        }
        Ok((format, values))
    }
}

struct Substitution {
    field: Field,
    is_time: bool,
}

/// Takes what follows a `{`, through its `}`. Returns also how many bits the field prints.
fn take_field(text: &mut &[u8]) -> Option<(usize, Substitution)> {
    let digits = text.split_off(..text.iter().position(|&byte| byte == b':')?)?;
    let bits = str::from_utf8(digits).ok()?.parse().ok()?;
    *text = &text[1..];
    // The second byte is the fill, which may itself be a brace.
    let length = if text.starts_with(b"U") { 1 } else { 2 + text.get(2..)?.iter().position(|&byte| byte == b'}')? };
    let (written, is_time) = match text.split_off(..length)? {
        [layout @ .., b't' | b'r'] => ([layout, b"du"].concat(), true),
        written => (written.to_vec(), false),
    };
    *text = text.strip_prefix(b"}")?;
    Some((bits, Substitution { field: Field::parse(&written)?, is_time }))
}
