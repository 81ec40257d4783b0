//! What is measured on a trajectory that plays.

use crate::checks::assert_near;
use crate::{Desk, number};

/// The column `name` of the log of a played file.
fn played(file: &str, text: &str, flags: &str, name: &str) -> Vec<f64> {
    let desk = Desk::new().with(file, text);
    desk.summary(&format!(
        "{file} --set particles.play=true --set observe.msd=true --precision double --log a.csv {flags}"
    ));
    let mut log = csv::Reader::from_path(desk.path("a.csv")).unwrap();
    log.deserialize()
        .map(|row: csv::Result<std::collections::HashMap<String, f64>>| row.unwrap()[name])
        .collect()
}

#[test]
fn played_displacements_are_lengths_followed_across_the_box() {
    // One of two particles moves by d, so each is d/2 from where the centre of mass would have it.
    let last = |file, text: &str, every: u32| {
        *played(file, text, &format!("--set run.log_every={every}"), "msd").last().unwrap()
    };
    assert_near(last("a.xyz", "2\n\nAr 0 0 0\nAr 0 2 1\n2\n\nAr 10 0 0\nAr 0 2 1\n", 1), 25.0, 1e-12, "open");
    assert!(last("a.xyz", "2\n\nAr 0 0 0\nAr 1.5 0 1\n2\n\nAr 10 0 0\nAr 11.5 0 1\n", 1) < 1e-20);
    let frame = |x: f64| format!("2\nLattice=\"10 0 0 0 10 0 0 0 10\"\nAr {x} 0 0\nAr 5 5 5\n");
    assert_near(last("a.xyz", &[9.9, 0.1].map(frame).concat(), 1), 0.01, 1e-9, "wrapped");
    let laps: String = (0..=8).map(|index| frame(f64::from(3 * index % 10))).collect();
    for every in [1, 100] {
        assert_near(last("a.xyz", &laps, every), 144.0, 1e-12, "laps");
    }
    assert_near(last("a.xyz", &[1.0, 21.0].map(frame).concat(), 1), 100.0, 1e-12, "unwrapped");
    let desk = Desk::new().with("a.xyz", laps);
    desk.summary(
        "a.xyz --set particles.play=true --save-every 1 b.xyz --save-every 1 b.dump --save-every 1 b.gsd",
    );
    for name in ["b.xyz", "b.dump", "b.gsd"] {
        let summary = desk.summary(&format!("{name} --set particles.play=true --set observe.msd=true"));
        assert_near(number(&summary, "msd"), 144.0, 1e-5, name);
    }
}

#[test]
fn empty_frames_play() {
    let dump = |rows: &str| {
        let count = rows.lines().count();
        format!(
            "ITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\nITEM: ATOMS type x y z\n{rows}"
        )
    };
    let xyz = |rows: &str| format!("{}\n\n{rows}", rows.lines().count());
    let frames = ["", "1 5 5 5\n", "", "1 5 5 5\n1 6.2 5 5\n"];
    for (name, text) in [("a.dump", frames.map(dump).concat()), ("a.xyz", frames.map(xyz).concat())] {
        assert_eq!(played(name, &text, "--set run.log_every=1", "particles"), [0.0, 1.0, 0.0, 2.0], "{name}");
        let desk = Desk::new().with(name, text);
        desk.run(&format!("{name} --set particles.frame=3")).assert_fails(2, "frame 3 has no particles");
        desk.summary(&format!("{name} --set particles.play=true --save-every 1 b.gsd"));
        assert_eq!(number(&desk.summary("b.gsd --set particles.play=true --steps 2"), "particles"), 0.0);
    }
}
