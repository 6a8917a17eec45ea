//! A bench that holds several tests, each of which is simulated by itself.

use std::io::Write;

use fud3_executor::NativeResult;
use fud3_sim::Design;

/// After it, each test is its name and then its saved design or its error, each after its length.
const MAGIC: &[u8] = b"fud3 suite 1\n";

pub(super) fn is_saved(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

pub(super) fn save(tests: Vec<(String, fud3_sim::Result<Design>)>) -> Vec<u8> {
    let mut bytes = MAGIC.to_vec();
    for (name, design) in tests {
        for field in [name.into_bytes(), design.map_or_else(|error| error.to_string().into(), |it| it.to_bytes())] {
            bytes.extend((field.len() as u64).to_le_bytes());
            bytes.extend(field);
        }
    }
    bytes
}

/// The name and the bytes of each test.
fn tests(bytes: &[u8]) -> Result<Vec<(&str, &[u8])>, String> {
    fn field<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
        let length = u64::from_le_bytes(*rest.split_off(..size_of::<u64>())?.first_chunk()?);
        rest.split_off(..length.try_into().ok()?)
    }
    let mut rest = &bytes[MAGIC.len()..];
    let mut tests = Vec::new();
    while !rest.is_empty() {
        let test = field(&mut rest).and_then(|name| str::from_utf8(name).ok()).zip(field(&mut rest));
        tests.push(test.ok_or("these compiled tests are damaged; compile them again")?);
    }
    Ok(tests)
}

/// Why it cannot serve as one design.
pub(super) fn refusal(bytes: &[u8]) -> String {
    let names = tests(bytes).map(|tests| tests.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", "));
    names.map_or_else(|damage| damage, |names| format!("this takes one design; choose a test with `--top`: {names}"))
}

/// Runs every test, even after one has failed, and gives each a line.
pub(super) fn run(bytes: &[u8], out: &mut dyn Write, simulate: impl Fn(&Design) -> NativeResult) -> NativeResult {
    let tests = tests(bytes)?;
    let mut failed = Vec::new();
    for &(name, bytes) in &tests {
        let outcome = match Design::is_saved(bytes) {
            true => simulate(&Design::from_bytes(bytes)?).map_err(|error| error.to_string()),
            false => Err(String::from_utf8_lossy(bytes).into_owned()),
        };
        match outcome {
            Ok(()) => writeln!(out, "test {name}: ok")?,
            Err(error) if error == "interrupted" => return Err(error.into()),
            Err(error) => {
                writeln!(out, "test {name}: FAILED\n{error}")?;
                failed.push(name);
            }
        }
        out.flush()?;
    }
    if failed.is_empty() {
        return Ok(());
    }
    Err(format!("{} of {} tests failed: {}", failed.len(), tests.len(), failed.join(", ")).into())
}
