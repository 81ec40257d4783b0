//! The state as the library hands it out, beside the files of the same step.

use mesoscope::{Scene, Simulation};

use crate::support::{Target, numeric_rows, saved_rows};

on_every_target!(
    particles_are_those_of_a_dump,
    sites_are_those_of_a_saved_state,
    a_run_writes_the_files_of_its_scene
);

const _: fn(Simulation) -> Box<dyn Send> = |simulation| Box::new(simulation);

fn a_run_writes_the_files_of_its_scene(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    let (path, start) = (folder.path().join("run.dump"), "particles.cells = [3, 3, 3]\n");
    let scene = format!("{start}[run]\nsteps = 30\nsave = [{{ file = {path:?}, every = 15 }}]");
    let mut finished = Simulation::run(&Scene::parse(&scene).unwrap(), &target.options()).unwrap();
    let mut stepped = target.start(start);
    stepped.advance(30).unwrap();
    assert_eq!(finished.particles().unwrap(), stepped.particles().unwrap());
    let atoms: Vec<_> = numeric_rows(&path).into_iter().filter(|row| row.len() == 11).collect();
    assert_eq!(atoms.len(), 3 * 108);
    assert_eq!(atoms[2 * 108][2..5], stepped.particles().unwrap().positions[0]);
}

fn particles_are_those_of_a_dump(target: Target) {
    let mut simulation = target.start("[particles]\ncells = [3, 4, 5]\nfractions = [1, 1]");
    simulation.advance(30).unwrap();
    let (particles, rows) = (simulation.particles().unwrap(), saved_rows(&mut simulation, "a.dump"));
    let atoms: Vec<_> = rows.iter().filter(|row| row.len() == 11).collect();
    assert_eq!((atoms.len(), particles.ids.len()), (240, 240));
    for (at, row) in atoms.into_iter().enumerate() {
        let vectors = [particles.positions[at], particles.velocities[at], particles.forces[at]];
        assert_eq!(row[..2], [particles.ids[at] as f64, particles.types[at].into()]);
        assert_eq!(row[2..], *vectors.as_flattened());
    }
    let bounds =
        (0..3).map(|axis| vec![particles.origin[axis], particles.origin[axis] + particles.size[axis]]);
    assert!(bounds.eq(rows.into_iter().filter(|row| row.len() == 2)));
    assert!(simulation.sites().unwrap_err().is_bad_input());
    assert!(simulation.sample().unwrap().names().any(|name| name == "pressure"));
}

fn sites_are_those_of_a_saved_state(target: Target) {
    let objects = "[[object]]\nshape = 'wall'\n[[object]]\nshape = 'sphere'\nradius = 2";
    let mut simulation = target.start(&format!("[nematic]\nsize = [7, 8, 9]\nstart = 'random'\n{objects}"));
    simulation.advance(5).unwrap();
    let sites = simulation.sites().unwrap();
    assert_eq!((sites.size, sites.q.len(), sites.objects[sites.index([10, 4, 4])]), ([7, 8, 9], 504, 2));
    for row in saved_rows(&mut simulation, "a.txt") {
        let at = sites.index([0, 1, 2].map(|axis| row[axis] as usize));
        assert_eq!(f64::from(sites.objects[at]), row[8].max(0.0));
        assert!(if row[8] > 0.0 { sites.q[at].iter().all(|q| q.is_nan()) } else { sites.q[at] == row[3..8] });
    }
    assert!(simulation.particles().unwrap_err().is_bad_input());
}
