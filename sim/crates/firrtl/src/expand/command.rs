//! Statements with an effect: printing, stopping, checking and forcing.

use fud3_source::Span;

use super::Expander;
use super::connect::Pairing;
use crate::ast::{Expr, ExprKind, Name};
use crate::ground::{Action, Command, Op, TermId};
use crate::message::{Message, Part, unescape};
use crate::primitive::Primitive;
use crate::{Result, fail};

impl<'a> Expander<'a> {
    pub(super) fn command(&mut self, name: Name<'a>, arguments: &'a [Expr<'a>]) -> Result<()> {
        let (clock, mut enable, arguments) = match (name.text, arguments) {
            ("force_initial" | "release_initial", _) => (None, self.number(1, 1), arguments),
            (_, [clock, enable, rest @ ..]) => (Some(self.clock(clock)?), self.condition(enable)?, rest),
            _ => return misused(name),
        };
        let action = match (name.text, arguments) {
            ("printf", [format, values @ ..]) => Action::Print { file: None, text: self.message(format, values)? },
            ("fprintf", [file, rest @ ..]) if let Some(at) = rest.iter().position(is_text) => {
                let file = Some(self.message(file, &rest[..at])?);
                Action::Print { file, text: self.message(&rest[at], &rest[at + 1..])? }
            }
            ("fflush", _) => Action::Flush,
            ("stop", [Expr { kind: ExprKind::Number(0), .. }]) => Action::Finish,
            ("stop", [Expr { kind: ExprKind::Number(code), .. }]) => {
                Action::Fail { text: Message::plain(format!("stopped with the exit code {code}")), is_fatal: true }
            }
            // Here the predicate comes second, and the enable third.
            ("assert" | "assume", [is_checked, format, values @ ..]) => {
                let is_checked = self.condition(is_checked)?;
                enable = self.violation(enable, is_checked);
                let text = match format.kind {
                    // It became a format with version 4.
                    ExprKind::Text(text) if self.circuit.version < 4 && values.is_empty() => {
                        Message::plain(unescape(text))
                    }
                    _ => self.message(format, values)?,
                };
                self.failure(text, false, name.span)
            }
            ("cover", [is_checked, _]) => return self.condition(is_checked).map(drop),
            ("force" | "force_initial", [probe, value]) => self.force(probe, Some(value))?,
            ("release" | "release_initial", [probe]) => self.force(probe, None)?,
            _ => return misused(name),
        };
        self.add_command(clock, enable, action, name.span);
        Ok(())
    }

    pub(super) fn add_command(&mut self, clock: Option<TermId>, enable: TermId, action: Action, span: Span) {
        let enable = self.enabled(0, enable);
        self.module.commands.push(Command { clock, enable, action, span });
    }

    /// What a failed check does. It names the line of Chisel, which the message of a recent one leaves out.
    pub(super) fn failure(&self, text: Message, is_fatal: bool, span: Span) -> Action {
        let mut text = if text.is_empty() { Message::plain("assertion failed") } else { text.without_line_end() };
        let line = self.circuit.text[span.start as usize..].lines().next().unwrap_or_default();
        let locator = line.trim_end().strip_suffix(']').and_then(|line| line.rsplit_once("@["));
        if let Some((_, place)) = locator.filter(|(_, place)| !place.is_empty() && !text.mentions(".scala")) {
            text.0.push(Part::Text(format!(" (from {place})").into()));
        }
        Action::Fail { text, is_fatal }
    }

    /// Whether a check fails.
    pub(super) fn violation(&mut self, predicate: TermId, is_checked: TermId) -> TermId {
        let is_false = self.logic(Primitive::Not, &[predicate]);
        self.logic(Primitive::And, &[is_checked, is_false])
    }

    fn message(&mut self, format: &Expr<'_>, values: &'a [Expr<'a>]) -> Result<Message> {
        let ExprKind::Text(text) = format.kind else { return fail(format.span, "expected a format string") };
        Message::new(
            text,
            &values.iter().map(|value| self.ground(value)).collect::<Result<Vec<_>>>()?,
            self.circuit.version,
            format.span,
        )
    }

    fn force(&mut self, probe: &'a Expr<'a>, value: Option<&'a Expr<'a>>) -> Result<Action> {
        let target = self.probed(probe)?;
        let mut leaves = Vec::new();
        for term in self.read_all(&target) {
            let Op::Net(net) = self.terms[term].op else {
                return fail(probe.span, "only a named signal can be forced");
            };
            leaves.push((net, None));
        }
        if let Some(value) = value {
            let value = self.value(value)?;
            for (to, from, _) in self.pairs(&target.ty, &value.ty, Pairing::Probed)? {
                leaves[to].1 = Some(self.read(&value, from));
            }
        }
        Ok(Action::Force(leaves))
    }
}

fn is_text(argument: &Expr<'_>) -> bool {
    matches!(argument.kind, ExprKind::Text(_))
}

fn misused<T>(name: Name<'_>) -> Result<T> {
    let usage = match name.text {
        "printf" => "a clock, an enable, a format and its values",
        "fprintf" => "a clock, an enable, a file's name and a format, each with its values",
        "fflush" => "a clock and an enable",
        "stop" => "a clock, an enable and an exit code",
        "force" => "a clock, an enable, a probe and a value",
        "force_initial" => "a probe and a value",
        "release" => "a clock, an enable and a probe",
        "release_initial" => "a probe",
        _ => "a clock, a predicate, an enable and a message",
    };
    fail(name.span, format!("`{}` takes {usage}", name.text))
}
