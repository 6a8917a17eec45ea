//! "Did you mean".

/// The candidate that `name` is most likely a slip for, if any is close.
pub fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    // Comparing is quadratic, and nobody misspells a name this long.
    if name.len() > 200 {
        return None;
    }
    let name_folded = fold(name);
    let allowed = (name.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref() != name)
        .filter(|candidate| candidate.as_ref().len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&name_folded, &fold(candidate.as_ref())), candidate))
        .filter(|(distance, _)| *distance <= allowed && *distance < name.len())
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, candidate)| candidate)
}

/// Case and the choice of `-` or `_` cost nothing.
fn fold(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}
