//! Files reopen as what they were and are read as what they say; defaults follow the system.

use serde_json::Value;

use crate::data_files::CLEAN;
use crate::desk::{assert_notes, energy, notes};
use crate::{Desk, SMALL, number};

#[track_caller]
fn after(desk: &Desk, arguments: &str, steps: u32) -> Value {
    desk.summary(&format!("{arguments} --steps {steps} --precision double"))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64, what: &str) {
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{what}: {found}, not {expected}");
}

fn lennard_jones(r: f64) -> f64 {
    4.0 * (r.powi(-12) - r.powi(-6))
}

/// A spring from 0.5 to 3.
fn table() -> String {
    let row = |index: u32| {
        let r = 0.5 + 0.25 * f64::from(index);
        format!("{} {r} {} {}\n", index + 1, (3.0 - r).powi(2), 2.0 * (3.0 - r))
    };
    format!("SOFT\nN 11\n\n{}", (0..11).map(row).collect::<String>())
}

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
fn our_files_go_on_as_their_run_does() {
    let unlike = "coefficients = [{ types = [2, 2], sigma = 0.8, epsilon = 2 }]";
    let mixture = format!("{SMALL}fractions = [1, 1]\nmasses = [1, 3]\n[pair]\n{unlike}\n");
    let chains = "[particles]\ncount = 60\nchain_length = 4\n[pair]\nshift = 'force'\n[bonded]\n";
    let long = format!("style = 'formula'\nformula = '(sigma/r)^9{}'", " + 0.001 / r".repeat(30));
    for scene in [
        format!("{mixture}cutoff = 1.5\nshift = 'energy'\n[dynamics]\ndt = 0.002"),
        format!("{mixture}tail = true\nmix = 'arithmetic'"),
        format!("{mixture}style = 'morse'\nshift = 'force'"),
        format!("{mixture}{long}"),
        format!("{SMALL}[pair]\nstyle = 'yukawa'\nshift = 'force'\ncoefficients = [{{ kappa = 2 }}]"),
        format!("{SMALL}[pair]\nstyle = 'table'\nfile = \"Zoë's.table\""),
        format!("{mixture}style = 'wca'\n[box]\nsides = ['wall', 'periodic', 'wall']\ngravity = [9, 0, -40]\nwall_stiffness = 9"),
        "[particles]\ncells = [8, 5]\n[pair]\nstyle = 'wca'\n[box]\nsides = ['wall', 'wall']\ngravity = [0, -30]".into(),
        format!(
            "{SMALL}[pair]\nshift = 'force'\n[[event]]\nstep = 1\naction.delete_particles.id = 2\n\
             [[event]]\nstep = 2\naction.pin = {{ center = [0, 0, 0], radius = 2 }}"
        ),
        format!("{chains}pair_scale = [0, 0.5, 0.5]\ndihedrals = [{{ k = 1, n = 2, phase = 10.5 }}]"),
        format!("{chains}bonds = [{{ r0 = 1, rigid = true }}]\nangles = [{{ theta0 = 100, rigid = true }}]"),
    ] {
        let desk = Desk::new().with("a.toml", &scene).with("Zoë's.table", table());
        after(&desk, "a.toml --save a.data --save a.xyz --save a.gsd", 40);
        let expected = after(&desk, "a.toml", 50);
        for (name, tolerance) in [("a.data", 1e-7), ("a.xyz", 1e-7), ("a.gsd", 1e-4)] {
            if name == "a.xyz" && scene.contains("chain_length") {
                assert_notes(&desk, name, "was saved without the bonds");
                continue;
            }
            let outcome = desk.run(&format!("{name} --steps 10 --precision double --json"));
            for reading in ["potential_energy", "external_energy", "temperature", "density"] {
                let [found, expected] = [&outcome.json(), &expected].map(|summary| number(summary, reading));
                assert_near(found, expected, tolerance, &format!("{reading} of {name} from {scene}"));
            }
            assert!(!outcome.errors.contains("assumed") && !outcome.errors.contains("saved with"), "{outcome:?}");
        }
        assert!(desk.read("a.data").lines().all(|line| line.len() < 255), "LAMMPS's limit");
    }
}

#[test]
fn set_and_edits_and_scenes_outrank_what_a_file_was_saved_with() {
    let dynamics = "[dynamics]\nintegrator = 'rescale'\ntemperature = 2\npressure = 9";
    let desk = Desk::new()
        .with("a.toml", format!("{SMALL}[pair]\ncutoff = 1.5\nshift = 'energy'\n{dynamics}"))
        .with("plain.toml", SMALL)
        .with("b.toml", "particles.file = 'a.data'");
    let (saved, plain) = (energy(&desk, "a.toml --save a.data"), energy(&desk, "plain.toml"));
    assert_near(energy(&desk, "a.data --set pair.cutoff=2.5 --set pair.shift=none"), plain, 1e-12, "--set");
    assert_notes(
        &desk,
        "b.toml",
        "was saved with pair.cutoff=1.5, pair.shift=energy, dynamics.integrator=rescale",
    );
    assert_ne!(number(&after(&desk, "a.data", 5), "density"), number(&after(&desk, "a.data", 0), "density"));
    assert_near(
        number(&after(&desk, "a.data --set dynamics.integrator=nve", 5), "density"),
        0.8442,
        1e-12,
        "nve",
    );
    let edited = desk.read("a.data").replace("1 1 1.0 1.0 1.5", "1 1 2.0 1.0 1.5");
    assert_near(energy(&desk.with("b.data", edited), "b.data"), 2.0 * saved, 1e-12, "edited");

    let desk = Desk::new().with("a.toml", format!("{SMALL}[pair]\nstyle = 'table'\nfile = 'sub/a.table'"));
    let desk = desk.with("sub/a.table", table());
    assert_notes(&desk, "a.toml --save a.data", "cannot hold this pair potential");
    desk.run("a.data").assert_fails(2, "was saved with the table a.table, which is not beside it");
    assert_near(energy(&desk, "a.data --set pair.file=sub/a.table"), energy(&desk, "a.toml"), 1e-12, "table");
    assert_near(energy(&desk, "a.data --set pair.style=lj"), plain, 1e-12, "another style");
}

#[test]
fn a_script_leaves_the_pins_of_a_data_file_alone() {
    let script = "pair_style lj/cut 2.5\nread_data a.data\nvelocity all create 1 5\nfix 1 all nve\nrun 1\n";
    let desk = Desk::new()
        .with("a.toml", format!("{SMALL}[[event]]\nstep = 0\naction.pin = {{}}"))
        .with("in.a", script);
    desk.summary("a.toml --steps 0 --save a.data");
    assert_eq!(number(&after(&desk, "a.data --set particles.temperature=1", 2), "kinetic_energy"), 0.0);
    assert_near(number(&after(&desk, "in.a", 0), "kinetic_energy"), 382.5, 1e-12, "script");
}

#[test]
fn a_particle_in_a_wall_stays_on_its_side_of_a_gsd_file() {
    let scene =
        "[particles]\nbounds = [[0, 9], [0, 9], [0, 9]]\ntemperature = 0\nfill = [{ position = [4, 4, 0] }]
        [box]\nsides = ['wall', 'wall', 'wall']\ngravity = [0, 0, -100]";
    let desk = Desk::new().with("a.toml", scene).with("b.toml", "particles.file = 'a.gsd'");
    after(&desk, "a.toml --save a.gsd", 30);
    // A data file of a periodic run has the position within the box, apart from its image.
    after(&desk, "b.toml --save b.data", 0);
    let text = desk.read("b.data");
    let row: Vec<_> = text.split("Atoms # atomic\n\n").nth(1).unwrap().split_whitespace().take(8).collect();
    assert!(row[4].parse::<f64>().unwrap() < -4.9 && row[7] == "0", "{row:?}");
}

#[test]
fn a_data_file_keeps_its_labels_and_molecules() {
    let sections = "Atom Type Labels\n\n1 head\n2 tail\n\nBond Type Labels\n\n1 neck\n";
    let file = format!(
        "mine\n\n3 atoms\n2 atom types\n1 bonds\n1 bond types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\n{sections}
Bond Coeffs\n\n1 9 1\n\nAtoms # molecular\n\n3 9 tail 5 5 5\n1 7 head 1 1 1\n2 7 tail 2.2 1 1\n\nBonds\n\n1 neck 1 2\n"
    );
    let desk = Desk::new().with("a.data", file);
    desk.summary("a.data --steps 0 --save b.data --save b.ckpt");
    desk.summary("b.ckpt --steps 0 --save c.data");
    for text in ["b.data", "c.data"].map(|name| desk.read(name)) {
        assert!(
            [sections, "\n1 7 1 ", "\n2 7 2 ", "\n3 9 2 "].iter().all(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[test]
fn a_thermostat_keeps_the_temperature_of_a_file() {
    let desk =
        Desk::new().with("a.toml", format!("{SMALL}[dynamics]\nintegrator = 'langevin'\ntemperature = 0.45"));
    desk.summary("a.toml --steps 600 --save a.data --save a.dump");
    for name in ["a.data", "a.dump"] {
        let later = desk.summary(&format!("{name} --set dynamics.integrator=langevin --steps 600"));
        assert_near(number(&later, "temperature"), 0.45, 0.25, name);
    }
}

#[test]
fn no_cut_goes_unnoticed() {
    let desk = Desk::new().with("a.data", CLEAN);
    let names = ["b.data", "b.dump", "b.xyz", "b.gsd", "b.data.gz", "b.dump.gz", "b.xyz.gz"];
    after(&desk, &format!("a.data --save {}", names.join(" --save ")), 3);
    let mut options = mesoscope::Options::default();
    options.backend = mesoscope::Backend::Cpu;
    for name in names {
        let whole = std::fs::read(desk.path(name)).unwrap();
        for length in whole.len().saturating_sub(250)..=whole.len() {
            std::fs::write(desk.path(name), &whole[..length]).unwrap();
            let scene = mesoscope::Scene::load(desk.path(name));
            let opens = scene.and_then(|scene| mesoscope::Simulation::new(&scene, &options)).is_ok();
            assert_eq!(opens, length == whole.len(), "{name} cut to {length} of {} bytes", whole.len());
        }
    }
    let dump = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 20\n0 20\n0 20
ITEM: ATOMS id type x y z\n1 1 1 1 11.5\n2 1 1 1 12.6";
    let desk = desk
        .with("typed.dump", dump)
        .with("typed.data", CLEAN.trim_end())
        .with("typed.xyz", "2\n\nAr 0 0 0\nAr 0 0 1.2")
        .with("cut.xyz", "2\n\nAr 0 0 0\nAr 0 0 1.")
        .with("a.table", table().trim_end())
        .with("a.toml", format!("{SMALL}[pair]\nstyle = 'table'\nfile = 'a.table'"));
    desk.run("typed.dump").assert_fails(2, "typed.dump:11: the file is cut within this line, at `12.6`");
    desk.run("cut.xyz").assert_fails(2, "cut.xyz:4: the file is cut");
    for (name, last) in [("typed.data", "-1.5"), ("typed.xyz", "1.2"), ("a.toml", "0")] {
        assert_notes(&desk, name, &format!("may be cut; it was read up to `{last}`"));
    }
}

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
        energy(&Desk::new().with("a.toml", soft).with("a.table", table()), "a.toml"),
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
        .with("written.toml", format!("{hot}\n{SMALL}"))
        .with("late.toml", format!("{SMALL}{}", event(5, hot)))
        .with("used.toml", format!("{SMALL}{}{}", event(5, hot), event(9, bath)));
    for (scene, key, value) in [
        ("a.toml", "dynamics.temperature", "3"),
        ("a.toml", "dynamics.max_force", "0.1"),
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
fn a_minimised_state_is_at_rest_and_a_thermostat_heats_it() {
    let desk = Desk::new()
        .with("s.toml", "[particles]\ncount = 200\ndensity = 0.6\n[dynamics]\nintegrator = 'fire'");
    desk.summary("s.toml --steps 50 --save min.data --save min.dump");
    let creeping = "2\nLattice=\"9 0 0 0 9 0 0 0 9\" Properties=species:S:1:pos:R:3:velo:R:3\nAr 1 1 1 1e-5 0 0\nAr 5 5 5 0 0 0\n";
    let desk = desk.with("creeping.xyz", creeping);
    for file in ["min.data", "min.dump"] {
        let summary = desk.summary(&format!(
            "{file} --set dynamics.integrator=langevin --set dynamics.damping=0.2 --steps 400"
        ));
        assert!((number(&summary, "temperature") - 1.0).abs() < 0.25, "{summary}");
    }
    assert!(number(&desk.summary("creeping.xyz --set dynamics.integrator=langevin"), "temperature") > 0.01);
    let scaled = desk.run("min.data --set dynamics.integrator=nose_hoover --steps 0");
    assert!(scaled.errors.contains("start at rest; `particles.temperature` draws some"), "{scaled:?}");
}

#[test]
fn a_density_is_not_swept_under_a_barostat() {
    let desk = Desk::new()
        .with("s.toml", "[particles]\ncells = [4, 4, 4]\n[dynamics]\nintegrator = 'rescale'\npressure = 1");
    desk.call("sweep s.toml --backend cpu --key box.density --values 0.8,0.9")
        .assert_fails(2, "the barostat would undo");
}

#[test]
fn a_dump_says_that_it_lacks_the_masses() {
    let desk = Desk::new().with("a.toml", SMALL);
    for save in ["--save", "--save-every 1"] {
        assert_notes(&desk, &format!("a.toml --set particles.masses=[2] {save} a.dump"), "holds no masses");
        assert_notes(&desk, "a.dump", "all masses are 1");
    }
}
