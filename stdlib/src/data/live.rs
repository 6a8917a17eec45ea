//! The data of a design that is explored while it runs, and not run as a step of a build.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use fud3_sim::debug::{Notation, Number};

use super::design::Design;
use super::file::{DataFile, quote_non_finite};
use super::load::{self, LAYOUT, Printed};

/// The memories that a design loads.
pub struct Memories {
    /// Each with its name.
    pub notations: Vec<(String, Arc<dyn Notation>)>,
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
        let given = layout.into_iter().map(|memory| (memory.name.clone(), Arc::new(memory) as Arc<dyn Notation>));
        Ok(Self { notations: given.collect(), warnings })
    }
}

impl Notation for Printed {
    fn sizes(&self) -> Option<&[usize]> {
        self.sizes.as_deref()
    }

    fn number(&self) -> Number {
        self.format.number()
    }

    fn is_signed(&self) -> bool {
        self.format.is_twos_complement()
    }

    fn read(&self, number: &str) -> Result<String, String> {
        let mut hex = String::new();
        self.format.encode(number, self.width, &mut hex)?;
        Ok(hex.trim_end().to_owned())
    }

    fn write(&self, hex: &str) -> String {
        let mut json = String::new();
        self.format.print(hex, self.width, &mut json);
        json.trim_matches('"').to_owned()
    }
}
