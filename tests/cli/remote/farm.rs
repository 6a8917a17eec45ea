//! A real Remote Execution API server, BuildBox, on the loopback address, behind a proxy that can
//! delay and cut connections.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

pub const TOOLS: [&str; 3] = ["buildbox-casd", "buildbox-run", "bwrap"];

pub struct Farm {
    /// Flags that point fud3 at the proxy.
    pub flags: String,
    pub wire: Arc<Wire>,
    server: Child,
    pub folder: tempfile::TempDir,
}

/// What the proxy does, and what it has seen.
#[derive(Default)]
pub struct Wire {
    /// Added to each round trip.
    pub delay_ms: AtomicU64,
    /// A connection is cut after this many bytes in one direction; zero means never.
    pub cut_after: AtomicU64,
    pub cuts: AtomicU64,
    pub sent: AtomicU64,
    pub received: AtomicU64,
}

pub fn on_path(tool: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(tool)).find(|file| file.is_file())
}

impl Farm {
    pub fn start() -> Self {
        let listen = || TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = listen();
        let folder = tempfile::tempdir().unwrap();
        let address = listen().local_addr().unwrap();
        let system = ["/usr", "/bin", "/lib", "/lib64", "/etc"].into_iter().filter(|path| Path::new(path).exists());
        let mut command = Command::new("buildbox-casd");
        command.arg(format!("--bind={address}")).args(["--jobs=4", "--runner-arg=--staging-mode=copy-or-link"]);
        command.arg(format!("--buildbox-run={}", on_path("buildbox-run").unwrap().display()));
        command.args(system.map(|path| format!("--runner-arg=--bind-mount={path}:{path}"))).arg(folder.path());
        let mut server = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while TcpStream::connect(address).is_err() {
            assert!(server.try_wait().unwrap().is_none(), "the server did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        let flags = format!("-s remote.url=grpc://{}", proxy.local_addr().unwrap());
        let wire = Arc::<Wire>::default();
        let shared = Arc::clone(&wire);
        std::thread::spawn(move || {
            for (near, far) in
                proxy.incoming().flatten().map_while(|near| Some((near, TcpStream::connect(address).ok()?)))
            {
                relay(&near, &far, &shared, |wire| &wire.sent);
                relay(&far, &near, &shared, |wire| &wire.received);
            }
        });
        Self { flags, wire, server, folder }
    }

    pub fn stop(&mut self) {
        if self.server.try_wait().unwrap().is_none() {
            let group = format!("kill -KILL -{}", self.server.id());
            Command::new("sh").arg("-c").arg(group).status().unwrap();
            self.server.wait().unwrap();
        }
    }
}

impl Drop for Farm {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Reading and writing have a thread each, so that a delay costs no throughput.
fn relay(from: &TcpStream, to: &TcpStream, wire: &Arc<Wire>, counter: fn(&Wire) -> &AtomicU64) {
    let mut from = from.try_clone().unwrap();
    let mut to = to.try_clone().unwrap();
    let wire = Arc::clone(wire);
    to.set_nodelay(true).unwrap();
    let (queue, due) = mpsc::channel::<(Instant, Vec<u8>)>();
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        let mut total = 0;
        while let Ok(size @ 1..) = from.read(&mut buffer) {
            total += size as u64;
            counter(&wire).fetch_add(size as u64, Relaxed);
            if (1..total).contains(&wire.cut_after.load(Relaxed)) {
                wire.cuts.fetch_add(1, Relaxed);
                break;
            }
            let delay = Duration::from_millis(wire.delay_ms.load(Relaxed)) / 2;
            let _ = queue.send((Instant::now() + delay, buffer[..size].to_vec()));
        }
    });
    std::thread::spawn(move || {
        let _ = due.into_iter().try_for_each(|(time, bytes)| {
            std::thread::sleep(time.saturating_duration_since(Instant::now()));
            to.write_all(&bytes)
        });
        to.shutdown(Shutdown::Both)
    });
}
