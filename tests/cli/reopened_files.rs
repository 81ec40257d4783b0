//! Our files reopen as what they were.

use crate::checks::{after, assert_near, spring_table};
use crate::desk::{assert_notes, energy, notes};
use crate::{Desk, SMALL, number};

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
        let desk = Desk::new().with("a.toml", &scene).with("Zoë's.table", spring_table());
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
fn a_group_keeps_the_target_and_the_damping_that_it_inherits() {
    let dynamics = "[dynamics]\ntemperature = 4\ndamping = 0.05\ngroups = [{ integrator = 'nose_hoover' }]";
    let desk = Desk::new().with("a.toml", format!("{SMALL}{dynamics}"));
    assert_eq!(notes(&desk, "a.toml --save a.data --save a.xyz --save a.gsd"), "");
    let expected = number(&after(&desk, "a.toml", 30), "temperature");
    for name in ["a.data", "a.xyz", "a.gsd"] {
        assert_near(number(&after(&desk, name, 30), "temperature"), expected, 1e-4, name);
    }
    assert_eq!(number(&after(&desk, "a.data --set dynamics.integrator=nve", 30), "heat"), 0.0);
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
    let desk = desk.with("sub/a.table", spring_table());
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
fn a_dump_says_that_it_lacks_the_masses() {
    let desk = Desk::new().with("a.toml", SMALL);
    for save in ["--save", "--save-every 1"] {
        assert_notes(&desk, &format!("a.toml --set particles.masses=[2] {save} a.dump"), "holds no masses");
        assert_notes(&desk, "a.dump", "all masses are 1");
    }
}
