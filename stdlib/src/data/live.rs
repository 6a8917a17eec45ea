//! The data of a design that is explored while it runs, and not run as a step of a build.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::design::Design;
use super::file::{DataFile, quote_non_finite};
use super::load::{self, LAYOUT, Printed};

/// The memories that a design loads.
pub struct Memories {
    /// Each with its name.
    pub notations: Vec<(String, MemoryNotation)>,
    pub warnings: Vec<String>,
}

impl Memories {
    /// Checks a data file, given as its name and text, against a compiled design, and fills the folder that the
    /// design's `+DATA=` is to name.
    pub fn stage(simulator: &[u8], data: Option<(&str, String)>, folder: &Path) -> Result<Self> {
        let design = Design::of_simulator(simulator).map_err(|error| anyhow!("the compiled design: {error}"))?;
        let data = data.map(|(name, text)| (name, quote_non_finite(text)));
        let data = data.as_ref().map(|(name, text)| DataFile { name, text });
        let warnings = load::write_folder(&design, data.as_ref(), folder)?;
        let layout: Vec<Printed> = serde_json::from_slice(&std::fs::read(folder.join(LAYOUT))?)?;
        let given = layout.into_iter().map(|memory| (memory.name.clone(), MemoryNotation(memory)));
        Ok(Self { notations: given.collect(), warnings })
    }
}

/// How a data file writes one memory.
pub struct MemoryNotation(Printed);

impl MemoryNotation {
    /// The length of each dimension, if the design keeps the memory flat.
    pub fn sizes(&self) -> Option<&[usize]> {
        self.0.sizes.as_deref()
    }

    /// The bits after the point, or `None` for a float.
    pub fn fraction_bits(&self) -> Option<u32> {
        self.0.format.fraction_bits()
    }

    /// Whether its words are in two's complement.
    pub fn is_signed(&self) -> bool {
        self.0.format.is_twos_complement()
    }

    /// From a number to a word in hex.
    pub fn read(&self, number: &str) -> Result<String, String> {
        let mut hex = String::new();
        self.0.format.encode(number, self.0.width, &mut hex)?;
        Ok(hex.trim_end().to_owned())
    }

    /// From a word in hex to a number.
    pub fn write(&self, hex: &str) -> String {
        let mut json = String::new();
        self.0.format.print(hex, self.0.width, &mut json);
        json.trim_matches('"').to_owned()
    }
}
