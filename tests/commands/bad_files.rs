//! Whatever is wrong, the status is 2 and the message names the file, the place and the cause.

use std::fs;

use crate::Folder;

const OUTPUTS: [&str; 5] = ["out.csv", "out.fade", "out.json", "out.svg", "out.keys"];

#[test]
fn bad_usage() {
    let folder = Folder::new();
    folder.refuses("record take.fade", "--output");
    folder.refuses("record setup.toml -o -", "there is no input");
    folder.refuses("record take.fade -o out.png", "out.png: the extension chooses the format");
    folder.refuses("record take.fade --embed -o out.csv", "--embed: only a recording");
    folder.refuses("record take.fade take.fade -o -", "only one such file");
    folder.write("keys.csv", "time,keys\n0,W\n1,\n");
    folder.refuses("record keys.csv -o -", "give it as --input");
    folder.refuses("record take.fade --set fade.duraton=1 -o -", "error: --set fade.duraton: unknown key");
    folder.refuses("record take.fade --set roles.walk=Wlak -o -", "error: --set roles.walk: there is no clip");
}

#[test]
fn a_file_that_is_missing_a_folder_or_of_another_kind() {
    let folder = Folder::new();
    for name in ["bad.glb", "bad.toml", "bad.fade", "bad.keys"] {
        let command = format!("record {name} -o -");
        folder.refuses(&command, &format!("{name}: cannot read it: no such file"));
        folder.write(name, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
        folder.refuses(&command, &format!("error: {name}: "));
        fs::remove_file(folder.path(name)).unwrap();
        fs::create_dir(folder.path(name)).unwrap();
        folder.refuses(&command, &format!("{name}: this is a folder"));
    }
}

#[test]
fn a_mistake_names_its_line() {
    let folder = Folder::new();
    for (name, old, new, message) in [
        ("setup.toml", "rate = 30", "rate = 0", "setup.toml: line 4, rate: 0 is out of range"),
        ("input.keys", "W Shift", "W Shfit", "input.keys: line 3: unknown word `Shfit`; did you mean `Shift`?"),
        ("input.keys", "W Shift", "\x1b[32mW", "line 3: unknown word `\u{fffd}[32mW`"),
        ("take.fade", "W Shift", "W Shift\"", "take.fade: line 3: this line is damaged"),
        ("take.fade", "\"version\":1", "\"version\":7", "version 7, from a newer fadescope"),
        ("take.fade", "rate = 30", "rate = 0", "take.fade: its setup, line 3, rate: 0 is out of range"),
    ] {
        let clean = folder.read(name);
        folder.write(name, clean.replacen(old, new, 1));
        folder.refuses(&format!("record {name} -o -").replace("input.keys", "setup.toml input.keys"), message);
        folder.write(name, clean);
    }
}

#[test]
fn a_take_over_the_limit() {
    let folder = Folder::new();
    folder.write("long.keys", "0 W\n1e9 end");
    folder.refuses("record --input long.keys -o -", "long.keys: line 2: the take lasts");
    folder.write("long.csv", "time,keys\n0,W\n1,W\n2,W\n1e8,W\n");
    folder.refuses("record --input long.csv -o -", "long.csv: the take lasts");
    folder.write("long.fade", folder.read("take.fade").replace("\"end\":2.8", "\"end\":100000"));
    folder.refuses("record long.fade --set rate=1000 -o -", "long.fade: the take lasts");
}

#[test]
fn an_output_that_cannot_be_written_leaves_what_was_there() {
    let folder = Folder::new();
    for name in OUTPUTS {
        folder.refuses(&format!("record take.fade -o absent/{name}"), "cannot write it: no such file or folder");
        folder.write(name, "old");
        let writable = fs::metadata(folder.path(name)).unwrap().permissions();
        let mut read_only = writable.clone();
        read_only.set_readonly(true);
        fs::set_permissions(folder.path(name), read_only).unwrap();
        folder.refuses(
            &format!("record take.fade -o {name}"),
            &format!("{name}: cannot write it: the file is read-only"),
        );
        assert_eq!(folder.read(name), "old");
        fs::set_permissions(folder.path(name), writable).unwrap();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk() {
    let folder = Folder::new();
    for name in OUTPUTS {
        std::os::unix::fs::symlink("/dev/full", folder.path(name)).unwrap();
        folder.refuses(&format!("record take.fade -o {name}"), &format!("{name}: cannot write it: No space left"));
    }
}
