//! VTK ImageData (`.vti`): arrays of numbers on the points of a lattice, for ParaView.

use std::io::{self, Write};
use std::ops::Range;

use super::qmin_state::Content;
use super::site_array::Layout;
use crate::base::error::Result;
use crate::base::turns;

const ROOT: &str =
    "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">";
/// The numbers follow this.
const APPENDED: &str = "<AppendedData encoding=\"raw\">\n_";
const POINTS_AT_ONCE: usize = turns::portion(1 << 20, 1 << 15);

#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub name: &'static str,
    /// Numbers per point, of four bytes each.
    pub width: usize,
    /// `i32` in place of `f32`.
    pub whole: bool,
}

/// Points `spacing` apart. The first array of 1, of 3 and of 6 numbers is what ParaView's filters
/// take by default.
pub(crate) struct Image<'a> {
    pub size: [u32; 3],
    pub spacing: u32,
    pub arrays: &'a [Array],
}

impl Image<'_> {
    fn points(&self) -> usize {
        self.size.iter().map(|&side| side as usize).product()
    }

    fn bytes(&self, array: &Array) -> u64 {
        (self.points() * array.width * size_of::<f32>()) as u64
    }

    /// What stands before the numbers.
    fn head(&self) -> String {
        let (extent, spacing) = (self.size.map(|side| format!("0 {}", side - 1)).join(" "), self.spacing);
        let mut head = format!(
            "<?xml version=\"1.0\"?>\n\
             {ROOT}\n\
             <ImageData WholeExtent=\"{extent}\" Origin=\"0 0 0\" Spacing=\"{spacing} {spacing} {spacing}\">\n\
             <Piece Extent=\"{extent}\">\n<PointData"
        );
        for (role, width) in [("Scalars", 1), ("Vectors", 3), ("Tensors", 6)] {
            let first = self.arrays.iter().find(|array| array.width == width);
            head.extend(first.map(|array| format!(" {role}=\"{}\"", array.name)));
        }
        head += ">\n";
        let mut offset = 0;
        for array @ Array { name, width, whole } in self.arrays {
            let number = if *whole { "Int32" } else { "Float32" };
            head += &format!(
                "<DataArray type=\"{number}\" Name=\"{name}\" NumberOfComponents=\"{width}\" \
                 format=\"appended\" offset=\"{offset}\"/>\n"
            );
            offset += size_of::<u64>() as u64 + self.bytes(array);
        }
        head + "</PointData>\n</Piece>\n</ImageData>\n" + APPENDED
    }

    /// `values` gives those of one array for some points, which are counted with x changing fastest.
    pub async fn write(
        &self,
        out: &mut dyn Write,
        mut values: impl AsyncFnMut(usize, Range<usize>) -> Result<Vec<f32>>,
    ) -> io::Result<()> {
        out.write_all(self.head().as_bytes())?;
        for (number, array) in self.arrays.iter().enumerate() {
            out.write_all(&self.bytes(array).to_le_bytes())?;
            let word = |value: f32| if array.whole { value as u32 } else { value.to_bits() };
            for first in (0..self.points()).step_by(POINTS_AT_ONCE) {
                turns::give_way().await;
                let values = values(number, first..self.points().min(first + POINTS_AT_ONCE)).await;
                let words: Vec<u32> = values.map_err(io::Error::other)?.into_iter().map(word).collect();
                out.write_all(bytemuck::cast_slice(&words))?;
            }
        }
        out.write_all(b"\n</AppendedData>\n</VTKFile>\n")
    }
}

/// Of Q, or for spins of the director, in a file as [`Image`] writes it.
pub(crate) fn layout(start: &[u8], content: Content) -> std::result::Result<Layout, String> {
    // VTK lists a symmetric tensor as xx, yy, zz, xy, yz, xz.
    let (name, components): (_, &[_]) =
        if content == Content::Tensors { ("Q", &[0, 3, 5, 1, 4, 2]) } else { ("director", &[0, 1, 2]) };
    let read = || {
        let text = start.utf8_chunks().next()?.valid();
        let (head, _) = text.split_once(APPENDED).filter(|(head, _)| head.contains(ROOT))?;
        let numbers = |before: &str| -> Option<Vec<u64>> {
            head.split_once(before)?.1.split('"').next()?.split(' ').map(|word| word.parse().ok()).collect()
        };
        let [0, x, 0, y, 0, z] = numbers("WholeExtent=\"")?[..] else { return None };
        let [x, y, z] = [x, y, z].map(|last| u32::try_from(last).ok()?.checked_add(1));
        let width = components.len();
        let array = format!(
            "\"Float32\" Name=\"{name}\" NumberOfComponents=\"{width}\" format=\"appended\" offset=\""
        );
        let before = (head.len() + APPENDED.len() + size_of::<u64>()) as u64;
        Some(Layout {
            size: [x?, y?, z?],
            stride: numbers("Spacing=\"")?[0].try_into().ok()?,
            components,
            offset: numbers(&array)?[0].checked_add(before)?,
            bytes: size_of::<f32>(),
            is_big_endian: false,
            is_transposed: false,
        })
    };
    read().ok_or_else(|| "is no .vti as Mesoscope saves it; other programs can hand over a .npy".into())
}
