//! Generate constructs: conditions, cases and loops (IEEE 1800-2017 27).

use std::rc::Rc;

use fud3_sim_ir as ir;
use fud3_sim_verilog_syntax::ast::{self, GenerateBlock, Ident, ItemKind};
use rustc_hash::FxHashSet;

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::{Constant, Wildcards};
use crate::limits;
use crate::scope::{Declaration, Entity, Scope, ScopeArray, ScopeId, ScopeKind, Slot};
use crate::types::Type;

/// The conditional that a branch consists of, as in `else if`. It opens no scope of its own.
pub(crate) fn directly_nested(block: &GenerateBlock) -> Option<&ast::Item> {
    match &block.items[..] {
        [item] if block.bare && matches!(item.kind, ItemKind::GenerateIf(_) | ItemKind::GenerateCase(_)) => Some(item),
        _ => None,
    }
}

impl<'a> Elaborator<'a> {
    pub fn declare_generate(&mut self, item: &'a ast::Item, slot: usize, number: u32) -> Result<Entity> {
        let name = |this: &Self, block: &GenerateBlock| match block.name {
            Some(name) => this.names[name.name].to_owned(),
            None => this[this.scope].table.generate_name(slot, number, this.names),
        };
        if let ItemKind::GenerateFor(syntax) = &item.kind {
            return self.generate_loop(syntax, &name(self, &syntax.body));
        }
        match self.chosen_block(item)? {
            Some(block) => self.open_generate(block, name(self, block), None).map(Entity::Scope),
            None => Ok(Entity::Absent),
        }
    }

    fn chosen_block(&mut self, mut item: &'a ast::Item) -> Result<Option<&'a GenerateBlock>> {
        loop {
            let block = match &item.kind {
                ItemKind::GenerateIf(it) if self.constant_condition(&it.condition)? => Some(&it.then),
                ItemKind::GenerateIf(it) => it.otherwise.as_ref(),
                ItemKind::GenerateCase(it) => self.chosen_case(it)?,
                ItemKind::GenerateBlock(block) => return Ok(Some(block)),
                _ => None,
            };
            match block.and_then(directly_nested) {
                Some(nested) => item = nested,
                None => return Ok(block),
            }
        }
    }

    fn chosen_case(&mut self, case: &'a ast::GenerateCase) -> Result<Option<&'a GenerateBlock>> {
        for (labels, block) in &case.items {
            for label in labels {
                let matches = self.evaluate(label.span, |this| {
                    if matches!(case.subject.kind, ast::ExprKind::Type(_)) {
                        return Ok(crate::build::boolean(this.type_of(&case.subject)? == this.type_of(label)?));
                    }
                    let (subject, value) = (this.operand(&case.subject)?, this.operand(label)?);
                    this.equality(subject, value, Wildcards::None, label.span)
                })?;
                if matches.as_bits().is_some_and(|bit| !bit.is_zero()) {
                    return Ok(Some(block));
                }
            }
        }
        Ok(case.default.as_ref())
    }

    fn generate_loop(&mut self, syntax: &'a ast::GenerateFor, name: &str) -> Result<Entity> {
        let genvar = &self.names[syntax.genvar.name];
        if !syntax.declares && self.lookup(syntax.genvar)?.is_none() {
            return self.undeclared(syntax.genvar);
        }
        let table = self.table(&syntax.genvar, |it| it.declare(syntax.genvar, Declaration::Counter).map(drop))?;
        let header = self.add_scope(self.inner_scope(ScopeKind::Generate, table), syntax.genvar.span)?;
        // All the values come first, so that an endless loop is found before it has made anything.
        let (mut counters, mut seen) = (Vec::new(), FxHashSet::default());
        let mut counter = Rc::new(self.constant_of(&syntax.init, &Type::int())?);
        loop {
            self[header].slots[0] = Slot::Done(Entity::Constant(Rc::clone(&counter)));
            if !self.within(header, |this| this.constant_condition(&syntax.condition))? {
                break;
            }
            if counters.len() as u64 == limits::COPIES {
                let limit = limits::COPIES;
                return error(
                    syntax.condition.span,
                    format!("the loop over `{genvar}` has not ended after {limit} rounds"),
                );
            }
            let index = counter.value.as_bits().and_then(ir::Bits::to_i64).unwrap_or(0);
            if !seen.insert(index) {
                return error(syntax.next.span, format!("`{genvar}` takes the value {index} twice"));
            }
            let next = self.within(header, |this| this.constant_of(&syntax.next, &Type::int()))?;
            counters.push((index, std::mem::replace(&mut counter, Rc::new(next))));
        }
        let mut blocks = ScopeArray::default();
        for (index, counter) in counters {
            let block = self.open_generate(&syntax.body, format!("{name}[{index}]"), Some((syntax.genvar, counter)))?;
            blocks.push(index, Entity::Scope(block));
        }
        Ok(Entity::Scopes(Rc::new(blocks)))
    }

    fn open_generate(
        &mut self,
        block: &'a GenerateBlock,
        name: String,
        counter: Option<(Ident, Rc<Constant>)>,
    ) -> Result<ScopeId> {
        let table = self.table(block, |collector| {
            counter.as_ref().map(|&(genvar, _)| collector.declare(genvar, Declaration::Counter)).transpose()?;
            collector.items(&block.items)
        })?;
        let symbol = self.names.find(&name);
        let level = self.add_level(name, Some(self[self.scope].level), ir::ScopeKind::Block);
        let mut scope = Scope { name: symbol, level, ..self.inner_scope(ScopeKind::Generate, table) };
        if let Some((_, value)) = counter {
            scope.slots[0] = Slot::Done(Entity::Constant(value));
        }
        self.add_scope(scope, block.span)
    }
}
