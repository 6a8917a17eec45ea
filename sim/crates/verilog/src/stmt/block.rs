//! Blocks with their variables, `fork`, and `disable`.

use std::rc::Rc;

use fud3_sim_ir::{self as ir, Join, Label, LocalId, Node, PlaceKind, Stmt};
use fud3_sim_verilog_syntax::ast::{self, ExprKind, Ident};
use fud3_source::Span;

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::Meaning;
use crate::frame::Mode;
use crate::scope::{Declaration, Entity, ScopeId, ScopeKind, Storage, Variable};

impl<'a> Elaborator<'a> {
    pub fn open_block(&mut self, block: &'a ast::Block, span: Span) -> Result<ScopeId> {
        let table = self.table(block, |collector| collector.statements(&block.decls, &block.body))?;
        let mut scope = self.inner_scope(ScopeKind::Block, table);
        if let Some(name) = block.name {
            scope.name = Some(name.name);
            scope.level = self.add_level(self.names[name.name].to_owned(), Some(scope.level), ir::ScopeKind::Block);
        }
        self.add_scope(scope, span)
    }

    pub(super) fn block(&mut self, block: &'a ast::Block, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let scope = match block.name {
            Some(name) if let Entity::Scope(scope) = self.lookup_member(self.scope, name)? => scope,
            _ if block.decls.is_empty() => return self.block_body(block, self.frame.locals.len(), span, out),
            _ => self.open_block(block, span)?,
        };
        self.within(scope, |this| {
            this.disableable(out, |this, out| {
                let first = this.frame.locals.len();
                this.enter(out)?;
                this.block_body(block, first, span, out)
            })
        })
    }

    /// Lowers the body of the current block or task, with a label around it if something may disable it.
    pub fn disableable(
        &mut self,
        out: &mut Vec<Stmt>,
        lower: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<()> {
        if !self[self.scope].name.is_some_and(|name| self.survey.disabled.contains(&name)) {
            return lower(self, out);
        }
        let mut body = Vec::new();
        self.frame.jumps.blocks.push(self.scope);
        lower(self, &mut body)?;
        self.frame.jumps.blocks.pop();
        out.push(Stmt::Block(self.label_of(self.scope), body));
        Ok(())
    }

    fn label_of(&mut self, scope: ScopeId) -> Label {
        let label = self[scope].label.unwrap_or_else(|| self.new_label());
        *self[scope].label.insert(label)
    }

    /// Gives locals to the variables of the current scope that have none, and starts the automatic ones.
    pub fn enter(&mut self, out: &mut Vec<Stmt>) -> Result<()> {
        let table = Rc::clone(&self[self.scope].table);
        for (slot, entry) in table.entries.iter().enumerate() {
            let Declaration::Variable(syntax) = entry.declaration else { continue };
            if syntax.direction.is_some() {
                continue;
            }
            let (local, id) = self.bind_local(slot)?;
            let procedural = &self.procedurals[id as usize];
            // A constant function starts afresh at each call, whatever its lifetime.
            if procedural.automatic || self.frame.mode == Mode::Constant {
                let ty = procedural.ty.clone();
                let value = match &syntax.declarator.init {
                    Some(value) => self.assigned(value, &ty)?,
                    None => self.default_of(&ty, entry.span),
                };
                out.push(Stmt::Assign(ir::Place::local(local, ty.lower()), value));
            } else if syntax.declarator.init.is_some() && syntax.lifetime.is_none() && !syntax.constant {
                self.lint_first_value(entry.span);
            }
        }
        Ok(())
    }

    /// Makes a local for the procedural variable in a slot of the current scope, and gives the numbers of both.
    pub fn bind_local(&mut self, slot: usize) -> Result<(LocalId, u32)> {
        let Entity::Variable(Variable { ty, storage: Storage::Procedural(id), .. }) = self.resolve(self.scope, slot)?
        else {
            return error(self[self.scope].table.entries[slot].span, "this is not a variable");
        };
        let local = self.frame.add_local(ty.lower());
        self.frame.bound.insert(id, local);
        Ok((local, id))
    }

    /// The block's own locals start at `first`.
    fn block_body(&mut self, block: &'a ast::Block, first: usize, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let join = match block.join {
            None => return block.body.iter().try_for_each(|stmt| self.stmt(stmt, out)),
            Some(ast::Join::All) => Join::All,
            Some(ast::Join::Any) => Join::Any,
            Some(ast::Join::None) => Join::None,
        };
        self.frame.suspend(span)?;
        let jumps = std::mem::take(&mut self.frame.jumps);
        let branches = block.body.iter().map(|branch| self.body(branch)).collect::<Result<Vec<_>>>()?;
        self.frame.jumps = jumps;
        let own = if join == Join::All { Vec::new() } else { self.outliving_locals(&branches, first) };
        out.push(Stmt::Fork(branches, join, own));
        Ok(())
    }

    /// The locals that branches need copies of, since the parent may come round and use them again: the fork's
    /// own, and those of this round of a loop that the branches only read.
    fn outliving_locals(&self, branches: &[Vec<Stmt>], first: usize) -> Vec<LocalId> {
        let mut written = vec![false; self.frame.locals.len()];
        for branch in branches {
            ir::walk(branch, &mut |node| {
                if let Node::Place(ir::Place { kind: PlaceKind::Local(local), .. }) = node {
                    written[local.index()] = true;
                }
            });
        }
        let candidates = self.frame.round_start.unwrap_or(first)..written.len();
        candidates.filter(|&local| local >= first || !written[local]).map(|local| LocalId(local as u32)).collect()
    }

    pub(super) fn disable(&mut self, target: &ast::Expr, out: &mut Vec<Stmt>) -> Result<()> {
        let meaning = match target.kind {
            ExprKind::Name(name)
                if let Some(Entity::Scope(scope)) = self.lookup_scope(Ident { name, span: target.span })? =>
            {
                Meaning::Scope(scope)
            }
            _ => self.meaning(target)?,
        };
        let scope = match meaning {
            Meaning::Scope(scope) if matches!(self[scope].kind, ScopeKind::Block | ScopeKind::Subroutine(_)) => scope,
            _ => return error(target.span, "only a named block or a task can be disabled"),
        };
        let label = self.label_of(scope);
        // Only this thread can be inside a block that it has entered without waiting or forking.
        if self.frame.jumps.blocks.contains(&scope) && !self.frame.behaviour.suspends {
            out.push(Stmt::Exit(label));
        } else {
            self.frame.behaviour.effects = true;
            out.push(Stmt::Disable(label));
        }
        Ok(())
    }
}
