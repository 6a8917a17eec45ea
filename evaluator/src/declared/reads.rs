//! Which tags an op's `when` or tag expression reads, found without evaluating it.

use std::collections::BTreeSet;

use fud3_lang::ast::{Expr, ExprId, Namespace};

use super::{Flow, Op, makes_files, uses};
use crate::analysis::Def;
use crate::db::Db;
use crate::planner::PortTag;
use crate::{builtins, stack};

#[derive(Default)]
pub(crate) struct Reads {
    /// The tags of the inputs.
    pub(crate) tags: BTreeSet<PortTag>,
    /// Whether it needs an output, or a choice that is made for one.
    needs_outputs: bool,
    /// Whether it hands an input to something, which may then read any tag.
    passes_input: bool,
    opens_files: bool,
    makes_files: bool,
    /// The tags of the outputs that have been followed to their own expressions.
    followed: BTreeSet<PortTag>,
}

impl Reads {
    pub(crate) fn of<'db>(db: &'db dyn Db, op: &Op<'db>, expr: ExprId) -> Self {
        let mut reads = Reads::default();
        reads.visit(db, op, expr, 0);
        reads
    }

    /// Whether the value takes more than the inputs' tags and the options.
    pub(crate) fn is_late(&self) -> bool {
        self.needs_outputs || self.makes_files || (self.passes_input && self.opens_files)
    }

    /// `depth` frames lie between `expr` and that of the ports.
    fn visit<'db>(&mut self, db: &'db dyn Db, op: &Op<'db>, expr: ExprId, depth: u32) {
        let decl = op.base.decl(db);
        let is_port = |slot: u32| (slot as usize) < op.inputs.len() + op.outputs.len();
        match &decl[expr] {
            &Expr::Local { up, slot } if up == depth && is_port(slot) => self.whole_port(op, slot as usize),
            Expr::Select { record, path, .. } => {
                if let Expr::Local { up, slot } = decl[*record]
                    && up == depth
                    && is_port(slot)
                    && let Some(tag) = op.port(slot as usize).state.tag(&path[0].text)
                {
                    return self.tag_of_port(db, op, slot as usize, tag);
                }
            }
            Expr::Derive(_) | Expr::Global(Namespace::Op, _) => self.makes_files = true,
            Expr::Global(Namespace::Value, name) => match op.base.resolve(db, Namespace::Value, name) {
                Some(def) if def.is_value(db) => {
                    self.opens_files |= opens_files(db, def);
                    self.makes_files |= makes_files(db, def);
                }
                Some(_) => {}
                None => self.opens_files |= builtins::opens_files(name),
            },
            _ => {}
        }
        let depth = depth + u32::from(matches!(decl[expr], Expr::Function { .. } | Expr::Let { .. }));
        decl[expr].for_each_child(|child| stack::with_room(|| self.visit(db, op, child, depth)));
    }

    fn whole_port(&mut self, op: &Op<'_>, port: usize) {
        match op.inputs.get(port) {
            Some(input) => {
                self.passes_input = true;
                self.tags.extend((0..input.state.tags.len()).map(|tag| PortTag { port, tag }));
            }
            None => self.needs_outputs = true,
        }
    }

    fn tag_of_port<'db>(&mut self, db: &'db dyn Db, op: &Op<'db>, slot: usize, tag: usize) {
        let Some(port) = slot.checked_sub(op.inputs.len()) else {
            self.tags.insert(PortTag { port: slot, tag });
            return;
        };
        match *op.flow(PortTag { port, tag }) {
            Flow::Any => self.needs_outputs = true,
            Flow::Carried(input) => drop(self.tags.insert(PortTag { port: input, tag })),
            Flow::Computed(expr) if self.followed.insert(PortTag { port, tag }) => self.visit(db, op, expr, 0),
            Flow::Computed(_) | Flow::Default | Flow::Fixed(_) => {}
        }
    }
}

/// Whether a value's declaration, or one that it uses, may look at a file's name or text.
#[salsa::tracked(returns(copy))]
fn opens_files<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    uses(db, def, opens_files, |expr| matches!(expr, Expr::Global(_, name) if builtins::opens_files(name)))
}
