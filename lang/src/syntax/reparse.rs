//! Parses only the declarations that an edit has touched.

use super::split::end_of;
use super::{Item, Parsed, parse, parse_from};
use crate::ast::DeclKind;
use crate::{Name, limits};

/// The same as [`parse`] of `text`, given that `old` is that of `old_text`. Declarations before
/// and after the changed bytes are shared with `old`.
pub fn reparse(old_text: &str, old: &Parsed, text: &str) -> Parsed {
    // Where a declaration with a mistake ends depends on the text after it.
    if !old.diagnostics.is_empty() || text.len() > limits::FILE_SIZE {
        return parse(text);
    }
    let (prefix, suffix) = common_ends(old_text.as_bytes(), text.as_bytes());
    let distance = text.len() as i32 - old_text.len() as i32;
    let end = |item: &Item| end_of(old_text, item.spans.whole());
    let first = old.items.partition_point(|item| (end(item) as usize) < prefix);
    let start = first.checked_sub(1).map_or(0, |before| end(&old.items[before]));

    let mut resumed = old.items.len();
    let mut modules: Vec<Name> = aliases(&old.items).cloned().collect();
    let (mut parsed, _) = parse_from(text, start, &mut modules, |offset| {
        let found = old.items.binary_search_by_key(&offset.wrapping_add_signed(-distance), end);
        let is_in_step = offset as usize >= text.len() - suffix && found.is_ok_and(|last| last >= first);
        if let (true, Ok(last)) = (is_in_step, found) {
            resumed = last + 1;
        }
        is_in_step
    });
    if !aliases(&old.items[first..resumed]).eq(aliases(&parsed.items)) {
        return parse(text);
    }
    let moved = old.items[resumed..].iter().cloned().map(|mut item| {
        item.spans.move_by(distance);
        item
    });
    parsed.items = old.items[..first].iter().cloned().chain(parsed.items).chain(moved).collect();
    parsed
}

fn aliases(items: &[Item]) -> impl Iterator<Item = &Name> {
    items.iter().filter_map(|item| match &item.decl.kind {
        DeclKind::Import { alias: Some(alias), .. } => Some(&alias.text),
        _ => None,
    })
}

/// How many bytes two texts share at the start, and how many more at the end.
fn common_ends(a: &[u8], b: &[u8]) -> (usize, usize) {
    // Comparing by blocks is far quicker than by bytes, and a little too few does no harm.
    fn shared<'t>(blocks: impl Iterator<Item = (&'t [u8], &'t [u8])>) -> usize {
        blocks.take_while(|(a, b)| a == b).map(|(block, _)| block.len()).sum()
    }
    const BLOCK: usize = 16;
    let prefix = shared(a.chunks(BLOCK).zip(b.chunks(BLOCK)));
    (prefix, shared(a[prefix..].rchunks(BLOCK).zip(b[prefix..].rchunks(BLOCK))))
}
