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

#[test]
#[ignore = "needs LAMMPS"]
fn peer_pictures_show_what_those_of_lammps_show() {
    let chains = "atom_style bond\nlattice sc 0.2\nregion box block 0 4 0 3 0 2\n\
        create_box 2 box bond/types 1 extra/bond/per/atom 6 extra/special/per/atom 90\ncreate_atoms 1 box\n\
        set atom 3*9 type 2\nmass * 1\npair_style lj/cut 2.0\npair_coeff * * 1 1\nbond_style fene\n\
        bond_coeff 1 30 2.5 0 0\ncreate_bonds single/bond 1 2 3\ncreate_bonds single/bond 1 13 16\n";
    for view in [
        "type type",
        "type type view 0 0 zoom 1.8 box no 0 bond type 0.8 modify acolor * white/blue bcolor 1 yellow",
        "type type view 100 250 up 1 1 0 center d 0.2 0.5 0.6 size 900 600 box no 0 modify adiam 2 1.6",
        "x type adiam 1.5 zoom 1.5 modify color own 0 1 1 amap 1 4 da 0 2 min 2 own min max red",
        "y type zoom 1.5 axes yes 1 0.1 modify backcolor blue amap min max sf 0.4 2 red green",
    ] {
        let script = |name: &str| format!("{chains}run 0\nwrite_dump all image {name} {view}\n");
        let desk = Desk::new().with("in.picture", script("ours.ppm"));
        let printed = [desk.run("-in in.picture").output, desk.lammps(&script("theirs.ppm"))];
        let [ours, theirs] = printed
            .map(|text| crate::desk::rows(text.split("Press").nth(1).unwrap().lines().nth(1).unwrap()));
        assert_same_rows(&ours, &theirs, 1e-7, "FENE bonds without a core");
        // The hue of each pixel is which of its parts are strong. Only rims and glints may differ.
        let [ours, theirs] = ["ours.ppm", "theirs.ppm"].map(|name| {
            let bytes = desk.bytes(name);
            let pixels = bytes.splitn(4, |&byte| byte == b'\n').last().unwrap().as_chunks::<3>().0;
            let hue = |pixel: &[u8; 3]| pixel.map(|part| part > pixel.iter().max().unwrap() / 4 * 3);
            pixels.iter().map(hue).collect::<Vec<_>>()
        });
        let drawn = theirs.iter().filter(|&hue| *hue != theirs[0]).count();
        let unlike = ours.iter().zip(&theirs).filter(|(ours, theirs)| ours != theirs).count();
        assert!(ours.len() == theirs.len() && unlike < drawn / 8, "{view}: {unlike} of {drawn} pixels");
    }
}
