//! Asks for what is known only once a file has been built.

use fud3_lang::{Diagnostic, Name};

use super::{Eval, FileId, Lazy, Machine, Purpose, StepId, Stop, Value, fail};
use crate::db::Late;
use crate::lower::Lowering;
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
                let file = FileId::Made(step, port);
                if self.welcomes_failure {
                    self.try_lowering(file)?;
                }
                self.awaited.push(Wait { file, may_fail: self.welcomes_failure, needs_text });
                Err(Stop::Waiting)
            }
        }
    }

    /// A step also fails if its command reads a failed file. Lowering the step now raises that failure inside the
    /// `attempt` or the test case that handles it.
    fn try_lowering(&mut self, file: FileId) -> Eval<()> {
        if !self.tried.insert(file) {
            return Ok(());
        }
        let missing = self.options.missing.clone();
        let lowered = Lowering::new(self).lower(file);
        // A plan or a value does not need the options that commands read.
        if self.purpose != Purpose::Actions {
            self.options.missing = missing;
        }
        // Lowering clears the notes of what an enclosing op's body has read, so that body must not be reused.
        self.files.ports_identified += 1;
        if lowered.is_err() {
            self.tried.remove(&file);
        }
        lowered.map(drop)
    }

    /// Builds a file, and gives the log of the step that failed, if one did.
    pub(crate) fn failure_of(&mut self, file: &Lazy<'db>) -> Eval<Option<Name>> {
        let before = std::mem::replace(&mut self.welcomes_failure, true);
        let built = self.force(file).and_then(|file| match self.locate(file)? {
            Ok(_) => Ok(()),
            Err((step, port)) => self.built(step, port, false).map(drop),
        });
        self.welcomes_failure = before;
        let Err(stop) = built else { return Ok(None) };
        if let Some(ErrorKind::StepFailed(log)) = stop.kind() { Ok(Some(log.clone())) } else { Err(stop) }
    }

    /// Runs `work` on each item. An item that waits for a file stops no other, so all awaited files are built in one
    /// round.
    pub(crate) fn each<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&mut Self, T) -> Eval<U>,
    ) -> Eval<Vec<U>> {
        let mut items = items.into_iter();
        let mut results = Vec::with_capacity(items.size_hint().0);
        while let Some(item) = items.next() {
            match work(self, item) {
                Ok(result) => results.push(result),
                Err(Stop::Waiting) => {
                    // A later item's failure is held back, since the waiting item may fail first.
                    let _ = items.try_for_each(|item| unless_failed(work(self, item)));
                    return Err(Stop::Waiting);
                }
                Err(failed) => return Err(failed),
            }
        }
        Ok(results)
    }

    /// As [`each`](Self::each), for work of two types. The caller must propagate `first`'s error before the result's.
    #[inline]
    pub(crate) fn alongside<T, U>(&mut self, first: &Eval<T>, second: impl FnOnce(&mut Self) -> Eval<U>) -> Eval<U> {
        match first {
            Err(Stop::Failed(_)) => Err(Stop::Waiting),
            Ok(_) | Err(Stop::Waiting) => second(self),
        }
    }
}

fn unless_failed<T>(result: Eval<T>) -> Result<(), ()> {
    if matches!(result, Err(Stop::Failed(_))) { Err(()) } else { Ok(()) }
}
