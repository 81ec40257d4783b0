//! Only `src/base/platform` asks the operating system for files, time, threads, memory and signals,
//! and `src/formats` does not even ask that.

/// Ways round the platform, as code without white space spells them.
const BYPASSES: &str =
    "std::fs fs:: File::open File::create File::options File::from path::absolute tempfile dirs:: glob::
    std::thread time::Instant time::SystemTime os::unix os::windows libc:: ctrlc sysinfo current_exe
    .exists() .try_exists() .is_file() .is_dir() .is_symlink() .canonicalize() .metadata()
    .symlink_metadata() .read_dir() .read_link() .try_lock_shared()";

/// The program, and the search for NVIDIA's libraries, which no browser has.
const EXEMPT: [&str; 4] =
    ["src/base/platform", "src/main.rs", "src/device/cuda/nvrtc", "src/device/cuda/driver.rs"];

/// In the code of a file, outside its comments and the tests at its end.
fn bypasses(text: &str) -> Vec<String> {
    let lines = text.split("\nmod tests {").next().unwrap().lines();
    let code: String = lines.map(|line| line.split("//").next().unwrap().trim()).collect();
    let mut found: Vec<String> =
        BYPASSES.split_whitespace().filter(|way| code.contains(way)).map(String::from).collect();
    for (group, names) in [("std::time::{", ["Instant", "SystemTime"]), ("std::{", ["fs", "thread"])] {
        let members = code.split(group).skip(1).flat_map(|rest| rest.split('}').next().unwrap().split(','));
        found.extend(
            members.filter(|member| names.contains(&member.trim())).map(|member| group.to_owned() + member),
        );
    }
    found
}

fn sources() -> impl Iterator<Item = (String, String)> {
    let paths = glob::glob("src/**/*.rs").unwrap().flatten().map(|path| path.to_str().unwrap().to_owned());
    paths.filter(|path| !path.contains("test")).map(|path| (std::fs::read_to_string(&path).unwrap(), path))
}

#[test]
fn a_way_round_the_platform_is_found() {
    for code in [
        "use std::time::{Duration, Instant};",
        "use std::{env, fs};",
        "path\n    .is_file()",
        "File::open(path)",
    ] {
        assert_eq!(bypasses(code).len(), 1, "{code}");
    }
    assert!(bypasses("use std::time::Duration; // std::fs\nmod tests {\nuse std::fs;").is_empty());
}

#[test]
fn nothing_goes_round_the_platform() {
    let checked: Vec<_> =
        sources().filter(|(_, path)| !EXEMPT.iter().any(|start| path.starts_with(start))).collect();
    let found = checked
        .iter()
        .flat_map(|(text, path)| bypasses(text).into_iter().map(move |way| format!("{path}: {way}")));
    let found: Vec<String> = found.collect();
    assert!(checked.len() > 200 && found.is_empty(), "{found:#?}");
}

#[test]
fn formats_touch_no_disk() {
    let formats: Vec<_> = sources().filter(|(_, path)| path.starts_with("src/formats")).collect();
    let opens = |text: &str| {
        ["platform", "storage::", "TextFile::read", "Opening::read", "::open("]
            .iter()
            .any(|way| text.contains(way))
    };
    let found: Vec<_> = formats.iter().filter(|(text, _)| opens(text)).map(|(_, path)| path).collect();
    assert!(formats.len() > 20 && found.is_empty(), "{found:#?}");
}
