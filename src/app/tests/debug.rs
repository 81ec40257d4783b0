//! The timeline, breakpoints, the doctor and the twin.

use super::Driver;
use crate::engine::doctor::Cause;
use crate::scene::Scene;
use crate::scene::particles::Shift;

fn melt() -> Driver {
    let mut driver = Driver::open(
        "[particles]\ncells = [4, 4, 4]\ntemperature = 1.44\n[dynamics]\ndt = 0.002\n[view]\nsteps_per_frame = 20",
    );
    driver.click("Debug");
    driver
}

impl Driver {
    fn rewind(&mut self, control: &str) -> u64 {
        self.click(control);
        self.until(|status| status.seeking.is_none());
        self.status().frame.sample.step()
    }
}

#[test]
fn the_timeline_goes_back_and_a_recording_replays_the_new_future() {
    let mut driver = melt();
    let end = 60;
    driver.go_on_for(end);
    let last = driver.status().frame.sample.clone();
    assert_eq!(driver.rewind("Step back"), end - 1);
    driver.click("Step");
    assert_eq!(driver.status().frame.sample, last);
    // A click lands in the middle.
    let middle = driver.rewind("Timeline");
    assert!(middle.abs_diff(end / 2) <= 1 && driver.status().end == end);

    driver.changes("momentum_error", |driver| {
        driver.click("Add a net velocity");
        assert_eq!((driver.status().end, driver.status().marks.len()), (middle, 1));
        driver.click("Step");
    });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a run.toml");
    driver.type_text("File", path.to_str().unwrap());
    let mut replay = crate::Simulation::new(&Scene::load(&path).unwrap(), &Default::default()).unwrap();
    replay.advance(middle + 1).unwrap();
    assert_eq!(replay.sample().unwrap(), driver.status().frame.sample);
}

#[test]
fn a_breakpoint_pauses_and_turns_the_camera() {
    let mut driver = melt();
    driver.click("On a large force");
    driver.set("Force limit", 30.0);
    let camera = driver.0.state().viewport.camera;
    driver.click("Play");
    driver.until(|status| status.stop.is_some());
    driver.settle();
    assert!(driver.reading("max_force") <= 30.0 && driver.shows("a force reaches"));
    assert_ne!(driver.0.state().viewport.camera, camera);

    // Nothing that is still drawn lies in front of the culprit, until the run goes on.
    let (status, camera) = (driver.status(), driver.0.state().viewport.camera);
    let culprit = glam::Vec3::from(status.stop.as_ref().unwrap().culprit.as_ref().unwrap().position);
    let bounds = crate::render::Bounds::of(&status.frame);
    let to_eye = glam::DVec3::from(driver.settings().view.clip.normal).as_vec3();
    let place = |point| camera.place_of(point, &bounds, glam::Vec2::splat(500.0)).unwrap();
    assert!(place(culprit + to_eye).distance(place(culprit)) < 2.0, "the cut faces the camera");
    assert!(
        bounds.keeps(culprit) && !bounds.keeps(culprit + 0.05 * to_eye) && bounds.keeps(culprit - to_eye)
    );
    driver.click("Step");
    driver.settle();
    assert!(driver.reading("max_force") > 30.0 && driver.status().stop.is_none());
    assert!(!driver.settings().view.clip.cuts());
}

#[test]
fn the_doctor_finds_the_cutoff_and_then_nothing() {
    let mut driver = melt();
    driver.set("Stretch", 150.0);
    let diagnose = |driver: &mut Driver| {
        driver.click("Diagnose");
        driver.until(|status| status.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.cause.is_some()));
        driver.settle();
        driver.status().diagnosis.as_ref().unwrap().cause.unwrap()
    };
    assert_eq!(diagnose(&mut driver), Cause::Cutoff);
    driver.click("Go on with a smooth cutoff");
    assert_eq!(driver.settings().pair.shift, Shift::Force);
    assert_eq!(diagnose(&mut driver), Cause::None);
    driver.click("Stale lists");
    driver.sets_keys(&[("Rebuild every", "pair.stale_lists", 70.0)]);
}

#[test]
fn a_twin_parts_from_the_run() {
    let mut driver = melt();
    driver.click("Differs in Cutoff");
    driver.click("Fork a twin");
    assert_eq!(driver.status().twin.as_ref().unwrap().distance, 0.0);
    driver.go_on_for(80);
    assert!(driver.status().twin.as_ref().unwrap().distance > 1e-5 && driver.shows("Distance from the twin"));
    driver.click("Drop the twin");
    assert!(driver.status().twin.is_none());
}
