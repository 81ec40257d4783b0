//! Other programs' files are read as what they say.

use crate::checks::{after, assert_near, lennard_jones};
use crate::data_files::CLEAN;
use crate::desk::{assert_notes, energy, notes};
use crate::{Desk, number};

#[test]
fn forces_that_neither_file_nor_scene_gives_are_named() {
    let desk = Desk::new()
        .with("bare.data", CLEAN)
        .with("real.data", CLEAN.replace("three particles", "LAMMPS data file, timestep = 0, units = real"))
        .with("a.data", format!("{CLEAN}\nPair Coeffs # lj/cut\n\n1 1 1\n2 1 1\n"))
        .with(
            "a.toml",
            "particles.file = 'a.data'\npair = { cutoff = 2.5, shift = 'none', mix = 'geometric' }",
        )
        .with("in.a", "pair_style lj/cut 2.5\nread_data a.data\n");
    assert_notes(&desk, "a.data", "assumed are pair.cutoff=2.5, pair.shift=none, pair.mix=geometric.");
    assert_notes(&desk, "a.data --set pair.cutoff=2", "assumed are pair.shift=none, pair.mix=geometric.");
    assert_notes(
        &desk,
        "bare.data --save a.dump",
        "pair.style=lj, pair.cutoff=2.5, pair.shift=none, epsilon =",
    );
    assert_notes(&desk, "a.dump", "assumed are pair.style=lj");
    assert_notes(&desk, "a.dump", "holds no bonds, pins, gravity, time step or thermostat");
    assert_eq!(number(&after(&desk, "a.dump", 0), "kinetic_energy"), 1.25);
    assert_notes(&desk, "real.data", "is in `real` units");
    assert_eq!([notes(&desk, "a.toml"), notes(&desk, "in.a")], ["", ""]);
}

#[test]
fn atomic_numbers_name_elements() {
    let water = "3\nLattice=\"9 0 0 0 9 0 0 0 9\" Properties=Z:I:1:pos:R:3:momenta:R:3
8 1 1 1 16 0 0\n1 2.2 1 1 1 0 0\n1 1 2.2 1 1 0 0\n";
    let desk = Desk::new().with("water.xyz", water).with("krypton.xyz", "2\n\n36 0 0 0\n36 0 0 1.2\n");
    let kinetic = number(&after(&desk, "water.xyz --save a.xyz", 0), "kinetic_energy");
    assert_near(kinetic, 128.0 / 15.999 + 1.0 / 1.008, 1e-12, "water");
    assert_near(energy(&desk, "krypton.xyz --save b.xyz"), lennard_jones(1.2), 1e-12, "krypton");
    let species =
        |name| -> String { desk.read(name).lines().skip(2).flat_map(|row| row.split(' ').next()).collect() };
    assert_eq!([species("a.xyz"), species("b.xyz")], ["OHH", "KrKr"]);
}

#[test]
fn what_hoomd_writes_of_planes_and_shapes_is_understood() {
    let file = |name: &str| std::fs::read(format!("tests/reference/gsd/{name}")).unwrap();
    let desk = Desk::new().with("flat.gsd", file("flat.gsd")).with("aniso.gsd", file("aniso.gsd"));
    assert_near(energy(&desk, "flat.gsd"), lennard_jones(1.2), 1e-6, "flat");
    assert_notes(&desk, "aniso.gsd", "shapes or orientations, which are not modelled");
    assert!(!notes(&desk, "flat.gsd").contains("shapes"));
}

#[test]
fn a_hopeless_start_gets_its_true_cause() {
    let desk = Desk::new()
        .with("si.xyz", "2\n\nAr 0 0 0\nAr 0 0 3.8e-10\n")
        .with("twins.xyz", "3\n\nAr 0 0 0\nAr 0 0 0\nAr 1 1 1\n")
        .with("edge.xyz", "2\nLattice=\"9 0 0 0 9 0 0 0 9\"\nAr 0 0 0\nAr 9 0 0\n");
    desk.run("si.xyz").assert_fails(2, "in metres");
    let summary = desk.summary("si.xyz --set pair.coefficients.1.sigma=3.4e-10 --steps 0");
    assert_near(number(&summary, "potential_energy"), lennard_jones(3.8 / 3.4), 1e-4, "sigma in metres");
    for integrator in ["nve", "fire"] {
        desk.run(&format!("twins.xyz --set dynamics.integrator={integrator}"))
            .assert_fails(1, "lie on one spot");
    }
    desk.run("edge.xyz").assert_fails(1, "on one spot across a periodic side");
}

#[test]
fn many_numbered_species_are_types_also_beyond_the_last_element() {
    let rows: String = (0..120)
        .rev()
        .map(|at| format!("{} {} {} 0.{}\n", at + 1, at % 12 * 2, at / 12 * 2, at % 2))
        .collect();
    let desk = Desk::new().with("a.xyz", format!("120\n\n{rows}"));
    desk.summary("a.xyz --steps 0 --save b.xyz");
    desk.summary("b.xyz --steps 0 --save c.xyz");
    for text in ["b.xyz", "c.xyz"].map(|name| desk.read(name)) {
        let row = |line: usize| text.lines().nth(line).unwrap().split(' ').collect::<Vec<_>>();
        assert_eq!(
            [2, 4, 121].map(|line| [row(line)[0], row(line)[5]]),
            [["X", "120"], ["Og", "118"], ["H", "1"]]
        );
    }
}
