//! Asks for what is known only once a file has been built.

use fud3_lang::{Diagnostic, Name};

use super::{Eval, FileId, Machine, StepId, Stop, Value, fail};
use crate::db::Late;
use crate::{Error, ErrorKind};

/// A made file that evaluation waits for.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    pub(crate) file: FileId,
    pub(crate) may_fail: bool,
    pub(crate) needs_text: bool,
}

impl<'db> Machine<'db> {
    /// The text of a path or a file. That of a made file is a late result.
    pub(crate) fn read(&mut self, readable: Value<'db>) -> Eval<Name> {
        let (name, contents) = match self.locate(readable)? {
            Ok(address) => (format!("`{address}`"), self.db.world().read(&address)),
            Err((step, port)) => {
                let Late::Read(contents) = self.built(step, port, true)? else { return Err(Stop::Waiting) };
                (format!("the output of op `{}`", self.files.op(step).name), contents.clone())
            }
        };
        contents.or_else(|why| fail(format!("cannot read {name}: {}", why.reason())))
    }

    /// What the build has told of a made file, which is an error if a step behind it failed.
    fn built(&mut self, step: StepId, port: u32, needs_text: bool) -> Eval<&'db Late> {
        self.may_make_files()?;
        let lineage = self.files.lineage(step, port, &self.options);
        match self.db.world().late_result(lineage) {
            Some(Late::Failed(log)) => {
                Err(Error::new(ErrorKind::StepFailed(log.clone()), Diagnostic::error(&**log)).into())
            }
            Some(late @ Late::Read(_)) => Ok(late),
            Some(late @ Late::Built) if !needs_text => Ok(late),
            Some(Late::Built) | None => {
                self.awaited.push(Wait { file: FileId::Made(step, port), may_fail: self.welcomes_failure, needs_text });
                Err(Stop::Waiting)
            }
        }
    }
}
