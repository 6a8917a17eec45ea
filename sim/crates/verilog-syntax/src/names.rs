//! Interned identifiers, so that names compare and hash as integers.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// An interned name. Its text is `names[symbol]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub(crate) u32);

/// The text of every [`Symbol`] of one syntax tree.
#[derive(Clone, Debug)]
pub struct Names {
    texts: Vec<Arc<str>>,
    symbols: FxHashMap<Arc<str>, Symbol>,
}

impl Default for Names {
    /// The reserved words come first, so that the lexer knows one by its number.
    fn default() -> Self {
        let mut names = Self { texts: Vec::new(), symbols: FxHashMap::default() };
        for (word, ..) in crate::token::reserved_words() {
            names.intern(word);
        }
        names
    }
}

impl Names {
    /// The symbol for `text`, made now if it is new.
    pub fn intern(&mut self, text: &str) -> Symbol {
        if let Some(symbol) = self.find(text) {
            return symbol;
        }
        let symbol = Symbol(self.texts.len() as u32);
        let text = Arc::<str>::from(text);
        self.texts.push(Arc::clone(&text));
        self.symbols.insert(text, symbol);
        symbol
    }

    /// The symbol for `text`, if the sources spell it anywhere.
    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }
}

impl Index<Symbol> for Names {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.0 as usize]
    }
}
