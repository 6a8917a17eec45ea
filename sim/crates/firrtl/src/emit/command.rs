//! Printing, stopping, failing and forcing, in the order of the source.

use fud3_sim_ir::{
    Builtin, Expr, Format, Hold, NodeMut, Piece, PlaceKind, ProcessKind, Severity, Spec, Stmt, Type, When,
};
use fud3_sim_link::structural::{edge, when};

use super::Emitter;
use crate::ground::{Action, Command};
use crate::message::{Message, Part};
use crate::{Result, fail};

impl Emitter<'_> {
    /// Those of one clock share a process, so that nothing after a `stop` runs.
    pub(super) fn commands(&mut self, commands: &[Command]) {
        let first = self.wiring.design.processes.len();
        for Command { clock, enable, action, span } in commands {
            self.wiring.at(*span);
            let clocked = |clock| ProcessKind::Clocked(vec![edge(self.operand(clock).to(1), true)]);
            let kind = clock.map_or(ProcessKind::Thread, clocked);
            let body = when(self.operand(*enable).to(1), self.action(action));
            match self.wiring.design.processes[first..].last_mut() {
                Some(last) if last.kind == kind => last.body.extend(body),
                _ => self.wiring.add_process(kind, body),
            }
        }
    }

    fn action(&mut self, action: &Action) -> Vec<Stmt> {
        let location = self.wiring.location;
        match action {
            Action::Print { file, text } => {
                let descriptor = file.as_ref().map(|file| self.open(file));
                let (format, values) = self.format(text);
                let print = Builtin::Print { format, to_file: file.is_some(), when: When::Now };
                vec![Stmt::builtin(print, descriptor.into_iter().chain(values), location)]
            }
            Action::Flush => vec![Stmt::builtin(Builtin::Flush, [], location)],
            Action::Finish => vec![Stmt::builtin(Builtin::Finish, [Expr::number(32, 0)], location)],
            Action::Fail { text, is_fatal } => {
                let ((format, values), severity) =
                    (self.format(text), if *is_fatal { Severity::Fatal } else { Severity::Error });
                vec![Stmt::builtin(Builtin::Report(severity, format), values, location)]
            }
            Action::Force(leaves) => {
                let hold = |&(net, value): &(usize, Option<_>)| {
                    let place = self.nets[net].as_ref()?.place();
                    Some(match value.map(|value| self.operand(value).to(place.width())) {
                        Some(value) => Stmt::Force(place, value, Hold::Force),
                        None => Stmt::Release(place, Hold::Force),
                    })
                };
                leaves.iter().filter_map(hold).collect()
            }
        }
    }

    /// The descriptor of a file, which other instances may be writing too.
    fn open(&mut self, file: &Message) -> Expr {
        let (location, (format, values)) = (self.wiring.location, self.format(file));
        let name = Expr::builtin(Type::Text, Builtin::Format(format), values, location);
        Expr::builtin(Type::INT, Builtin::OpenShared, [name], location)
    }

    fn format(&mut self, message: &Message) -> (Box<Format>, Vec<Expr>) {
        let mut format = Format { scope: self.wiring.design.scope_path(self.wiring.scope), ..Format::default() };
        let mut values = Vec::new();
        for part in &message.0 {
            let (piece, value) = match part {
                Part::Text(text) => {
                    format.push_text(text);
                    continue;
                }
                Part::Value(spec, term) => {
                    let operand = self.operand(*term);
                    (Piece::Value(Spec { signed: operand.signed, ..*spec }), operand.whole())
                }
                Part::Time => (
                    Piece::Value(Spec { conversion: 'd', zero: true, ..Spec::default() }),
                    Expr::builtin(Type::Bits(64), Builtin::Time, [], self.wiring.location),
                ),
                // The path is known only once the module has its place in a design.
                Part::Scope => (Piece::RunTime { signed: Vec::new(), bare: 'd' }, Expr::text("%m")),
            };
            format.pieces.push(piece);
            values.push(value);
        }
        (format.into(), values)
    }

    /// Makes each force of a probe one of the variable that it stands for. The probes form no loop.
    pub(super) fn aim_forces(&mut self) -> Result<()> {
        let mut stray = None;
        let aim = &mut |node: NodeMut<'_>| {
            if let NodeMut::Stmt(Stmt::Force(place, ..) | Stmt::Release(place, _)) = node {
                while let PlaceKind::Var(var) = place.kind
                    && let Some(target) = self.probed.get(&var)
                {
                    let Some(target) = target else { return stray = Some(var) };
                    *place = target.place();
                }
            }
        };
        if !self.probed.is_empty() {
            let bodies = self.wiring.design.processes.iter_mut().flat_map(|process| &mut process.body);
            bodies.for_each(|statement| NodeMut::Stmt(statement).rewrite(aim));
        }
        stray.map_or(Ok(()), |probe| fail(self.spans[&probe], "only a probe of a named signal can be forced"))
    }
}
