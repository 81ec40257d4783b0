//! Defaults follow the system, and a key that cannot act says so.

use crate::checks::{assert_near, lennard_jones, spring_table};
use crate::desk::{assert_notes, energy, notes};
use crate::{Desk, SMALL, number};

#[test]
fn default_lengths_follow_sigma() {
    let scaled = |sigma: f64, more: &str, entries: &dyn Fn(f64) -> String| {
        let density = 0.8442 / sigma.powi(3);
        let scene = format!(
            "[particles]\ncells = [7, 7, 7]\ndensity = {density}\n{more}\ncoefficients = [{}]",
            entries(sigma)
        );
        energy(&Desk::new().with("a.toml", scene), "a.toml")
    };
    let kinds: [(&str, &dyn Fn(f64) -> String); 5] = [
        ("[pair]", &|s| format!("{{ sigma = {s} }}")),
        ("[pair]\nstyle = 'formula'", &|s| format!("{{ sigma = {s} }}")),
        ("[pair]\nstyle = 'morse'", &|s| format!("{{ r0 = {}, alpha = {} }}", 1.2 * s, 3.0 / s)),
        ("[pair]\nstyle = 'yukawa'", &|s| format!("{{ epsilon = {s}, kappa = {} }}", 0.8 / s)),
        ("chain_length = 7\n[pair]", &|s| format!("{{ sigma = {s} }}")),
    ];
    for (more, entries) in kinds {
        assert_near(scaled(3.0, more, entries), scaled(1.0, more, entries), 1e-7, more);
    }
    // Sigmas of 1 and 4 mix to 2. Each pair is just inside or just outside its own cutoff.
    let pair = |types: [u32; 2], r: f64, flags: &str| {
        let data = format!(
            "two\n2 atoms\n2 atom types\n0 30 xlo xhi\n0 30 ylo yhi\n0 30 zlo zhi\nPair Coeffs\n1 1 1\n2 1 4\n\
             Atoms\n1 {} 0 0 0\n2 {} {r} 0 0\n",
            types[0], types[1]
        );
        energy(&Desk::new().with("a.data", data), &format!("a.data{flags}"))
    };
    for (types, sigma) in [([1, 1], 1.0), ([1, 2], 2.0), ([2, 2], 4.0)] {
        assert_near(pair(types, 2.49 * sigma, ""), lennard_jones(2.49), 1e-12, "inside");
        assert_eq!(pair(types, 2.51 * sigma, ""), 0.0);
    }
    assert_eq!(pair([2, 2], 5.0, " --set pair.cutoff=4.9"), 0.0);
    // The lattice sum of fcc at this density and cutoff, as LAMMPS's melt prints it.
    let live = "[particles]\ncells = [4, 4, 4]\ndensity = 0.031266667\n[[event]]\nstep = 0\nset = { 'pair.coefficients.1.sigma' = 3 }";
    assert_near(energy(&Desk::new().with("a.toml", live), "a.toml"), -6.7733681 * 256.0, 1e-7, "live");
    let soft = "[particles]\nbounds = [[0, 9], [0, 9], [0, 9]]\nfill = [{ position = [0, 0, 0] }, { position = [2.75, 0, 0] }]
        [pair]\nstyle = 'table'\nfile = 'a.table'";
    assert_near(
        energy(&Desk::new().with("a.toml", soft).with("a.table", spring_table()), "a.toml"),
        0.0625,
        1e-9,
        "table",
    );
}

#[test]
fn a_huge_box_gets_double_precision() {
    let crystal = "[particles]\ncells = [4, 4, 4]\ntemperature = 0.3\n[pair]\nshift = 'force'\n";
    let desk = Desk::new()
        .with("a.toml", crystal)
        .with("b.toml", format!("{crystal}[[event]]\nstep = 2\nset = {{ box.size = [1e6, 9, 9] }}"));
    let run = |side: &str| desk.summary(&format!("a.toml --set box.size=[{side},{side},{side}] --steps 100"));
    let small = run("100");
    assert_eq!(small["precision"], "single");
    for side in ["1e6", "1e8", "1e10"] {
        assert_near(number(&run(side), "kinetic_energy"), number(&small, "kinetic_energy"), 1e-3, side);
    }
    assert_eq!(desk.summary("b.toml --steps 3")["precision"], "double");
    let gas = "[particles]\ncount = 20\n[box]\nsize = [15000, 15000, 15000]\n[dynamics]\nintegrator = 'rescale'\npressure = 1e-13";
    let desk = desk.with("c.toml", gas);
    let precision = |steps: u32| desk.summary(&format!("c.toml --steps {steps}"))["precision"].clone();
    assert_eq!([precision(1), precision(2000)], ["single", "double"], "under a barostat");
    assert_notes(&desk, "a.toml --set box.size=[1e6,9,9] --precision single", "cannot resolve");
}

#[test]
fn a_key_without_effect_says_so() {
    let lattice = "[nematic]\nsize = [8, 8, 8]\n[[object]]\nshape = 'sphere'\n";
    let event = |step, set| format!("[[event]]\nstep = {step}\nset = {{ {set} }}\n");
    let (hot, bath) = ("dynamics.temperature = 3", "dynamics.integrator = 'langevin'");
    let desk = Desk::new()
        .with("a.toml", SMALL)
        .with("n.toml", lattice)
        .with("grouped.toml", format!("dynamics.groups = [{{ integrator = 'nve' }}]\n{SMALL}"))
        .with("written.toml", format!("{hot}\n{SMALL}"))
        .with("late.toml", format!("{SMALL}{}", event(5, hot)))
        .with("used.toml", format!("{SMALL}{}{}", event(5, hot), event(9, bath)));
    for (scene, key, value) in [
        ("a.toml", "dynamics.temperature", "3"),
        ("a.toml", "dynamics.max_force", "0.1"),
        ("grouped.toml", "dynamics.groups.1.temperature", "3"),
        ("a.toml", "box.wall_stiffness", "9"),
        ("a.toml", "pair.formula", "1/r"),
        ("a.toml", "pair.coefficients.1.kappa", "2"),
        ("a.toml --set pair.style=wca", "pair.cutoff", "2"),
        ("a.toml", "bonded.bonds", "[{k=1,r0=1}]"),
        ("a.toml", "view.slice", "2"),
        ("n.toml", "relax.noise", "0.1"),
        ("n.toml --set relax.max_force=1e-5", "nematic.seed", "2"),
        ("n.toml", "nematic.electric.anisotropy", "2"),
        ("n.toml", "object.1.length", "2"),
        ("n.toml", "object.1.director", "[0,1,0]"),
    ] {
        assert_notes(&desk, &format!("{scene} --set {key}={value}"), &format!("{key} has no effect"));
    }
    assert_eq!(notes(&desk, "a.toml --save a.ckpt --save copy.toml --save a.data"), "");
    for arguments in ["written.toml", "late.toml", "a.ckpt --set dynamics.temperature=3"] {
        assert_notes(&desk, arguments, "dynamics.temperature has no effect");
    }
    for name in ["used.toml", "n.toml", "a.ckpt", "copy.toml", "a.data"] {
        assert_eq!(notes(&desk, name), "", "{name}");
    }
}

#[test]
fn one_slope_can_be_set_where_the_others_are_known() {
    let desk = Desk::new().with("a.toml", "[particles]\ncells = [4, 4, 4]");
    let expected = energy(&desk, "a.toml --set box.tilt=[0,0.1,0]");
    assert_eq!(energy(&desk, "a.toml --set box.tilt.2=0.1"), expected);
    assert!(expected > energy(&desk, "a.toml") + 1.0);
    desk.call("sweep a.toml --backend cpu --key box.tilt.1 --values 0,0.01 --wait 0 --steps 40 --json")
        .json();
    desk.call("run a.toml --backend cpu --set box.size.1=9").assert_fails(2, "expected a whole list");
}

#[test]
fn soft_particles_start_at_any_density() {
    for style in ["soft", "gauss"] {
        let scene =
            format!("particles = {{ lattice = 'gas', count = 900, density = 3 }}\npair.style = '{style}'");
        let summary = Desk::new().with("a.toml", scene).summary("a.toml --steps 20");
        assert!((number(&summary, "density") - 3.0).abs() < 1e-6, "{summary}");
    }
}

#[test]
fn a_density_is_not_swept_under_a_barostat() {
    let desk = Desk::new()
        .with("s.toml", "[particles]\ncells = [4, 4, 4]\n[dynamics]\nintegrator = 'rescale'\npressure = 1");
    desk.call("sweep s.toml --backend cpu --key box.density --values 0.8,0.9")
        .assert_fails(2, "the barostat would undo");
}
