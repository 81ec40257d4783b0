//! A file that has lost its end is refused, or read with a note.

use crate::checks::{after, spring_table};
use crate::data_files::CLEAN;
use crate::desk::assert_notes;
use crate::{Desk, SMALL};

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
        .with("a.table", spring_table().trim_end())
        .with("a.toml", format!("{SMALL}[pair]\nstyle = 'table'\nfile = 'a.table'"));
    desk.run("typed.dump").assert_fails(2, "typed.dump:11: the file is cut within this line, at `12.6`");
    desk.run("cut.xyz").assert_fails(2, "cut.xyz:4: the file is cut");
    for (name, last) in [("typed.data", "-1.5"), ("typed.xyz", "1.2"), ("a.toml", "0")] {
        assert_notes(&desk, name, &format!("may be cut; it was read up to `{last}`"));
    }
}
