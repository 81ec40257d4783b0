//! No work is lost: undoing, leaving a run, quitting, crashing, and what Save writes.

use std::path::Path;

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, ViewportCommand, ViewportEvent, ViewportId, vec2};
use egui_kittest::kittest::Queryable;

use super::Driver;
use super::particles::MELT;
use crate::compute::Compute;
use crate::engine::live::{RecoveryFolder, Request, Start};
use crate::frame::Sample;
use crate::scene::{Command, Scene};
use crate::testing::eventually;

const COLLOID: &str =
    "[nematic]\nsize = [12, 12, 12]\nstart = 'random'\n[[object]]\nshape = 'sphere'\nradius = 3";

impl Driver {
    /// As the program opens it, with `folder` for the user's.
    fn with_recovery(scene: Scene, folder: &Path) -> Self {
        let start = Start::new(scene, Compute::Cpu { instead_of_cuda: None }, None).unwrap();
        let start = Start { recovery: RecoveryFolder::at(folder), ..start };
        Self::after(start, egui_kittest::wgpu::default_wgpu_setup(), Vec::new())
    }

    /// Paused at its start.
    fn melt_with_recovery(folder: &Path) -> Self {
        let at_rest =
            format!("title = 'My melt'\n{MELT}\n[recorded]\nbackend = 'cpu'\ndevice = ''\nstep = 0");
        Self::with_recovery(Scene::parse(&at_rest).unwrap(), folder)
    }

    fn sample(&mut self) -> Sample {
        self.until(|status| status.seeking.is_none());
        self.status().frame.sample.clone()
    }

    /// Pins a particle, deletes another and changes a key, with steps between.
    fn edit_the_melt(&mut self) -> Sample {
        for action in ["{ pin = { id = 3 } }", "{ delete_particles = { id = 7 } }"] {
            self.go_on_for(4);
            self.request(Request::Apply(Command::action(action).unwrap()));
        }
        self.set("Time step", 0.002);
        self.go_on_for(4);
        assert!(self.shows("● modified"));
        self.sample()
    }

    fn save_as(&mut self, path: &Path) {
        self.shortcut(Key::S);
        self.type_text("File to save", path.to_str().unwrap());
    }

    /// As the window's own button does. Returns whether it would close.
    fn ask_to_close(&mut self) -> bool {
        self.0.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
        self.0.step();
        !self.0.output().viewport_output[&ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose)
    }
}

#[test]
fn every_way_of_leaving_edits_has_a_way_back() {
    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("other.toml");
    std::fs::write(&other, MELT).unwrap();
    let mut driver = Driver::melt_with_recovery(folder.path());
    let edited = driver.edit_the_melt();
    let ways: [&dyn Fn(&mut Driver); 4] = [
        &|driver| driver.click("Reset"),
        &|driver| driver.press(Key::PageDown),
        &|driver| driver.drop_files(std::slice::from_ref(&other)),
        &|driver| {
            driver.shortcut(Key::O);
            driver.type_text("File to open", other.to_str().unwrap());
        },
    ];
    for (number, leave) in (1..).zip(ways) {
        leave(&mut driver);
        assert!(driver.shows("Your work on “My melt” is kept") && !driver.shows("● modified"));
        assert_eq!(RecoveryFolder::at(folder.path()).list().len(), number);
        driver.click("Go back to it");
        assert!(driver.sample() == edited && driver.shows("● modified") && driver.status().marks.len() == 3);
    }

    // Also after further scenes, and with its past.
    for _ in 0..2 {
        driver.drop_files(std::slice::from_ref(&other));
        driver.until(|status| status.frame.sample.step() > 0);
    }
    driver.shortcut(Key::Z);
    assert_eq!(driver.sample(), edited);
    driver.request(Request::Seek(5));
    assert_eq!(driver.sample().number("particles"), Some(256.0));

    driver.click("Reset");
    driver.click("File");
    driver.click("Recover");
    driver.0.get_all_by_label("My melt (modified)").nth(1).unwrap().click();
    driver.settle();
    assert!(driver.sample() == edited && driver.shows("● modified"));
}

#[test]
fn the_card_on_unsaved_work_leaves_a_tools_options_in_sight() {
    let folder = tempfile::tempdir().unwrap();
    let mut driver = Driver::melt_with_recovery(folder.path());
    driver.set("Time step", 0.002);
    driver.click("Heat tool");
    driver.click("Reset");
    assert!(driver.find("Unsaved work").rect().top() > driver.find("Colour by speed").rect().bottom());
}

#[test]
fn a_new_start_is_work_but_looking_and_a_lessons_buttons_are_not() {
    let lesson = "[[lesson.try]]\nbutton = 'Finer'\nset.dynamics.dt = 0.001\npause_after = 2
        [[lesson.try]]\nbutton = 'Anew'\nrestart.particles.density = 0.5\npause_after = 1";
    let folder = tempfile::tempdir().unwrap();
    let mut driver =
        Driver::with_recovery(Scene::parse(&format!("{MELT}\n{lesson}")).unwrap(), folder.path());
    driver.set("Steps per frame", 2.0);
    for button in ["Finer", "Anew", "Finer", "Reset"] {
        driver.click(button);
        assert!(!driver.shows("● modified") && !driver.shows("Unsaved work"), "{button}");
    }
    for button in ["Controls", "New start", "Start from these", "Reset"] {
        driver.click(button);
    }
    assert!(driver.shows("● modified") && RecoveryFolder::at(folder.path()).list().is_empty());
}

#[test]
fn undo_takes_back_one_gesture_at_a_time_and_redo_returns() {
    let mut driver = Driver::open(MELT);
    let start = driver.sample();
    driver.set("Density", 0.5);
    driver.go_on_for(6);
    let thinned = driver.sample();
    let rail = driver.0.get_by_role_and_label(Role::Slider, "Time step").rect();
    driver.0.hover_at(rail.center());
    driver.0.drag_at(rail.center());
    driver.settle();
    for tenth in [0.4, 0.3, 0.2] {
        driver.0.hover_at(rail.lerp_inside(vec2(tenth, 0.5)));
        driver.go_on_for(1);
    }
    driver.0.drop_at(rail.left_center());
    driver.go_on_for(5);
    let last = driver.sample();
    assert!(driver.status().marks.len() > 3);

    for (key, state) in [(Key::Z, &thinned), (Key::Z, &start), (Key::Y, &thinned), (Key::Y, &last)] {
        driver.shortcut(key);
        assert_eq!(&driver.sample(), state);
        assert_eq!(driver.status().unsaved, *state != start);
    }

    // A change in the past drops the future, and Undo brings that back too.
    driver.request(Request::Seek(2));
    let past = driver.sample();
    driver.set("Density", 0.6);
    assert_eq!(driver.status().end, 2);
    driver.shortcut(Key::Z);
    assert_eq!(driver.sample(), past);
    driver.request(Request::Seek(last.step()));
    assert_eq!(driver.sample(), last);
}

#[test]
fn the_next_window_offers_what_was_unsaved_at_a_quit_or_a_crash() {
    for quits in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let mut first = Driver::melt_with_recovery(folder.path());
        let edited = first.edit_the_melt();
        if quits {
            assert!(first.ask_to_close());
        } else {
            let label = |run: std::fs::DirEntry| std::fs::read_to_string(run.path().join("label.toml")).ok();
            let labels = || folder.path().read_dir().unwrap().flatten().filter_map(label);
            eventually(|| labels().find(|label| label.contains("step = 12")));
            assert!(!Driver::melt_with_recovery(folder.path()).shows("Go on"), "the first is still at work");
        }
        drop(first);

        let mut second = Driver::melt_with_recovery(folder.path());
        assert!(second.shows("“My melt” has work that was not saved: step 12"));
        second.click("Go on from there");
        assert!(second.sample() == edited && second.shows("● modified") && !second.shows("Go on from there"));
        assert!(second.ask_to_close());
        assert!(!Driver::melt_with_recovery(folder.path()).shows("Go on from there"));
        let kept = RecoveryFolder::at(folder.path()).list();
        assert_eq!(kept.len(), 1, "{quits}: {kept:?}");
    }
}

#[test]
fn an_unedited_run_waits_in_the_gallery_without_a_card() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = Driver::melt_with_recovery(folder.path());
    first.go_on_for(3);
    assert!(first.ask_to_close());
    let last = first.sample();
    drop(first);
    let mut second = Driver::melt_with_recovery(folder.path());
    assert!(!second.shows("Go on from there"));
    second.click("Scenes");
    second.click("Go on with “My melt”");
    assert!(second.sample() == last && !second.status().unsaved);
}

#[test]
fn quitting_asks_if_the_work_cannot_be_kept() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut driver = Driver::melt_with_recovery(&file.path().join("no folder"));
    assert!(driver.ask_to_close());
    let edited = driver.edit_the_melt();
    driver.click("Reset");
    assert!(driver.shows("is kept only until"));
    driver.click("Go back to it");
    assert!(!driver.ask_to_close());
    driver.settle();
    driver.click("Cancel");
    assert!(!driver.ask_to_close() && driver.sample() == edited);
    driver.settle();
    driver.click("Quit anyway");
    assert!(driver.ask_to_close());
}

#[test]
fn the_results_of_a_sweep_are_work_too() {
    let folder = tempfile::tempdir().unwrap();
    let scene = format!("{MELT}\n[sweep]\nkey = 'box.density'\nvalues = [0.7, 0.6]\nwait = 10\nsteps = 40");
    let mut driver = Driver::with_recovery(Scene::parse(&scene).unwrap(), folder.path());
    driver.click("Sweep");
    driver.click("Start the sweep");
    driver.until(|status| status.sweep.is_some() && status.sweeping.is_none());
    assert!(driver.status().unsaved && driver.ask_to_close());
    let run = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let table = std::fs::read_to_string(run.join("sweep.csv")).unwrap();
    assert_eq!(table.lines().map(|row| &row[..4]).collect::<Vec<_>>(), ["box.", "0.7,", "0.6,"]);
    driver.type_text("Sweep file", folder.path().join("mine.csv").to_str().unwrap());
    assert!(!driver.status().unsaved);
}

#[test]
fn what_save_reports_reopens_as_what_was_on_the_screen() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().canonicalize().unwrap();
    let later = "[[event]]\nstep = 15\naction = 'reverse_velocities'";
    for (number, scene) in [format!("{MELT}\n{later}"), COLLOID.into()].iter().enumerate() {
        let mut driver = Driver::open(scene);
        for extension in ["toml", "ckpt"] {
            driver.click("Reset");
            if number == 0 {
                driver.edit_the_melt();
            } else {
                driver.go_on_for(4);
                driver.set("Radius", 4.0);
                driver.go_on_for(4);
            }
            let (path, shown) = (home.join(format!("mine {number}.{extension}")), driver.sample());
            driver.save_as(&path.with_extension(["gsd", "vti"][number]));
            assert!(driver.shows("holds only a part of the run") && driver.status().unsaved);
            driver.save_as(&path);
            assert!(driver.shows(&format!("Saved step {} as {}", shown.step(), path.display())));
            assert!(!driver.status().unsaved);

            let mut reopened = Driver::with_recovery(Scene::load(&path).unwrap(), &home);
            assert!(reopened.sample() == shown && !reopened.status().playing, "{extension}");
            reopened.drop_files(std::slice::from_ref(&path));
            assert_eq!(reopened.sample(), shown);
            driver.go_on_for(8);
            reopened.go_on_for(8);
            assert_eq!(reopened.sample(), driver.sample());
            std::fs::remove_file(path.with_extension(["gsd", "vti"][number])).unwrap();
        }
    }
}

#[test]
fn only_a_click_replaces_a_file_and_none_of_another_kind() {
    let (mut driver, folder) = (Driver::open(MELT), tempfile::tempdir().unwrap());
    let path = folder.path().join("mine.ckpt");
    driver.save_as(&path);
    driver.go_on_for(2);
    driver.save_as(&path);
    assert!(driver.shows("A file of this name exists") && Scene::load(&path).unwrap().first_step() == 0);
    driver.click("Replace");
    assert_eq!(Scene::load(&path).unwrap().first_step(), 2);

    let misnamed = path.with_extension("toml");
    std::fs::rename(path, &misnamed).unwrap();
    driver.set("Density", 0.5);
    driver.save_as(&misnamed);
    driver.click("Replace");
    assert!(driver.shows("Not saved") && driver.status().unsaved);
    assert_eq!(Scene::load(&misnamed).unwrap().first_step(), 2);
}

#[test]
fn a_blow_up_can_be_undone() {
    let mut driver = Driver::open(MELT);
    driver.go_on_for(5);
    let before = driver.sample();
    driver.set("Time step", 0.2);
    driver.go_on_for(500);
    driver.click("Undo my last change");
    assert!(driver.sample() == before && !driver.shows("The run stopped"));
    assert_eq!(driver.settings().dynamics.dt, 0.005);
}

#[test]
fn no_typed_size_swallows_the_lattice_and_a_large_one_can_be_undone() {
    let mut driver = Driver::open(COLLOID);
    let start = driver.sample();
    for radius in [500.0, 9.0] {
        driver.set("Radius", radius);
        assert!(driver.shows("Radius can be at most 6 here") && driver.sample() == start);
    }
    for (shape, control, value) in [("Wall", "Thickness", 11.0), ("Cavity", "Radius", 0.6)] {
        driver.choose("Shape", shape);
        let before = driver.sample();
        driver.set(control, value);
        assert!(driver.shows(&format!("{control} can be at")) && driver.sample() == before);
        driver.shortcut(Key::Z);
        assert_eq!(driver.sample(), start);
    }
}
