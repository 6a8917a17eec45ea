//! Generate constructs: conditions, cases and loops (IEEE 1800-2017 27).

use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::{self, GenerateBlock, Ident, ItemKind};
use rustc_hash::FxHashSet;

use crate::check::Context;
use crate::check::context::Bound;
use crate::check::declare::data_type;
use crate::check::draft::{Entity, Scope, ScopeArray, ScopeKind};
use crate::check::expr::{self, constant, operator};
use crate::check::lookup::{self, Seeking};
use crate::error::{Result, Rule};
use crate::foreign::Level;
use crate::limits;
use crate::scope::{Declaration, directly_nested};
use crate::typed::{BinaryOp, Expr, Logic, Type};

pub fn construct<'a>(cx: Context<'a>, item: &'a ast::Item, slot: usize, number: u32) -> Result<Entity<'a>> {
    let name = |block: &GenerateBlock| match block.name {
        Some(name) => cx.name(name.name).to_owned(),
        None => cx.scope.table.generate_name(slot, number, cx.compilation.names),
    };
    if let ItemKind::GenerateFor(syntax) = &item.kind {
        return unroll(cx, syntax, &name(&syntax.body));
    }
    match chosen_block(cx, item)? {
        Some(block) => Ok(Entity::Scope(open(cx, block, name(block), None)?, None)),
        None => Ok(Entity::Absent),
    }
}

fn chosen_block<'a>(cx: Context<'a>, mut item: &'a ast::Item) -> Result<Option<&'a GenerateBlock>> {
    loop {
        let block = match &item.kind {
            ItemKind::GenerateIf(it) if constant::holds(cx, &it.condition)? => Some(&it.then),
            ItemKind::GenerateIf(it) => it.otherwise.as_ref(),
            ItemKind::GenerateCase(it) => chosen_case(cx, it)?,
            ItemKind::GenerateBlock(block) => return Ok(Some(block)),
            _ => None,
        };
        match block.and_then(directly_nested) {
            Some(nested) => item = nested,
            None => return Ok(block),
        }
    }
}

fn chosen_case<'a>(cx: Context<'a>, case: &'a ast::GenerateCase) -> Result<Option<&'a GenerateBlock>> {
    let matches = |label: &'a ast::Expr| -> Result<bool> {
        if matches!(case.subject.kind, ast::ExprKind::Type(_)) {
            return Ok(data_type::type_of(cx, &case.subject)? == data_type::type_of(cx, label)?);
        }
        let (subject, value) = cx.both(expr::operand(cx, &case.subject), expr::operand(cx, label))?;
        let test = operator::binary(cx, BinaryOp::CaseEq, subject, value, label.span)?;
        Ok(constant::value(cx, &test)?.truth() == Some(true))
    };
    for (labels, block) in &case.items {
        for label in labels {
            if matches(label)? {
                return Ok(Some(block));
            }
        }
    }
    Ok(case.default.as_ref())
}

fn unroll<'a>(cx: Context<'a>, syntax: &'a ast::GenerateFor, name: &str) -> Result<Entity<'a>> {
    let genvar = syntax.genvar;
    let text = cx.name(genvar.name);
    if !syntax.declares {
        match lookup::find(cx, genvar, Seeking::Anything)?.map(|found| found.entry().declaration) {
            Some(Declaration::Genvar) => {}
            Some(Declaration::Counter) => {
                return Rule::Kind.fail(genvar.span, format!("`{text}` already counts a loop around this one"));
            }
            Some(_) => return Rule::Kind.fail(genvar.span, format!("`{text}` is not a genvar")),
            None => return lookup::undeclared(cx, genvar, Rule::Undeclared),
        }
    }
    let count = |cx, syntax: &'a ast::Expr| {
        let value = constant::value(cx, &expr::assigned(cx, syntax, &Type::integer())?)?;
        let index = value.as_logic().and_then(|bits| bits.to_i64(true));
        index.map_or_else(|| Rule::Constant.fail(syntax.span, format!("`{text}` cannot be X or Z")), Ok)
    };
    let counter = |index| Expr::constant(Type::integer(), Logic::from_i64(32, index), genvar.span);

    // All the values come first, so that an endless loop is found before it has made anything.
    let mut indices = Vec::new();
    let mut seen = FxHashSet::default();
    let mut index = count(cx, &syntax.init)?;
    loop {
        let header = cx.bind(genvar.name, Bound::Value(counter(index)));
        if !constant::holds(header, &syntax.condition)? {
            break;
        }
        if indices.len() as u64 == limits::COPIES {
            let message = format!("the loop over `{text}` has not ended after {} rounds", limits::COPIES);
            return Rule::Limit.fail(syntax.condition.span, message);
        }
        if !seen.insert(index) {
            return Rule::Hierarchy.fail(syntax.next.span, format!("`{text}` takes the value {index} twice"));
        }
        indices.push(index);
        index = count(header, &syntax.next)?;
    }

    let mut blocks = ScopeArray::default();
    for index in indices {
        let block = open(cx, &syntax.body, format!("{name}[{index}]"), Some(genvar))?;
        block.slots[0].set(Ok(Entity::Constant(Rc::new(counter(index)))));
        blocks.push(index, Entity::Scope(block, None));
    }
    Ok(Entity::Scopes(Rc::new(blocks)))
}

/// The genvar of a loop has the first slot.
fn open<'a>(cx: Context<'a>, block: &'a GenerateBlock, name: String, genvar: Option<Ident>) -> Result<&'a Scope<'a>> {
    let table = cx.compilation.table(block, |collector| {
        if let Some(genvar) = genvar {
            collector.declare(genvar, Declaration::Counter);
        }
        collector.items(&block.items);
    });
    cx.scope.inner(ScopeKind::Generate, table).add(cx.compilation, Some(name), block.span)
}

/// A scope inside a black box is seen as a generate block is.
pub fn level<'a>(cx: Context<'a>, level: &'a Level) -> Result<&'a Scope<'a>> {
    let table = cx.compilation.table(level, |collector| collector.level(level));
    let name = cx.name(level.name.name).to_owned();
    let scope = cx.scope.inner(ScopeKind::Generate, table).add(cx.compilation, Some(name), level.name.span)?;
    scope.body.note_foreign(|black_box| black_box.scopes.push((scope.id, level.scope)));
    Ok(scope)
}
