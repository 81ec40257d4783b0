//! What the tests of files and defaults share.

use serde_json::Value;

use crate::Desk;

#[track_caller]
pub fn after(desk: &Desk, arguments: &str, steps: u32) -> Value {
    desk.summary(&format!("{arguments} --steps {steps} --precision double"))
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64, what: &str) {
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{what}: {found}, not {expected}");
}

pub fn lennard_jones(r: f64) -> f64 {
    4.0 * (r.powi(-12) - r.powi(-6))
}

/// A spring from 0.5 to 3.
pub fn spring_table() -> String {
    let row = |index: u32| {
        let r = 0.5 + 0.25 * f64::from(index);
        format!("{} {r} {} {}\n", index + 1, (3.0 - r).powi(2), 2.0 * (3.0 - r))
    };
    format!("SOFT\nN 11\n\n{}", (0..11).map(row).collect::<String>())
}
