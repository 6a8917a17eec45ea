//! A real terminal.

use std::time::{Duration, Instant};

use crate::space::Space;

/// A tmux server of the test's own, with one window.
pub struct Terminal(pub Space);

impl Terminal {
    pub fn tmux(&self, arguments: &[&str]) -> String {
        let output =
            self.0.command("tmux").args(["-f", "/dev/null", "-S", "../tmux"]).args(arguments).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Presses keys, and waits until the screen ends with `wanted`.
    #[track_caller]
    pub fn press(&self, keys: &[&str], wanted: &str) {
        self.tmux(&[&["send-keys"], keys].concat());
        let deadline = Instant::now() + Duration::from_secs(60);
        while let screen = self.tmux(&["capture-pane", "-p"])
            && !screen.trim_end().ends_with(wanted)
        {
            assert!(Instant::now() < deadline, "the screen does not end with {wanted:?}:\n{screen}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}
