//! A run as a scene: the one that it started from, with its commands as events.

use std::path::Path;
use std::sync::Arc;

use super::Timeline;
use crate::error::{Error, Result};
use crate::formats::output::write_file;
use crate::scene::{Event, Recorded};

impl Timeline {
    /// Writes a scene that `mesoscope run` replays up to the present step, bit for bit.
    pub fn save_recording(&mut self, path: &Path) -> Result<()> {
        let (step, view) = (self.present.step(), self.present.settings().view.clone());
        let scene = self.present.scene();
        scene.require_fresh("a recording")?;
        let mut settings = scene.settings.clone();
        let events = Arc::make_mut(&mut settings.event);
        events.retain(|event| event.step <= step);
        events.extend(self.journal[..self.applied].iter().map(|(step, command)| Event::of(*step, command)));
        (settings.run.steps, settings.view, settings.breakpoints) = (Some(step), view, Default::default());
        settings.run.save.clear();
        let folder = std::path::absolute(Path::new(".").join(&scene.folder));
        settings.recorded = Some(Recorded {
            backend: self.present.compute().backend().into(),
            device: self.present.compute().device(),
            precision: self.present.asked_precision(),
            folder: folder.map_err(|error| Error::in_file(path, error))?,
            ..Default::default()
        });
        write_file(path, |file| file.write_all(settings.to_toml().as_bytes()))
    }
}
