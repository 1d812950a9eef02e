//! Without `--force`, only what can be made again is replaced.

use crate::Folder;

impl Folder {
    #[track_caller]
    fn keeps(&self, name: &str, arguments: &str) {
        let before = std::fs::read(self.path(name)).unwrap();
        self.refuses(arguments, "--force");
        assert_eq!(std::fs::read(self.path(name)).unwrap(), before);
    }
}

#[test]
fn a_games_run_is_kept_in_any_format() {
    let folder = Folder::new();
    folder.write_lines("first.capture", &folder.game("0.2 T; 1 end"));
    folder.write_lines("second.capture", &folder.game("0.4 T; 1 end"));
    for name in ["kept.capture", "kept.fade", "kept.csv"] {
        folder.run(&format!("record first.capture --range 0 0.5 -o {name}"));
        folder.run(&format!("record first.capture -o {name}"));
        folder.keeps(name, &format!("record second.capture -o {name}"));
        folder.keeps(name, &format!("record --input game.keys -o {name}"));
        folder.keeps(name, &format!("record {name} --range 0 0.5 -o {name}"));
        folder.keeps(name, &format!("record --listen 0 -o {name}"));
        folder.keeps(name, &format!("--record {name}"));
        folder.run(&format!("record second.capture -o {name} --force"));
    }
}

#[test]
fn what_fadescope_did_not_write_is_kept() {
    let folder = Folder::new();
    folder.write("still.keys", "1 end");
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/mannequin.glb"), folder.path("hero.glb")).unwrap();
    folder.keeps("hero.glb", "cure still.keys --clips hero.glb");
    folder.keeps("hero.glb", "record --input still.keys -o hero.glb");
    for name in ["package.json", "logo.svg", "typed.keys", "log.csv", "notes.fade"] {
        folder.write(name, "0.5 T\n1 end\n");
        folder.keeps(name, &format!("record --input still.keys -o {name}"));
    }
}

#[test]
fn an_export_replaces_its_last_copy() {
    let folder = Folder::new();
    for extension in ["csv", "fade", "json", "svg", "keys", "capture", "glb"] {
        let saved = ["0.01 end", "1 T\n3 end", "2 end"].map(|script| {
            folder.write("script.keys", script);
            folder.run(&format!("record --input script.keys -o out.{extension}"));
            std::fs::read(folder.path(&format!("out.{extension}"))).unwrap()
        });
        assert!(saved[0] != saved[1] && saved[1] != saved[2], "{extension}");
    }
    folder.run("record --input input.keys setup.toml -o trace.csv");
}
