//! Time 0, in the interpreter: initial values, `initial` blocks and memory files.

use std::io::{self, Write};
use std::sync::{Arc, mpsc};

use fud3_sim_ir::{Design, Expr, ExprKind, Node, ProcessKind};
use fud3_sim_runtime::{Options, Program, Simulation, Status};

use crate::Error;

/// How many bytes of what it prints are kept.
const MAX_PRINTED: usize = 1 << 20;

pub(crate) struct Start {
    pub state: Vec<u64>,
    pub printed: String,
}

pub(crate) fn run_time_zero(design: &Design, mut options: Options) -> Result<Start, Error> {
    let (sender, printed) = mpsc::channel();
    options.out = Box::new(Head { sender, room: MAX_PRINTED });
    options.announce_finish = false;
    let mut simulation = Simulation::new(Arc::new(Program::new(Arc::new(design.clone()))?), options);
    let status = simulation.run_until(0)?;
    if let Some(failure) = simulation.failures().first() {
        return Err(failure.clone().into());
    }
    match status {
        Status::Finished => Err(finished(design)),
        Status::Interrupted => Err(Error("interrupted".into())),
        _ => {
            let printed: Vec<u8> = printed.try_iter().flatten().collect();
            Ok(Start { state: simulation.words().to_vec(), printed: String::from_utf8_lossy(&printed).into_owned() })
        }
    }
}

fn finished(design: &Design) -> Error {
    const MESSAGE: &str = "the design calls `$finish` or `$stop` at time 0, so nothing is left to run";
    let mut first = None;
    for thread in design.processes.iter().filter(|process| process.kind == ProcessKind::Thread) {
        fud3_sim_ir::walk(&thread.body, &mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) if call.callee.ends_process() => {
                first = first.or(Some(call.location));
            }
            _ => {}
        });
    }
    first.map_or_else(|| Error(MESSAGE.into()), |location| Error::at(design, location, MESSAGE))
}

/// Passes on the start of a stream, and drops the rest.
struct Head {
    sender: mpsc::Sender<Vec<u8>>,
    room: usize,
}

impl Write for Head {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let kept = &bytes[..bytes.len().min(self.room)];
        if !kept.is_empty() {
            self.room -= kept.len();
            let _ = self.sender.send(kept.to_vec());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
