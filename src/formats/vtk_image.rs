//! VTK ImageData (`.vti`): arrays of numbers on the points of a lattice, for ParaView.

use std::io;
use std::ops::Range;
use std::path::Path;

use super::output::write_file;
use crate::error::Result;

const POINTS_AT_ONCE: usize = 1 << 20;

/// `arrays` are names and numbers per point. `values` gives those of one array for some points,
/// which are counted with x changing fastest.
pub(crate) fn write(
    path: &Path,
    size: [u32; 3],
    arrays: &[(&str, usize)],
    mut values: impl FnMut(usize, Range<usize>) -> Result<Vec<f32>>,
) -> Result<()> {
    let points: usize = size.iter().map(|&side| side as usize).product();
    let bytes = |width: usize| (points * width * size_of::<f32>()) as u64;
    let extent = size.map(|side| format!("0 {}", side - 1)).join(" ");
    let order = if cfg!(target_endian = "little") { "LittleEndian" } else { "BigEndian" };
    write_file(path, |out| {
        writeln!(out, r#"<?xml version="1.0"?>"#)?;
        writeln!(
            out,
            r#"<VTKFile type="ImageData" version="1.0" byte_order="{order}" header_type="UInt64">"#
        )?;
        writeln!(out, r#"<ImageData WholeExtent="{extent}" Origin="0 0 0" Spacing="1 1 1">"#)?;
        writeln!(out, "<Piece Extent=\"{extent}\">\n<PointData>")?;
        let mut offset = 0;
        for &(name, width) in arrays {
            let layout = format!(r#"NumberOfComponents="{width}" format="appended" offset="{offset}""#);
            writeln!(out, r#"<DataArray type="Float32" Name="{name}" {layout}/>"#)?;
            offset += size_of::<u64>() as u64 + bytes(width);
        }
        write!(out, "</PointData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_")?;
        for (array, &(_, width)) in arrays.iter().enumerate() {
            out.write_all(&bytes(width).to_ne_bytes())?;
            for first in (0..points).step_by(POINTS_AT_ONCE) {
                let values =
                    values(array, first..points.min(first + POINTS_AT_ONCE)).map_err(io::Error::other)?;
                out.write_all(bytemuck::cast_slice(&values))?;
            }
        }
        writeln!(out, "\n</AppendedData>\n</VTKFile>")
    })
}
