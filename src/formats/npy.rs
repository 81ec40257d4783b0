//! NumPy's `.npy`: a header, and then the numbers with the last index changing fastest.

/// Of version 1.0, for two or more axes. Its text is padded so that the numbers begin at a multiple of 64.
pub(crate) fn header(shape: &[u64], doubles: bool) -> Vec<u8> {
    let (order, bytes) = (if cfg!(target_endian = "big") { '>' } else { '<' }, if doubles { 8 } else { 4 });
    let shape = shape.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let text = format!("{{'descr': '{order}f{bytes}', 'fortran_order': False, 'shape': ({shape}), }}");
    let length = (10 + text.len() + 1).next_multiple_of(64) - 10;
    let text = format!("{text:0$}\n", length - 1);
    [b"\x93NUMPY\x01\x00", &(length as u16).to_le_bytes()[..], text.as_bytes()].concat()
}

/// As the file holds them.
pub(crate) fn numbers(values: impl Iterator<Item = f64>, doubles: bool) -> Vec<u8> {
    match doubles {
        false => values.flat_map(|value| (value as f32).to_ne_bytes()).collect(),
        true => values.flat_map(f64::to_ne_bytes).collect(),
    }
}
