//! A command as a helper is to start it: its program, arguments and environment.

use std::ffi::OsString;
use std::path::Path;

use super::Attempt;
use crate::command::SHELL;
use crate::node::Node;
use crate::plan::bare_program;
use crate::sandbox::Launch;
use crate::spelling::spell;
use crate::{Command, Piece, layout};

impl Attempt<'_> {
    pub(super) fn render(&self, command: &Command, folder: &Path) -> Launch {
        let tools = &self.job.recipe.tools;
        let (mut arguments, redirects) = spell(command, &|piece| self.piece(piece));
        let bare = match command {
            Command::Exec { words, .. } => bare_program(words),
            _ => Some(SHELL),
        };
        let program = match bare.map(|name| tools.get(name)) {
            Some(Some(tool)) => tool.path().into(),
            Some(None) => {
                arguments.splice(..0, [SHELL, "-c", r#""$@""#, SHELL].map(OsString::from));
                tools[SHELL].path().into()
            }
            None => Path::new(".").join(&arguments[0]).into(),
        };
        Launch { program, arguments, redirects, env: self.env(folder) }
    }

    pub(super) fn env(&self, folder: &Path) -> Vec<(OsString, OsString)> {
        let mut env: Vec<(OsString, OsString)> = vec![
            ("PATH".into(), self.job.recipe.toolchain().path.clone()),
            ("HOME".into(), folder.join(layout::HOME).into()),
            ("TMPDIR".into(), folder.join(layout::TEMPORARY).into()),
            ("LC_ALL".into(), "C".into()),
        ];
        if self.job.action.rule.console {
            env.extend(std::env::var_os("TERM").map(|terminal| ("TERM".into(), terminal)));
        }
        env.extend(self.job.recipe.activated.iter().cloned());
        env.extend(self.job.recipe.passed.iter().cloned());
        env.extend(self.job.action.rule.env.iter().map(|(name, value)| (name.into(), value.into())));
        env
    }

    pub(super) fn piece(&self, piece: &Piece) -> OsString {
        let rule = &self.job.action.rule;
        let inputs = &self.job.keyed.inputs;
        let place = match piece {
            Piece::Text(text) => return text.into(),
            Piece::Output(index) => return layout::output(&rule.outputs[*index]).into(),
            Piece::Tool(index) => {
                let tool = &rule.tools[*index];
                let found = self.job.recipe.tools.get(&tool.handle());
                return found.map_or(tool.program.as_str().into(), |tool| tool.path().into());
            }
            Piece::Input(index) => *index,
            Piece::Search(index) => inputs.len() + index,
        };
        // A file must not be taken for a flag, nor a script be looked for on PATH.
        let name = self.places[place].as_os_str().as_encoded_bytes();
        let is_program = matches!(inputs.get(place), Some(Node::File { executable: true, .. }));
        if name.starts_with(b"-")
            || name.starts_with(b"+")
            || name.starts_with(b"@")
            || (is_program && !name.contains(&b'/'))
        {
            return Path::new(".").join(&self.places[place]).into();
        }
        self.places[place].as_os_str().into()
    }
}
