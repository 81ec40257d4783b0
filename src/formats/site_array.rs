//! The sites of a lattice as an array of numbers behind a header, in a `.npy` or a `.vti`.

use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use super::qmin_state::{Content, Site};
use super::qmin_text::{Open, Part};
use super::text::format_extension;
use crate::base::error::{Error, Result, unreadable};
use crate::base::turns;

const LONGEST_HEADER: u64 = 1 << 16;
const NUMBERS_AT_ONCE: usize = turns::portion(1 << 20, 1 << 15);

/// What a header says.
pub(crate) struct Layout {
    pub size: [u32; 3],
    /// It holds every so many sites along each axis.
    pub stride: u32,
    /// Of Q or of a vector, for each number of a site. One that is beyond those follows from the others.
    pub components: &'static [usize],
    /// The bytes before the first number, and those of each.
    pub offset: u64,
    pub bytes: usize,
    pub is_big_endian: bool,
    /// Whether z changes fastest and the component slowest, and not the other way round.
    pub is_transposed: bool,
}

pub(crate) struct SiteArray {
    pub layout: Layout,
    open: Open,
    path: PathBuf,
}

impl SiteArray {
    pub fn takes(path: &Path) -> bool {
        ["npy", "npz", "vti"].contains(&format_extension(path).as_str())
    }

    /// `layout` reads the header at the start of the file. Its error is a cause without its place.
    pub fn of(
        open: Open,
        path: &Path,
        content: Content,
        layout: impl Fn(&[u8]) -> std::result::Result<Layout, String>,
    ) -> Result<Self> {
        let mut start = Vec::new();
        open(path)?.take(LONGEST_HEADER).read_to_end(&mut start).map_err(|error| unreadable(path, error))?;
        let own = Self {
            layout: layout(&start).map_err(|cause| Error::in_file(path, cause))?,
            open,
            path: path.into(),
        };
        if own.layout.size.contains(&0) {
            return Err(Error::in_file(path, "holds no site"));
        } else if content == Content::Spins && !own.holds_vectors() {
            return Err(Error::in_file(path, "holds Q-tensors, which spins cannot use"));
        }
        Ok(own)
    }

    pub fn holds_vectors(&self) -> bool {
        self.layout.components.len() <= 3
    }

    /// The sites of `part`, with x changing fastest. One with a NaN is marked as an object's.
    pub async fn read(&self, part: Part) -> Result<Vec<Site>> {
        let Layout { size, components, offset, bytes, .. } = self.layout;
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::in_file(&self.path, "is cut short"),
            _ => unreadable(&self.path, error),
        };
        let mut source = (self.open)(&self.path)?;
        io::copy(&mut source.by_ref().take(offset), &mut io::sink()).map_err(failed)?;
        let (mut sites, mut piece) = (vec![Site::default(); part.sites()], Vec::new());
        let count = Part::whole(size).sites() * components.len();
        for first in (0..count).step_by(NUMBERS_AT_ONCE) {
            turns::give_way().await;
            piece.resize(NUMBERS_AT_ONCE.min(count - first) * bytes, 0);
            source.read_exact(&mut piece).map_err(failed)?;
            for (index, word) in (first..).zip(piece.chunks_exact_mut(bytes)) {
                let (place, component) = self.layout.place_of(index);
                let Some(site) = part.index(size, place).map(|index| &mut sites[index]) else { continue };
                let number = self.layout.number(word);
                // No eigenvalue of a Q is above 1, and rounding or an edit by hand may add a little.
                if number.is_infinite() || (number.abs() > 2.0 && !self.holds_vectors()) {
                    let cause = format!("site {place:?} has the value {number:e}, which is out of range");
                    return Err(Error::in_file(&self.path, cause));
                } else if number.is_nan() {
                    site.kind = 1;
                } else if let Some(value) = site.values.get_mut(component) {
                    *value = number;
                }
            }
        }
        Ok(sites)
    }
}

impl Layout {
    fn place_of(&self, index: usize) -> ([u32; 3], usize) {
        let ([nx, ny, nz], width) = (self.size.map(|side| side as usize), self.components.len());
        let (place, component) = match self.is_transposed {
            false => ([index / width % nx, index / width / nx % ny, index / width / nx / ny], index % width),
            true => ([index / nz / ny % nx, index / nz % ny, index % nz], index / nz / ny / nx),
        };
        (place.map(|at| at as u32), self.components[component])
    }

    fn number(&self, word: &mut [u8]) -> f64 {
        if self.is_big_endian {
            word.reverse();
        }
        match (<[u8; 4]>::try_from(&*word), <[u8; 8]>::try_from(&*word)) {
            (Ok(single), _) => f32::from_le_bytes(single).into(),
            (_, double) => f64::from_le_bytes(double.expect("a number has four bytes or eight")),
        }
    }
}
