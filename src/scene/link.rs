//! A scene in the fragment of an address: `toml=`, and its text deflated and in URL-safe Base64.
//!
//! Anybody can write a link, so one is limited in size and names no file.

use std::io::Read as _;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::read::{DeflateDecoder, DeflateEncoder};

use super::{Scene, Settings, keys};
use crate::base::error::{Error, Result};

const PREFIX: &str = "toml=";
/// Of the fragment, and of the text in it.
const MOST_LETTERS: usize = 16_000;
const MOST_BYTES: usize = 200_000;

impl Settings {
    /// Those of events and of a lesson's buttons too.
    fn require_no_files(&self) -> Result<()> {
        keys::inputs(&mut self.to_tree()).next().map_or(Ok(()), |(key, _)| {
            Err(Error::input(format!("a link cannot hold a scene that reads a file, as `{key}` does")))
        })
    }
}

impl Scene {
    /// Of `settings` that start as this scene does.
    pub(crate) fn link_to(&self, settings: &Settings) -> Result<String> {
        settings.require_no_files()?;
        let text = self.text_of(&Settings { recorded: None, ..settings.clone() });
        let link = encoded(&text);
        if link.len() > MOST_LETTERS || text.len() > MOST_BYTES {
            return Err(Error::input(
                "this scene and its changes are too long for a link; save it as a file",
            ));
        }
        Ok(link)
    }

    pub(crate) fn is_link(fragment: &str) -> bool {
        fragment.starts_with(PREFIX)
    }

    pub(crate) fn from_link(fragment: &str) -> Result<Self> {
        let too_long = || Error::input("the link is longer than a link may be");
        let damaged = || Error::input("the link is damaged or cut short; ask for it again");
        if fragment.len() > MOST_LETTERS {
            return Err(too_long());
        }
        let packed = fragment.strip_prefix(PREFIX).and_then(|rest| URL_SAFE_NO_PAD.decode(rest).ok());
        let (packed, mut text) = (packed.ok_or_else(damaged)?, Vec::new());
        DeflateDecoder::new(&packed[..])
            .take(MOST_BYTES as u64 + 1)
            .read_to_end(&mut text)
            .map_err(|_| damaged())?;
        if text.len() > MOST_BYTES {
            return Err(too_long());
        }
        let mut scene =
            Self::from_text("link", str::from_utf8(&text).map_err(|_| damaged())?, Path::new(""))?;
        scene.settings.require_no_files()?;
        scene.settings.recorded = None;
        Ok(scene)
    }
}

fn encoded(text: &str) -> String {
    let (mut encoder, mut packed) =
        (DeflateEncoder::new(text.as_bytes(), flate2::Compression::best()), Vec::new());
    encoder.read_to_end(&mut packed).expect("it only reads memory");
    PREFIX.to_owned() + &URL_SAFE_NO_PAD.encode(packed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::builtin_names;

    fn refusal(link: &str) -> String {
        Scene::from_link(link).unwrap_err().to_string()
    }

    #[test]
    fn every_built_in_scene_goes_through_a_link_unchanged() {
        for name in builtin_names() {
            let scene = Scene::load(name).unwrap();
            let link = scene.link_to(&scene.settings).unwrap();
            assert!(Scene::is_link(&link) && link.len() < 4000, "{name}: {}", link.len());
            assert_eq!(
                Scene::from_link(&link).unwrap().settings.to_whole_table(),
                scene.settings.to_whole_table()
            );
        }
    }

    #[test]
    fn a_link_that_is_cut_short_anywhere_is_refused() {
        let melt = Scene::load("melt").unwrap();
        let link = melt.link_to(&melt.settings).unwrap();
        (0..link.len() - 2).for_each(|end| assert!(refusal(&link[..end]).contains("cut short"), "{end}"));
    }

    #[test]
    fn a_link_has_a_limit_before_and_after_inflating() {
        let bomb = encoded(&format!("[particles]\n{}", " ".repeat(5_000_000)));
        assert!(bomb.len() < MOST_LETTERS && refusal(&bomb).contains("longer than"));
        assert!(refusal(&format!("{PREFIX}{}", "A".repeat(MOST_LETTERS))).contains("longer than"));
    }

    #[test]
    fn a_link_names_no_file() {
        for text in [
            "particles.file = 'start.data'",
            "nematic.start.file = '../state.txt'",
            "[nematic]\n[[object]]\nfile = 'walls.boundary'",
            "[particles]\n[[event]]\nstep = 1\nset = { 'pair.file' = 'pair.table' }",
            "[particles]\n[[lesson.try]]\nbutton = 'Go'\nrestart.particles.file = 'start.data'",
        ] {
            assert!(refusal(&encoded(text)).contains("reads a file"), "{text}");
            let scene = Scene::parse(text).unwrap();
            assert!(scene.link_to(&scene.settings).is_err());
        }
    }
}
