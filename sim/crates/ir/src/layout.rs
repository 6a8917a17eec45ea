//! Where each variable lives in the words of a simulation's state.

use crate::{Design, ProcessKind, Type, Usage, VarId};

/// Holds the variables that are vectors, or arrays of any depth of them. Each vector starts a word of its own, least
/// significant word first, with zeros above its width, and the elements of an array follow one another.
///
/// A vector of four states is two such planes: the bits that are 1 or Z, and then those that are 0 or 1, the known
/// plane. So memory that is still zero holds X.
///
/// The vectors that clocked processes write come first, then the other vectors, then the arrays from the smallest
/// to the largest. So what is used most lies close together, and the unused part of a memory is never touched.
#[derive(Clone, Debug)]
pub struct Layout {
    offsets: Vec<usize>,
    /// The first word of each variable that has any, in order.
    starts: Vec<(usize, VarId)>,
    /// By variable: how far the known plane of each of its vectors lies from the other, or 0 in two states.
    plane_gaps: Vec<u32>,
    register_words: usize,
    vector_words: usize,
    words: usize,
}

const ABSENT: usize = usize::MAX;

impl Layout {
    pub fn new(design: &Design) -> Self {
        let mut is_register = vec![false; design.vars.len()];
        for process in design.processes.iter().filter(|process| matches!(process.kind, ProcessKind::Clocked(_))) {
            for var in Usage::of_process(design, process).writes {
                is_register[var.index()] = true;
            }
        }
        let mut registers = Vec::new();
        let mut vectors = Vec::new();
        let mut arrays = Vec::new();
        for (index, var) in design.vars.iter().enumerate() {
            let group = match var.ty {
                Type::Bits(_) | Type::Logic(_) if is_register[index] => &mut registers,
                Type::Bits(_) | Type::Logic(_) => &mut vectors,
                _ => &mut arrays,
            };
            group.extend(var.ty.words().map(|words| (words, index)));
        }
        arrays.sort_unstable();

        let mut offsets = vec![ABSENT; design.vars.len()];
        let mut starts = Vec::new();
        let mut end = 0usize;
        let [register_words, vector_words, words] = [registers, vectors, arrays].map(|group| {
            for (words, index) in group {
                offsets[index] = end;
                starts.extend((words > 0).then_some((end, VarId(index as u32))));
                end = end.saturating_add(words).min(ABSENT - 1);
            }
            end
        });
        let plane_gaps = design.vars.iter().map(|var| var.ty.plane_gap()).collect();
        Self { offsets, starts, plane_gaps, register_words, vector_words, words }
    }

    /// With more variables, whose ids and words follow all the others.
    pub fn extended(&self, types: &[Type]) -> Self {
        let mut layout = self.clone();
        for ty in types {
            layout.starts.push((layout.words, VarId(layout.offsets.len() as u32)));
            layout.offsets.push(layout.words);
            layout.plane_gaps.push(ty.plane_gap());
            layout.words += ty.words().unwrap_or(0);
        }
        layout
    }

    /// The variable's first word, if it lives here.
    #[inline]
    pub fn offset(&self, var: VarId) -> Option<usize> {
        Some(self.offsets[var.index()]).filter(|&offset| offset != ABSENT)
    }

    /// The variable that one of its words belongs to.
    pub fn owner(&self, word: usize) -> VarId {
        self.starts[self.starts.partition_point(|&(start, _)| start <= word) - 1].1
    }

    /// As [`Type::plane_gap`].
    pub fn plane_gap(&self, var: VarId) -> usize {
        self.plane_gaps[var.index()] as usize
    }

    /// The word of values that a word of this variable tells the known bits of, if it is in a known plane.
    #[inline]
    pub fn value_word(&self, var: VarId, word: usize) -> Option<usize> {
        let gap = self.plane_gap(var);
        (gap > 0 && (word - self.offsets[var.index()]) % (2 * gap) >= gap).then(|| word - gap)
    }

    pub fn words(&self) -> usize {
        self.words
    }

    /// Where the registers end.
    pub fn register_words(&self) -> usize {
        self.register_words
    }

    /// Where the arrays begin.
    pub fn vector_words(&self) -> usize {
        self.vector_words
    }
}
