//! The combinational processes, in an order in which writers come before their readers wherever they can.

use fud3_sim_ir::{Design, ExprKind, Layout, Node, ProcessId, ProcessKind, Stmt, Style, Usage, Var, VarId, words};

use super::footprint::{Footprints, Region};
use super::table::Table;

/// A process is known here by its rank, which is its position in that order.
pub(crate) struct Logic {
    pub ranked: Vec<Comb>,
    /// The rank of each process that has one.
    pub ranks: Vec<Option<u32>>,
    /// For each variable, those that span words, then the others in the order of their words.
    readers: Table<Reader>,
    /// By rank.
    pub outputs: Table<VarId>,
    /// Whether any of it has non-blocking assignments.
    pub defers: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Comb {
    pub process: ProcessId,
    /// Whether it is one assignment, so that each change that it makes is final.
    pub is_direct: bool,
    /// Whether it waits for a change, and all that it reads starts as X.
    pub starts_asleep: bool,
    /// The first and the last rank of the combinational loop that it is in.
    pub feedback: Option<(u32, u32)>,
}

/// A process that is sensitive to some bits of a variable.
#[derive(Clone, Copy)]
struct Reader {
    rank: u32,
    bits: Words,
}

/// The same bits of each word in an inclusive range.
#[derive(Clone, Copy)]
struct Words {
    first: u32,
    last: u32,
    mask: u64,
}

/// More readers than this are searched, and fewer are scanned.
const FEW: usize = 16;

impl Logic {
    pub fn new(design: &Design, layout: &Layout) -> Self {
        let mut footprints = Footprints::new(design);
        let mut defers = false;
        let mut combs = Vec::new();
        let mut reads = Vec::new();
        let mut writes = Vec::new();
        for (index, process) in design.processes.iter().enumerate() {
            if process.kind.is_logic() {
                footprints.find(&process.body);
                if let ProcessKind::Level(list) = &process.kind {
                    footprints.read_only(list);
                    defers |= !Usage::of_process(design, process).non_blocking.is_empty();
                }
                let rank = combs.len() as u32;
                let access = |region: Region| (region.var.index(), Reader { rank, bits: Words::new(region, layout) });
                reads.extend(footprints.reads.iter().flat_map(by_word).map(access));
                writes.extend(footprints.writes.iter().flat_map(by_word).map(access));
                let starts_unknown = |var: &Var| var.ty.has_logic() && var.initial.is_none();
                let is_unknown = |region: &Region| starts_unknown(&design.vars[region.var.index()]);
                let reads_only_x = !footprints.reads.is_empty() && footprints.reads.iter().all(is_unknown);
                combs.push(Comb {
                    starts_asleep: process.style == Style::Waiting && reads_only_x,
                    process: ProcessId(index as u32),
                    is_direct: is_direct(&process.body),
                    feedback: None,
                });
            }
        }
        for accesses in [&mut reads, &mut writes] {
            accesses.sort_by_key(|(_, access)| access.bits.key());
        }

        let sources = sources(combs.len(), &reads, &Table::new(design.vars.len(), &writes));
        let order = sort(combs.len(), &sources);
        let mut ranks = vec![None; design.processes.len()];
        for (rank, &comb) in order.iter().enumerate() {
            ranks[combs[comb].process.index()] = Some(rank as u32);
        }
        for (_, access) in reads.iter_mut().chain(&mut writes) {
            access.rank = ranks[combs[access.rank as usize].process.index()].unwrap_or_default();
        }
        let outputs: Vec<_> = writes.iter().map(|(var, write)| (write.rank as usize, VarId(*var as u32))).collect();
        let mut ranked: Vec<Comb> = order.iter().map(|&comb| combs[comb]).collect();
        let rank_of = |comb: &u32| ranks[combs[*comb as usize].process.index()];
        let last_sources = order.iter().map(|&comb| sources[comb].iter().filter_map(rank_of).max());
        for (first, last) in loops(last_sources) {
            ranked[first as usize..=last as usize].iter_mut().for_each(|comb| comb.feedback = Some((first, last)));
        }
        Self {
            ranked,
            ranks,
            defers,
            readers: Table::new(design.vars.len(), &reads),
            outputs: Table::new(combs.len(), &outputs),
        }
    }

    /// Visits the ranks that are sensitive to these bits of this word of the variable.
    #[inline]
    pub fn for_each_reader(&self, var: VarId, word: u32, mask: u64, f: impl FnMut(u32)) {
        for_each_overlap(&self.readers[var.index()], Words { first: word, last: word, mask }, f);
    }

    /// The ranks that are sensitive to any part of the variable, perhaps repeated.
    pub fn readers(&self, var: VarId) -> impl Iterator<Item = u32> {
        self.readers[var.index()].iter().map(|reader| reader.rank)
    }
}

impl Words {
    fn new(region: Region, layout: &Layout) -> Self {
        let Some(offset) = layout.offset(region.var) else { return Self { first: 0, last: 0, mask: u64::MAX } };
        let word = |bit: u64| (offset as u64 + bit / 64) as u32;
        let first = word(region.start);
        let last = word(region.end.saturating_sub(1));
        let field = || words::mask((region.end - region.start) as u32) << (region.start % 64);
        Self { first, last, mask: if first == last { field() } else { u64::MAX } }
    }

    fn key(&self) -> Option<u32> {
        (self.first == self.last).then_some(self.first)
    }

    #[inline]
    fn overlaps(&self, other: Self) -> bool {
        self.mask & other.mask != 0 && self.first <= other.last && other.first <= self.last
    }
}

/// Cuts a region of a few words where they meet, so that it is searched for and not scanned.
fn by_word(&region: &Region) -> impl Iterator<Item = Region> {
    let is_cut = region.end.saturating_sub(region.start) <= 64 * FEW as u64;
    let piece = move |start: u64| Region {
        start,
        end: if is_cut { region.end.min((start / 64 + 1) * 64) } else { region.end },
        ..region
    };
    std::iter::successors(Some(piece(region.start)), move |last| (last.end < region.end).then(|| piece(last.end)))
}

#[inline]
fn for_each_overlap(accesses: &[Reader], bits: Words, mut f: impl FnMut(u32)) {
    let mut scan = |accesses: &[Reader]| {
        accesses.iter().filter(|access| access.bits.overlaps(bits)).for_each(|access| f(access.rank));
    };
    if accesses.len() <= FEW {
        return scan(accesses);
    }
    let position = |word: u32| accesses.partition_point(|access| access.bits.key() < Some(word));
    scan(&accesses[..position(0)]);
    scan(&accesses[position(bits.first)..position(bits.last + 1)]);
}

/// The writers of what each process reads.
fn sources(count: usize, reads: &[(usize, Reader)], writers: &Table<Reader>) -> Table<u32> {
    let mut edges = Vec::with_capacity(reads.len());
    for (var, read) in reads {
        for_each_overlap(&writers[*var], read.bits, |writer| edges.push((read.rank as usize, writer)));
    }
    Table::new(count, &edges)
}

/// The stretches of ranks within which a process may wake itself or an earlier one, given each one's last writer.
fn loops(last_sources: impl Iterator<Item = Option<u32>>) -> Vec<(u32, u32)> {
    let mut loops: Vec<(u32, u32)> = Vec::new();
    for (rank, source) in (0..).zip(last_sources) {
        let Some(source) = source.filter(|&source| source >= rank) else { continue };
        match loops.last_mut() {
            Some((_, last)) if rank <= *last => *last = source.max(*last),
            _ => loops.push((rank, source)),
        }
    }
    loops
}

/// A depth-first order that puts each process after its writers, but for loops, and otherwise keeps the design's.
fn sort(count: usize, sources: &Table<u32>) -> Vec<usize> {
    let mut order = Vec::with_capacity(count);
    let mut seen = vec![false; count];
    let mut path = Vec::new();
    for root in 0..count {
        if !std::mem::replace(&mut seen[root], true) {
            path.push((root, sources[root].iter()));
        }
        while let Some((comb, rest)) = path.last_mut() {
            match rest.map(|&source| source as usize).find(|&source| !seen[source]) {
                Some(source) => {
                    seen[source] = true;
                    path.push((source, sources[source].iter()));
                }
                None => {
                    order.push(*comb);
                    path.pop();
                }
            }
        }
    }
    order
}

fn is_direct(body: &[Stmt]) -> bool {
    let may_write =
        &mut |node| matches!(node, Node::Expr(expr) if matches!(expr.kind, ExprKind::Call(_) | ExprKind::After(..)));
    matches!(body, [stmt @ Stmt::Assign(..)] if !Node::Stmt(stmt).any(may_write))
}
