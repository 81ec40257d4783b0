//! Opening and saving files in the window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{DroppedFile, Key};

use super::Driver;
use super::particles::MELT;
use crate::engine::live::Request;

#[derive(Debug)]
struct Dropped(PathBuf);

impl DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Driver {
    pub(super) fn drop_files(&mut self, paths: &[PathBuf]) {
        self.0.input_mut().dropped_files =
            paths.iter().map(|path| Arc::new(Dropped(path.clone())) as _).collect();
        self.settle();
    }
}

#[test]
fn a_checkpoint_is_saved_and_opened_by_its_path() {
    let (mut driver, folder) = (Driver::open(MELT), tempfile::tempdir().unwrap());
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    (0..3).for_each(|_| driver.request(Request::Step));
    let sample = driver.status().frame.sample.clone();
    driver.shortcut(Key::S);
    driver.type_text("File to save", &path("none/é 1.ckpt"));
    assert!(driver.shows("its folder does not exist"));
    driver.type_text("File to save", &path("é 1.ckpt"));
    assert!(driver.shows("Saved step 3 as") && !driver.shows("Save the state"));
    driver.shortcut(Key::S);
    assert!(driver.shows("A file of this name exists"));
    driver.click("GSD");
    driver.click("Save");
    assert!(Path::new(&path("é 1.gsd")).is_file());

    driver.request(Request::Reset);
    driver.shortcut(Key::O);
    driver.type_text("File to open", &path("é 2.ckpt"));
    assert!(driver.shows("é 2.ckpt: cannot be read"));
    driver.type_text("File to open", &path("é 1.ckpt"));
    assert!(!driver.status().playing && driver.status().frame.sample == sample);
    driver.request(Request::Step);
    driver.request(Request::Seek(0));
    driver.until(|status| status.seeking.is_none());
    assert_eq!(driver.status().frame.sample, sample);
}

#[test]
fn dropped_files_start_alone_or_together() {
    let (mut driver, folder) = (Driver::open(MELT), tempfile::tempdir().unwrap());
    let case = Path::new("tests/reference/nematic/hybrid_slab");
    let [state, boundary] = ["minimised_x0y0z0.txt.gz", "boundary.txt.gz"].map(|name| case.join(name));
    let [field, scene] = ["h.txt", "melt.toml"].map(|name| folder.path().join(name));
    std::fs::write(&field, "1 1 1 0 0 1").and_then(|()| std::fs::write(&scene, MELT)).unwrap();
    driver.drop_files(&[boundary.clone(), field, state.clone()]);
    assert_eq!(driver.reading("liquid_sites"), 5.0 * 6.0 * 22.0);
    assert!(driver.reading("magnetic_energy") != 0.0);
    assert_eq!(driver.settings().nematic.as_ref().unwrap().start.file, Some(state));
    driver.drop_files(&[boundary, scene.clone()]);
    assert!(driver.shows("one file at a time"));
    driver.drop_files(&[scene]);
    assert_eq!(driver.reading("particles"), 256.0);
}
