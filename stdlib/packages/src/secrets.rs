//! Keeps the credentials in URLs out of the lock and out of messages.

use std::sync::LazyLock;

use regex::Regex;

/// The user and password of a URL. The second form is a password with a `/` that nobody escaped.
const USER: &str = r"(://)(?:[^/\s]*@|[^/\s:\[]*:\d*[^\d/\s]\S*@)";
/// A signed link or a forge's token stands in the query, and a conda token after `/t/`.
const QUERY: &str = r#"(://[^\s?'"]*)\?[^\s'"]*"#;
const CONDA_TOKEN: &str = r"(://[^/\s]*)/t/[\w-]{16,}";

static SECRETS: LazyLock<[Regex; 3]> =
    LazyLock::new(|| [USER, QUERY, CONDA_TOKEN].map(|pattern| Regex::new(pattern).expect("a valid pattern")));

/// The text without whatever part of its URLs may be a secret.
pub(crate) fn hide(text: &str) -> String {
    // Nearly all URLs have no such part, and compiling the patterns takes longer than reading a lock.
    if !text.contains(['@', '?']) && !text.contains("/t/") {
        return text.into();
    }
    SECRETS.iter().fold(text.to_owned(), |text, secret| secret.replace_all(&text, "$1").into_owned())
}

#[cfg(test)]
mod tests {
    use super::hide;

    #[test]
    fn only_the_secret_parts_go() {
        for (text, hidden) in [
            ("at 'https://me:p@ss@example.com/a.git': no", "at 'https://example.com/a.git': no"),
            ("https://token@example.com:8443/a", "https://example.com:8443/a"),
            ("https://me:pa/ss@example.com/a", "https://example.com/a"),
            ("https://example.com/a.tgz?token=1&b=2 failed", "https://example.com/a.tgz failed"),
            ("https://example.com/t/ab-0123456789abcdef/forge", "https://example.com/forge"),
        ] {
            assert_eq!(hide(text), hidden);
        }
        for plain in ["git@example.com:a/b.git", "http://example.com:80/@scope/a", "file:///a/b@2", "why?"] {
            assert_eq!(hide(plain), plain);
        }
    }
}
