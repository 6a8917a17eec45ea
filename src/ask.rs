//! Asks the user to choose, where there is a user to ask.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, bail};

use crate::report;

pub(crate) fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The position of the choice that the user picks, by its number or its name. Enter picks the first.
pub(crate) fn choose(question: &str, choices: &[String]) -> Result<usize> {
    report::line(question);
    for (choice, number) in choices.iter().zip(1..) {
        report::line(format_args!("  {number}) {choice}"));
    }
    loop {
        write!(io::stderr(), "1-{} [1]: ", choices.len())?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            bail!("no answer was given");
        }
        let answer = if answer.trim().is_empty() { "1" } else { answer.trim() };
        let numbered = answer.parse().ok().filter(|number| (1..=choices.len()).contains(number));
        if let Some(choice) =
            numbered.map(|number: usize| number - 1).or(choices.iter().position(|name| name == answer))
        {
            return Ok(choice);
        }
    }
}
