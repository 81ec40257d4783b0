//! The file layer of GSD, versions 1 and 2: a header, a list of names, an index, and chunks of
//! numbers. It follows the specification at <https://gsd.readthedocs.io/en/stable/file-layer.html>.

use std::io::{self, SeekFrom};

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};

use crate::base::error::{Error, Result};
use crate::formats::stream::{Input, Sink};
use crate::formats::text::shortened;

pub(super) const MAGIC: u64 = 0x65DF_65DF_65DF_65DF;
/// The list of names is measured in blocks of this many bytes.
const NAME_BLOCK: u64 = 64;
const ENTRY: u64 = size_of::<Entry>() as u64;
const FIRST_CAPACITY: u64 = 128;

/// Like the library that defines them, we take these in the machine's byte order.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: u64,
    index_at: u64,
    index_capacity: u64,
    names_at: u64,
    name_blocks: u64,
    /// The major number above the minor one, in 16 bits each.
    schema_version: u32,
    version: u32,
    application: [u8; 64],
    schema: [u8; 64],
    reserved: [u8; 80],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    frame: u64,
    pub rows: u64,
    /// 0 ends the index.
    at: u64,
    pub columns: u32,
    name: u16,
    kind: u8,
    flags: u8,
}

const _: () = assert!(size_of::<Header>() == 256 && size_of::<Entry>() == 32);

/// The kinds of number that we write.
pub(super) mod kind {
    pub const U8: u8 = 1;
    pub const U32: u8 = 3;
    pub const U64: u8 = 4;
    pub const I8: u8 = 5;
    pub const I32: u8 = 7;
    pub const F32: u8 = 9;
    pub const F64: u8 = 10;
}

fn width(kind: u8) -> Option<u64> {
    [1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1].get(usize::from(kind).checked_sub(1)?).copied()
}

impl Entry {
    fn end(&self) -> Option<u64> {
        self.rows.checked_mul(u64::from(self.columns) * width(self.kind)?)?.checked_add(self.at)
    }

    /// For an entry of an [`Index`], whose bytes are known to lie in the file.
    pub fn bytes(&self, file: &Input) -> Result<Vec<u8>> {
        file.bytes(self.at, self.end().unwrap_or(self.at) - self.at)
    }

    pub fn numbers(&self, file: &Input) -> Result<Vec<f64>> {
        fn all<T: Pod + num_traits::AsPrimitive<f64>>(bytes: &[u8]) -> Vec<f64> {
            bytes.chunks_exact(size_of::<T>()).map(|one| pod_read_unaligned::<T>(one).as_()).collect()
        }
        let readers = [
            all::<u8>, all::<u16>, all::<u32>, all::<u64>, all::<i8>, all::<i16>, all::<i32>, all::<i64>,
            all::<f32>, all::<f64>, all::<u8>,
        ];
        Ok(readers[usize::from(self.kind) - 1](&self.bytes(file)?))
    }
}

/// What a file holds, and where.
#[derive(Clone)]
pub(crate) struct Index {
    header: Header,
    names: Vec<String>,
    /// By frame, of whole frames only.
    entries: Vec<Entry>,
    frames: usize,
}

impl Index {
    /// With the index comes the error that has cost its last frames.
    pub fn read(file: &Input) -> Result<(Self, Option<Error>)> {
        let length = file.length;
        let fault = |cause: String| Error::in_file(&file.name, cause);
        let block = |what: &str, at: u64, count: u64, each: u64| {
            if count.checked_mul(each).and_then(|bytes| bytes.checked_add(at)).is_none_or(|end| end > length)
            {
                return Err(fault(format!("the file ends at byte {length}, before its {what} does")));
            }
            file.bytes(at, count * each)
        };
        let header: Header = pod_read_unaligned(&block("header", 0, 1, size_of::<Header>() as u64)?);
        let (schema, major, version) =
            (text(&header.schema), header.schema_version >> 16, header.version >> 16);
        if header.magic != MAGIC {
            return Err(fault("this is no GSD file: it lacks the format's first 8 bytes".into()));
        } else if version > 2 {
            return Err(fault(format!("this is GSD of version {version}, and only 1 and 2 can be read")));
        } else if schema != "hoomd" || major > 2 {
            return Err(fault(format!("its schema is `{}` {major}, not `hoomd` 1 or 2", shortened(&schema))));
        }
        let list = block("list of names", header.names_at, header.name_blocks, NAME_BLOCK)?;
        let names: Vec<String> = match version {
            2 => list.split(|&byte| byte == 0).map(text).take_while(|name| !name.is_empty()).collect(),
            _ => list.chunks(NAME_BLOCK as usize).map(text).take_while(|name| !name.is_empty()).collect(),
        };
        let index = block("index", header.index_at, header.index_capacity, ENTRY)?;
        let all = index.chunks_exact(ENTRY as usize).map(pod_read_unaligned::<Entry>);
        let (mut entries, mut damage) = (Vec::<Entry>::new(), None);
        for (number, entry) in (1..).zip(all).take_while(|(_, entry)| entry.at != 0) {
            let in_order = entries.last().is_none_or(|last| last.frame <= entry.frame);
            let name = names.get(usize::from(entry.name));
            let (Some(name), Some(end), true) =
                (name, entry.end(), in_order && entry.frame < header.index_capacity)
            else {
                return Err(fault(format!("entry {number} of its index is damaged")));
            };
            if end > length {
                let (frame, name) = (entry.frame + 1, shortened(name));
                let message = format!("frame {frame}: the file ends at byte {length}, before `{name}` does");
                damage = Some(fault(message));
                entries.retain(|earlier| earlier.frame < entry.frame);
                break;
            }
            entries.push(entry);
        }
        let frames = entries.last().map_or(0, |last| last.frame as usize + 1);
        Ok((Self { header, names, entries, frames }, damage))
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    pub(super) fn find(&self, frame: usize, name: &str) -> Option<&Entry> {
        let first = self.entries.partition_point(|entry| entry.frame < frame as u64);
        let mut own = self.entries[first..].iter().take_while(|entry| entry.frame == frame as u64);
        own.find(|entry| self.names[usize::from(entry.name)] == name)
    }
}

/// Up to the first 0.
pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

/// A table of numbers on its way into a file.
pub(super) struct Chunk {
    pub name: String,
    pub kind: u8,
    pub columns: u32,
    pub bytes: Vec<u8>,
}

/// Writing. The index names a frame only once its chunks are there.
impl Index {
    /// Writes a file of no frames, in the schema `hoomd` 1.4, which every version of its tools reads.
    pub(super) fn begin(file: &mut dyn Sink, names: Vec<String>) -> io::Result<Self> {
        let mut list = format!("{}\0\0", names.join("\0")).into_bytes();
        list.resize(list.len().next_multiple_of(NAME_BLOCK as usize), 0);
        let padded = |text: &str| std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0));
        let header = Header {
            magic: MAGIC,
            index_at: (size_of::<Header>() + list.len()) as u64,
            index_capacity: FIRST_CAPACITY,
            names_at: size_of::<Header>() as u64,
            name_blocks: list.len() as u64 / NAME_BLOCK,
            schema_version: 1 << 16 | 4,
            version: 2 << 16,
            application: padded(concat!("Mesoscope ", env!("CARGO_PKG_VERSION"))),
            schema: padded("hoomd"),
            reserved: [0; 80],
        };
        file.write_all(&[bytes_of(&header), &list, &[0; (FIRST_CAPACITY * ENTRY) as usize]].concat())?;
        Ok(Self { header, names, entries: Vec::new(), frames: 0 })
    }

    /// Whether this program began the file, so that frames can be added.
    pub fn is_ours(&self) -> bool {
        self.header.application.starts_with(b"Mesoscope ") && self.header.version >> 16 == 2
    }

    /// Keeps the first `frames`. The file is then to be cut to its [`Self::length`].
    pub fn truncate(&mut self, file: &mut dyn Sink, frames: usize) -> io::Result<()> {
        self.entries.retain(|entry| entry.frame < frames as u64);
        self.frames = frames;
        let kept = self.entries.len() as u64;
        file.seek(SeekFrom::Start(self.header.index_at + kept * ENTRY))?;
        file.write_all(&vec![0; ((self.header.index_capacity - kept) * ENTRY) as usize])
    }

    pub fn length(&self) -> u64 {
        let index_end = self.header.index_at + self.header.index_capacity * ENTRY;
        self.entries.iter().filter_map(Entry::end).fold(index_end, u64::max)
    }

    /// `chunks` are in the order of the file's names. One whose name it lacks is left out.
    pub(super) fn append(&mut self, file: &mut dyn Sink, chunks: &[Chunk]) -> io::Result<()> {
        let (mut at, mut added) = (file.seek(SeekFrom::End(0))?, Vec::new());
        for &Chunk { ref name, kind, columns, ref bytes } in chunks {
            let Some(name) = self.names.iter().position(|own| own == name).map(|at| at as u16) else {
                continue;
            };
            file.write_all(bytes)?;
            let rows = bytes.len() as u64 / (u64::from(columns) * width(kind).expect("one of ours"));
            added.push(Entry { frame: self.frames as u64, rows, at, columns, name, kind, flags: 0 });
            at += bytes.len() as u64;
        }
        let needed = (self.entries.len() + added.len()) as u64;
        if needed < self.header.index_capacity {
            file.seek(SeekFrom::Start(self.header.index_at + self.entries.len() as u64 * ENTRY))?;
            file.write_all(cast_slice(&added))?;
        } else {
            let header = Header { index_at: at, index_capacity: 2 * needed, ..self.header };
            let mut index = [&self.entries[..], &added].concat();
            index.resize(header.index_capacity as usize, Entry::zeroed());
            file.write_all(cast_slice(&index))?;
            file.rewind()?;
            file.write_all(bytes_of(&header))?;
            self.header = header;
        }
        self.entries.extend(added);
        self.frames += 1;
        Ok(())
    }
}
