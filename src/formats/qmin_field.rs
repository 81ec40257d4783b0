//! open-Qmin's varying field: lines of `x y z Hx Hy Hz`.

use super::qmin_state::{coordinates, site_lines};
use super::text::TextFile;
use crate::error::Result;

/// The field on every site of a lattice of `size`, x changing fastest. Unlisted sites have none.
pub(crate) fn read(file: &TextFile, size: [u32; 3]) -> Result<Vec<[f64; 3]>> {
    const LAYOUT: &str = "x y z Hx Hy Hz";
    if site_lines(file).next().is_none() {
        return Err(file.error_at_end(format!("expected lines of `{LAYOUT}`, but found none")));
    }
    let [nx, ny, nz] = size.map(|side| side as usize);
    let mut field = vec![[0.0; 3]; nx * ny * nz];
    let mut given = vec![false; field.len()];
    for line in site_lines(file) {
        let words: [&str; 6] = line.columns(LAYOUT)?;
        let [x, y, z]: [usize; 3] = coordinates(&line, &words)?;
        if x >= nx || y >= ny || z >= nz {
            return Err(line.error(format!("site {:?} lies outside the lattice of {size:?}", [x, y, z])));
        }
        let index = x + nx * (y + ny * z);
        if std::mem::replace(&mut given[index], true) {
            return Err(line.error(format!("site {:?} was already given", [x, y, z])));
        }
        for (value, word) in field[index].iter_mut().zip(&words[3..]) {
            *value = line.real(word, "each component of the field")?;
        }
    }
    Ok(field)
}
