//! Reads the values of objects, and the time.

use fud3_sim_ir::{Bits, Value};

use super::errors::{self, Result};
use super::formats::{Buffer, CValue};
use super::items::Item;
use super::names::{type_name, vpiConstType, vpiObjTypeVal, vpiStringConst, vpiStringVal};
use super::objects::{Handle, Object};
use crate::c::{Time, state};
use crate::run;
use crate::symbols::{Symbol, table};

pub(super) const NOT_RUNNING: &str =
    "signals can be reached only from a callback, a system task or a `context` import, once the run has begun";

state! { fn buffer() -> Buffer }

pub(super) fn symbols() -> Vec<Symbol> {
    table! { vpi_get_value => get_value, vpi_get_time => get_time }
}

impl Item {
    #[inline]
    pub fn read(&self) -> Result<Value> {
        run::with_access(|access| access.evaluate(&self.value)).ok_or(NOT_RUNNING)?.map_err(|error| error.to_string())
    }
}

impl Object {
    fn value(&self) -> Result<Value> {
        match self {
            Self::Item(item, ..) => item.read(),
            Self::Parameter(_, parameter) => Ok(parameter.value.clone()),
            Self::Number(number) => Ok(Bits::from_i64(32, (*number).into()).into()),
            Self::Empty => Ok(Value::Text(b" ".to_vec())),
            Self::Argument(site, operand) if let Some(value) = site.constant(*operand) => Ok(value.clone()),
            Self::Argument(site, operand) => site.with_value(Some(*operand), |value| value.clone()),
            _ => Err(format!("a {} has no value", type_name(self.vpi_type()))),
        }
    }
}

/// The ticks in the unit of an object's scaled time.
pub(super) fn unit_of(handle: Handle) -> f64 {
    run::ticks_in_unit(handle.object().ok().and_then(Object::time_scope))
}

extern "C" fn get_value(handle: Handle, value: Option<&mut CValue>) {
    errors::guard_aloud(|| {
        let object = handle.object()?;
        let value = value.ok_or("`vpi_get_value` needs a place for the value")?;
        if value.format == vpiObjTypeVal && object.property(vpiConstType) == Some(vpiStringConst) {
            value.format = vpiStringVal;
        }
        value.fill(&object.value()?, object.is_signed(), &mut buffer())
    });
}

extern "C" fn get_time(handle: Handle, time: Option<&mut Time>) {
    errors::guard(|| {
        time.ok_or("`vpi_get_time` needs a place for the time")?.set(run::time().unwrap_or(0), || unit_of(handle));
        Ok(())
    });
}
