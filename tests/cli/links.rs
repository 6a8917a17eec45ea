//! Checks the links of the manual.

use std::path::{Path, PathBuf};

use crate::space::REPOSITORY;

fn markdown_in(folder: &Path) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

/// The lines of a page outside its fenced blocks.
fn prose(page: &Path) -> Vec<String> {
    let mut is_fenced = false;
    let mut lines = Vec::new();
    for line in std::fs::read_to_string(page).unwrap().lines() {
        if line.starts_with("```") {
            is_fenced = !is_fenced;
        } else if !is_fenced {
            lines.push(line.to_owned());
        }
    }
    lines
}

fn links(page: &Path) -> Vec<String> {
    let text = prose(page).join("\n");
    let targets = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    targets.filter(|target| !target.contains("://")).map(String::from).collect()
}

/// The anchor that GitHub gives a heading.
fn anchor(line: &str) -> Option<String> {
    let heading = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
    Some(heading.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', ""))
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let root = Path::new(REPOSITORY);
    let mut broken = Vec::new();
    for page in [markdown_in(root), markdown_in(&root.join("docs"))].concat() {
        for link in links(&page) {
            let (file, heading) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || prose(&target).iter().any(|line| anchor(line).is_some_and(|it| it == heading));
            if !target.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_readme_lists_every_page() {
    let root = Path::new(REPOSITORY);
    let listed = links(&root.join("README.md"));
    let mut pages = markdown_in(&root.join("docs"));
    pages.retain(|page| !listed.iter().any(|link| root.join(link) == *page));
    assert!(pages.is_empty(), "{pages:?}");
}
