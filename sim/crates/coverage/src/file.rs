//! The saved form of coverage, which is JSON. The page reads it too.

use std::io;
use std::path::Path;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::{Coverage, Hits, Kind, Point};

const VERSION: u32 = 1;
const OPENING: &[u8] = b"{\"fud3-coverage\":";

#[derive(Serialize, Deserialize)]
struct Saved {
    #[serde(rename = "fud3-coverage")]
    version: u32,
    tests: Vec<String>,
    scopes: Vec<String>,
    files: Vec<String>,
    points: Vec<Row>,
}

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "fud3-coverage")]
    version: u32,
}

/// The fields of a [`Point`] and then of its [`Hits`], with the scope and the file by their positions.
#[derive(Serialize, Deserialize)]
struct Row(Kind, usize, usize, u32, u32, String, u64, u64, u32, Vec<u32>);

impl Coverage {
    /// Whether [`to_bytes`](Self::to_bytes) wrote the file that starts so.
    pub fn is_saved(start: &[u8]) -> bool {
        start.starts_with(OPENING)
    }

    /// Its saved form, which later releases go on reading.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut scopes = IndexSet::new();
        let mut files = IndexSet::new();
        let mut points = Vec::new();
        for (Point { kind, scope, file, line, column, name }, Hits { count, goal, reached_by, tests }) in &self.points {
            let scope = scopes.insert_full(scope).0;
            let file = files.insert_full(file).0;
            points.push(Row(
                *kind,
                scope,
                file,
                *line,
                *column,
                name.clone(),
                *count,
                *goal,
                *reached_by,
                tests.clone(),
            ));
        }
        let [scopes, files] = [scopes, files].map(|names| names.into_iter().cloned().collect());
        let saved = Saved { version: VERSION, tests: self.tests.clone(), scopes, files, points };
        serde_json::to_vec(&saved).expect("it is plain data")
    }

    /// Saves it, with the counts that the file holds from earlier runs.
    pub fn add_to_file(mut self, path: &Path) -> io::Result<()> {
        let earlier = match std::fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        if !earlier.is_empty() {
            let run = std::mem::replace(&mut self, Self::from_bytes(&earlier).map_err(io::Error::other)?);
            run.points.into_iter().for_each(|(point, hits)| self.add(point, hits.count, hits.goal));
        }
        std::fs::write(path, self.to_bytes())
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        match serde_json::from_slice(bytes) {
            Ok(Header { version: VERSION }) => {}
            Ok(Header { version }) => {
                return Err(format!("this coverage is of version {version}, and needs a newer fud3"));
            }
            Err(_) if !Self::is_saved(bytes) => return Err("this is not a file of coverage".into()),
            Err(_) => {}
        }
        serde_json::from_slice(bytes).ok().and_then(Saved::unpack).ok_or("this file of coverage is damaged".into())
    }
}

impl Saved {
    fn unpack(self) -> Option<Coverage> {
        let Self { tests: names, scopes, files, points, .. } = self;
        let point = |Row(kind, scope, file, line, column, name, count, goal, reached_by, tests)| {
            let point =
                Point { kind, scope: scopes.get(scope)?.clone(), file: files.get(file)?.clone(), line, column, name };
            let is_sound = tests.iter().all(|&test| (test as usize) < names.len());
            is_sound.then_some((point, Hits { count, goal, reached_by, tests }))
        };
        Some(Coverage { points: points.into_iter().map(point).collect::<Option<_>>()?, tests: names })
    }
}
