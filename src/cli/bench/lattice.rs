//! The lattice benchmarks.

use super::{Case, Timing, Usual};

/// Q and the previous Q are read, and the next Q is written.
const BYTES_PER_SITE: f64 = 60.0;

pub(super) fn cases() -> Vec<Case> {
    let lattice =
        |side: usize, start: &str| format!("[nematic]\nsize = [{side}, {side}, {side}]\nstart = {start}\n");
    let sphere = |radius: usize| format!("[[object]]\nshape = 'sphere'\nradius = {radius}\nstrength = 5.0\n");
    let aligned = "{ director = [0, 0, 1] }";
    let case = |family: &str, side: usize, scene: String, usual| Case {
        name: format!("{family}-{side}"),
        scene: scene + "[relax]\nmax_force = 0\n",
        items: side.pow(3),
        warm_up: 50,
        bytes_per_item: BYTES_PER_SITE,
        timing: Timing::PerStep,
        usual,
    };
    let sizes =
        [(64, Usual::Everywhere), (128, Usual::Everywhere), (256, Usual::OnCuda), (1024, Usual::Nowhere)];
    let mut cases: Vec<Case> =
        sizes.into_iter().map(|(side, usual)| case("fire", side, lattice(side, "'random'"), usual)).collect();
    let five = "elastic = { L1 = 4.64, L2 = 2.32, L3 = 1.16, L4 = 0.3, L6 = 1.0 }\n";
    cases.extend([
        case("fire-sphere", 256, lattice(256, "'random'") + &sphere(64), Usual::OnCuda),
        case("fire-five", 256, lattice(256, "'random'") + five, Usual::OnCuda),
        Case {
            scene: lattice(128, aligned) + &sphere(16) + "[relax]\nmax_force = 1e-6\n",
            timing: Timing::ToAnswer,
            ..case("saturn", 128, String::new(), Usual::OnCuda)
        },
    ]);
    cases
}
