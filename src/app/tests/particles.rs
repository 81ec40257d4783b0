//! Every control of the particle panel.

use std::fmt::Write as _;

use egui_kittest::kittest::NodeT;

use super::Driver;
use crate::model::Progress;
use crate::scene::particles::{Integrator, PairStyle, Rung};

pub(super) const MELT: &str = "[particles]\ncells = [4, 4, 4]\ndensity = 0.8\ntemperature = 1.4";
const ENERGY: &str = "potential_energy";

fn melt_with(section: &str) -> Driver {
    let mut driver = Driver::open(MELT);
    driver.click(section);
    driver
}

fn momentum(driver: &Driver) -> f64 {
    glam::DVec3::from(driver.status().frame.sample.vector("momentum").unwrap()).length()
}

#[test]
fn showing_every_section_changes_nothing() {
    let mut driver = Driver::open(
        "[particles]\ncells = [6, 6, 6]\nchain_length = 4\nfractions = [1, 1]\n[dynamics]\ndt = 0.00012345678",
    );
    let before = (driver.settings().clone(), driver.status().handled);
    for section in [
        "New start",
        "Particles",
        "Measure",
        "Molecules",
        "Box",
        "Kernel",
        "Pair potential",
        "Dynamics and drift",
    ] {
        driver.click(section);
    }
    assert_eq!((driver.settings().clone(), driver.status().handled), before);
}

#[test]
fn the_first_screen() {
    let mut driver = Driver::open(MELT);
    driver.changes(ENERGY, |driver| driver.set("Cutoff", 1.5));
    driver.set("Density", 0.5);
    assert!((driver.reading("density") - 0.5).abs() < 1e-12);
    driver.set("Time step", 0.002);
    driver.click("Step");
    assert!((driver.reading("time") - 0.002).abs() < 1e-12);

    let sum = |driver: &Driver, power| {
        driver.particles().beads.on_host().iter().map(|bead| f64::from(bead.value).powi(power)).sum::<f64>()
    };
    assert_eq!(sum(&driver, 1), 256.0);
    driver.choose("Colour by", "Speed");
    assert!((sum(&driver, 2) / 2.0 / driver.reading("kinetic_energy") - 1.0).abs() < 1e-5);
    driver.choose("Colour by", "Potential energy");
    assert!((sum(&driver, 1) / driver.reading(ENERGY) - 1.0).abs() < 1e-5);

    driver.set("Heat or cool to", 3.0);
    driver.click("Full speed");
    driver.click("Play");
    driver.until(|status| status.frame.sample.number("temperature").unwrap() > 2.5);
}

#[test]
fn thermostats_barostat_and_fire() {
    let mut driver = melt_with("Dynamics and drift");
    assert!(driver.find("Barostat").accesskit_node().is_disabled());
    for (name, integrator) in [
        ("Nosé-Hoover thermostat", Integrator::NoseHoover),
        ("Rescaling thermostat", Integrator::Rescale),
        ("Langevin thermostat", Integrator::Langevin),
    ] {
        driver.choose("Motion", name);
        assert_eq!(driver.settings().dynamics.integrator, integrator);
    }
    driver.click("Barostat");
    driver.sets_keys(&[
        ("Temperature", "dynamics.temperature", 0.9),
        ("Damping time", "dynamics.damping", 0.2),
        ("Target pressure", "dynamics.pressure", 9.0),
        ("Barostat time", "dynamics.pressure_damping", 1.0),
    ]);
    driver.click("Full speed");
    driver.click("Play");
    driver.until(|status| status.frame.sample.number("density").unwrap() > 0.9);
    driver.choose("Motion", "Minimise energy (FIRE)");
    driver.set("Force target", 0.05);
    driver.until(|status| status.progress == Progress::Converged);
    assert!(driver.reading("max_force") <= 0.05 && driver.shows("Largest force"));
}

#[test]
fn the_pressure_tensor_and_a_groups_temperature_get_their_plots() {
    let mut driver = melt_with("Measure");
    assert!(!driver.shows("Shear pressures"));
    for control in ["Pressure tensor", "Build", "Add a group", "Step"] {
        driver.click(control);
    }
    assert!(
        ["Normal pressures", "Shear pressures", "Group 1 temperature"].iter().all(|plot| driver.shows(plot))
    );
}

#[test]
fn adding_and_deleting_shows_in_the_momentum_and_drift_removal_clears_it() {
    let mut driver = melt_with("Particles");
    driver.click("Dynamics and drift");
    driver.set("Velocity x", 3.0);
    let energy = driver.reading(ENERGY);
    driver.click("Add particle");
    assert_eq!(driver.reading("particles"), 257.0);
    assert!(driver.reading(ENERGY) - energy < 200.0, "it found a gap");
    assert!((momentum(&driver) - 3.0).abs() < 1e-9);
    driver.click("Remove drift now");
    assert!(momentum(&driver) < 1e-9);

    driver.set("Id", 17.0);
    driver.click("Delete particle");
    assert!(driver.reading("particles") == 256.0 && momentum(&driver) > 0.01);
    driver.click("Remove drift regularly");
    driver.set("Steps between", 2.0);
    (0..3).for_each(|_| driver.click("Step"));
    assert!(momentum(&driver) < 1e-9);

    let kinetic = driver.reading("kinetic_energy");
    driver.click("Build");
    driver.set("Mass", 2.0);
    driver.click("Controls");
    assert!((driver.reading("kinetic_energy") / kinetic - 2.0).abs() < 1e-9);
    driver.sets_keys(&[("Drawn size", "view.particle_size", 0.4)]);
}

#[test]
fn potentials_and_their_coefficients() {
    let mut driver = melt_with("Pair potential");
    let lennard_jones = driver.reading(ENERGY);
    driver.set("Strength ε", 2.0);
    assert!((driver.reading(ENERGY) / lennard_jones - 2.0).abs() < 1e-12);
    let depth = driver.particles().potentials[0].points.iter().fold(0.0, |depth, point| point[1].min(depth));
    assert!((depth + 2.0).abs() < 0.01);
    driver.changes(ENERGY, |driver| driver.set("Diameter σ", 1.1));
    for control in ["Shift Energy", "Shift Force", "Tail corrections", "Tail corrections"] {
        driver.changes(ENERGY, |driver| driver.click(control));
    }
    for style in ["WCA", "Morse"] {
        driver.changes(ENERGY, |driver| driver.choose("Potential", style));
    }
    driver.changes(ENERGY, |driver| driver.set("Narrowness α", 3.0));
    driver.changes(ENERGY, |driver| driver.set("Minimum r₀", 1.3));
    driver.changes(ENERGY, |driver| driver.choose("Potential", "Yukawa"));
    driver.changes(ENERGY, |driver| driver.set("Screening κ", 2.0));
}

#[test]
fn overlays_add_to_a_potential_and_exclusions_switch_it_off() {
    let mut driver = melt_with("Pair potential");
    let alone = driver.reading(ENERGY);
    driver.changes(ENERGY, |driver| driver.click("Overlay a potential"));
    driver.choose("Added potential", "Lennard-Jones");
    assert!((driver.reading(ENERGY) / alone - 2.0).abs() < 1e-6);
    driver.click("Exclude this pair");
    assert_eq!(driver.reading(ENERGY), 0.0);
    driver.click("Exclude this pair");
    driver.click("Remove this overlay");
    assert!((driver.reading(ENERGY) / alone - 1.0).abs() < 1e-6);
}

#[test]
fn a_typed_formula_and_a_table() {
    let mut driver = Driver::open(&format!("{MELT}\n[pair]\ncutoff = 2.5"));
    driver.click("Pair potential");
    let lennard_jones = driver.reading(ENERGY);
    driver.choose("Potential", "Formula");
    driver.type_text("U(r) =", "12 * (r^-12 - r^-6");
    assert!(driver.shows("Not changed"));
    driver.type_text("U(r) =", "12 * (r^-12 - r^-6)");
    assert!((driver.reading(ENERGY) / lennard_jones - 3.0).abs() < 1e-4);
    driver.click("Automatic tolerance");
    driver.sets_keys(&[("Tolerance", "pair.tolerance", 1e-4), ("Table starts at", "pair.inner", 0.7)]);
    assert!(
        driver.find("Read through Shared").accesskit_node().is_disabled() && driver.shows("only on CUDA")
    );

    let mut table = String::from("HALF\nN 400\n\n");
    for row in 0..400 {
        let r = 0.8 + 0.005 * f64::from(row);
        let (energy, force) = (2.0 * (r.powi(-12) - r.powi(-6)), 24.0 * r.powi(-13) - 12.0 * r.powi(-7));
        writeln!(table, "{} {r} {energy} {force}", row + 1).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("half.table");
    std::fs::write(&path, table).unwrap();
    driver.choose("Potential", "Table");
    driver.type_text("Section", "HALF");
    driver.type_text("Table file", "no such file");
    assert_eq!(driver.settings().pair.style, PairStyle::Formula);
    driver.type_text("Table file", path.to_str().unwrap());
    assert!((driver.reading(ENERGY) / lennard_jones - 0.5).abs() < 1e-4);
}

#[test]
fn each_pair_of_a_mixture_has_its_own_controls() {
    let mut driver = Driver::open(&format!("{MELT}\nfractions = [1, 1]"));
    driver.click("Pair potential");
    driver.changes(ENERGY, |driver| driver.set("Diameter σ", 0.8));
    driver.choose("And", "Type 2");
    driver.changes(ENERGY, |driver| driver.click("Mixing Arithmetic"));
    let mixed = driver.reading(ENERGY);
    driver.click("Give this pair its own coefficients");
    assert!((driver.reading(ENERGY) / mixed - 1.0).abs() < 1e-12);
    driver.click("Common cutoff");
    driver.changes(ENERGY, |driver| driver.set("Own cutoff", 1.5));
    driver.changes(ENERGY, |driver| driver.choose("Own potential", "WCA"));
    driver.click("Use the mixing rule");
    assert!((driver.reading(ENERGY) / mixed - 1.0).abs() < 1e-12);
}

#[test]
fn the_ladder_switches_races_and_shows_its_source() {
    let mut driver = melt_with("Kernel");
    let energy = driver.reading(ENERGY);
    driver.choose("Force kernel", "all-pairs");
    assert_eq!(driver.status().frame.kernel, "all-pairs");
    assert!((driver.reading(ENERGY) / energy - 1.0).abs() < 1e-12);
    driver.click("Automatic skin");
    driver.sets_keys(&[("Skin", "pair.skin", 0.45)]);

    driver.click("Compare the kernels…");
    assert!(driver.shows("only on CUDA"));
    let cpu = crate::compute::Compute::Cpu { instead_of_cuda: None };
    for rung in Rung::ALL {
        assert!(driver.shows(rung.summary()));
        assert_eq!(driver.find(rung.name()).accesskit_node().is_disabled(), !rung.runs_on(&cpu));
        if rung.runs_on(&cpu) {
            driver.click(rung.name());
            assert_eq!(driver.status().frame.kernel, rung.name());
        }
        assert!(
            rung.files_in(cpu.language()).iter().all(|file| crate::device::source(file).contains("DEVICE"))
        );
    }
    driver.click("Race");
    driver.until(|status| status.race.waiting.is_empty());
    let times = &driver.status().race.times;
    assert_eq!(times.len(), Rung::ALL.iter().filter(|rung| rung.runs_on(&cpu)).count());
    assert!(times.iter().all(|(_, time)| *time.as_ref().unwrap() > 0.0) && driver.shows("1.0×"));

    driver.click("Source of tuned");
    let first_line = crate::device::source(Rung::Auto.files_in(cpu.language())[0]).lines().next().unwrap();
    assert!(driver.shows(first_line));
}

#[test]
fn the_box() {
    let mut driver = melt_with("Box");
    driver.set("Size x", 9.0);
    assert_eq!(driver.particles().extent[0], 9.0);
    driver.changes(ENERGY, |driver| driver.click("Sides in z Walls"));
    driver.sets_keys(&[("Wall stiffness", "box.wall_stiffness", 150.0)]);
    driver.set("Gravity x", -2.0);
    driver.click("Step");
    let [along, ..] = driver.status().frame.sample.vector("momentum").unwrap();
    assert!((along + 256.0 * 2.0 * 0.005).abs() < 1e-9);
}

#[test]
fn bonds_angles_and_dihedrals() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("butane.data");
    let data = "One chain\n\n4 atoms\n3 bonds\n2 angles\n1 dihedrals\n\
        1 atom types\n1 bond types\n1 angle types\n1 dihedral types\n\n\
        0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\nMasses\n\n1 1\n\n\
        Atoms # molecular\n\n1 1 1 3 4 4\n2 1 1 4 4 4\n3 1 1 4.3 5 4\n4 1 1 5 5.3 4.6\n\n\
        Bonds\n\n1 1 1 2\n2 1 2 3\n3 1 3 4\n\nAngles\n\n1 1 1 2 3\n2 1 2 3 4\n\nDihedrals\n\n1 1 1 2 3 4\n";
    std::fs::write(&path, data).unwrap();
    let mut driver = Driver::open(&format!(
        "[particles]\nfile = {path:?}\n[bonded]\nbonds = [{{ k = 50, r0 = 1 }}]\n\
         angles = [{{ k = 5, theta0 = 100 }}]\ndihedrals = [{{ k = 1, n = 3 }}]"
    ));
    driver.click("Molecules");
    for (control, value, reading) in [
        ("Bond stiffness", 80.0, "bond_energy"),
        ("Rest length", 1.1, "bond_energy"),
        ("Angle stiffness", 9.0, "angle_energy"),
        ("Rest angle", 115.0, "angle_energy"),
        ("Barrier", 2.0, "dihedral_energy"),
        ("Multiplicity", 2.0, "dihedral_energy"),
        ("Phase", 60.0, "dihedral_energy"),
        ("Pair scaling 1-4", 0.5, "pair_energy"),
    ] {
        driver.changes(reading, |driver| driver.set(control, value));
    }
    driver.changes("bond_energy", |driver| driver.choose("Spring", "FENE"));
    for (control, value) in [("Longest length", 1.6), ("Core ε", 2.0), ("Core σ", 0.95)] {
        driver.changes("bond_energy", |driver| driver.set(control, value));
    }
    driver.changes("bond_energy", |driver| driver.choose("Spring", "Morse"));
    driver.changes("angle_energy", |driver| driver.choose("Bending", "Squared cosine"));
    driver.choose("Spring", "Harmonic");
    driver.choose("Bending", "Harmonic");
    driver.click("Rigid bond");
    driver.click("Rigid angle");
    assert_eq!([driver.reading("bond_energy"), driver.reading("angle_energy")], [0.0; 2]);
}

#[test]
fn observables_bring_their_plots() {
    let mut driver = melt_with("Measure");
    assert!(["Energy", "Temperature", "Pressure", "Net momentum"].iter().all(|plot| driver.shows(plot)));
    for (switch, plot) in [
        ("Radial distribution g(r)", "against r"),
        ("Speed distribution", "Speeds"),
        ("Mean-square displacement", "0 σ²"),
    ] {
        assert!(!driver.shows(plot));
        driver.click(switch);
        assert!(driver.shows(plot), "{plot}");
    }
    driver.set("Range of g(r)", 2.0);
    let rdf = driver.status().frame.curves.iter().find(|curve| curve.name == "rdf").unwrap();
    assert!((1.9..=2.0).contains(rdf.x.last().unwrap()));
    driver.click("Step");
    assert!(driver.reading("msd") > 0.0);
    driver.click("Measure from here");
    assert_eq!(driver.reading("msd"), 0.0);
}

#[test]
fn a_new_start_keeps_the_forces() {
    let mut driver = melt_with("New start");
    driver.set("Cutoff", 2.0);
    driver.choose("Arrangement", "Simple cubic");
    for (control, value) in [
        ("Cells x", 6.0),
        ("Cells y", 5.0),
        ("Cells z", 4.0),
        ("Start density", 0.7),
        ("Start heat", 0.5),
        ("Chain length", 4.0),
        ("Seed", 7.0),
        ("Types", 2.0),
        ("Share of Type 2", 0.5),
    ] {
        driver.set(control, value);
    }
    driver.click("Start from these");
    driver.click("Pause");
    driver.click("Reset");
    let particles = driver.particles();
    assert_eq!((particles.beads.len(), particles.bonds.len(), particles.types), (120, 90, 2));
    assert_eq!(
        (driver.settings().pair.common_cutoff(), driver.settings().particles.as_ref().unwrap().seed),
        (2.0, Some(7))
    );
    assert!(
        (driver.reading("density") - 0.7).abs() < 1e-9 && (driver.reading("temperature") - 0.5).abs() < 1e-9
    );

    driver.click("Dimensions 2-D");
    driver.choose("Arrangement", "Random gas");
    for (control, value) in [("Count", 77.0), ("Chain length", 1.0), ("Types", 1.0)] {
        driver.set(control, value);
    }
    driver.click("Start from these");
    let particles = driver.particles();
    assert_eq!(
        (particles.beads.len(), particles.bonds.len(), particles.types, particles.extent[2]),
        (77, 0, 1, 0.0)
    );
}

#[test]
fn coefficients_of_its_own_start_as_the_mixing_rule_gave_them() {
    let like = "[{ types = [1, 1], alpha = 4, r0 = 1.2, cutoff = 2 }, { types = [2, 2], alpha = 8 }]";
    let mut driver =
        Driver::open(&format!("{MELT}\nfractions = [1, 1]\n[pair]\nstyle = 'morse'\ncoefficients = {like}"));
    driver.click("Pair potential");
    driver.choose("And", "Type 2");
    let mixed = driver.reading(ENERGY);
    driver.click("Give this pair its own coefficients");
    assert_eq!((driver.settings().pair.coefficients.len(), driver.reading(ENERGY)), (3, mixed));
}
