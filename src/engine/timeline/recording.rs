//! A run as a scene: the one that it started from, with its commands as events.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Timeline;
use crate::base::error::{Error, Result, write_failed};
use crate::base::platform::files;
use crate::base::platform::replacement::Replacement;
use crate::scene::{Event, Recorded, Settings};
use crate::storage::backup::have_equal_bytes;
use crate::storage::blocks::blocks;
use crate::storage::output::require_writable;

impl Timeline {
    /// Writes a scene that `mesoscope run` replays up to the present step, bit for bit. Returns the
    /// names of the files that had to be copied beside it.
    pub fn save_recording(&mut self, path: &Path) -> Result<Vec<String>> {
        let recording = self.recording(None)?;
        self.write(&recording, path)
    }

    /// The same, but the window opens it at the present step, and it keeps the events still to come.
    pub fn save_scene(&mut self, path: &Path) -> Result<Vec<String>> {
        let step = self.present.step();
        let recording = self.recording(Some(step))?;
        let mut whole = recording.clone();
        let later = self.present.scene().settings.event.iter().filter(|event| event.step > step);
        Arc::make_mut(&mut whole.event).extend(later.cloned());
        // An event that commands have made impossible must not keep the file from opening.
        let mut present = self.present.settings();
        present.event = Arc::new(whole.event[recording.event.len()..].to_vec());
        self.write(if present.validate_events().is_ok() { &whole } else { &recording }, path)
    }

    fn recording(&self, opens_at: Option<u64>) -> Result<Settings> {
        let (step, scene) = (self.present.step(), self.present.scene());
        scene.require_fresh("a scene or a recording")?;
        self.inputs.require_unchanged("no scene can replay it; save a .ckpt")?;
        let mut settings = scene.settings.clone();
        let events = Arc::make_mut(&mut settings.event);
        events.retain(|event| event.step <= step);
        events.extend(self.journal[..self.applied].iter().map(|(step, command)| Event::of(*step, command)));
        settings.view = self.present.settings().view;
        settings.plot = self.present.settings().plot;
        settings.breakpoints = Default::default();
        settings.run.steps = Some(step);
        settings.run.save.clear();
        settings.recorded = Some(Recorded {
            backend: self.present.compute().backend().into(),
            device: self.present.compute().device(),
            precision: self.present.asked_precision(),
            step: opens_at,
            ..Default::default()
        });
        Ok(settings)
    }

    /// It names only files in or below its own folder, so that it can be moved with them.
    fn write(&mut self, settings: &Settings, path: &Path) -> Result<Vec<String>> {
        require_writable(path)?;
        let home = Path::new(".").join(path.with_file_name(""));
        let home = files::canonicalize(&home).map_err(|error| Error::in_file(path, error))?;
        let (mut copies, mut outcome) = (Vec::new(), Ok(()));
        let settings = settings.with_inputs(|name| {
            bring(&self.present.scene().folder.join(name), &home, &mut copies).unwrap_or_else(|error| {
                outcome = Err(error);
                name.into()
            })
        })?;
        outcome?;
        // A script names its own files, so a copy under another name would be of no use.
        for input in self.present.script_inputs() {
            if Some(bring(&input, &home, &mut copies)?.as_os_str()) != input.file_name()
                && !files::identity(&input).starts_with(&home)
            {
                let cause =
                    format!("the script reads it, and {} has another file of that name", home.display());
                return Err(Error::in_file(&input, cause));
            }
        }
        let text = self.present.scene().text_of(&settings);
        self.present.save_text(path, &text)?;
        Ok(copies)
    }
}

/// The name of an input as seen from `home`. One that lies elsewhere is copied there, with all its
/// blocks, under a name that no other content has.
fn bring(input: &Path, home: &Path, copies: &mut Vec<String>) -> Result<PathBuf> {
    let files = blocks(input)?;
    let name = |file: &Path| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let folder = Path::new(".").join(files[0].with_file_name(""));
    let folder = files::canonicalize(&folder).map_err(|error| Error::in_file(input, error))?;
    if let Ok(below) = folder.strip_prefix(home) {
        return Ok(below.join(name(input)));
    }
    let is_free = |prefix: &String| {
        files.iter().all(|file| {
            let copy = home.join(format!("{prefix}{}", name(file)));
            !files::is_taken(&copy) || have_equal_bytes(file, &copy).unwrap_or(false)
        })
    };
    let mut prefixes = std::iter::once(String::new()).chain((2..).map(|number| format!("{number}-")));
    let prefix = prefixes.find(is_free).expect("a folder has only so many files");
    for file in &files {
        let copy = home.join(format!("{prefix}{}", name(file)));
        if !files::exists(&copy) {
            let mut source = files::open(file).map_err(|error| Error::in_file(file, error))?;
            let replacement = Replacement::of(&copy)?;
            files::create(replacement.scratch())
                .and_then(|mut scratch| io::copy(&mut source, &mut scratch))
                .map_err(|error| write_failed(&copy, error))?;
            replacement.commit()?;
        }
    }
    let name = prefix + &name(input);
    if !copies.contains(&name) {
        copies.push(name.clone());
    }
    Ok(name.into())
}
