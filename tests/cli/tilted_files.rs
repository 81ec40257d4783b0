//! Tilted cells in files. `tests/peers` holds the same formats to LAMMPS, ASE and gsd.

use crate::checks::{after, assert_near, lennard_jones};
use crate::desk::{assert_notes, energy, rows};
use crate::{Desk, number};

/// The edges are (8, 0, 0), (2, 9, 0) and (-3, 1, 10), from the corner (1, -1, 2). The two particles
/// lie at the fractions (0.5, 0.5, 0.05) and (0.5, 0.5, 0.95), so they meet across the third edge.
const DATA: &str = "tilted\n2 atoms\n1 atom types\n1 9 xlo xhi\n-1 8 ylo yhi\n2 12 zlo zhi\n2 -3 1 xy xz yz
Atoms\n1 1 5.85 3.55 2.5 0 0 0\n2 1 3.15 4.45 11.5 1 -2 3\n";
const DUMP: &str =
    "ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS xy xz yz pp pp pp\n-2 11 2\n-1 9 -3\n2 12 1\nITEM: ATOMS";
/// The second particle, unwrapped.
const FAR: [f64; 3] = [3.15 + 8.0 - 4.0 - 9.0, 4.45 - 18.0 + 3.0, 11.5 + 30.0];

fn across_the_side() -> f64 {
    lennard_jones(0.1 * 110f64.sqrt())
}

fn last_row(desk: &Desk, name: &str) -> Vec<f64> {
    rows(desk.read(name).lines().last().unwrap()).remove(0)
}

#[test]
fn images_and_fractions_follow_the_tilted_edges() {
    let desk = Desk::new()
        .with("a.data", DATA)
        .with("scaled.dump", format!("{DUMP} xs ys zs ix iy iz\n0.5 0.5 0.05 0 0 0\n0.5 0.5 0.95 1 -2 3\n"))
        .with("mixed.dump", format!("{DUMP} xs y z ix iy iz\n0.5 3.55 2.5 0 0 0\n0.5 4.45 11.5 1 -2 3\n"));
    after(&desk, "a.data --save b.data --save b.dump --save b.xyz --save b.gsd", 0);
    for name in ["a.data", "scaled.dump", "mixed.dump", "b.data", "b.dump", "b.xyz", "b.gsd"] {
        let (tolerance, center) = if name == "b.gsd" { (1e-4, [4.5, 4.0, 7.0]) } else { (1e-11, [0.0; 3]) };
        let found = energy(&desk, &format!("{name} --save c.dump"));
        let row = last_row(&desk, "c.dump");
        (0..3).for_each(|axis| assert_near(row[2 + axis] + center[axis], FAR[axis], tolerance, name));
        assert_near(found, across_the_side(), tolerance, name);
    }
    let text = desk.read("b.data");
    assert!(text.contains("\n2.0 -3.0 1.0 xy xz yz\n") && text.contains(" 1 -2 3\n"), "{text}");
}

#[test]
fn a_lattice_in_any_orientation_is_turned_with_its_particles() {
    // The same, from the origin and with x, y and z named y, z and x.
    let xyz = "2\nLattice=\"0 8 0 0 2 9 10 -3 1\" Properties=species:S:1:pos:R:3:velo:R:3
Ar 0.5 4.85 4.55 0 0 0\nAr 9.5 2.15 5.45 3 1 2\n";
    let desk = Desk::new().with("a.xyz", xyz);
    let found = energy(&desk, "a.xyz --save a.dump");
    for (found, expected) in last_row(&desk, "a.dump")[2..].iter().zip([2.15, 5.45, 9.5, 1.0, 2.0, 3.0]) {
        assert_near(*found, expected, 1e-12, "turned");
    }
    assert_near(found, across_the_side(), 1e-11, "energy");
    assert_notes(&desk, "a.xyz", "was rotated");
}

#[test]
fn a_tilted_cell_keeps_its_walls_where_particles_are_pressed_into_them() {
    let scene =
        "particles.file = 'a.data'\n[box]\nsides = ['periodic', 'periodic', 'wall']\ngravity = [0, 0, -400]";
    let data = DATA.replace("2 -3 1 xy", "2 0 0 xy").replace("1 -2 3", "1 -2 0");
    let desk = Desk::new().with("a.data", data).with("a.toml", scene);
    let saved = after(&desk, "a.toml --save b.data --save b.gsd --save b.xyz", 20);
    assert!(desk.read("b.data").contains("overhang"));
    for (name, tolerance) in [("b.data", 1e-11), ("b.xyz", 1e-11), ("b.gsd", 1e-5)] {
        let reopened = after(&desk, name, 0);
        for reading in ["external_energy", "density"] {
            assert_near(number(&reopened, reading), number(&saved, reading), tolerance, name);
        }
    }
}
