//! `bind` to one instance (IEEE 1800-2017 23.11). What is bound to a module is simply part of its table.

use fud3_sim_verilog_syntax::{Symbol, ast};

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::Meaning;
use crate::frame::Mode;
use crate::scope::{ScopeId, ScopeKind};

impl<'a> Elaborator<'a> {
    /// Puts the instances in a block without a name, inside the target.
    pub(super) fn bind_to_instance(
        &mut self,
        scope: ScopeId,
        target: &ast::Expr,
        instances: &'a ast::Instances,
    ) -> Result<()> {
        let host = match self.within(scope, |this| this.framed(Mode::TypeOnly, |this| this.meaning(target)))?.0 {
            Meaning::Scope(host) if matches!(self[host].kind, ScopeKind::Instance(_)) => host,
            _ => return error(target.span, "`bind` needs a module or an instance"),
        };
        let table = self.table(instances, |collector| collector.instances(instances))?;
        let block =
            self.within(host, |this| this.add_scope(this.inner_scope(ScopeKind::Generate, table), target.span))?;
        self.bound.entry(host).or_default().push(block);
        self.expand(&[block])
    }

    /// The block and the slot of the instance that is bound into a scope under this name.
    pub fn find_bound(&self, host: ScopeId, name: Symbol) -> Option<(ScopeId, usize)> {
        self.bound.get(&host)?.iter().find_map(|&block| {
            let table = &self[block].table;
            table
                .slots
                .get(&name)
                .filter(|&&slot| table.entries[slot].declaration.is_scope())
                .map(|&slot| (block, slot))
        })
    }
}
