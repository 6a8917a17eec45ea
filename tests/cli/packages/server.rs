//! A web server for a folder, on the loopback address.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;

pub const LOGIN: &str = "reader:hunter2";

pub struct Server {
    /// `127.0.0.1:PORT`
    pub address: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// A file whose path holds this is sent in part, and its connection is then left open.
    stall: Option<&'static str>,
    has_stalled: bool,
}

impl Server {
    /// What stands under `private/` is only for those who give [`LOGIN`].
    pub fn start(folder: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let state = Arc::clone(&server.state);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let folder = folder.clone();
                let state = Arc::clone(&state);
                std::thread::spawn(move || answer(stream, &folder, &state));
            }
        });
        server
    }

    pub fn stall(&self, part_of_path: Option<&'static str>) {
        *self.state.lock().unwrap() = State { stall: part_of_path, has_stalled: false };
    }

    pub fn wait_for_stall(&self, client: &mut std::process::Child) {
        while !self.state.lock().unwrap().has_stalled {
            assert!(client.try_wait().unwrap().is_none(), "it ended before it asked for the file");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn answer(mut stream: TcpStream, folder: &Path, state: &Mutex<State>) -> std::io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let target = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or("/");
    let path = format!("{}{}", &target[1..], if target.ends_with('/') { "index.html" } else { "" });
    let login = base64::engine::general_purpose::STANDARD.encode(LOGIN);
    let (status, body) = match std::fs::read(folder.join(&path)) {
        _ if path.starts_with("private/") && !head.iter().any(|line| line.ends_with(&login)) => {
            ("401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"private\"", Vec::new())
        }
        Ok(body) if path.ends_with(".html") => ("200 OK\r\nContent-Type: text/html", body),
        Ok(body) => ("200 OK", body),
        Err(_) => ("404 Not Found", Vec::new()),
    };
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;
    if head.first().is_some_and(|line| line.starts_with("HEAD")) {
        return Ok(());
    }
    if state.lock().unwrap().stall.is_none_or(|part| !path.contains(part)) {
        return stream.write_all(&body);
    }
    stream.write_all(&body[..body.len() / 2])?;
    state.lock().unwrap().has_stalled = true;
    stream.read(&mut [0]).map(drop)
}
