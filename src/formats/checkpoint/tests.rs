use std::path::Path;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::base::error::Result;
use crate::storage::checkpoint::Draft;

fn draft(path: &Path) -> Draft<'_> {
    Draft { stride: 1, path, run: json!({ "step": 7 }), files: Vec::new(), memory: None }
}

fn write(path: &Path, values: &[[u32; 2]], run: u32) {
    let sections = vec![
        Section { run, ..Section::new("pairs", Number::U32, 2, values.len()) },
        Section::new("nothing", Number::F64, 3, 0),
    ];
    let mut writer = draft(path).create(json!([0.1]), sections).unwrap();
    writer.write("pairs", 0, bytemuck::cast_slice(values)).unwrap();
    writer.finish().unwrap();
}

fn read(path: &Path) -> Result<Vec<[u32; 2]>> {
    let reader = Reader::open(path)?;
    assert_eq!(reader.run::<Value>()?, json!({ "step": 7 }));
    assert_eq!(reader.model::<[f64; 1]>()?, [0.1]);
    assert!(reader.read_all::<f64>("nothing", Number::F64, 3)?.is_empty());
    reader.read_all("pairs", Number::U32, 2)
}

proptest! {
    #![proptest_config(crate::testing::seeded(32))]

    #[test]
    fn several_writers_make_the_file_that_one_does(
        values in prop::collection::vec(any::<[u32; 2]>(), 0..60),
        run in 1u32..5,
        owners in prop::collection::vec(0usize..3, 60),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let (alone, together) = (folder.path().join("a.ckpt"), folder.path().join("b.ckpt"));
        write(&alone, &values, run);
        prop_assert_eq!(&read(&alone).unwrap(), &values);

        let sections = Reader::open(&alone).map(|file| ["pairs", "nothing"].map(|name| file.section(name).cloned()));
        let sections = sections.unwrap().into_iter().flatten().collect();
        let first = draft(&together).create(json!([0.1]), sections).unwrap();
        let join = || Writer::join(&together, &first.invitation().unwrap()).unwrap();
        let mut writers = [join(), join(), first];
        for (index, piece) in values.chunks(run as usize).enumerate().rev() {
            writers[owners[index]].write("pairs", index as u64 * u64::from(run), bytemuck::cast_slice(piece)).unwrap();
        }
        let [second, third, mut first] = writers;
        [second, third].into_iter().for_each(|other| first.add(&other.leave().unwrap()));
        first.finish().unwrap();
        prop_assert_eq!(std::fs::read(alone).unwrap(), std::fs::read(together).unwrap());
    }
}

#[test]
fn every_changed_bit_every_cut_and_swapped_records_are_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ckpt");
    write(&path, &[[1, 2], [3, 4], [5, 6]], 1);
    let whole = std::fs::read(&path).unwrap();
    let refusal = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        read(&path).unwrap_err().to_string()
    };
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 1 << (at % 8);
        assert!(refusal(&changed).contains("a.ckpt: "), "byte {at}");
        assert!(refusal(&whole[..at]).contains("cut short"), "{at} bytes");
    }
    let mut swapped = whole.clone();
    swapped[whole.len() - 32..whole.len() - 16].rotate_left(8);
    assert!(refusal(&swapped).contains("`pairs` has the wrong checksum"));
    assert!(refusal(&[&whole[..], b"\n"].concat()).contains("1 byte(s) follow its end"));
    assert!(refusal(&[&whole[..8], &[3], &whole[9..]].concat()).contains("version 2, not 3"));
}

#[test]
fn an_unfinished_checkpoint_leaves_the_old_one_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ckpt");
    write(&path, &[[1, 2]], 1);
    let section = Section { run: 1, ..Section::new("pairs", Number::U32, 2, 2) };
    let mut writer = draft(&path).create(json!([0.1]), vec![section]).unwrap();
    writer.write("pairs", 1, &[0; 8]).unwrap();
    assert!(writer.finish().unwrap_err().to_string().contains("`pairs` got 1 of 2 records"));
    assert_eq!(read(&path).unwrap(), [[1, 2]]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
