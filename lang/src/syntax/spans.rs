//! Where the parts of a declaration are.

use std::sync::Arc;

use crate::Span;
use crate::ast::Site;

/// Where the parts of one declaration are in its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spans {
    whole: Span,
    /// Counted from the declaration's start, so that it can move without a copy.
    parts: Arc<Parts>,
}

/// A span for each [`Site`].
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Parts {
    pub exprs: Vec<Span>,
    pub marks: Vec<Span>,
}

impl Parts {
    pub fn get(&self, site: impl Into<Site>) -> Span {
        let span = match site.into() {
            Site::Expr(id) => self.exprs.get(id.index()),
            Site::Mark(index) => self.marks.get(index as usize),
        };
        span.copied().unwrap_or_default()
    }
}

impl Spans {
    /// `parts` are counted from the start of the file.
    pub(super) fn new(whole: Span, mut parts: Parts) -> Self {
        for span in parts.exprs.iter_mut().chain(&mut parts.marks) {
            *span = Span::new(span.start - whole.start, span.end - whole.start);
        }
        Spans { whole, parts: Arc::new(parts) }
    }

    pub(super) fn move_by(&mut self, distance: i32) {
        let Span { start, end } = self.whole;
        self.whole = Span::new(start.wrapping_add_signed(distance), end.wrapping_add_signed(distance));
    }

    pub fn whole(&self) -> Span {
        self.whole
    }

    pub fn get(&self, site: impl Into<Site>) -> Span {
        let part = self.parts.get(site);
        Span::new(self.whole.start + part.start, self.whole.start + part.end)
    }
}
