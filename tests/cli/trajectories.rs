//! LAMMPS dumps and extended XYZ as people have them: playing them, and starting from a frame.

use crate::checks::lennard_jones;
use crate::{Desk, number};

/// Two particles part at a speed of 1, beside a third of another type and mass.
fn dump(frames: u32) -> String {
    let frame = |index: u32| {
        format!(
            "ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9
ITEM: ATOMS id type xu yu zu vx vy vz mass\n1 1 1.5 1.5 1.5 0 0 0 1\n2 1 {} 1.5 1.5 1 0 0 1\n3 2 6.5 6.5 6.5 0 0 -1.5 4\n",
            100 * index,
            2.5 + 0.5 * f64::from(index)
        )
    };
    (0..frames).map(frame).collect()
}

/// The same as the first frame of that.
const XYZ: &str = "3
Lattice=\"9 0 0 0 9 0 0 0 9\" Properties=species:S:1:pos:R:3:velo:R:3:masses:R:1
A 1.5 1.5 1.5 0 0 0 1
A 2.5 1.5 1.5 1 0 0 1
B 6.5 6.5 6.5 0 0 -1.5 4
";

/// Our dump after a few steps.
#[track_caller]
fn outcome(name: &str, contents: impl AsRef<[u8]>) -> String {
    let desk = Desk::new().with(name, contents);
    let mut command = desk.command("run --backend cpu --json --steps 5 --precision double --save state.dump");
    crate::Outcome::of(command.arg(name)).json();
    desk.read("state.dump")
}

#[test]
fn any_frame_starts_a_run_and_the_last_by_default() {
    let desk = Desk::new().with("a.dump", dump(3));
    for (flags, distance) in
        [("", 2.0), (" --set particles.frame=1", 1.0), (" --set particles.frame=-2", 1.5)]
    {
        let summary = desk.summary(&format!("a.dump --steps 0 --precision double{flags}"));
        assert!((number(&summary, "potential_energy") - lennard_jones(distance)).abs() < 1e-12, "{flags}");
        assert_eq!(number(&summary, "kinetic_energy"), 5.0);
    }
    desk.run("a.dump --set particles.frame=4").assert_fails(2, "is 4, but a.dump has 3 whole frame(s)");
}

#[test]
fn a_played_trajectory_is_analysed_frame_by_frame() {
    analyse_frames("cpu");
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_a_played_trajectory_is_analysed_frame_by_frame() {
    analyse_frames("cuda");
}

fn analyse_frames(backend: &str) {
    let desk = Desk::new().with("a.dump", dump(3));
    let flags = "--set particles.play=true --set observe.msd=true --set run.log_every=1 --precision double";
    assert_eq!(
        number(
            &desk
                .call(&format!("run a.dump --backend {backend} {flags} --log a.csv --save last.xyz --json"))
                .json(),
            "frame"
        ),
        3.0
    );
    desk.run(&format!("a.dump {flags} --save-every 1 ./a.dump"))
        .assert_fails(2, "is what the run starts from");
    assert!(desk.read("last.xyz").contains("step=200"));
    let mut log = csv::Reader::from_path(desk.path("a.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, f64>> = log.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 3);
    for (row, moved) in rows.iter().zip([0.0, 0.5, 1.0]) {
        assert!((row["potential_energy"] - lennard_jones(1.0 + moved)).abs() < 1e-12, "{row:?}");
        assert!((row["msd"] - moved * moved / 4.0).abs() < 1e-12, "{row:?}");
        assert_eq!(row["frame_step"], 200.0 * moved);
    }
}

#[test]
fn frames_may_differ_in_particles_types_and_box() {
    let later = "4\nLattice=\"4 0 0 0 4 0 0 0 4\"\nC 3 3 3\nB 1 1 1\nA 2 1 1\nA 1 3 1\n";
    let desk = Desk::new().with("a.xyz", format!("{XYZ}{later}"));
    let outcome = desk.run("a.xyz --set particles.play=true --save last.dump --json");
    assert_eq!(number(&outcome.json(), "density"), 4.0 / 64.0);
    assert!(outcome.errors.contains("summed to a cutoff of 1.900"), "{}", outcome.errors);
    let types: Vec<_> = desk.read("last.dump").lines().skip(9).map(|row| row[2..3].to_owned()).collect();
    assert_eq!(types, ["3", "2", "1", "1"]);
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = outcome("a.dump", dump(1));
    for (name, text) in [("a.dump", &*dump(1)), ("a.xyz", XYZ)] {
        for (what, text) in [
            ("as it is", text.into()),
            ("Windows line ends", text.replace('\n', "\r\n")),
            ("old Mac line ends", text.replace('\n', "\r")),
            ("a byte-order mark", format!("\u{feff}{text}")),
            ("tabs", text.replace(' ', "\t")),
            ("upper case", text.to_uppercase()),
            ("empty lines", format!("\n{}", text.replace('\n', " \n\n"))),
            ("comments", format!("# a title\n{}# the end", text.replace('\n', " # note\n"))),
            ("Fortran exponents", text.replace("6.5", "0.65D+01")),
        ] {
            assert!(outcome(name, text) == clean, "{name}: {what}");
        }
        let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(outcome(name, wide) == clean, "{name}: UTF-16");
        assert!(outcome("Zoë's runs/première image", text) == clean, "{name}: another name");
    }
    let shuffled = "ITEM: UNITS\nlj\nITEM: BOX BOUNDS xy xz yz pp pp pp\n0 9 0\n0 9 0\n0 9 0\nITEM: NUMBER OF ATOMS\n3
ITEM: ATOMS q mass vz vy vx iz z y xu element id\n0 1 0 0 1 0 1.5 1.5 2.5 A 2\n0 4 -1.5 0 0 1 -2.5 6.5 6.5 B 3\n0 1 0 0 0 0 1.5 1.5 1.5 A 1\n";
    assert!(outcome("a.dump", shuffled) == clean, "any order");
    let keys = "properties = 'id:I:1:masses:R:1:momenta:R:3:type:I:1:pos:R:3' flag pbc=[T, T, T] lattice=[[9,0,0],[0,9,0],[0,0,9]]";
    let rows = "3 4 0 0 -6 2 6.5 6.5 6.5\n1 1 0 0 0 1 1.5 1.5 1.5\n2 1 1 0 0 1 2.5 1.5 1.5";
    assert!(outcome("a.xyz", format!("3\n{keys}\n{rows}")) == clean, "other keys");
}

#[test]
fn a_plain_xyz_file_gets_walls_around_it() {
    for comment in ["", "# two atoms", "Atoms. Timestep: 0"] {
        let desk = Desk::new().with("a.xyz", format!("2\n{comment}\nAr 0 0 0\nAr 0 0 1.5\n").repeat(2));
        let summary = desk.summary("a.xyz --steps 0 --precision double --save a.dump");
        assert!((number(&summary, "potential_energy") - lennard_jones(1.5)).abs() < 1e-12, "{comment}");
        assert!(desk.read("a.dump").contains("ff ff ff"));
    }
}

#[test]
fn a_malformed_file_names_its_line_and_cause() {
    for (good, bad, message) in [
        ("ATOMS\n3", "ATOMS\n4", "13: the frame before this line has 3 particles, but declares 4"),
        ("ATOMS\n3", "ATOMS\n2", "12: expected a line that starts with `ITEM:`"),
        ("ATOMS\n3", "ATOMS\n9000000000", "4: 9000000000 particles are more than the limit"),
        (
            "ITEM: NUMBER OF ATOMS\n3\n",
            "",
            "7: `ITEM: NUMBER OF ATOMS` and `ITEM: BOX BOUNDS` must stand above",
        ),
        ("OF ATOMS", "OF ENTRIES", "3: `ITEM: NUMBER OF ENTRIES` is no item of a dump"),
        ("pp\n0 9", "pp\n0 9 9.5", "8: the bounds are too narrow to hold a cell with these tilts"),
        ("BOUNDS pp", "BOUNDS abc origin pp", "5: the cell is in the general triclinic form"),
        ("pp\n0 9", "pp\n9 0", "6: the upper bound must be above the lower one"),
        (" yu ", " c_y ", "9: the dump has none of the columns y, ys, yu and ysu"),
        (" mass", " q", "22: this atom is charged"),
        ("2 1 3 ", "1 1 3 ", "23: id 1 stands on line 22 too"),
        ("2 1 3 ", "2 1 3,0 ", "23: a coordinate must be a finite number, not `3,0`"),
        ("2 1 3 ", "2 1 ", "23: expected `id type xu yu zu vx vy vz mass`, but found 8 column(s)"),
        ("2 1 3 ", "2 9999 3 ", "23: there can be at most"),
        ("3 2 6.5", "3 1 6.5", "24: particles of one type have the masses 1 and 4"),
    ] {
        let desk = Desk::new().with("bad.dump", dump(2).replace(good, bad));
        desk.run("bad.dump").assert_fails(2, &format!("bad.dump:{message}"));
    }
    for (good, bad, message) in [
        ("3\n", "4\n", "5: the file ends in a frame, after 3 of its 4 particles"),
        ("3\n", "2\n", "5: the number of particles must be a whole number, not `B 6.5"),
        ("9 0 0 0 9", "9 0 0 0 -9", "2: the edges of Lattice are left-handed"),
        ("9 0 0 0 9", "9 9 0 9 9", "2: the first two edges of Lattice must span a plane"),
        ("0 0 0 9\"", "0 0 0\"", "2: Lattice needs 9 numbers, not 8"),
        ("pos:R:3", "pos:R", "2: Properties needs a name, a kind and a count for each"),
        ("masses", "charge", "3: this atom is charged"),
        ("-1.5 4\n", "-1", "5: the file ends in a frame, within its last row"),
    ] {
        let desk = Desk::new().with("bad.xyz", XYZ.replace(good, bad));
        desk.run("bad.xyz").assert_fails(2, &format!("bad.xyz:{message}"));
    }
}

#[test]
fn the_whole_frames_of_a_run_that_was_killed_can_be_used() {
    let whole = dump(3);
    let desk = Desk::new().with("cut.dump", &whole[..whole.len() - 40]);
    let advice = "cut.dump:35: the file ends in a frame, after 2 of its 3 particles; to start from the last whole frame, set particles.frame=2";
    desk.run("cut.dump").assert_fails(2, advice);
    for flags in ["--set particles.frame=2 --steps 0", "--set particles.play=true"] {
        let outcome = desk.run(&format!("cut.dump {flags} --precision double --json"));
        assert!((number(&outcome.json(), "potential_energy") - lennard_jones(1.5)).abs() < 1e-12);
        assert!(outcome.errors.contains("cut.dump:35"), "{}", outcome.errors);
    }
}
