//! Malformed data files and tables: each gets its file, line and cause.

use crate::Desk;
use crate::data_files::{CLEAN, labelled};

#[test]
fn a_malformed_data_file_names_its_line_and_cause() {
    for (good, bad, message) in [
        ("3 atoms", "4 atoms", "18: the section `Atoms` has 3 rows, but the header asks for 4"),
        ("3 atoms", "2 atoms", "18: the section `Atoms` has 3 rows, but the header asks for 2"),
        ("3 atoms", "-3 atoms", "3: a count is out of range"),
        ("3 atoms", "9000000000 atoms", "3: 9000000000 atoms are more than the limit"),
        ("3 atoms", "3 atoms\n1 bonds\n1 bond types", "26: the file ends without the section `Bonds`"),
        ("3 atoms", "3 atoms\n2 ellipsoids", "4: ellipsoids are not modelled"),
        ("2 atom types", "9999 atom types", "4: 9999 atom types are more than the limit of"),
        ("2 atom types\n", "", "23: the header declares no atom types"),
        ("0.0 9.0 ylo", "9.0 0.0 ylo", "6: the upper bound must be above the lower one"),
        ("0.0 9.0 ylo yhi\n", "", "23: the header lacks the bounds `ylo yhi`"),
        ("zlo zhi", "zlo zhi\n0.5 0 x xy xz yz", "8: a tilt must be a finite number"),
        ("zlo zhi", "zlo zhi\n9 0 0 avec", "8: the cell is in the general triclinic form"),
        ("Masses", "Mases", "9: `Mases` is no section that can be read; did you mean `Masses`?"),
        ("Velocities", "* Velocities", "20: `* Velocities` is no section"),
        ("2 4.0", "2 0", "12: a mass must be above 0"),
        ("2 4.0", "1 4.0", "12: type 1 stands twice"),
        ("Atoms", "Atoms # sphere", "14: the atom style `sphere` is not supported"),
        ("2 1 2.5 1.5 1.5", "2 1 2.5 1.5", "17: expected `id type x y z [ix iy iz]`, but found 4 column(s)"),
        (
            "2 1 2.5 1.5 1.5",
            "2,1,2.5,1.5,1.5",
            "17: expected `id type x y z [ix iy iz]`, but found 1 column(s); columns are separated by spaces",
        ),
        ("2.5", "2,5", "17: a coordinate must be a finite number, not `2,5`; write decimals with a point"),
        ("2.5", "nan", "17: a coordinate must be a finite number, not `nan`"),
        ("2.5", "1e30", "17: this atom is more than a billion boxes away"),
        ("2 1 2.5", "1 1 2.5", "17: id 1 stands on line 16 too"),
        ("3 2 6.5", "3 3 6.5", "18: type 3 does not exist; the header declares 2"),
        ("3 0.0 0.0 -1.5", "4 0.0 0.0 -1.5", "24: there is no atom with id 4"),
        ("3 0.0 0.0 -1.5", "2 0.0 0.0 -1.5", "24: atom 2 has a velocity already"),
        ("Velocities", "Atoms", "20: the section `Atoms` stands twice"),
        ("Atoms", "Pair Coeffs # beck\n\n1 1 1 1\n2 1 1 1\n\nAtoms", "14: the style `beck` is not supported"),
    ] {
        let desk = Desk::new().with("bad.data", CLEAN.replace(good, bad));
        desk.run("bad.data").assert_fails(2, &format!("bad.data:{message}"));
    }
}

#[test]
fn a_wrong_type_label_names_its_line_and_cause() {
    for (good, bad, message) in [
        ("2 C-1", "2 C-2", "22: `C-2` is no type label; did you mean `C-1`?"),
        ("1 C-1", "1 heavy", "12: the label `heavy` stands twice"),
        ("1 C-1", "1 1C", "12: a label cannot start with a digit"),
    ] {
        let desk = Desk::new().with("bad.data", labelled(CLEAN).replace(good, bad));
        desk.run("bad.data").assert_fails(2, &format!("bad.data:{message}"));
    }
}

#[test]
fn a_data_file_cut_short_anywhere_is_refused_or_whole() {
    let desk = Desk::new();
    let scene = mesoscope::Scene::parse(&format!("[particles]\nfile = {:?}", desk.path("cut.data"))).unwrap();
    let mut options = mesoscope::Options::default();
    options.backend = mesoscope::Backend::Cpu;
    for length in 0..CLEAN.len() {
        std::fs::write(desk.path("cut.data"), &CLEAN[..length]).unwrap();
        match mesoscope::Simulation::new(&scene, &options) {
            Ok(mut simulation) => assert_eq!(simulation.sample().unwrap().number("particles"), Some(3.0)),
            Err(error) => assert!(error.is_bad_input() && error.to_string().contains("cut.data:"), "{error}"),
        }
    }
}

#[test]
fn files_that_are_no_data_are_refused() {
    let noise: Vec<u8> = (0..4000u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let desk = Desk::new().with("empty.data", "").with("noise.data", &noise).with("noise.data.gz", &noise);
    desk.run("empty.data").assert_fails(2, "empty.data:1: this is no scene");
    desk.run("empty.data").assert_fails(2, "; it is empty");
    desk.run("noise.data").assert_fails(2, "noise.data:1: this is no scene");
    desk.run("noise.data.gz").assert_fails(2, "noise.data.gz: cannot be read");
}

#[test]
fn a_malformed_table_names_its_line_and_cause() {
    let table = "SOFT\nN 3\n\n1 0.5 4 4\n2 1.5 1 2\n3 2.5 0 0\n";
    let scene = format!("{}[pair]\ncutoff = 2.5\nstyle = 'table'\nfile = 'bad.table'", crate::SMALL);
    for (good, bad, message) in [
        (
            "N 3",
            "N 4",
            "bad.table:2: a table needs at least 2 rows and as many as N says; N is 4, and 3 follow",
        ),
        ("N 3", "N 3 BITMAP 1 2", "bad.table:2: `BITMAP` is not supported"),
        ("N 3", "N 3 R 2.5 0.5", "bad.table:5: distances must rise"),
        ("N 3\n", "", "bad.table:5: no table found"),
        ("1.5 1 2", "1.5 1", "bad.table:5: expected `index r energy force`"),
        ("1.5 1 2", "0.5 1 2", "bad.table:5: distances must rise"),
        ("2.5 0 0", "2.0 0 0", "pair.cutoff: must lie within the table, which runs from 0.5 to 2"),
        ("SOFT", "HARD\nN 2\n1 1 0 0\n2 3 0 0\nSOFT", "name one with `keyword`: HARD, SOFT"),
    ] {
        let desk = Desk::new().with("scene.toml", &scene).with("bad.table", table.replace(good, bad));
        desk.run("scene.toml").assert_fails(2, message);
    }
}
