//! `defparam`: setting a parameter from elsewhere in the hierarchy.

use fud3_sim_verilog_syntax::ast::{self, ExprKind, Ident};

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::Meaning;
use crate::scope::{ScopeId, Slot};

impl<'a> Elaborator<'a> {
    pub(super) fn apply_defparams(&mut self, mut defparams: Vec<(ScopeId, &'a (ast::Expr, ast::Expr))>) -> Result<()> {
        // A name that goes through a generate block needs the parameters above that block to be final. Of two
        // that set one parameter, the later or the higher wins.
        defparams.sort_by_key(|&(scope, (target, _))| self[scope].depth + levels(target));
        for (scope, (target, value)) in defparams {
            let (owner, name) = self.apart(scope, |this| this.defparam_target(target))?;
            let slot = self[owner].table.parameter(name.name).map_or_else(|| self.no_parameter(owner, name), Ok)?;
            if matches!(self[owner].slots[slot], Slot::Done(_)) {
                let name = &self.names[name.name];
                return error(
                    target.span,
                    format!("`{name}` has already shaped the hierarchy, so it cannot be changed"),
                );
            }
            self[owner].slots[slot] = Slot::Overridden(value, scope);
        }
        Ok(())
    }

    fn defparam_target(&mut self, target: &ast::Expr) -> Result<(ScopeId, Ident)> {
        match &target.kind {
            &ExprKind::Name(name) => Ok((self.scope, Ident { name, span: target.span })),
            ExprKind::Member(owner, name) if let Meaning::Scope(owner) = self.prefix(owner)? => Ok((owner, *name)),
            _ => error(target.span, "`defparam` needs the hierarchical name of a parameter"),
        }
    }
}

fn levels(name: &ast::Expr) -> u32 {
    match &name.kind {
        ExprKind::Member(base, _) => levels(base) + 1,
        ExprKind::Index(base, _) => levels(base),
        _ => 0,
    }
}
