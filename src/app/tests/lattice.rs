//! The lattice's panel.

use glam::Vec3;

use super::Driver;
use crate::frame::{LatticePicture, Picture};
use crate::model::Progress;

const RING: &str = "
[nematic]
size = [24, 24, 24]
start = { director = [0, 0, 1] }
[[object]]
shape = 'sphere'
center = [12, 12, 12]
radius = 6
strength = 5.0
[relax]
max_force = 1e-3
[view]
steps_per_frame = 0";

fn picture(driver: &Driver) -> &LatticePicture {
    match &*driver.status().frame.picture {
        Picture::Lattice(picture) => picture,
        Picture::Particles(_) => panic!("not a lattice"),
    }
}

fn middle_of_cores(driver: &Driver) -> Vec3 {
    let cores = &picture(driver).cores;
    cores.iter().map(|&core| Vec3::from(core)).sum::<Vec3>() / cores.len() as f32
}

#[test]
fn the_ring_follows_the_colloid() {
    let mut driver = Driver::open(RING);
    driver.click("Play");
    driver.until(|status| status.progress == Progress::Converged);
    assert!(middle_of_cores(&driver).distance(Vec3::splat(12.0)) < 0.5);
    driver.set("Position x", 14.0);
    driver.until(|status| status.progress == Progress::Converged);
    assert!(middle_of_cores(&driver).distance(Vec3::new(14.0, 12.0, 12.0)) < 0.5);

    driver.click("Pause");
    driver.set("Velocity y", 0.25);
    (0..4).for_each(|_| driver.click("Step"));
    assert_eq!(driver.settings().object[0].center, Some([14.0, 13.0, 12.0]));
}

#[test]
fn the_slice_moves() {
    let mut driver = Driver::open(RING);
    driver.click("Slice normal z");
    driver.set("Slice", 3.0);
    let glyphs = &picture(&driver).glyphs;
    assert!(!glyphs.is_empty() && glyphs.iter().all(|glyph| glyph.position[2] == 3.0));
}
