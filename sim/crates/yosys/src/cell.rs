//! A cell's connections and parameters, checked as they are asked for.

use crate::constant::{Bit, Constant};
use crate::netlist::{Cell, Named};
use crate::{Result, fail};

static ABSENT: Constant = Constant::Text(Vec::new());

impl Named<Cell> {
    /// `problem` goes on a sentence that has the cell as its subject.
    pub fn fail<T>(&self, problem: impl std::fmt::Display) -> Result<T> {
        fail(self.span, format!("this `{}` cell {problem}", self.ty))
    }

    /// It must be as wide as the parameter `{name}_WIDTH` says, if there is one.
    pub fn port(&self, name: &str) -> Result<&[Bit]> {
        let Some(bits) = self.connections.get(name) else { return self.fail(format!("has no connection `{name}`")) };
        let stated = self.parameters.iter().find(|(parameter, _)| parameter.strip_suffix("_WIDTH") == Some(name));
        match stated {
            Some((parameter, _))
                if let width = self.number(parameter)?
                    && width != bits.len() =>
            {
                self.fail(format!("has {} bits at `{name}`, but its `{parameter}` is {width}", bits.len()))
            }
            _ => Ok(bits),
        }
    }

    pub fn sized(&self, name: &str, width: usize) -> Result<&[Bit]> {
        match self.port(name)? {
            bits if bits.len() == width => Ok(bits),
            bits => self.fail(format!("has {} bits at `{name}`, and needs {width}", bits.len())),
        }
    }

    pub fn parameter(&self, name: &str) -> Result<&Constant> {
        self.parameters.get(name).map_or_else(|| self.fail(format!("has no parameter `{name}`")), Ok)
    }

    /// All its bits are 0 if it is absent.
    pub fn optional(&self, name: &str) -> &Constant {
        self.parameters.get(name).unwrap_or(&ABSENT)
    }

    pub fn number(&self, name: &str) -> Result<usize> {
        match self.parameter(name)?.to_u32() {
            Some(number) => Ok(number as usize),
            None => self.fail(format!("needs a number of 32 bits as its `{name}`")),
        }
    }

    pub fn flag(&self, name: &str) -> bool {
        self.optional(name).is_set()
    }

    pub fn text(&self, name: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.parameter(name)?.to_text()).into_owned())
    }
}
