//! A file runs with its own physics, or the program says what it has taken instead.

use crate::data_files::CLEAN;
use crate::desk::{assert_notes, energy, notes};
use crate::{Desk, SMALL, number};

const CRYSTAL: &str = "lattice fcc 0.8\nregion b block 0 4 0 4 0 4\ncreate_box 2 b
create_atoms 1 box basis 2 2\nmass * 1\nvelocity all create 1 5\n";
const LJ: &str = "pair_style lj/cut 2.5\npair_coeff * * 1 1\n";

fn script(commands: &str) -> Desk {
    Desk::new().with("in.test", format!("{CRYSTAL}{commands}\n"))
}

#[test]
fn fixed_atoms_are_refused_and_sizes_are_named() {
    let frame = |column: &str, values: [&str; 2]| {
        let heading = format!("2\nLattice=\"9 0 0 0 9 0 0 0 9\" Properties=species:S:1:pos:R:3:{column}");
        Desk::new().with("a.xyz", format!("{heading}\nAr 1 1 1 {}\nAr 3 1 1 {}\n", values[0], values[1]))
    };
    for desk in [frame("move_mask:L:1", ["T", "F"]), frame("move_mask:L:3", ["T T T", "T F T"])] {
        desk.run("a.xyz").assert_fails(2, "a.xyz:4: `move_mask` fixes this atom");
        desk.summary("a.xyz --set particles.play=true");
    }
    frame("move_mask:L:1", ["T", "T"]).summary("a.xyz --steps 0");
    assert_notes(&frame("radius:R:1", ["1", "2"]), "a.xyz", "sizes of their own");
}

#[test]
fn a_thermostat_takes_a_drift_for_heat_as_in_lammps() {
    let push = "velocity all set 2 0 0 sum yes units box\n";
    let desk = script(&format!("{LJ}{push}fix 1 all nvt temp 1 1 0.1\nrun 600"));
    // Three halves for each of 256 particles. A drift that is spared adds 512.
    let kinetic = number(&desk.summary("in.test"), "kinetic_energy");
    assert!((kinetic - 384.0).abs() < 80.0, "{kinetic}");
}

#[test]
fn the_computes_of_a_thermostat_steer_it() {
    for compute in ["1_temp", "1_press"] {
        let desk = script(&format!("{LJ}fix 1 all npt temp 1 1 1 iso 1 1 1\nuncompute {compute}\nrun 1"));
        desk.run("in.test").assert_fails(2, &format!("there is no compute `{compute}`"));
    }
    // Half of the degrees of freedom are left.
    let halved = "fix 1 all temp/rescale 1 1 1 0 1\ncompute_modify 1_temp extra/dof 384\nrun 1";
    assert!(
        (number(&script(&format!("{LJ}{halved}")).summary("in.test"), "kinetic_energy") - 192.0).abs() < 1e-3
    );
}

#[test]
fn a_scripts_files_are_those_of_the_working_directory_first() {
    let commands = format!("read_data a.data\n{LJ}");
    let kinetic = |desk: &Desk| number(&desk.summary("sub/in.a -log none"), "kinetic_energy");
    let slow = CLEAN.replace("0.0 -1.5", "0.0 0.0");
    let desk = Desk::new().with("sub/in.a", &commands).with("sub/a.data", &slow);
    assert_eq!((kinetic(&desk), notes(&desk, "sub/in.a -log none")), (0.125, String::new()));
    let desk = desk.with("a.data", CLEAN);
    assert_eq!(kinetic(&desk), 4.625);
    assert_notes(&desk, "sub/in.a -log none", "that of the working directory");
    let desk = Desk::new().with("sub/in.a", &commands).with("a.data", CLEAN);
    assert_eq!((kinetic(&desk), notes(&desk, "sub/in.a -log none")), (4.625, String::new()));
}

#[test]
fn a_table_that_drops_to_zero_at_the_cutoff_keeps_its_energies() {
    let expected = energy(&script(LJ), "in.test");
    for count in [901, 1001] {
        let row = |index: u32| {
            let r = f64::from(700 + 2 * index) / 1000.0;
            let (s, inside) = (r.powi(-6), f64::from(r < 2.5));
            format!(
                "{} {r} {} {}\n",
                index + 1,
                inside * 4.0 * s * (s - 1.0),
                inside * 24.0 * s * (2.0 * s - 1.0) / r
            )
        };
        let table = format!("A\nN {count}\n\n{}", (0..count).map(row).collect::<String>());
        let desk = script("pair_style table linear 2000\npair_coeff * * lj.tab A");
        let desk = desk.with("lj.tab", table);
        assert!((energy(&desk, "in.test") / expected - 1.0).abs() < 1e-6, "{count}");
    }
}

#[test]
fn zeros_switch_a_pair_off() {
    let with = |commands: &str| script(&format!("{LJ}{commands}\nrun 0\nquit 0\nnonsense"));
    let expected = energy(&with("pair_coeff 1 2 0 1"), "in.test");
    for zeros in ["0 0", "1 0", "1 1 0", "0 0 0"] {
        assert_eq!(energy(&with(&format!("pair_coeff 1 2 {zeros}")), "in.test"), expected, "{zeros}");
    }
    // As in LAMMPS, the mixed cutoff is half that of the second type.
    let mixed = "pair_style lj/cut 2.5\npair_modify mix arithmetic\npair_coeff 1 1 1 1 0\npair_coeff 2 2 1 1";
    assert!((energy(&script(mixed), "in.test") + 2.75625 * 256.0).abs() < 1e-3);
    let desk = Desk::new().with("a.data", format!("{CLEAN}\nPair Coeffs\n\n1 0 0\n2 1 1\n"));
    assert_eq!(number(&desk.summary("a.data --steps 0"), "potential_energy"), 0.0);
}

#[test]
fn outputs_replace_no_input_but_a_single_state() {
    let desk = Desk::new()
        .with("a.toml", SMALL)
        .with("a.data", CLEAN)
        .with("in.a", "read_data a.data\npair_style table linear 9\npair_coeff * * t.xyz A\n")
        .with("t.xyz", "A\nN 2\n\n1 0.5 1 1\n2 1.5 0 1\n");
    desk.summary("a.toml --steps 2 --save-every 1 many.dump --save one.dump --save a.ckpt");
    let contents = || ["many.dump", "a.data", "t.xyz"].map(|name| desk.read(name));
    let before = contents();
    desk.run("many.dump --save ./many.dump").assert_fails(2, "has several frames");
    for flags in ["--log a.data", "--log t.xyz", "--save t.xyz"] {
        desk.run(&format!("in.a {flags}")).assert_fails(2, "is a file that the scene reads");
    }
    assert!(contents() == before);
    for arguments in ["one.dump --save one.dump", "a.ckpt --save a.ckpt", "in.a --save a.data"] {
        desk.summary(&format!("{arguments} --steps 0"));
    }
}

#[test]
fn outputs_replace_no_script_and_no_file_of_a_field_or_of_objects() {
    let scene = "[nematic]\nsize = [4, 4, 4]\nmagnetic.file = 'h_x0y0z0.txt'\n[[object]]\nfile = 'posts.txt'\n\
        [[object]]\nfile = 'posts.boundary'\n[[event]]\nstep = 9\nset = { nematic.electric.file = 'later.txt' }";
    let (field, post) = ("0 0 0 0 0 1\n", "1\n1 5 0.5 1\n1 1 1 0 0 1 0 0\n");
    let files = [
        ("a.toml", scene),
        ("h_x0y0z0.txt", field),
        ("h_x1y0z0.txt", "2 0 0 0 0 1\n"),
        ("later.txt", field),
        ("posts.txt", post),
        ("posts.boundary", post),
        ("a.data", CLEAN),
        ("in.dump.data", "pair_style lj/cut 2.5\nread_data a.data\npair_coeff * * 1 1\n"),
    ];
    let desk = files.iter().fold(Desk::new(), |desk, (name, text)| desk.with(name, text));
    std::os::unix::fs::symlink("posts.txt", desk.path("link.txt")).unwrap();
    for name in ["h_x0y0z0.txt", "h_x1y0z0.txt", "later.txt", "./posts.txt", "link.txt"] {
        for flag in ["--save", "--save-every 1", "--log"] {
            desk.run(&format!("a.toml {flag} {name}")).assert_fails(2, "is a file that the scene reads");
        }
    }
    desk.run("a.toml --log posts.boundary").assert_fails(2, "is a file that the scene reads");
    desk.run("posts.txt --save posts.txt").assert_fails(2, "is a file that the scene reads");
    for flag in ["--save", "--save-every 1", "--log"] {
        desk.run(&format!("in.dump.data {flag} ./in.dump.data")).assert_fails(2, " itself");
    }
    assert!(files.iter().all(|(name, text)| desk.read(name) == *text));
    desk.summary("a.toml --steps 0 --save posts.boundary");
    assert!(desk.read("posts.boundary").starts_with("2\n"));
}
