//! NumPy's `.npy`: a header, and then the numbers with the last index changing fastest.

use super::site_array::Layout;

const MAGIC: &[u8] = b"\x93NUMPY";

/// Of version 1.0, for two or more axes. Its text is padded so that the numbers begin at a multiple of 64.
pub(crate) fn header(shape: &[u64], doubles: bool) -> Vec<u8> {
    let (order, bytes) = (if cfg!(target_endian = "big") { '>' } else { '<' }, if doubles { 8 } else { 4 });
    let shape = shape.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let text = format!("{{'descr': '{order}f{bytes}', 'fortran_order': False, 'shape': ({shape}), }}");
    let length = (10 + text.len() + 1).next_multiple_of(64) - 10;
    let text = format!("{text:0$}\n", length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes()[..], text.as_bytes()].concat()
}

/// As the file holds them.
pub(crate) fn numbers(values: impl Iterator<Item = f64>, doubles: bool) -> Vec<u8> {
    match doubles {
        false => values.flat_map(|value| (value as f32).to_ne_bytes()).collect(),
        true => values.flat_map(f64::to_ne_bytes).collect(),
    }
}

/// Of sites with the shape `(z, y, x, components)` or `(y, x, components)`.
pub(crate) fn layout(start: &[u8]) -> Result<Layout, String> {
    #[derive(serde::Deserialize)]
    struct Header {
        descr: String,
        fortran_order: bool,
        shape: Vec<u32>,
    }
    let read = || {
        let (&[major, _], rest) = start.strip_prefix(MAGIC)?.split_first_chunk()?;
        let (length, rest) = rest.split_at_checked(if major == 1 { 2 } else { 4 })?;
        let text = rest.get(..length.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))?;
        // Python's dictionary becomes TOML's table.
        let words = [(":", "="), ("(", "["), (")", "]"), ("True", "true"), ("False", "false")];
        let toml =
            words.iter().fold(str::from_utf8(text).ok()?.to_owned(), |text, (a, b)| text.replace(a, b));
        let header: Header = toml.trim().parse::<toml::Value>().ok()?.try_into().ok()?;
        Some((header, start.len() - rest.len() + text.len()))
    };
    let (Header { descr, fortran_order, shape }, offset) =
        read().ok_or("is no array of numbers from NumPy, as `np.save` writes one")?;
    let (size, width) = match shape[..] {
        [z, y, x, width @ (2 | 3 | 5)] => ([x, y, z], width),
        [y, x, width @ (2 | 3 | 5)] => ([x, y, 1], width),
        _ => {
            let wanted = "(z, y, x, 5) for Q, or (z, y, x, 3) for directors or spins";
            return Err(format!("has the shape {:?}, and needs {wanted}", &shape[..shape.len().min(9)]));
        }
    };
    let bytes = match descr.as_str() {
        "<f4" | ">f4" => 4,
        "<f8" | ">f8" => 8,
        _ => return Err("must hold float32 or float64; convert it with `.astype(float)`".into()),
    };
    let (components, is_big_endian) = (&[0, 1, 2, 3, 4][..width as usize], descr.starts_with('>'));
    Ok(Layout {
        size,
        stride: 1,
        components,
        offset: offset as u64,
        bytes,
        is_big_endian,
        is_transposed: fortran_order,
    })
}
