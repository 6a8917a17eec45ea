//! Runs a thread until it suspends.

use fud3_sim_ir::{Call, Join, LocalId, ProcessId, RoutineId};

use super::triggers;
use crate::interpreter::{Flow, Interpreter, Reason, Unwind};
use crate::program::{Code, ListId, Op};
use crate::state::State;
use crate::store::{ThreadId, Writer};
use crate::threads::{Activation, MAX_THREADS, Wait};

/// Runs a thread process until it first suspends.
pub(super) fn start(interpreter: &mut Interpreter<'_>, process: ProcessId, code: u32) -> Flow {
    let frame = interpreter.new_frame(&interpreter.program.design.processes[process.index()].locals)?;
    let id = interpreter.state.threads.start(process, Activation::new(code, frame, Vec::new()));
    Running { interpreter, id }.run()?;
    run_ready(interpreter)
}

#[inline]
pub(super) fn run_ready(interpreter: &mut Interpreter<'_>) -> Flow {
    while let Some(id) = interpreter.state.threads.take_ready() {
        Running { interpreter, id }.run()?;
    }
    Ok(())
}

struct Running<'r, 'a> {
    interpreter: &'r mut Interpreter<'a>,
    id: ThreadId,
}

/// Why a thread stops running for now.
enum Suspension {
    Delay(u64),
    List(ListId),
    Children,
    Join,
}

impl Running<'_, '_> {
    fn run(mut self) -> Flow {
        self.interpreter.state.store.writer = Writer::Thread(self.id);
        let ran = self.run_ops();
        self.interpreter.publish_ends();
        self.interpreter.state.store.writer = Writer::Other;
        ran
    }

    #[inline(always)]
    fn run_ops(&mut self) -> Flow {
        let codes = &self.interpreter.program.codes.all;
        while let Some(top) = self.interpreter.state.threads.top(self.id) {
            let code = &codes[top.code as usize];
            let op = &code.ops[top.next as usize];
            top.next += 1;
            self.interpreter.frame = top.frame;
            match self.run_op(op, code) {
                Ok(None) => {}
                Ok(Some(suspension)) => return self.suspend(suspension),
                Err(Unwind) => match *self.interpreter.reason() {
                    Reason::Exit(label) if let Some(block) = code.block(label) => self.jump(block.end),
                    Reason::Disabled => {}
                    Reason::Error(_) => return Err(self.trace_calls()),
                    Reason::Exit(_) | Reason::EndProcess => self.end(),
                },
            }
        }
        Ok(())
    }

    /// Returns what the thread must wait for, if anything.
    #[inline(always)]
    fn run_op(&mut self, op: &Op, code: &Code) -> Flow<Option<Suspension>> {
        let interpreter = &mut *self.interpreter;
        match op {
            Op::Run(stmt) => interpreter.stmt(stmt)?,
            Op::Jump(target) => self.jump(*target),
            Op::JumpUnless(condition, target) => {
                if !interpreter.holds(condition)? {
                    self.jump(*target);
                }
            }
            Op::Repeat(target, location) => {
                interpreter.spend_at(*location)?;
                interpreter.offer_collection();
                self.jump(*target);
            }
            Op::Switch(subject, arms) => {
                if let Some(target) = interpreter.matching(subject, arms)? {
                    self.jump(*target);
                }
            }
            Op::Call(call) => self.call_task(call)?,
            Op::Delay(delay) => return Ok(Some(Suspension::Delay(interpreter.word(delay)?))),
            Op::Await(list) => return Ok(Some(Suspension::List(*list))),
            Op::Fork { branches, join, own } => return self.fork(branches, *join, own, code),
            Op::WaitFork if interpreter.state.threads.has_running_children(self.id) => {
                return Ok(Some(Suspension::Children));
            }
            Op::WaitFork => {}
            Op::End => match interpreter.state.threads.pop_call(self.id) {
                Some(call) => interpreter.leave(call.frame, call.outputs),
                None => self.end(),
            },
        }
        Ok(None)
    }

    #[inline(always)]
    fn suspend(&mut self, suspension: Suspension) -> Flow {
        let State { threads, events, time, .. } = &mut self.interpreter.state;
        match suspension {
            Suspension::Delay(ticks) => events.wake_at(time.checked_add(ticks), threads.suspend(self.id, Wait::Delay)),
            Suspension::List(list) => {
                let ticket = threads.suspend(self.id, Wait::List(list));
                triggers::wait(self.interpreter, list, Some(ticket))?;
            }
            Suspension::Children => _ = threads.suspend(self.id, Wait::Children),
            Suspension::Join => {}
        }
        Ok(())
    }

    #[inline]
    fn jump(&mut self, target: u32) {
        self.interpreter.state.threads.jump(self.id, target);
    }

    fn end(&mut self) {
        let State { threads, store, .. } = &mut self.interpreter.state;
        threads.finish(self.id, store);
    }

    /// Lets an error name the tasks that the thread is in.
    #[cold]
    fn trace_calls(&mut self) -> Unwind {
        let program = self.interpreter.program;
        while let Some(inner) = self.interpreter.state.threads.pop_call(self.id)
            && let Some(outer) = self.interpreter.state.threads.top(self.id)
        {
            if let Op::Call(call) = &program.codes.all[outer.code as usize].ops[outer.next as usize - 1]
                && let Some(callee) = program.codes.of_routine.iter().position(|&code| code == Some(inner.code))
            {
                self.interpreter.trace(call, &program.design.routines[callee].name);
            }
        }
        Unwind
    }

    fn call_task(&mut self, call: &Call<RoutineId>) -> Flow {
        let interpreter = &mut *self.interpreter;
        interpreter.check_depth(interpreter.state.threads.depth(self.id), call)?;
        let (callee, frame, outputs) = interpreter.enter(call)?;
        // One override of a task may wait where another does not.
        let Some(code) = interpreter.program.codes.of_routine[callee.index()] else {
            return interpreter.run_entered(call, callee, frame, outputs).map(drop);
        };
        interpreter.state.threads.push_call(self.id, Activation::new(code, frame, outputs));
        Ok(())
    }

    fn fork(&mut self, branches: &[u32], join: Join, own: &[LocalId], code: &Code) -> Flow<Option<Suspension>> {
        let interpreter = &mut *self.interpreter;
        if interpreter.state.threads.is_full() {
            let message = format!("more than {MAX_THREADS} threads are alive at once");
            return Err(interpreter.fail_at(code.location, message));
        }
        let frames = &mut interpreter.state.store.values.frames;
        let parent = interpreter.frame;
        let frame = if own.is_empty() { frames.share(parent) } else { frames.split(parent, &code.locals, own) };
        let waits = interpreter.state.threads.fork(interpreter.program, self.id, branches, join, frame, frames);
        frames.release(frame);
        Ok(waits.then_some(Suspension::Join))
    }
}
