use std::path::Path;

use super::{Edit, Key, Role, Setup};
use crate::controller::Curve;

fn error(text: &str) -> String {
    Setup::parse(text, Some(Path::new("a.toml"))).unwrap_err().to_string()
}

#[test]
fn errors_name_the_file_the_line_and_the_cure() {
    assert_eq!(
        error("\n[fade]\nduraton = 1"),
        "a.toml: line 3, fade.duraton: unknown key `duraton`; did you mean `duration`?"
    );
    assert_eq!(error("rate = 0"), "a.toml: line 1, rate: 0 is out of range; it must be from 1 to 1000 Hz");
    for (text, wanted) in [
        ("[plyer]", "did you mean `player`?"),
        ("duration = 1", "did you mean `fade.duration`?"),
        ("[fade]\nrate = 30", "top of the file"),
        ("fade.duration = nan", "out of range"),
        ("fade.duration = 0,5", "with a point"),
        ("fade.duration = '0.5'", "leave off the quotes"),
        ("fade.duration =\u{a0}0.5", "no-break space"),
        ("```toml\nrate = 30\n```", "delete the ``` lines"),
        ("fade.curve = [2, 0, 1, 1]", "from 0 to 1"),
        ("fade.interrupt = 'frozen'", "did you mean `freeze`?"),
        ("fade = 1", "a table, not a value"),
        ("transitions.move.duration = 1", "transitions.FROM.TO.KEY"),
        ("clips.A.range = [2, 1]", "before it starts"),
        ("novelty = 1\nversion = 2", "newer fadescope"),
    ] {
        assert!(error(text).contains(wanted), "{text}: {}", error(text));
    }
}

#[test]
fn tables_may_be_written_in_any_of_tomls_ways() {
    let settings = |text: &str| Setup::parse(text, None).unwrap().settings().clone();
    let inline = settings("clips = { A = { events = [{ time = 1, name = 'x' }] } }");
    assert_eq!(inline, settings("[[clips.A.events]]\ntime = 1.0\nname = 'x'"));
    assert_eq!(inline.clips["A"].events.as_ref().unwrap()[0].name, "x");
}

#[test]
fn edits_keep_comments_and_order() {
    let text = "# mine\n[player]\nrun_speed = 2 # tuned\n\n[fade]\n# slow on purpose\nduration = 0.5\n";
    let setup = Setup::parse(text, None).unwrap();
    let edited = setup.edited(&[Edit::set(Key::parse("player.run_speed"), 1.5)]).unwrap();
    assert_eq!(edited.text(), text.replace("= 2", "= 1.5"));
    assert_eq!(setup.differences(&edited), [(Key::parse("player.run_speed"), [Some("2".into()), Some("1.5".into())])]);
    let reset = setup.edited(&[Edit::reset(Key::parse("fade.duration"))]).unwrap();
    assert!(reset.text().contains("# slow on purpose") && reset.settings().fade.duration == 0.25);
}

#[test]
fn any_edit_survives_saving_however_the_tables_were_written() {
    for text in
        ["", "transitions.move.idle.duration = 1", "transitions = { move = {} }", "[transitions.move]\nidle.start = 1"]
    {
        let edits =
            ["transitions.move.run_stop.duration", "fade.duration", "rate"].map(|key| Edit::set(Key::parse(key), 2.0));
        let edited = Setup::parse(text, None).unwrap().edited(&edits).unwrap();
        assert_eq!(Setup::parse(&edited.text(), None).unwrap().settings(), edited.settings(), "{}", edited.text());
    }
}

#[test]
fn assignments_take_bare_words_and_unquoted_clip_names() {
    let assignments = ["fade.curve=ease-in", "roles.idle=01", "roles.walk=7", "roles.jump=", "clips.Take 1.2.speed=.5"];
    let setup = assignments.iter().try_fold(Setup::default(), |setup, text| setup.with_assignment(text)).unwrap();
    let settings = setup.settings();
    assert_eq!(settings.fade.curve, Curve::EaseIn);
    assert_eq!(settings.roles.values().collect::<Vec<_>>(), ["01", "7", ""]);
    assert_eq!(settings.clips["Take 1.2"].speed, Some(0.5));
    assert!(setup.with_assignment("rate=0").unwrap_err().to_string().starts_with("--set rate: 0 is out of range"));
}

#[test]
fn roles_go_to_the_plain_forward_whole_clip() {
    let guess = |names: &[&'static str]| Role::ALL.map(|role| role.guess(names).map_or("", |index| names[index]));
    let pack = [
        "Sword_Idle",
        "Jump_Idle",
        "Idle_Loop",
        "WalkBackward",
        "Walk_Left",
        "WalkFwd",
        "Sprint",
        "RunToStop",
        "Rifle Run",
        "Armature|Running",
        "Jump_Start",
        "Jump_Full",
        "Walk_Stop",
    ];
    assert_eq!(guess(&pack), ["Idle_Loop", "WalkFwd", "Armature|Running", "RunToStop", "Jump_Full"]);
    assert_eq!(guess(&["Idle", "Jump_Land", "Jump_Loop", "Jump_Start"])[4], "Jump_Start");
    assert_eq!(
        guess(&["跑步急停", "向后走", "跳跃", "跑步", "走路", "待机"]),
        ["待机", "走路", "跑步", "跑步急停", "跳跃"]
    );
    assert_eq!(guess(&["Drunk", "Sidewalk", "Run_Strafe_Left", "Skid"]), ["", "", "", "Skid", ""]);
    assert_eq!(guess(&["Hit_Idle", "Hit_Walk", "Hit_Run"]), ["Hit_Idle", "Hit_Walk", "Hit_Run", "", ""]);
}

#[test]
fn saving_keeps_line_ends_and_the_order_of_dotted_keys() {
    let text = "version = 1\nfade.duration = 0.5\n# fast\nplayer.run_speed = 2 # tuned\nfade.curve = [\n  0, 0,\n  1, 1,\n]\n\n\
        [clips]\nA.speed = 1\nB.speed = 2\nA.loop = true\n# end\n".replace('\n', "\r\n");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.toml");
    std::fs::write(&path, &text).unwrap();
    let edits = [Edit::set(Key::parse("fade.duration"), 0.75), Edit::set(Key::parse("clips.B.phase"), 0.5)];
    let saved = Setup::read(&path).unwrap().edited(&edits).unwrap().save(&path, &[]).unwrap();
    let expected = text.replace("0.5", "0.75").replace("B.speed = 2\r\n", "B.speed = 2\r\nB.phase = 0.5\r\n");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    saved.save(&path, &[]).unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
}

#[test]
fn the_manual_lists_every_setting_with_its_range_and_default() {
    let manual = concat!(include_str!("../../docs/formats.md"), include_str!("../../docs/machines.md"));
    for setting in super::Setting::all() {
        let spellings = [
            setting.key.to_owned(),
            format!(".{}", setting.name()),
            setting.key.trim_end_matches(".*").rsplit("*.").next().unwrap().to_owned(),
        ];
        let names = |cells: &Vec<&str>| spellings.iter().any(|key| cells[1].contains(&format!("`{key}`")));
        let rows =
            manual.lines().filter(|line| line.starts_with("| `")).map(|line| line.split('|').collect::<Vec<_>>());
        let default = super::default_text(&Key::parse(setting.key)).replace('"', "`");
        let is_right = |cells: Vec<&str>| {
            let has_range = match &setting.control {
                super::Control::Number(limits, _) => {
                    let numbers: Vec<f64> = cells[2].split([' ', '°']).filter_map(|word| word.parse().ok()).collect();
                    numbers == [limits.min, limits.max]
                }
                _ => true,
            };
            has_range && (setting.value.is_err() || cells[3].trim() == default)
        };
        assert!(rows.filter(names).any(is_right), "{}", setting.key);
    }
}
