//! Lattices that start from a `.npy` or a `.vti`.

use crate::{Desk, number};

fn npy(descr: &str, fortran: &str, shape: &str, numbers: impl Iterator<Item = f64>) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}  \n");
    let bytes = |number: f64| match descr {
        ">f8" => number.to_be_bytes().to_vec(),
        "<f4" => (number as f32).to_le_bytes().to_vec(),
        _ => number.to_le_bytes().to_vec(),
    };
    let head = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat();
    head.into_iter().chain(numbers.flat_map(bytes)).collect()
}

#[test]
fn directors_from_numpy_are_the_same_in_any_layout() {
    let part = |x: u32, y: u32, z: u32, axis: u32| f64::from([1 + x, 2 * y, z * x][axis as usize]);
    let rows = || (0..72).map(|at| part(at / 3 % 4, at / 12 % 3, at / 36, at % 3));
    let columns = (0..72).map(|at| part(at / 6 % 4, at / 2 % 3, at % 2, at / 24));
    let desk = Desk::new()
        .with("a.toml", "nematic = { size = [4, 3, 2], start.formula = ['1 + x', '2 * y', 'z * x'] }")
        .with("plain.npy", npy("<f8", "False", "(2, 3, 4, 3)", rows()))
        .with("single.npy", npy("<f4", "False", "(2, 3, 4, 3)", rows()))
        .with("turned.NPY", npy(">f8", "True", "(2, 3, 4, 3)", columns));
    desk.summary("a.toml --steps 0 --save a.txt");
    for file in ["plain.npy", "single.npy", "turned.NPY"] {
        desk.summary(&format!("{file} --steps 0 --save {file}.txt"));
        assert_eq!(desk.read(&format!("{file}.txt")), desk.read("a.txt"), "{file}");
    }
}

#[test]
fn a_saved_array_opens_by_itself_and_says_what_it_lacks() {
    let desk = Desk::new().with("a.toml", "nematic.size = [8, 6, 4]\nobject = [{ shape = 'wall' }]");
    desk.summary("a.toml --steps 0 --save a.vti --save a.npy");
    for file in ["a.vti", "a.npy"] {
        assert_eq!(number(&desk.summary(&format!("{file} --steps 0")), "liquid_sites"), 192.0);
        assert!(desk.run(&format!("{file} --steps 0")).errors.contains("marks sites of objects"), "{file}");
    }
}

#[test]
fn a_damaged_array_is_refused_with_the_cause() {
    let zeros = |count| std::iter::repeat_n(0.0, count);
    for (bytes, message) in [
        (npy("<f8", "False", "(2, 2, 2, 5)", zeros(39)), "a.npy: is cut short"),
        (npy("<f8", "False", "(2, 2, 2, 3, 3)", zeros(72)), "has the shape [2, 2, 2, 3, 3], and needs"),
        (npy("<i8", "False", "(2, 2, 5)", zeros(20)), "must hold float32 or float64"),
        (npy("<f8", "False", "(0, 2, 5)", zeros(0)), "holds no site"),
        (npy("<f8", "False", "(4000000000, 2, 5)", zeros(0)), "has a side of more than"),
        (npy("<f8", "False", "(1, 2, 5)", zeros(9).chain([1e9])), "site [1, 0, 0] has the value 1e9"),
        (b"1 2 3".to_vec(), "a.npy: is no array of numbers from NumPy"),
    ] {
        Desk::new().with("a.npy", bytes).run("a.npy").assert_fails(2, message);
    }
    Desk::new().with("a.vti", "<VTKFile/>").run("a.vti").assert_fails(2, "is no .vti as Mesoscope saves it");
}
