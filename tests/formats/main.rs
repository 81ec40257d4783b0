//! Seeded properties of the particle formats. They have a program of their own for its allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mesoscope::{Backend, Options, Precision, Scene, Simulation};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// Remembers the largest block that anything has asked for.
struct Watchful(AtomicUsize);

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watchful {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_max(layout.size(), Relaxed);
        // SAFETY: the caller's promises are those that this needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watchful = Watchful(AtomicUsize::new(0));

const FILES: [&str; 7] = ["a.data", "a.dump", "a.xyz", "a.gsd", "a.data.gz", "a.lammpstrj.gz", "a.extxyz.gz"];

/// Has every section that a data file can have.
const MOLECULE: &str = "a molecule
5 atoms\n2 atom types\n3 bonds\n1 bond types\n2 angles\n1 angle types\n1 dihedrals\n1 dihedral types
0 9 xlo xhi\n-4 5 ylo yhi\n0 9 zlo zhi\n1 0 -2 xy xz yz
Atom Type Labels\n1 C\n2 N\nMasses\nC 1\n2 2.5\nPair Coeffs # lj/cut\n1 1 1\nN 1 0.9
Bond Coeffs # harmonic\n1 100 1\nAngle Coeffs\n1 5 120\nDihedral Coeffs # harmonic\n1 1 1 3
Atoms # molecular\n1 1 C 1 1 1\n2 1 1 2 1 1\n3 1 2 2.5 1.8 1 0 0 0\n4 1 2 3.4 1.9 1.4\n9 2 N 6 3 6 -1 0 2
Velocities\n1 0.5 0 0\n2 0 0 0\n3 0 1 0\n4 0 0 0\n9 0 0 -1.5
Bonds\n1 1 1 2\n2 1 2 3\n3 1 3 4\nAngles\n1 1 1 2 3\n2 1 2 3 4\nDihedrals\n1 1 1 2 3 4
";

const SCRIPTS: [&str; 2] = [
    "units lj\nvariable n index 2\nvariable side equal \"2 * v_n - sqrt(4)^0\"\nlattice fcc 0.8 origin 0.5 0 0
region box block 0 ${side} 0 3 0 $(v_n+1:%.1f)\nregion ball sphere 1 1 1 1.2 side out\nregion both intersect 2 box ball
create_box 2 box\ncreate_atoms 1 region both basis 2 2\ncreate_atoms 2 random 3 5 box\nmass * 1
velocity all create 1.0 7 loop geom rot yes\npair_style lj/cut 2.5\npair_coeff 1*2 * 1 1\npair_modify mix sixthpower
fix 1 all npt temp 1 2 0.5 iso 1 1 &\n 2\nrun 3\nprint 'done: $n'\nunfix 1\nminimize 0 1e-3 5 50\n",
    "atom_style molecular\npair_style lj/cut 2.5\nbond_style harmonic\nangle_style harmonic\ndihedral_style harmonic
special_bonds lj 0 0 0.5\nread_data molecule.data\npair_coeff C N 1 1 2\nbond_coeff 1 50 1\nfix 1 all nve
fix 2 all shake 1e-6 10 0 b 1 m 1\nfix 3 all langevin 1 1 1 5 zero yes\nrun 5 upto\nvelocity all set 1 0 0\nrun 2\n",
];

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn start(scene: &Scene) -> mesoscope::Result<Simulation> {
    let mut options = Options::default();
    options.backend = Backend::Cpu;
    options.precision = Some(Precision::Double);
    Simulation::new(scene, &options)
}

fn open(path: &Path) -> mesoscope::Result<Simulation> {
    start(&Scene::load(path)?)
}

/// Type, position from the centre of the box, and velocity of each particle; and the ids.
fn state(simulation: &mut Simulation, folder: &Path) -> (Vec<f64>, Vec<f64>) {
    simulation.save(folder.join("state.dump")).unwrap();
    let text = std::fs::read_to_string(folder.join("state.dump")).unwrap();
    let numbers = |line: &str| line.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
    let center: Vec<f64> =
        text.lines().skip(5).take(3).map(|line| 0.5 * numbers(line)[..2].iter().sum::<f64>()).collect();
    let rows: Vec<_> = text.lines().skip(9).map(numbers).collect();
    let values = |row: &Vec<f64>| {
        [row[1], row[2] - center[0], row[3] - center[1], row[4] - center[2], row[5], row[6], row[7]]
    };
    (rows.iter().flat_map(values).collect(), rows.iter().map(|row| row[0]).collect())
}

prop_compose! {
    /// A data file of up to 20 particles of up to 3 types, anywhere, some of them bonded, in a cell that may tilt.
    fn systems()(
        origin in prop::array::uniform3(-50.0..50.0),
        size in prop::array::uniform3(5.0..40.0),
        masses in prop::collection::vec(0.1..100.0, 1..=3),
        is_flat: bool,
        tilt in prop::option::of(prop::array::uniform3(-2.5..2.5)),
        particles in prop::collection::vec(
            (1..1000u64, any::<Index>(), prop::array::uniform3(-3.0..4.0), prop::array::uniform3(-9.0..9.0), any::<bool>()),
            1..20,
        ),
    ) -> String {
        let (origin, size, masses): ([f64; 3], [f64; 3], Vec<f64>) = (origin, size, masses);
        let (mut id, mut atoms, mut velocities, mut bonds) = (0, String::new(), String::new(), Vec::new());
        for (gap, kind, place, velocity, is_bonded) in &particles {
            bonds.extend((*is_bonded && id > 0).then(|| format!("1 1 {id} {}\n", id + gap)));
            id += gap;
            let words = |[x, y, z]: [f64; 3]| format!("{x} {y} {}", if is_flat { 0.0 } else { z });
            let position = std::array::from_fn(|axis| origin[axis] + place[axis] * size[axis]);
            atoms += &format!("{id} 0 {} {}\n", kind.index(masses.len()) + 1, words(position));
            velocities += &format!("{id} {}\n", words(*velocity));
        }
        let tilt = tilt.map_or(String::new(), |[xy, xz, yz]: [f64; 3]| if is_flat { format!("{xy} 0 0 xy xz yz") } else { format!("{xy} {xz} {yz} xy xz yz") });
        let side = |axis: usize| if is_flat && axis == 2 { "-0.5 0.5".into() } else { format!("{} {}", origin[axis], origin[axis] + size[axis]) };
        format!(
            "title\n{} atoms\n{} atom types\n{} bonds\n1 bond types\n{} xlo xhi\n{} ylo yhi\n{} zlo zhi\n{tilt}\nMasses\n{}\
             Bond Coeffs\n1 3 1\nAtoms # bond\n{atoms}Velocities\n{velocities}Bonds\n{}",
            particles.len(), masses.len(), bonds.len(), side(0), side(1), side(2),
            (1..).zip(&masses).map(|(kind, mass)| format!("{kind} {mass}\n")).collect::<String>(),
            bonds.concat(),
        )
    }
}

#[derive(Clone, Debug)]
enum Mutation {
    Cut(Index),
    Byte(Index, u8),
    /// Overwrites an aligned number of a binary file.
    Number(Index, u32),
    Word(Index, &'static str),
    DropLine(Index),
    CopyLine(Index, Index),
}

fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    const WORDS: [&str; 20] = [
        "0",
        "-1",
        "2",
        "33",
        "65535",
        "100000000",
        "18446744073709551615",
        "1e308",
        "-1e308",
        "1e-320",
        "nan",
        "",
        "*",
        "é",
        "\"",
        "$(",
        "${é}",
        "#",
        "&",
        "=",
    ];
    let place = any::<Index>;
    let one = prop_oneof![
        1 => place().prop_map(Mutation::Cut),
        2 => (place(), any::<u8>()).prop_map(|(at, byte)| Mutation::Byte(at, byte)),
        2 => (place(), select(vec![0, 1, 7, 100_000_000, u32::MAX, f32::NAN.to_bits()])).prop_map(|(at, number)| Mutation::Number(at, number)),
        6 => (place(), select(&WORDS[..])).prop_map(|(at, word)| Mutation::Word(at, word)),
        1 => place().prop_map(Mutation::DropLine),
        1 => (place(), place()).prop_map(|(from, to)| Mutation::CopyLine(from, to)),
    ];
    prop::collection::vec(one, 1..4)
}

fn mutated(mut bytes: Vec<u8>, mutations: &[Mutation]) -> Vec<u8> {
    for mutation in mutations {
        // Most of a small GSD file is the unused part of its index.
        let used: Vec<usize> = (0..bytes.len())
            .filter(|&at| bytes[at.saturating_sub(8)..=at].iter().any(|&byte| byte != 0))
            .collect();
        if used.is_empty() {
            break;
        }
        let around = |index: &Index, ends: &[u8]| {
            let at = *index.get(&used);
            let first = bytes[..at].iter().rposition(|byte| ends.contains(byte)).map_or(0, |end| end + 1);
            first..bytes[at..].iter().position(|byte| ends.contains(byte)).map_or(bytes.len(), |end| at + end)
        };
        let (range, new) = match mutation {
            Mutation::Cut(at) => (*at.get(&used)..bytes.len(), Vec::new()),
            Mutation::Byte(at, byte) => (*at.get(&used)..at.get(&used) + 1, vec![*byte]),
            Mutation::Number(at, number) => {
                let first = at.get(&used) / 4 * 4;
                (first..bytes.len().min(first + 4), number.to_le_bytes().into())
            }
            Mutation::Word(at, word) => (around(at, b" \n:=\""), word.as_bytes().into()),
            Mutation::DropLine(at) => (around(at, b"\n"), Vec::new()),
            Mutation::CopyLine(from, to) => (around(to, b"\n"), bytes[around(from, b"\n")].into()),
        };
        bytes.splice(range, new);
    }
    bytes
}

/// The files here have a few thousand bytes, and writing takes a buffer of a million.
fn assert_modest() {
    let largest = ALLOCATOR.0.load(Relaxed);
    assert!(largest < 16 << 20, "{largest} bytes were asked for at once");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn what_is_saved_reads_back(text in systems()) {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("first.data"), text).unwrap();
        let mut first = open(&folder.path().join("first.data")).unwrap();
        let ((values, ids), sample) = (state(&mut first, folder.path()), first.sample().unwrap());
        for name in FILES {
            first.save(folder.path().join(name)).unwrap();
            let mut second = open(&folder.path().join(name)).unwrap();
            let (read_values, read_ids) = state(&mut second, folder.path());
            let tolerance = if name == "a.gsd" { 2e-5 } else { 1e-12 };
            prop_assert_eq!(read_values.len(), values.len());
            prop_assert!(values.iter().zip(read_values).all(|(a, b)| (a - b).abs() <= tolerance), "{}", name);
            prop_assert!(name == "a.gsd" || read_ids == ids, "{}", name);
            // A dump has no masses, XYZ no bonds, and single precision cannot hold particles that overlap.
            let kept = if name.contains("data") { 3 } else if name.contains("xyz") || name == "a.gsd" { 2 } else { 1 };
            for reading in &["density", "kinetic_energy", "potential_energy"][..kept] {
                let [a, b] = [&sample, &second.sample().unwrap()].map(|sample| sample.number(reading).unwrap());
                prop_assert!((a - b).abs() <= 100.0 * tolerance * a.abs(), "{}: {} was {}, and is {}", name, reading, a, b);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_mutated_file_is_read_or_refused_by_its_name(mutations in mutations()) {
        static ORIGINALS: std::sync::LazyLock<Vec<Vec<u8>>> = std::sync::LazyLock::new(|| {
            let folder = TempDir::new().unwrap();
            std::fs::write(folder.path().join("molecule.data"), MOLECULE).unwrap();
            let mut simulation = open(&folder.path().join("molecule.data")).unwrap();
            let saved = FILES[1..].iter().map(|name| {
                simulation.save(folder.path().join(name)).unwrap();
                std::fs::read(folder.path().join(name)).unwrap().repeat(if name.contains("data") || *name == "a.gsd" { 1 } else { 2 })
            });
            [MOLECULE.into()].into_iter().chain(saved).collect()
        });
        let folder = TempDir::new().unwrap();
        for (name, original) in FILES.iter().zip(&*ORIGINALS) {
            let path = folder.path().join(name);
            std::fs::write(&path, mutated(original.clone(), &mutations)).unwrap();
            if let Err(error) = open(&path) {
                prop_assert!(error.is_bad_input() && error.to_string().contains(name), "{}", error);
            }
            if let Ok(mut scene) = Scene::load(&path) && scene.set("particles.play", "true").is_ok() {
                drop(start(&scene).and_then(|mut played| played.advance(1)));
            }
            assert_modest();
        }
    }

    #[test]
    fn a_mutated_script_is_translated_or_refused_by_its_line(mutations in mutations()) {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("molecule.data"), MOLECULE).unwrap();
        for script in SCRIPTS {
            std::fs::write(folder.path().join("in.test"), mutated(script.into(), &mutations)).unwrap();
            if let Err(error) = Scene::load(folder.path().join("in.test")) {
                let line = error.to_string().split_once("in.test:").map(|(_, rest)| rest.starts_with(char::is_numeric));
                prop_assert!(error.is_bad_input() && line == Some(true), "{}", error);
            }
            assert_modest();
        }
    }
}

#[test]
fn the_scripts_that_are_mutated_run_as_they_are() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("molecule.data"), MOLECULE).unwrap();
    for script in SCRIPTS {
        std::fs::write(folder.path().join("in.test"), script).unwrap();
        open(&folder.path().join("in.test")).unwrap();
    }
}
