//! Versions that jump straight to one another, so that the clock loop stays in generated code.
//!
//! Their code is shared and never changes. Each run has a *node* for each version, in which the code looks up its
//! outcome: a header, and then rows up to one whose code is 0.

use std::cell::Cell;
use std::sync::Arc;

use fud3_sim_netlist::scratch::LAST_VERSION;

use crate::code::{Buffers, Code};
use crate::codegen::{Needs, Shape};

/// The words of a node.
pub(crate) mod node {
    pub const CODE: usize = 0;
    pub const CONSTANTS: usize = 1;
    pub const NUMBER: usize = 2;
    pub const ROWS: usize = 3;
}

/// The words of a row.
pub(crate) mod row {
    pub const CODE: usize = 0;
    pub const NODE: usize = 1;
    pub const OUTCOME: usize = 2;
}

/// A version leaves the chain for any further successors.
const MAX_ROWS: usize = 24;

#[derive(Default)]
pub(crate) struct Chain {
    links: Vec<Link>,
    needs: Needs,
}

struct Link {
    node: Box<[Cell<u64>]>,
    row_words: usize,
    rows: usize,
    _code: Arc<Code>,
}

impl Link {
    fn address(&self) -> u64 {
        self.node.as_ptr().expose_provenance() as u64
    }
}

impl Chain {
    /// Links are numbered in the order in which they are added.
    pub fn push(&mut self, code: Arc<Code>) {
        let Shape::Link { words, .. } = code.shape else { panic!("only a link can be part of a chain") };
        let row_words = row::OUTCOME + words as usize;
        let node = vec![Cell::new(0); node::ROWS + MAX_ROWS * row_words + 1].into_boxed_slice();
        node[node::CODE].set(code.address());
        node[node::CONSTANTS].set(code.constants());
        node[node::NUMBER].set(self.links.len() as u64);
        self.needs = self.needs.or(code.needs);
        self.links.push(Link { node, row_words, rows: 0, _code: code });
    }

    /// Makes one link go on to another whenever it has this outcome, if it has room for that.
    pub fn connect(&mut self, from: usize, outcome: &[u64], to: usize) {
        let target = [self.links[to].node[node::CODE].get(), self.links[to].address()];
        let link = &mut self.links[from];
        if link.rows < MAX_ROWS {
            let row = &link.node[node::ROWS + link.rows * link.row_words..][..link.row_words];
            row.iter().zip(target.iter().chain(outcome)).for_each(|(word, &value)| word.set(value));
            link.rows += 1;
        }
    }

    /// Runs at most `limit` links from one. Returns how many began, and the last of them.
    #[expect(unsafe_code)]
    pub fn run(
        &self,
        starter: &Code,
        from: usize,
        buffers: &mut Buffers,
        state: &mut [u64],
        limit: u64,
    ) -> (u64, usize) {
        assert!(starter.shape == Shape::Starter && self.needs.log == 0);
        // SAFETY: a starter takes a node. The nodes lead only to each other, their rows end in a 0, their code is
        // kept alive, and `needs` covers all of it.
        let begun = unsafe { buffers.call(starter, self.links[from].address(), self.needs, state, limit) };
        (begun, buffers.scratch[LAST_VERSION as usize] as usize)
    }
}
