//! Imports run the way that docs/architecture.md says.

use std::collections::BTreeSet;
use std::fs::read_to_string;

type Module = Vec<String>;

/// The paths that `tree` spells, as `a::{b, c::d}` does two, and what follows it.
fn paths<'a>(mut tree: &'a str, mut path: Module, found: &mut Vec<Module>) -> &'a str {
    loop {
        tree = tree.trim_start();
        if let Some(mut rest) = tree.strip_prefix('{') {
            while !rest.trim_start().starts_with('}') {
                rest = paths(rest, path.clone(), found);
                rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',');
            }
            return &rest.trim_start()[1..];
        }
        let (word, rest) = tree.split_at(tree.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
        match word {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            _ => path.push(word.into()),
        }
        let Some(rest) = rest.strip_prefix("::") else {
            found.push(path);
            return rest;
        };
        tree = rest;
    }
}

/// Which module uses which of its siblings, by their parent. Tests do not count.
fn imports() -> BTreeSet<(Module, String, String)> {
    let files: Vec<_> = glob::glob("src/**/*.rs").unwrap().flatten().collect();
    let module = |path: &std::path::Path| -> Module {
        let parts = path.iter().skip(1).map(|part| part.to_str().unwrap().trim_end_matches(".rs").to_owned());
        parts.filter(|part| part != "mod").collect()
    };
    let modules: BTreeSet<_> = files.iter().map(|path| module(path)).collect();
    let mut imports = BTreeSet::new();
    for file in files.iter().filter(|file| !file.to_str().unwrap().contains("test")) {
        let (own, text, mut found) = (module(file), read_to_string(file).unwrap(), Vec::new());
        let lines =
            text.split("\nmod tests {").next().unwrap().lines().filter(|line| !line.trim().starts_with("//"));
        let code = lines.collect::<Vec<_>>().join("\n");
        let mut rest = &code[..];
        while let Some(at) = ["crate::", "super::"].iter().filter_map(|start| rest.find(start)).min() {
            rest = paths(&rest[at..], own.clone(), &mut found);
        }
        for path in found.iter().filter(|_| !["lib", "main"].contains(&&*own[0])) {
            let Some(depth) = own.iter().zip(path).position(|(own, other)| own != other) else { continue };
            if depth == 0 || modules.contains(&path[..=depth]) {
                imports.insert((own[..depth].to_vec(), own[depth].clone(), path[depth].clone()));
            }
        }
    }
    imports
}

#[test]
fn a_module_imports_only_from_lower_layers() {
    let page = read_to_string("docs/architecture.md").unwrap();
    let layers = page.split("```text").nth(1).unwrap().split("```").next().unwrap();
    let layer = |module: &str| {
        layers.split('<').position(|names| names.split_whitespace().any(|name| name == module))
    };
    let mut top: Vec<_> = imports().into_iter().filter(|(parent, ..)| parent.is_empty()).collect();
    assert!(top.len() > 80, "{top:?}");
    top.retain(|(_, own, other)| layer(own).zip(layer(other)).is_none_or(|(own, other)| other >= own));
    assert!(top.is_empty(), "{top:?}");
}

#[test]
fn the_modules_of_a_folder_form_no_circle() {
    let mut left = imports();
    assert!(left.len() > 400, "{left:?}");
    // What is in a circle both uses and is used.
    for _ in 0..left.len() {
        let [users, used]: [BTreeSet<_>; 2] = [false, true].map(|is_used| {
            left.iter()
                .map(|(parent, own, other)| (parent.clone(), if is_used { other } else { own }.clone()))
                .collect()
        });
        left.retain(|(parent, own, other)| {
            used.contains(&(parent.clone(), own.clone())) && users.contains(&(parent.clone(), other.clone()))
        });
    }
    assert!(left.is_empty(), "{left:?}");
}
