//! The log and the dumps of a script, in the programs that read LAMMPS's.

use serde_json::Value;

use crate::{Desk, assert_same_rows};

const FLUID: &str = include_str!("../reference/scripts/outputs/fluid.inc");

fn after(commands: &str) -> Desk {
    let desk = Desk::new().with("in.fluid", format!("{FLUID}{commands}"));
    desk.run("-in in.fluid --precision double");
    desk
}

#[test]
#[ignore = "needs LAMMPS and lammps-logfile"]
fn peer_a_log_parser_finds_in_our_log_what_it_finds_in_that_of_lammps() {
    let commands = "thermo 5\nrun 10\nthermo_style multi\nrun 5\n\
        compute msd all msd\nthermo_style custom step pe c_msd[4] pxy\nrun 7\n";
    let desk = after(commands);
    desk.lammps(&format!("log theirs.log\n{FLUID}{commands}"));
    let [ours, theirs] = ["log.lammps", "theirs.log"].map(|name| desk.python("log.py", &[name]));
    let columns = |runs: &Value| -> (Vec<String>, Vec<Vec<f64>>) {
        let all = runs.as_array().unwrap().iter().flat_map(|run| run.as_object().unwrap().clone());
        all.filter(|(name, _)| name != "CPU")
            .map(|(name, own)| (name, serde_json::from_value(own).unwrap()))
            .unzip()
    };
    let [(names, ours), (their_names, theirs)] = [&ours, &theirs].map(columns);
    assert!(names == their_names && names.iter().any(|name| name == "c_msd[4]"), "{names:?} {their_names:?}");
    assert!(ours.iter().map(Vec::len).eq(theirs.iter().map(Vec::len)));
    assert_same_rows(&ours, &theirs, 1e-7, "the logs");
}

#[test]
#[ignore = "needs LAMMPS and ASE"]
fn peer_ase_and_lammps_read_a_scripts_dumps() {
    let desk = after(
        "change_box all triclinic xy final 0.4 remap\n\
         dump 1 all custom 10 a.dump id type x y z\ndump 2 all atom 10 b.dump.gz\n\
         dump 3 all xyz 10 c.xyz\ndump_modify 3 element H He\n\
         dump 4 all cfg 10 d.*.cfg mass type xs ys zs\ndump_modify 4 element H He\nrun 20\n",
    );
    let rows: Vec<_> = desk.dump("a.dump").iter().map(|row| row[1..].to_vec()).collect();
    for (format, name, frames) in [
        ("lammps-dump-text", "a.dump", 3),
        ("lammps-dump-text", "b.dump.gz", 3),
        ("xyz", "c.xyz", 3),
        ("cfg", "d.20.cfg", 1),
    ] {
        let read = desk.python("particles.py", &["read", format, name]);
        assert_eq!(read.as_array().unwrap().len(), frames, "{name}");
        let theirs: Vec<Vec<f64>> = serde_json::from_value(read[frames - 1]["rows"].clone()).unwrap();
        assert_same_rows(&rows, &theirs, 2e-5, name);
    }
    for name in ["a.dump", "b.dump.gz"] {
        desk.lammps(&format!(
            "{FLUID}change_box all triclinic\nread_dump {name} 20 x y z\n\
             write_dump all custom theirs.dump id type x y z modify sort id\n"
        ));
        assert_same_rows(&desk.dump("a.dump"), &desk.dump("theirs.dump"), 2e-5, name);
    }
}
