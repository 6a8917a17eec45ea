//! Which signals a waveform shows, under which names.

use std::sync::Arc;

use fud3_sim_ir::{
    self as ir, Bits, Design, Form, Parameter, Parts, ScopeId, ScopeKind, Signal, SignalKind, Type, Value, VarId,
};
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
    /// The words of the parameters.
    pub constants: Vec<u64>,
    pub objects: Vec<ObjectPart>,
    pub precision: i8,
}

/// A real or a vector in an object: the object's slot, and a position in each level of its structs and arrays.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ObjectPart {
    pub slot: usize,
    pub positions: Vec<usize>,
}

pub(super) enum Entry {
    Open { name: String, kind: ScopeKind },
    Close,
    Variable(Variable),
}

/// A name for a track.
pub(super) struct Variable {
    pub name: String,
    pub range: Option<(i32, i32)>,
    pub declared: Declared,
    /// Whether it is signed. Neither format can say so but by the type `integer`.
    pub is_integer: bool,
    pub form: Option<Arc<Form>>,
    pub track: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Declared {
    Signal(SignalKind),
    Parameter,
}

/// A value that one or more variables show.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Track {
    pub source: Source,
    pub shape: Shape,
}

/// Where a track's first word is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Source {
    Layout(usize),
    /// In [`Outline::objects`].
    Object(usize),
    /// In [`Outline::constants`].
    Constant(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Vector(u32),
    /// A vector of four states.
    Logic(u32),
    /// A counter, each change of which is an occurrence.
    Event,
    Real,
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
    pub fn words(self) -> usize {
        Type::vector(self.width(), matches!(self.shape, Shape::Logic(_))).words().unwrap_or(0)
    }

    pub fn width(self) -> u32 {
        match self.shape {
            Shape::Vector(width) | Shape::Logic(width) => width,
            Shape::Event => 1,
            Shape::Real => 64,
        }
    }
}

impl Variable {
    pub fn enum_values(&self) -> Option<&[(String, Bits)]> {
        match &self.form.as_ref()?.parts {
            Parts::Values(values) if !values.is_empty() => Some(values),
            _ => None,
        }
    }
}

/// How many elements an array has in all its dimensions. Anything else is one.
fn elements(ty: &Type) -> usize {
    match ty {
        Type::Array(element, length) => elements(element).saturating_mul(*length as usize),
        _ => 1,
    }
}

struct Builder<'a> {
    program: &'a Program,
    design: &'a Design,
    selection: &'a Selection,
    children: FxHashMap<Option<ScopeId>, Vec<ScopeId>>,
    known: FxHashMap<Track, usize>,
    known_objects: FxHashMap<ObjectPart, usize>,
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
        let mut builder = Builder {
            program,
            design,
            selection,
            children,
            known: FxHashMap::default(),
            known_objects: FxHashMap::default(),
            outline,
        };
        tops.into_iter().for_each(|top| builder.scope(top, selection.depth(None)));
        if builder.outline.tracks.is_empty() {
            // Viewers refuse a file that declares nothing.
            builder.parameter(&Parameter {
                name: "no_signals".into(),
                value: Bits::zero(1).into(),
                signed: false,
                is_text: false,
            });
        }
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
        if depth > 0 {
            scope.parameters.iter().for_each(|parameter| self.parameter(parameter));
        }
        for child in self.children.remove(&Some(id)).unwrap_or_default() {
            let is_instance = matches!(self.design.scopes[child.index()].kind, ScopeKind::Instance(_));
            self.scope(child, depth.saturating_sub(is_instance.into()));
        }
        self.close(start);
    }

    /// Ends the scope that was opened by the entry at `start`, or drops it if it is empty.
    fn close(&mut self, start: usize) {
        match self.outline.entries.len() - start {
            1 => self.outline.entries.truncate(start),
            _ => self.outline.entries.push(Entry::Close),
        }
    }

    fn signal(&mut self, signal: &Signal, max_elements: usize) {
        match (self.program.homes[signal.var.index()], &self.design.vars[signal.var.index()].ty) {
            (Home::Words(at), _) if signal.kind == SignalKind::Event => {
                self.add(signal, &signal.name, Source::Layout(at as usize), Shape::Event)
            }
            (Home::Words(at), ty) if elements(ty) <= max_elements => {
                self.vectors(signal, &signal.name, at as usize, ty, &signal.first_indices);
            }
            (Home::Object(slot), ty) if elements(ty) <= max_elements => {
                let whole = ObjectPart { slot: slot as usize, positions: Vec::new() };
                self.object(signal, &signal.name, whole, ty, &signal.declared_as(ty));
            }
            _ => {}
        }
    }

    /// An unpacked struct is shown as a scope.
    fn object(&mut self, signal: &Signal, name: &str, part: ObjectPart, ty: &Type, declared: &ir::Declared) {
        let inner = |position| ObjectPart { slot: part.slot, positions: [&part.positions[..], &[position]].concat() };
        match (ty, declared) {
            (Type::Tuple(fields), ir::Declared::Struct(members)) => {
                let start = self.outline.entries.len();
                self.outline.entries.push(Entry::Open { name: name.into(), kind: ScopeKind::Block });
                for (position, (field, (name, declared))) in fields.iter().zip(members).enumerate() {
                    if elements(field) <= MAX_ELEMENTS {
                        self.object(signal, name, inner(position), field, declared);
                    }
                }
                self.close(start);
            }
            (Type::Array(element, length), ir::Declared::Array(left, right, declared)) => {
                for position in 0..*length as usize {
                    let name = format!("{name}[{}]", i64::from(*left.min(right)) + position as i64);
                    self.object(signal, &name, inner(position), element, declared);
                }
            }
            (Type::Real, _) => {
                let source = self.object_source(part);
                self.add(signal, name, source, Shape::Real);
            }
            (Type::Bits(width) | Type::Logic(width), ir::Declared::Vector { signed, range, form }) => {
                let member = Signal { signed: *signed, range: *range, form: form.clone(), ..signal.clone() };
                let shape = if ty.is_logic() { Shape::Logic(*width) } else { Shape::Vector(*width) };
                let source = self.object_source(part);
                self.add(&member, name, source, shape);
            }
            _ => {}
        }
    }

    fn object_source(&mut self, part: ObjectPart) -> Source {
        let objects = &mut self.outline.objects;
        Source::Object(*self.known_objects.entry(part).or_insert_with_key(|part| {
            objects.push(part.clone());
            objects.len() - 1
        }))
    }

    fn vectors(&mut self, signal: &Signal, name: &str, at: usize, ty: &Type, first_indices: &[i32]) {
        match ty {
            Type::Bits(width) => self.add(signal, name, Source::Layout(at), Shape::Vector(*width)),
            Type::Logic(width) => self.add(signal, name, Source::Layout(at), Shape::Logic(*width)),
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

    fn add(&mut self, signal: &Signal, name: &str, source: Source, shape: Shape) {
        let track = Track { source, shape };
        let mut variable = self.variable(name, Declared::Signal(signal.kind), track);
        if let (Shape::Vector(width) | Shape::Logic(width), Some((left, right))) = (shape, signal.range)
            && left.abs_diff(right) + 1 == width
        {
            variable.range = signal.range;
        }
        variable.is_integer = signal.signed && matches!(shape, Shape::Vector(2..) | Shape::Logic(2..));
        variable.form = signal.form.clone().filter(|form| form.width == track.width());
        self.outline.entries.push(Entry::Variable(variable));
    }

    fn parameter(&mut self, parameter: &Parameter) {
        let (shape, words) = match &parameter.value {
            Value::Bits(bits) => (Shape::Vector(bits.width()), bits.words().to_vec()),
            Value::Logic(logic) => (Shape::Logic(logic.width()), logic.planes().each_ref().map(Bits::words).concat()),
            Value::Real(real) => (Shape::Real, vec![real.to_bits()]),
            Value::Text(text) => {
                let bits = Bits::from_bytes(8 * text.len().clamp(1, Bits::MAX_WIDTH as usize / 8) as u32, text);
                (Shape::Vector(bits.width()), bits.words().to_vec())
            }
            Value::Items(_) | Value::Map(_) | Value::Handle(_) => return,
        };
        let source = Source::Constant(self.outline.constants.len());
        self.outline.constants.extend(words);
        let mut variable = self.variable(&parameter.name, Declared::Parameter, Track { source, shape });
        variable.is_integer = parameter.signed && matches!(shape, Shape::Vector(2..) | Shape::Logic(2..));
        self.outline.entries.push(Entry::Variable(variable));
    }

    /// An unsigned variable, whose bits count down to 0.
    fn variable(&mut self, name: &str, declared: Declared, track: Track) -> Variable {
        let range = if let Shape::Vector(width @ 2..) | Shape::Logic(width @ 2..) = track.shape {
            Some((width as i32 - 1, 0))
        } else {
            None
        };
        let tracks = &mut self.outline.tracks;
        let track = *self.known.entry(track).or_insert_with(|| {
            tracks.push(track);
            tracks.len() - 1
        });
        Variable { name: name.replace(char::is_whitespace, "_"), range, declared, is_integer: false, form: None, track }
    }
}
