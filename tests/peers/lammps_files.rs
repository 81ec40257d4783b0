//! Data files and dumps, to LAMMPS and from it.

use crate::{Desk, REPORT, assert_same_rows, assert_same_totals, number};

const CHECKED: &str = "neigh_modify every 1 delay 0 check yes\n";

/// The commands that one of our data files gives in its comments, and the one that reads it.
fn reading(desk: &Desk, name: &str) -> String {
    let text = desk.read(name);
    let commands: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("# ")).collect();
    format!("{}\nread_data {name}\n{CHECKED}", commands.join("\n"))
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_lammps_goes_on_from_our_data_file_with_our_energy() {
    for (case, dt) in [
        ("kob_andersen", 0.005),
        ("lj_2d", 0.005),
        ("fene_melt", 0.005),
        ("chains", 0.002),
        ("odd_box", 0.004),
    ] {
        let desk = Desk::new().with_reference(case);
        let saved = desk.summary("in.lammps --precision double --steps 30 --save ours.data");
        let read = reading(&desk, "ours.data");
        assert_same_totals(&saved, &desk.lammps(&format!("{read}{REPORT}")), 1e-11, case);
        let later = desk.summary("in.lammps --precision double --steps 60 --save ours.dump");
        let printed = desk.lammps(&format!("{read}timestep {dt}\nfix 1 all nve\nrun 30{REPORT}"));
        assert_same_totals(&later, &printed, 1e-10, case);
        assert_same_rows(&desk.dump("ours.dump"), &desk.dump("theirs.dump"), 1e-8, case);
    }
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_lammps_takes_the_data_files_of_our_own_scenes() {
    let mixture = "[particles]\ncells = [4, 4, 4]\nfractions = [1, 1]\n[pair]\n";
    let unlike = "coefficients = [{ types = [2, 2], sigma = 0.8, epsilon = 2 }]";
    for scene in [
        format!("{mixture}style = 'morse'\nshift = 'energy'\n{unlike}"),
        format!("{mixture}style = 'morse'\nshift = 'force'\n{unlike}"),
        format!("{mixture}style = 'yukawa'\nshift = 'energy'\n{unlike}"),
        format!("{mixture}shift = 'force'\n{unlike}"),
        format!("{mixture}tail = true\nmix = 'arithmetic'\n{unlike}"),
        "[particles]\ncells = [6, 6, 6]\nchain_length = 12\n[pair]\nstyle = 'wca'".into(),
    ] {
        let desk = Desk::new().with("scene.toml", &scene);
        let saved = desk.summary("scene.toml --steps 20 --precision double --save ours.data");
        assert_same_totals(&saved, &desk.lammps(&(reading(&desk, "ours.data") + REPORT)), 1e-9, &scene);
    }
    // LAMMPS has no walls here, but must lose none of the particles that are pressed into ours.
    let desk = Desk::new().with(
        "scene.toml",
        format!("{mixture}[box]\nsides = ['wall', 'periodic', 'wall']\ngravity = [9, 0, -9]"),
    );
    let saved = desk.summary("scene.toml --steps 100 --precision double --save ours.data");
    let theirs = crate::totals(&desk.lammps(&(reading(&desk, "ours.data") + REPORT)));
    assert!((theirs[0] - number(&saved, "pair_energy")).abs() < 1e-8 && theirs[3] == 256.0, "{theirs:?}");
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_lammps_reads_a_frame_of_our_dump() {
    let desk = Desk::new().with_reference("kob_andersen");
    let saved = desk.summary("in.lammps --precision double --steps 0 --save start.data");
    let later = desk.summary("in.lammps --precision double --steps 40 --save ours.dump");
    assert_ne!(saved["potential_energy"], later["potential_energy"]);
    let script =
        format!("{}read_dump ours.dump 40 x y z vx vy vz wrapped no{REPORT}", reading(&desk, "start.data"));
    assert_same_totals(&later, &desk.lammps(&script), 1e-11, "read_dump");
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_we_read_the_data_files_that_lammps_writes() {
    for (case, keys) in [
        ("chains", " --set pair.shift=energy --set bonded.pair_scale=[0,0,0.5]"),
        ("odd_box", ""),
        ("lj_2d", ""),
    ] {
        let desk = Desk::new().with_reference(case);
        let printed =
            desk.lammps(&format!("{}{REPORT}write_data theirs.data pair ij", desk.read("in.lammps")));
        let ours = desk.summary(&format!("theirs.data --steps 0 --precision double --save ours.dump{keys}"));
        assert_same_totals(&ours, &printed, 1e-11, case);
        assert_same_rows(&desk.dump("ours.dump"), &desk.dump("theirs.dump"), 1e-9, case);
    }
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_we_read_the_trajectories_that_lammps_writes() {
    let desk = Desk::new();
    // Each with how many of our columns it can fill, and the digits that it has.
    let dumps = [
        ("atom 20 scaled.dump\ndump_modify 0 image yes time yes units yes", "scaled.dump", 5, 1e-4),
        (
            "custom 20 all.lammpstrj vz vy vx type mass zu yu xu id\ndump_modify 1 format float %.17g",
            "all.lammpstrj",
            8,
            1e-12,
        ),
        ("custom 20 dump.gz id element xsu ysu zsu\ndump_modify 2 element A B sort id", "dump.gz", 5, 1e-4),
        ("custom 20 flags.dump id type x y z ix iy iz vx vy vz fx", "flags.dump", 8, 1e-4),
    ];
    let commands: String =
        (0..).zip(dumps).map(|(id, (dump, ..))| format!("dump {id} all {dump}\n")).collect();
    let printed = desk.lammps(&format!(
        "lattice fcc 0.8\nregion box block -2 2 0 4 1 5\ncreate_box 2 box\ncreate_atoms 1 box basis 2 2\nmass 1 1\nmass 2 2
        velocity all create 3.0 1\npair_style lj/cut 2.5\npair_coeff * * 1 1\nfix 1 all nve
        {CHECKED}{commands}run 40{REPORT}run 40"
    ));
    let theirs = desk.dump("theirs.dump");
    for (_, name, columns, tolerance) in dumps {
        let ours = desk.summary(&format!(
            "{name} --set particles.frame=3 --steps 0 --precision double --save ours.dump"
        ));
        let rows: Vec<_> = desk.dump("ours.dump").into_iter().map(|row| row[..columns].to_vec()).collect();
        assert_same_rows(&rows, &theirs, tolerance, name);
        if name == "all.lammpstrj" {
            assert_same_totals(&ours, &printed, 1e-11, name);
        }
    }
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_tilted_cells_come_from_lammps_and_go_back() {
    // In lattice constants. The last leans by more than half a side.
    for tilts in ["1 -2 1", "-1 -1 -2", "3 1 0"] {
        let desk = Desk::new();
        let printed = desk.lammps(&format!(
            "box tilt large\nlattice fcc 0.8\nregion box prism -2 3 0 5 1 6 {tilts}\ncreate_box 1 box\ncreate_atoms 1 box
            mass 1 1\nvelocity all create 3.0 1\npair_style lj/cut 2.5\npair_coeff * * 1 1\nfix 1 all nve
            {CHECKED}run 200{REPORT}write_data theirs.data pair ij
            write_dump all custom scaled.dump id type xs ys zs ix iy iz vx vy vz modify format float %.17g"
        ));
        let theirs = desk.dump("theirs.dump");
        for name in ["theirs.dump", "scaled.dump", "theirs.data"] {
            let ours = desk
                .summary(&format!("{name} --steps 0 --precision double --save ours.dump --save start.data"));
            let rows = desk.dump("ours.dump");
            assert_same_rows(
                &rows.iter().map(|row| row[..8].to_vec()).collect::<Vec<_>>(),
                &theirs,
                1e-12,
                name,
            );
            assert_same_rows(&rows, &theirs, 1e-9, name);
            assert_same_totals(&ours, &printed, 1e-11, name);
        }
        let later =
            desk.summary("theirs.data --steps 40 --precision double --save ours.data --save ours.dump");
        let from_dump = reading(&desk, "start.data") + "read_dump ours.dump 40 x y z vx vy vz wrapped no";
        for start in [reading(&desk, "ours.data"), from_dump] {
            assert_same_totals(&later, &desk.lammps(&(start + REPORT)), 1e-11, tilts);
            assert_same_rows(&desk.dump("ours.dump"), &desk.dump("theirs.dump"), 1e-9, tilts);
        }
    }
}
