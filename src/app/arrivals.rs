//! Files that are picked in a browser's dialog or dropped on the page. They take a while to read.

use std::path::PathBuf;
use std::task::Poll;

use eframe::egui::Context;

use crate::base::error::Result;
use crate::base::platform::task::{self, Task};
use crate::base::platform::transfer;
use crate::formats::text::format_extension;
use crate::scene::Scene;

#[derive(Default)]
pub(super) struct Arrivals {
    wants_dialog: bool,
    reading: Option<Task<Option<Result<Scene>>>>,
}

impl Arrivals {
    pub fn pick(&mut self) {
        self.wants_dialog = true;
    }

    /// Once a frame.
    pub fn scene(&mut self, context: &Context) -> Option<Result<Scene>> {
        let dropped: js_sys::Array = context
            .input(|input| input.raw.dropped_files.iter().filter_map(|file| file.web_file()).collect());
        let picks = std::mem::take(&mut self.wants_dialog);
        if picks || dropped.length() > 0 {
            let context = context.clone();
            self.reading = Some(task::spawn(async move || {
                let paths = if picks { transfer::pick().await } else { transfer::receive(dropped).await };
                let scene = match paths {
                    Ok(paths) if paths.is_empty() => None,
                    Ok(paths) => Some(open(&paths).await),
                    Err(error) => Some(Err(error)),
                };
                context.request_repaint();
                scene
            }));
        }
        let Poll::Ready(scene) = self.reading.as_mut()?.outcome() else { return None };
        scene?
    }
}

/// A page cannot look beside a scene or a script for the files that it names, so those come with it.
async fn open(paths: &[PathBuf]) -> Result<Scene> {
    if let Some(scene) = paths.iter().find(|path| format_extension(path) == "toml") {
        return Scene::load(scene);
    }
    let together = Scene::load_together(paths).await;
    for path in paths.iter().filter(|_| together.is_err() && paths.len() > 1) {
        if let Ok(scene) = Scene::open(path).await
            && scene.settings.script.is_some()
        {
            return Ok(scene);
        }
    }
    together
}
