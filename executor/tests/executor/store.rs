//! The store under damage, cleaning and concurrent use.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use fud3_executor::{Cache, Goal, Graph};

use crate::natives::{native, register};
use crate::project::*;

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Two steps with a file between them that is too large to live inside its result.
fn chain(project: &mut Project) -> (Graph, [Goal; 1], String) {
    register(project, "grow", |src, out, context| Ok(context.write(out, context.read(src)?.repeat(171))?));
    register(project, "shout", |src, out, context| Ok(context.write(out, context.read(src)?.to_ascii_uppercase())?));
    let mut graph = Graph::default();
    let grown = add(&mut graph, &native("grow"), vec![source("x")]);
    let goals = [goal(add(&mut graph, &native("shout"), vec![grown]), None)];
    (graph, goals, "ONE".repeat(171))
}

#[test]
fn any_stored_file_may_be_cut_at_any_length_or_have_a_bit_flipped() {
    let mut project = Project::new();
    let (graph, goals, wanted) = chain(&mut project);
    project.build(&graph, &goals).text();
    let whole: Vec<_> =
        files_under(&project.options.cache).into_iter().map(|path| (fs::read(&path).unwrap(), path)).collect();
    assert!(whole.len() >= 5, "two results, two blobs and a ledger");
    for (bytes, path) in &whole {
        let cuts = (0..bytes.len()).map(|length| bytes[..length].to_vec());
        let flips = (0..bytes.len()).step_by(7).map(|at| [&bytes[..at], &[bytes[at] ^ 1], &bytes[at + 1..]].concat());
        for damaged in cuts.chain(flips) {
            for (bytes, other) in &whole {
                let _ = fs::remove_file(other);
                // The ledger would hide a damaged result.
                if other == path {
                    fs::write(other, &damaged).unwrap();
                } else if !(path.parent().unwrap().ends_with("results") && other.parent().unwrap().ends_with("ledgers"))
                {
                    fs::write(other, bytes).unwrap();
                }
            }
            assert_eq!(project.build(&graph, &goals).text(), wanted, "{}", path.display());
        }
    }
}

#[test]
fn lost_files_are_made_again_all_the_way_back() {
    let mut project = Project::new();
    let (graph, goals, wanted) = chain(&mut project);
    project.build(&graph, &goals).text();
    for blob in files_under(&project.options.cache.join("v1/blobs")) {
        fs::write(blob, "damaged").unwrap();
    }
    let healed = project.build(&graph, &goals);
    assert_eq!((healed.text(), healed.ran), (wanted, vec!["grow".into(), "shout".into()]));
    assert!(project.build(&graph, &goals).ran.is_empty());
}

#[test]
fn verify_removes_exactly_what_is_damaged() {
    let mut project = Project::new();
    let (graph, goals, _) = chain(&mut project);
    project.build(&graph, &goals).text();
    let cache = Cache::at(&project.options.cache);
    assert_eq!((cache.stats().unwrap().results, cache.verify().unwrap().files), (2, 0));
    for area in ["results", "blobs", "ledgers"] {
        fs::write(&files_under(&project.options.cache.join("v1").join(area))[0], "damaged").unwrap();
    }
    assert_eq!((cache.verify().unwrap().files, cache.stats().unwrap().files), (3, 2));
    assert_eq!((cache.clear().unwrap().files, cache.stats().unwrap().bytes), (2, 0));
    assert_eq!(project.build(&graph, &goals).ran.len(), 2);
}

#[test]
fn the_store_cleans_itself_least_recently_used_first() {
    let mut project = Project::new();
    project.options.cache_limit = 500_000;
    register(&mut project, "grow", |src, out, context| Ok(context.write(out, context.read(src)?.repeat(100_000))?));
    let runs = |letter: char| {
        std::thread::sleep(std::time::Duration::from_millis(12));
        project.write("x", letter.to_string());
        project.run(&native("grow")).ran.len()
    };
    assert_eq!("abacadaeafagah".chars().map(runs).sum::<usize>(), 8, "`a` is in use, so it is made once");
    assert!(Cache::at(&project.options.cache).stats().unwrap().bytes <= 500_000);
    assert_eq!(runs('b'), 1);
}

#[test]
fn builds_succeed_beside_each_other_and_while_the_store_is_emptied() {
    let project = Project::new();
    let grow = shell("seq $(cat $1) > $2");
    let count = named("count", 1, "grep -c . $1 > $2");
    let mut graph = Graph::default();
    let mut goals = Vec::new();
    for n in 1000..1012 {
        project.write(&n.to_string(), n.to_string());
        let grown = add(&mut graph, &grow, vec![source(&n.to_string())]);
        goals.push(goal(add(&mut graph, &count, vec![grown]), Some(&format!("out/{n}"))));
    }
    let over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let builds: Vec<_> = (0..3).map(|_| scope.spawn(|| project.build(&graph, &goals).result)).collect();
        scope.spawn(|| {
            while !over.load(Ordering::Relaxed) {
                Cache::at(&project.options.cache).clear().unwrap();
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
        });
        let results: Vec<_> = builds.into_iter().map(|build| build.join()).collect();
        over.store(true, Ordering::Relaxed);
        results.into_iter().for_each(|result| drop(result.unwrap().unwrap()));
    });
    (1000..1012).for_each(|n| assert_eq!(project.read(&format!("out/{n}")), format!("{n}\n")));
}

#[test]
fn the_ledger_does_not_grow_without_end() {
    let mut project = Project::new();
    register(&mut project, "copy", |src, out, context| Ok(context.write(out, context.read(src)?)?));
    for n in 0..150 {
        project.write("x", format!("{n:500}"));
        project.run(&native("copy")).text();
    }
    let ledgers = files_under(&project.options.cache.join("v1/ledgers"));
    assert!(ledgers[0].metadata().unwrap().len() < 32 << 10);
    assert_eq!(fs::read_dir(project.options.cache.join("v1/work")).unwrap().count(), 0);
}

#[test]
fn a_large_file_passes_through_whole() {
    let project = Project::new();
    let content: Vec<u8> = (0..251).collect::<Vec<u8>>().repeat(70_000);
    project.write("x", &content);
    project.run_on(&shell("cp $1 $2"), &["x"], Some("y")).text();
    assert!(fs::read(project.path("y")).unwrap() == content);
}
