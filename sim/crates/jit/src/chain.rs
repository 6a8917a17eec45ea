//! Versions that find their own successors, so that the clock loop stays in generated code.
//!
//! Their code is shared and never changes. Each run has a *node* for each version, in which the code looks up its
//! outcome: a header, and then rows up to one whose code is 0.

use std::cell::Cell;
use std::sync::Arc;

use fud3_sim_netlist::scratch::LAST_VERSION;

use crate::call::{Buffers, enter};
use crate::code::Code;
use crate::codegen::{Needs, Outcome, Shape};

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

/// Links are numbered in the order in which they are added. All have the shape `Link`, or all the shape `Turn`.
#[derive(Default)]
pub(crate) struct Chain {
    links: Vec<Link>,
    needs: Needs,
    /// For each lane, the link whose turn is next.
    cursors: Vec<Cursor>,
}

struct Link {
    node: Box<[Cell<u64>]>,
    outcome: Outcome,
    rows: usize,
    code: Arc<Code>,
}

impl Link {
    fn address(&self) -> u64 {
        self.node.as_ptr().expose_provenance() as u64
    }

    fn cursor(&self) -> Cursor {
        Cursor { code: self.code.address(), node: self.address() }
    }
}

/// The addresses of a link's code and node. It is kept only by the chain that has the link.
#[derive(Clone, Copy)]
struct Cursor {
    code: u64,
    node: u64,
}

impl Cursor {
    #[inline]
    #[expect(unsafe_code)]
    fn number(self) -> usize {
        // SAFETY: a chain never drops a node.
        unsafe { read(self.node, node::NUMBER) as usize }
    }
}

impl Chain {
    pub fn len(&self) -> usize {
        self.links.len()
    }

    pub fn push(&mut self, code: Arc<Code>) {
        let (Shape::Link(outcome) | Shape::Turn(outcome)) = code.shape else { panic!("it is no link") };
        assert!(self.links.is_empty() || self.takes_turns() == matches!(code.shape, Shape::Turn(_)));
        // Without an outcome there is only one successor.
        let rows = if outcome.words == 0 { 1 } else { MAX_ROWS };
        let words = node::ROWS + rows * (row::OUTCOME + outcome.words as usize) + 1;
        let node = vec![Cell::new(0); words].into_boxed_slice();
        node[node::CODE].set(code.address());
        node[node::CONSTANTS].set(code.constants());
        node[node::NUMBER].set(self.links.len() as u64);
        self.needs = self.needs.or(code.needs);
        self.links.push(Link { node, outcome, rows: 0, code });
    }

    fn takes_turns(&self) -> bool {
        matches!(self.links[0].code.shape, Shape::Turn(_))
    }

    /// What a link that has just run has left.
    pub fn outcome<'a>(&self, link: usize, scratch: &'a [u64]) -> &'a [u64] {
        self.links[link].outcome.of(scratch)
    }

    /// Makes one link go on to another whenever it has this outcome, if it has room for that.
    pub fn connect(&mut self, from: usize, outcome: &[u64], to: usize) {
        let Cursor { code, node } = self.links[to].cursor();
        let link = &mut self.links[from];
        let words = row::OUTCOME + link.outcome.words as usize;
        let rest = &link.node[node::ROWS + link.rows * words..];
        if rest.len() > words {
            rest[..words].iter().zip([code, node].iter().chain(outcome)).for_each(|(word, &value)| word.set(value));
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
        assert!(starter.shape == Shape::Starter && self.needs.log == 0 && !self.takes_turns());
        // SAFETY: a starter takes a node. The nodes lead only to each other, their rows end in a 0, their code is
        // kept alive, and `needs` covers all of it.
        let begun = unsafe { buffers.call(starter, self.links[from].address(), self.needs, state, limit) };
        (begun, buffers.scratch[LAST_VERSION as usize] as usize)
    }

    /// Says which link a lane runs next. So do any lanes before it that have not been told.
    pub fn seek(&mut self, lane: usize, link: usize) {
        assert!(self.takes_turns());
        let target = self.links[link].cursor();
        self.cursors.resize(self.cursors.len().max(lane + 1), target);
        self.cursors[lane] = target;
    }

    /// The link that a lane runs next.
    #[inline]
    pub fn position(&self, lane: usize) -> usize {
        self.cursors[lane].number()
    }

    /// Runs each lane's link, and moves on to its successor. A lane with none stays, and `lost` is given its outcome.
    #[inline]
    #[expect(unsafe_code)]
    pub fn take_turns(&mut self, buffers: &mut Buffers, state: &mut [u64], mut lost: impl FnMut(usize, &[u64])) {
        let needs = Needs { log: self.needs.log * self.cursors.len(), ..self.needs };
        buffers.provide(needs, state, |state, scratch| {
            for (lane, cursor) in self.cursors.iter_mut().enumerate() {
                // SAFETY: a cursor has code of the shape `Turn` that is kept alive, and its node. That returns 0 or
                // one of the node's rows, which names another such pair. `needs` covers a turn of every lane.
                match unsafe { enter(cursor.code as usize, state, scratch, cursor.node, 1) } {
                    0 => lost(lane, self.links[cursor.number()].outcome.of(scratch)),
                    // SAFETY: as above.
                    next => *cursor = unsafe { Cursor { code: read(next, row::CODE), node: read(next, row::NODE) } },
                }
            }
        });
    }
}

/// # Safety
///
/// `record` must be the address of a node or a row that has this word.
#[inline]
#[expect(unsafe_code)]
unsafe fn read(record: u64, word: usize) -> u64 {
    // SAFETY: as the caller promises.
    unsafe { std::ptr::with_exposed_provenance::<u64>(record as usize).add(word).read() }
}
