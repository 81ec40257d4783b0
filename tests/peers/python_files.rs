//! Extended XYZ, GSD and LAMMPS's files, to ASE and gsd and from them.

use serde_json::{Value, json};

use crate::{Desk, assert_same_rows, desk, number};

fn table(value: &Value) -> Vec<Vec<f64>> {
    serde_json::from_value(value.clone()).unwrap()
}

/// Type, position and velocity from a dump of ours, with `origin` taken off the position.
fn our_rows(desk: &Desk, name: &str, origin: [f64; 3]) -> Vec<Vec<f64>> {
    let shift = [0.0, origin[0], origin[1], origin[2], 0.0, 0.0, 0.0];
    desk.dump(name)
        .iter()
        .map(|row| row[1..].iter().zip(shift).map(|(value, shift)| value - shift).collect())
        .collect()
}

/// The low and high side along each axis.
fn bounds(desk: &Desk, dump: &str) -> Vec<Vec<f64>> {
    desk::rows(&desk.read(dump).lines().skip(5).take(3).collect::<Vec<_>>().join("\n"))
}

/// A section of one of our data files without its first column.
fn section(desk: &Desk, data: &str, title: &str) -> Vec<Vec<f64>> {
    let text = desk.read(data);
    let rows = text.split_once(&format!("\n{title}\n\n")).unwrap().1.split("\n\n").next().unwrap();
    desk::rows(rows).into_iter().map(|row| row[1..].to_vec()).collect()
}

fn masses_by_type(desk: &Desk, data: &str, rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let masses = section(desk, data, "Masses");
    vec![rows.iter().map(|row| masses[row[0] as usize - 1][0]).collect()]
}

#[test]
#[ignore = "needs ASE"]
fn peer_ase_reads_our_xyz_dump_and_data_files() {
    let desk = Desk::new().with_reference("odd_box");
    desk.summary("in.lammps --steps 20 --save a.dump --save a.xyz --save a.xyz.gz --save a.data");
    let rows = our_rows(&desk, "a.dump", [0.0; 3]);
    let sides = vec![bounds(&desk, "a.dump").iter().map(|ends| ends[1] - ends[0]).collect()];
    for (format, name) in [
        ("extxyz", "a.xyz"),
        ("extxyz", "a.xyz.gz"),
        ("lammps-dump-text", "a.dump"),
        ("lammps-data", "a.data"),
    ] {
        let frame = &desk.python("particles.py", &["read", format, name])[0];
        // ASE converts the units of LAMMPS's files with constants of more than one vintage.
        let tolerance = if format == "extxyz" { 1e-14 } else { 1e-6 };
        assert_same_rows(&rows, &table(&frame["rows"]), tolerance, name);
        assert_same_rows(&sides, &table(&json!([frame["sides"]])), 1e-14, name);
        assert_eq!(frame["periodic"], json!([true, true, true]), "{name}");
        if name != "a.dump" {
            assert_same_rows(
                &masses_by_type(&desk, "a.data", &rows),
                &table(&json!([frame["masses"]])),
                tolerance,
                name,
            );
        }
        if name != "a.data" {
            let forces: Vec<_> = desk.dump("a.dump").iter().map(|row| row[8..].to_vec()).collect();
            assert_same_rows(&forces, &table(&frame["forces"]), tolerance, name);
            assert_eq!(frame["step"], 20, "{name}");
        }
    }
}

#[test]
#[ignore = "needs gsd"]
fn peer_gsd_reads_our_files() {
    for (case, dimension) in [("chains", 3), ("lj_2d", 2)] {
        let desk = Desk::new().with_reference(case);
        desk.summary("in.lammps --steps 20 --save a.dump --save a.gsd --save a.data");
        let frames = desk.python("particles.py", &["read", "gsd", "a.gsd"]);
        let (frame, bounds) = (&frames[0], bounds(&desk, "a.dump"));
        let rows = our_rows(&desk, "a.dump", [0, 1, 2].map(|axis| 0.5 * (bounds[axis][0] + bounds[axis][1])));
        assert_same_rows(&rows, &table(&frame["rows"]), 2e-6, case);
        assert_same_rows(
            &masses_by_type(&desk, "a.data", &rows),
            &table(&json!([frame["masses"]])),
            1e-7,
            case,
        );
        assert_eq!(
            [&frame["step"], &frame["dimension"], &frame["inside"]],
            [&json!(20), &json!(dimension), &json!(true)]
        );
        for title in ["Bonds", "Angles", "Dihedrals"].into_iter().filter(|_| case == "chains") {
            assert_eq!(section(&desk, "a.data", title), table(&frame[title.to_lowercase()]), "{title}");
        }
    }
}

#[test]
#[ignore = "needs ASE and gsd"]
fn peer_ase_and_gsd_read_our_trajectories_also_of_a_run_in_parts() {
    // Enough frames to outgrow the first index of a GSD file, and a particle fewer in the later ones.
    let scene = "[particles]\ncells = [6, 6, 6]\nchain_length = 6\n[[event]]\nstep = 30\naction = { delete_particle = { id = 3 } }";
    let desk = Desk::new().with("scene.toml", scene);
    let files = [("gsd", "t.gsd"), ("extxyz", "t.xyz.gz"), ("lammps-dump-text", "t.dump")];
    let outputs: String = files.iter().map(|(_, name)| format!(" --save-every 1 {name}")).collect();
    desk.summary(&format!("scene.toml --steps 20 --save half.ckpt{outputs}"));
    desk.summary(&format!("half.ckpt --steps 15{outputs}"));
    desk.summary(&format!("half.ckpt --steps 20{outputs}"));
    for (format, name) in files {
        let frames = desk.python("particles.py", &["read", format, name]);
        let steps: Vec<_> =
            frames.as_array().unwrap().iter().map(|frame| frame["step"].as_u64().unwrap()).collect();
        assert_eq!(steps, (0..=40).collect::<Vec<_>>(), "{name}");
        for step in [7, 20, 40] {
            desk.summary(&format!("scene.toml --steps {step} --save a.dump --save a.data"));
            let center = if format == "gsd" { 0.5 * bounds(&desk, "a.dump")[0][1] } else { 0.0 };
            assert_same_rows(
                &our_rows(&desk, "a.dump", [center; 3]),
                &table(&frames[step]["rows"]),
                2e-6,
                name,
            );
            assert!(
                format != "gsd"
                    || table(&frames[step]["bonds"]).len() == section(&desk, "a.data", "Bonds").len()
            );
        }
    }
}

#[test]
#[ignore = "needs ASE and gsd"]
fn peer_we_read_each_frame_that_ase_and_gsd_write() {
    for (form, name, tolerance) in [
        ("elements", "a.xyz", 1e-8),
        ("masses", "a.extxyz.gz", 1e-8),
        ("cluster", "a.xyz", 1e-8),
        ("gsd", "a.gsd", 1e-13),
        ("gsd-double", "a.gsd", 1e-13),
    ] {
        let desk = Desk::new();
        let frames = desk.python("particles.py", &["write", form, name]);
        for (number_of_frame, frame) in (1..).zip(frames.as_array().unwrap()) {
            let flags = "--steps 0 --precision double --save a.dump --save a.data";
            let summary = desk.summary(&format!("{name} --set particles.frame={number_of_frame} {flags}"));
            let rows = our_rows(&desk, "a.dump", [0.0; 3]);
            assert_same_rows(&rows, &table(&frame["rows"]), tolerance, form);
            assert_same_rows(
                &masses_by_type(&desk, "a.data", &rows),
                &table(&json!([frame["masses"]])),
                1e-9,
                form,
            );
            assert_eq!(desk.read("a.dump").contains("ff ff ff"), form == "cluster");
            assert!(form == "cluster" || (number(&summary, "density") - 64.0 / 336.0).abs() < 1e-14);
            for title in ["Bonds", "Angles"].into_iter().filter(|_| name == "a.gsd") {
                assert_eq!(section(&desk, "a.data", title), table(&frame[title.to_lowercase()]), "{title}");
            }
        }
    }
}

#[test]
#[ignore = "needs ASE and gsd"]
fn peer_the_names_of_types_come_back() {
    let desk = Desk::new();
    let written = desk.python("particles.py", &["write", "data", "labels.data"]);
    desk.summary("labels.data --steps 0 --precision double --save a.xyz");
    let frame = &desk.python("particles.py", &["read", "extxyz", "a.xyz"])[0];
    assert_eq!(frame["symbols"], written[2]["symbols"]);
    let places: Vec<_> = table(&frame["rows"]).iter().map(|row| row[..4].to_vec()).collect();
    assert_same_rows(&places, &table(&written[2]["rows"]), 1e-12, "labels");
    desk.python("particles.py", &["write", "gsd", "a.gsd"]);
    desk.summary("a.gsd --steps 0 --save b.gsd");
    assert_eq!(
        desk.python("particles.py", &["read", "gsd", "b.gsd"])[0]["names"],
        json!(["solvent", "tracer"])
    );
}

#[test]
#[ignore = "needs ASE and gsd"]
fn peer_charges_are_refused_by_name() {
    for (form, name, message) in [
        ("charged", "a.xyz", "a.xyz:135: this atom is charged"),
        ("gsd-charged", "a.gsd", "a.gsd: frame 3: particle 1 is charged"),
    ] {
        let desk = Desk::new();
        desk.python("particles.py", &["write", form, name]);
        desk.run(name).assert_fails(2, message);
    }
}

#[test]
#[ignore = "needs ASE and gsd"]
fn peer_tilted_cells_come_from_ase_and_gsd_and_go_back() {
    for (form, name) in [("tilted", "a.xyz"), ("gsd-tilted", "a.gsd")] {
        let desk = Desk::new();
        let written = &desk.python("particles.py", &["write", form, name])[2];
        let edges = table(&written["edges"]);
        assert!([edges[1][0], edges[2][0], edges[2][1]].iter().all(|tilt| tilt.abs() > 0.5), "{edges:?}");
        desk.summary(&format!("{name} --steps 0 --precision double --save a.dump"));
        assert_same_rows(&our_rows(&desk, "a.dump", [0.0; 3]), &table(&written["rows"]), 1e-7, form);
        // By then, particles have crossed the sides.
        desk.summary(&format!("{name} --steps 200 --save b.dump --save b.xyz --save b.data --save b.gsd"));
        for (format, ours) in
            [("extxyz", "b.xyz"), ("lammps-dump-text", "b.dump"), ("lammps-data", "b.data"), ("gsd", "b.gsd")]
        {
            let frame = &desk.python("particles.py", &["read", format, ours])[0];
            let center = [0, 1, 2].map(|axis| 0.5 * edges.iter().map(|edge| edge[axis]).sum::<f64>());
            let origin = if format == "gsd" && form == "tilted" { center } else { [0.0; 3] };
            assert_same_rows(&table(&frame["edges"]), &edges, 1e-6, ours);
            assert_same_rows(&our_rows(&desk, "b.dump", origin), &table(&frame["rows"]), 2e-6, ours);
            assert!(format != "gsd" || frame["inside"] == true);
        }
    }
}
