//! Which signals a waveform shows, under which names.

use fud3_sim_ir::{Design, ScopeId, ScopeKind, Signal, SignalKind, Type, VarId};
use rustc_hash::FxHashMap;

use crate::program::{Home, Program};

/// The most elements of an array that is shown because its scope is, and of one that is asked for by name.
const MAX_ELEMENTS: usize = 64;
const MAX_NAMED_ELEMENTS: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Selection {
    /// Each with how many levels of instances are shown. `None` is above the top.
    scopes: Vec<(Option<ScopeId>, u32)>,
    signals: Vec<(ScopeId, VarId)>,
}

#[derive(Default)]
pub(super) struct Outline {
    pub entries: Vec<Entry>,
    pub tracks: Vec<Track>,
    pub precision: i8,
}

pub(super) enum Entry {
    Open { name: String, kind: ScopeKind },
    Close,
    Signal { name: String, range: Option<(i32, i32)>, kind: SignalKind, track: usize },
}

/// A value that one or more signals show.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Track {
    Vector {
        at: usize,
        width: u32,
    },
    /// A counter, each change of which is an occurrence.
    Event {
        at: usize,
    },
    Real {
        slot: usize,
    },
}

impl Selection {
    pub fn everything() -> Self {
        Self { scopes: vec![(None, u32::MAX)], signals: Vec::new() }
    }

    /// A depth of 0 has no limit.
    pub fn add(&mut self, scopes: &[ScopeId], signals: &[(ScopeId, VarId)], depth: u32) {
        let depth = if depth == 0 { u32::MAX } else { depth };
        self.scopes.extend(scopes.iter().map(|&scope| (Some(scope), depth)));
        self.signals.extend(signals);
        if scopes.is_empty() && signals.is_empty() {
            self.scopes.push((None, depth));
        }
    }

    fn depth(&self, scope: Option<ScopeId>) -> u32 {
        self.scopes.iter().filter(|(chosen, _)| *chosen == scope).map(|(_, depth)| *depth).max().unwrap_or(0)
    }
}

impl Track {
    pub fn width(self) -> u32 {
        match self {
            Self::Vector { width, .. } => width,
            Self::Event { .. } => 1,
            Self::Real { .. } => 64,
        }
    }
}

struct Builder<'a> {
    program: &'a Program,
    design: &'a Design,
    selection: &'a Selection,
    children: FxHashMap<Option<ScopeId>, Vec<ScopeId>>,
    known: FxHashMap<Track, usize>,
    outline: Outline,
}

impl Outline {
    pub fn new(program: &Program, selection: &Selection) -> Self {
        let design = &*program.design;
        let mut children = FxHashMap::<_, Vec<_>>::default();
        for (index, scope) in design.scopes.iter().enumerate() {
            children.entry(scope.parent).or_default().push(ScopeId(index as u32));
        }
        let tops = children.remove(&None).unwrap_or_default();
        let outline = Self { precision: design.precision, ..Self::default() };
        let mut builder = Builder { program, design, selection, children, known: FxHashMap::default(), outline };
        tops.into_iter().for_each(|top| builder.scope(top, selection.depth(None)));
        builder.outline
    }
}

impl Builder<'_> {
    /// `depth` is how many levels of instances are shown from here down.
    fn scope(&mut self, id: ScopeId, depth: u32) {
        let scope = &self.design.scopes[id.index()];
        let depth = depth.max(self.selection.depth(Some(id)));
        let start = self.outline.entries.len();
        self.outline.entries.push(Entry::Open { name: scope.name.clone(), kind: scope.kind.clone() });
        for signal in &scope.signals {
            match self.selection.signals.contains(&(id, signal.var)) {
                true => self.signal(signal, MAX_NAMED_ELEMENTS),
                false if depth > 0 => self.signal(signal, MAX_ELEMENTS),
                false => {}
            }
        }
        for child in self.children.remove(&Some(id)).unwrap_or_default() {
            let is_instance = matches!(self.design.scopes[child.index()].kind, ScopeKind::Instance(_));
            self.scope(child, depth.saturating_sub(is_instance.into()));
        }
        match self.outline.entries.len() - start {
            1 => self.outline.entries.truncate(start),
            _ => self.outline.entries.push(Entry::Close),
        }
    }

    fn signal(&mut self, signal: &Signal, max_elements: usize) {
        match (self.program.homes[signal.var.index()], &self.design.vars[signal.var.index()].ty) {
            (Home::Words(at), _) if signal.kind == SignalKind::Event => {
                self.add(signal, &signal.name, Track::Event { at: at as usize })
            }
            (Home::Words(at), ty) if crate::program::items(ty) <= max_elements => {
                self.vectors(signal, &signal.name, at as usize, ty, &signal.first_indices);
            }
            (Home::Object(slot), Type::Real) => self.add(signal, &signal.name, Track::Real { slot: slot as usize }),
            _ => {}
        }
    }

    fn vectors(&mut self, signal: &Signal, name: &str, at: usize, ty: &Type, first_indices: &[i32]) {
        match ty {
            Type::Bits(width) => self.add(signal, name, Track::Vector { at, width: *width }),
            Type::Array(element, length) => {
                let (first, rest) = first_indices.split_first().unwrap_or((&0, &[]));
                for index in 0..*length as usize {
                    let name = format!("{name}[{}]", i64::from(*first) + index as i64);
                    self.vectors(signal, &name, at + index * element.words().unwrap_or(0), element, rest);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, signal: &Signal, name: &str, track: Track) {
        let Outline { entries, tracks, .. } = &mut self.outline;
        let range = match (track, signal.range) {
            (Track::Vector { width, .. }, Some((left, right))) if left.abs_diff(right) + 1 == width => {
                Some((left, right))
            }
            (Track::Vector { width: width @ 2.., .. }, _) => Some((width as i32 - 1, 0)),
            _ => None,
        };
        let track = *self.known.entry(track).or_insert_with(|| {
            tracks.push(track);
            tracks.len() - 1
        });
        entries.push(Entry::Signal { name: name.replace(char::is_whitespace, "_"), range, kind: signal.kind, track });
    }
}
