//! Where a script is in its files, and how it goes from command to command.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::source::Source;
use crate::base::error::Result;
use crate::base::platform::files;
use crate::base::turns;
use crate::formats::text::TextFile;
use crate::lammps::{Origin, Script, Variables};

/// Of files that include each other. It is LAMMPS's limit too.
pub(super) const DEEPEST: usize = 16;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Control {
    /// The file that is being read comes last, after those that have included it.
    pub(super) sources: Vec<Source>,
    /// That of the first file.
    folder: String,
    pub(super) line: Option<Origin>,
    /// The name and the text of that line's file.
    pub(super) shown: Option<(Arc<str>, Arc<str>)>,
    /// After `next` has used up a variable.
    pub(super) skips_jump: bool,
    pub(super) has_quit: bool,
    pub(super) echoes_on_screen: bool,
    pub(super) is_log_quiet: bool,
    /// All so far, and how many of them have been taken.
    notices: (Vec<String>, usize),
    /// On the copy that looks for blockers, where runs are only checked and nothing reaches the disk.
    #[serde(skip)]
    pub is_rehearsal: bool,
    /// There: the latest command with its variables put in, and what an `if` may choose whose outcome is not known.
    #[serde(skip)]
    pub(super) latest: String,
    #[serde(skip)]
    pub(super) choices: Vec<Vec<String>>,
    /// There: the commands that are no longer executed.
    #[serde(skip)]
    pub(super) passed_over: &'static [&'static str],
}

impl Control {
    /// That of the latest command.
    pub fn line(&self) -> Option<Origin> {
        self.line.clone()
    }

    /// Of a file that is being read.
    pub fn text_of(&self, origin: &Origin) -> Option<Arc<str>> {
        let open = self.sources.iter().map(|source| (&source.name, &source.text));
        let mut all = self.shown.iter().map(|(name, text)| (name, text)).chain(open);
        all.find(|(name, _)| ***name == origin.file).map(|(_, text)| text.clone())
    }

    pub fn folder(&self) -> &Path {
        Path::new(&self.folder)
    }

    /// How many files are being read.
    pub fn depth(&self) -> usize {
        self.sources.len()
    }

    /// Until the next [`Self::interject`].
    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Has the commands of a text come next, like a file that is included. Errors call it by the `name`.
    pub fn interject(&mut self, name: &str, text: &str) {
        self.has_quit = false;
        self.sources.push(Source::new(name, TextFile::new(name, text).text()));
    }

    /// The command `echo`.
    pub fn set_echo(&mut self, on_screen: bool, in_log: bool) {
        self.echoes_on_screen = on_screen;
        self.is_log_quiet = !in_log;
    }

    /// Tells the user something, once.
    pub fn notice(&mut self, notice: impl Into<String>) {
        const MOST: usize = 100;
        let (notice, all) = (notice.into(), &mut self.notices.0);
        if all.len() < MOST && !all.contains(&notice) {
            all.push(notice);
        }
    }

    pub fn take_notices(&mut self) -> Vec<String> {
        let (all, taken) = &mut self.notices;
        all.iter().skip(std::mem::replace(taken, all.len())).cloned().collect()
    }

    /// Has these commands executed next, as if they stood on a line.
    pub(super) fn queue(&mut self, line: usize, commands: Vec<String>) {
        if let Some(source) = self.sources.last_mut() {
            source.queue.extend(commands.into_iter().rev().map(|command| (line, command)));
        }
    }

    /// Where a file is in the working directory, and where beside the script.
    pub(super) fn places(&self, name: &str) -> [Option<PathBuf>; 2] {
        [name.into(), self.folder().join(name)].map(|path| files::is_file(&path).then_some(path))
    }
}

impl Script {
    /// `given` are index variables from the command line.
    pub fn open(path: &Path, text: &str, given: &[(String, Vec<String>)]) -> Self {
        let text = TextFile::new(path, text.trim_start_matches('\u{feff}'));
        let control = Control {
            sources: vec![Source::new(&path.to_string_lossy(), text.text())],
            folder: path.parent().unwrap_or(path).to_string_lossy().into(),
            ..Control::default()
        };
        Self { control, variables: Variables::given(given), ..Self::default() }
    }

    /// Executes one command, or leaves a file that has ended. False at the end of all.
    pub async fn next_command(&mut self) -> Result<bool> {
        while let Some(source) = self.control.sources.last_mut() {
            let Some((line, text)) = source.next() else {
                self.control.sources.pop();
                break;
            };
            let file = (source.name.clone(), source.text.clone());
            if self.execute(file, line, &text).await? {
                return Ok(true);
            }
            turns::tick().await;
        }
        Ok(!self.control.sources.is_empty())
    }

    /// A file that the script has written, or else that of the working directory, as in LAMMPS, or else the one
    /// beside the script. One that is nowhere keeps its name, for its reader to complain.
    pub fn find_file(&self, name: &str) -> Result<PathBuf> {
        let found =
            self.outbox.find(name)?.or_else(|| self.control.places(name).into_iter().flatten().next());
        Ok(found.unwrap_or_else(|| name.into()))
    }

    /// Errors in a file that the script has written give the script's name for it.
    pub async fn read_file(&self, name: &str) -> Result<TextFile> {
        let path = self.find_file(name)?;
        let file = TextFile::read_long(&path).await?;
        let is_own = !self.control.places(name).contains(&Some(path));
        Ok(if is_own { file.renamed(name) } else { file })
    }
}
