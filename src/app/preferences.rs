//! The choices that outlast the window, in `mesoscope/window.toml` below the user's config folder.

use std::path::PathBuf;

use eframe::egui::{Context, Theme};
use serde::{Deserialize, Serialize};

use super::units::Units;
use crate::base::platform::files;
use crate::storage::output::write_file;

/// Keys that it does not know are passed over, so that a later version can add some.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    version: u32,
    light_theme: bool,
    physical_units: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { version: 1, light_theme: false, physical_units: false }
    }
}

impl Preferences {
    /// A file that is missing or damaged is no reason to keep the window shut.
    pub fn load() -> Self {
        path().and_then(|path| toml::from_str(&files::read_to_string(path).ok()?).ok()).unwrap_or_default()
    }

    pub fn apply(self, context: &Context, units: &mut Units) {
        context.set_theme(if self.light_theme { Theme::Light } else { Theme::Dark });
        units.physical = self.physical_units;
    }

    /// Writes the file if the user has chosen anew. If it cannot be written, the choice lasts as
    /// long as the window.
    pub fn follow(&mut self, context: &Context, units: &Units) {
        let now =
            Self { light_theme: context.theme() == Theme::Light, physical_units: units.physical, ..*self };
        if std::mem::replace(self, now) != now
            && let (Some(path), Ok(text)) = (path(), toml::to_string(&now))
        {
            let _ = path.parent().map(files::create_dir_all);
            let _ = write_file(&path, |file| file.write_all(text.as_bytes()));
        }
    }
}

fn path() -> Option<PathBuf> {
    Some(files::config_dir()?.join("mesoscope/window.toml"))
}
