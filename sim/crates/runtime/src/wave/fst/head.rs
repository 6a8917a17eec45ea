//! The blocks of an FST file that describe its changes: the header, the widths and the hierarchy.
//!
//! The crate `fst-writer` cannot write the tables that name an enum's values.

use fud3_sim_ir::{Bits, ScopeKind, SignalKind};
use rustc_hash::FxHashMap;

use super::{framed, varint};
use crate::wave::notes;
use crate::wave::outline::{Declared, Entry, Outline, Shape, Variable};

const HEADER: u8 = 0;
const GEOMETRY: u8 = 3;
const HIERARCHY_IN_LZ4: u8 = 6;

/// What an entry of the hierarchy starts with, unless it is a variable.
const SCOPE: u8 = 254;
const END_OF_SCOPE: u8 = 255;
const COMMENT_ATTRIBUTE: [u8; 3] = [252, 0, 0];
const ENUM_ATTRIBUTE: [u8; 3] = [252, 0, 7];

/// Those that come before the changes.
pub(super) fn blocks(outline: &Outline) -> Vec<u8> {
    [header(outline), geometry(outline)].concat()
}

/// The times and the number of blocks are filled in at the end.
fn header(outline: &Outline) -> Vec<u8> {
    let scopes = outline.entries.iter().filter(|entry| matches!(entry, Entry::Open { .. })).count();
    let variables = outline.entries.len() - 2 * scopes;
    let mut body = vec![0; 16];
    // A reader learns the byte order of reals from this number.
    body.extend(std::f64::consts::E.to_le_bytes());
    body.extend(
        [0, scopes, variables, outline.tracks.len(), 0].map(|count| (count as u64).to_be_bytes()).as_flattened(),
    );
    body.push(outline.precision as u8);
    body.extend(b"fud3");
    // The rest of the writer's name, and then the date, the language and the time of zero, which are all 0.
    body.resize(body.len() + 124 + 119 + 1 + 8, 0);
    framed(HEADER, &body)
}

fn geometry(outline: &Outline) -> Vec<u8> {
    let mut widths = Vec::new();
    for track in &outline.tracks {
        varint(&mut widths, if track.shape == Shape::Real { 0 } else { track.width().into() });
    }
    let sizes = [widths.len(), outline.tracks.len()].map(|size| (size as u64).to_be_bytes());
    framed(GEOMETRY, &[sizes.as_flattened(), &widths].concat())
}

#[derive(Default)]
pub(super) struct Hierarchy {
    bytes: Vec<u8>,
    /// How many tracks have had their first variable.
    tracks: usize,
    /// The number of each enum's table, by its text.
    enums: FxHashMap<String, u64>,
}

impl Hierarchy {
    pub fn new(outline: &Outline) -> Self {
        let mut hierarchy = Self::default();
        for entry in &outline.entries {
            match entry {
                Entry::Open { name, kind } => hierarchy.scope(name, kind),
                Entry::Close => hierarchy.bytes.push(END_OF_SCOPE),
                Entry::Variable(variable) => hierarchy.variable(variable, outline),
            }
        }
        notes::of_types(outline).iter().for_each(|note| hierarchy.comment(note));
        hierarchy
    }

    pub fn comment(&mut self, text: &str) {
        self.bytes.extend(COMMENT_ATTRIBUTE);
        self.text(text);
        varint(&mut self.bytes, 0);
    }

    pub fn block(&self) -> Vec<u8> {
        let size = (self.bytes.len() as u64).to_be_bytes();
        framed(HIERARCHY_IN_LZ4, &[&size[..], &lz4_flex::compress(&self.bytes)].concat())
    }

    fn scope(&mut self, name: &str, kind: &ScopeKind) {
        let (code, module) = match kind {
            ScopeKind::Instance(module) => (0, module.as_str()),
            ScopeKind::Routine => (1, ""),
            ScopeKind::Block => (3, ""),
            ScopeKind::Package => (11, ""),
        };
        self.bytes.extend([SCOPE, code]);
        self.text(name);
        self.text(module);
    }

    fn variable(&mut self, variable: &Variable, outline: &Outline) {
        let track = outline.tracks[variable.track];
        if let Some(values) = variable.enum_values() {
            self.enum_table(values);
        }
        let code = match (variable.declared, track.shape) {
            (Declared::Parameter, Shape::Real) => 4,
            (Declared::Parameter, _) => 2,
            (_, Shape::Event) => 0,
            (_, Shape::Real) => 3,
            _ if variable.is_integer => 1,
            (Declared::Signal(SignalKind::Variable), _) => 5,
            _ => 16,
        };
        let direction = match variable.declared {
            Declared::Signal(SignalKind::Input) => 1,
            Declared::Signal(SignalKind::Output) => 2,
            _ => 0,
        };
        self.bytes.extend([code, direction]);
        match variable.range {
            Some((left, right)) => self.text(&format!("{} [{left}:{right}]", variable.name)),
            None => self.text(&variable.name),
        }
        varint(&mut self.bytes, if track.shape == Shape::Real { 8 } else { track.width().into() });
        // Tracks are numbered in the order of their first variables. A later variable names its track, from 1.
        let is_first = variable.track == self.tracks;
        varint(&mut self.bytes, if is_first { 0 } else { variable.track as u64 + 1 });
        self.tracks += usize::from(is_first);
    }

    /// Gives the next variable these names for its values. A table is stated once, and then goes by its number.
    fn enum_table(&mut self, values: &[(String, Bits)]) {
        let names = values.iter().map(|(name, _)| name.replace(|c: char| !c.is_ascii_graphic() || c == '\\', "_"));
        let table = names.chain(values.iter().map(|(_, bits)| notes::binary(bits))).collect::<Vec<String>>().join(" ");
        if table.len() >= notes::LONGEST {
            return;
        }
        let fresh = self.enums.len() as u64 + 1;
        let number = *self.enums.entry(table.clone()).or_insert(fresh);
        if number == fresh {
            self.enum_attribute(&format!("enum{number} {} {table}", values.len()), number);
        }
        self.enum_attribute("", number);
    }

    fn enum_attribute(&mut self, text: &str, number: u64) {
        self.bytes.extend(ENUM_ATTRIBUTE);
        self.text(text);
        varint(&mut self.bytes, number);
    }

    fn text(&mut self, text: &str) {
        self.bytes.extend(text.bytes().filter(|&byte| byte != 0));
        self.bytes.push(0);
    }
}
