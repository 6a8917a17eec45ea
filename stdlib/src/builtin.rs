//! A native that is one function.

use fud3_executor::{Context, Native, NativeResult, Value};

#[derive(Clone, Copy)]
pub(crate) struct Builtin {
    pub name: &'static str,
    pub doc: &'static str,
    pub signature: &'static str,
    pub run: fn(&Value, &Context<'_>) -> NativeResult,
}

impl Native for Builtin {
    fn name(&self) -> &str {
        self.name
    }

    fn doc(&self) -> &str {
        self.doc
    }

    fn signature(&self) -> &str {
        self.signature
    }

    fn run(&self, argument: &Value, context: &Context<'_>) -> NativeResult {
        (self.run)(argument, context)
    }
}

/// A list of strings.
pub(crate) fn words(list: &Value) -> NativeResult<Vec<String>> {
    list.list()?.iter().map(|word| Ok(word.string()?.to_owned())).collect()
}
