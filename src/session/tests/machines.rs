use super::*;
use crate::setup::Part;
use crate::sim::Action;

const MACHINE: &str = "# Ours
[params]
pace = 0 # set by hand
paced = 'pace + 1'
[blends.Gait]
by = ['pace', 'paced']
at = { Walk = [0, 1], Run = [1, 2] }
[layers.Arms]
weight = 'in(Idle) * (1 - pace)'
# Where it starts
[states.Idle]
on_enter.pace = 'pace / 2'
[states.Gait]
[states.Wave]
layer = 'Arms'
[transitions.Idle.Gait]
when = 'pace > 0.5 and in(Idle)'
[transitions.Gait.back]
from = ['Gait']
to = 'Idle'
when = 'seconds > 0.3'
";

fn driven_machine() -> Session {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.toml");
    std::fs::write(&path, MACHINE).unwrap();
    let mut session = opened(&[path], Folders::default());
    for action in [Action::set("pace", 0.9), Action::goto("Gait", None), Action::goto("Idle", None)] {
        session.request(action);
        session.hold(Keys::NONE, 0.5);
    }
    session
}

fn ticks_of_changes(session: &Session) -> Vec<usize> {
    (0..session.trace().changes.len()).map(|index| session.trace().changes[index].0).collect()
}

#[test]
fn renaming_changes_the_name_everywhere_and_nothing_else() {
    let mut session = driven_machine();
    let (before, input) = (ticks_of_changes(&session), session.take.input.clone());
    assert!(before.len() >= 4);
    let renames = [
        (Part::State, ["Idle", "At rest"]),
        (Part::Param, ["pace", "速度"]),
        (Part::Blend, ["Gait", "Loco"]),
        (Part::State, ["Gait", "Move"]),
        (Part::Layer, ["Arms", "Upper"]),
    ];
    for (part, names) in renames {
        assert!(session.rename(part, names), "{:?}", session.notices);
        assert_eq!(ticks_of_changes(&session), before, "{names:?}");
    }
    let text = session.plan().setup.text();
    let kept = [
        "[params]\n\"速度\" = 0 # set by hand\npaced = \"速度 + 1\"",
        "# Where it starts\n[states.\"At rest\"]",
        "[states.Move]\nplay = \"Loco\"",
        "速度 > 0.5 and in('At rest')",
    ];
    assert!(kept.iter().all(|part| text.contains(part)), "{text}");
    renames.iter().for_each(|_| session.undo());
    assert_eq!((session.plan().setup.text().as_str(), &session.take.input), (MACHINE, &input));
    renames.iter().for_each(|_| session.redo());
    assert_eq!((session.plan().setup.text(), ticks_of_changes(&session)), (text, before));
}

#[test]
fn a_name_that_means_something_else_is_refused() {
    let session = driven_machine();
    let refused = [
        (Part::State, ["Idle", "Wave"], "already"),
        (Part::State, ["Idle", "any"], "fadescope's own"),
        (Part::Param, ["pace", "seconds"], "built-in"),
        (Part::Param, ["pace", "it's"], "apostrophe"),
        (Part::Blend, ["Gait", "Jump"], "a clip"),
    ];
    for (part, names, why) in refused {
        assert!(session.renamed_setup(part, names).unwrap_err().to_string().contains(why), "{names:?}");
    }
}

#[test]
fn a_part_is_removed_with_what_depends_on_it_or_stays_and_says_why() {
    let mut session = driven_machine();
    session.remove(Part::Param, "paced");
    assert!(session.said(Level::Info, "blends.Gait.by") && session.plan().setup.text() == MACHINE);
    [(Part::Layer, "Arms"), (Part::State, "Gait"), (Part::Blend, "Gait"), (Part::Param, "paced")]
        .into_iter()
        .for_each(|(part, name)| session.remove(part, name));
    let machine = session.machine().unwrap();
    assert_eq!([machine.layers.len(), machine.user_states().len(), machine.params.len()], [1; 3]);
    assert!(machine.blends.is_empty() && machine.user_links().next().is_none());
}

#[test]
fn a_new_state_loops_only_if_its_clip_goes_on() {
    let mut session = fresh();
    session.new_machine();
    session.edit(&set("clips.RunStop.loop", true));
    for (clip, loops) in
        [("Walk", true), ("Run", true), ("Idle", true), ("Jump", false), ("Wave", false), ("RunStop", true)]
    {
        let name = session.add_state(clip, clip, 0).unwrap();
        let machine = session.machine().unwrap();
        assert_eq!(machine.nodes[machine.states[machine.find_state(&name).unwrap()].node].loops, loops, "{clip}");
    }
    let endless = ["Sword_Idle", "Jump_Loop", "Falling", "待机"].map(crate::setup::Role::names_an_endless_move);
    let once = ["Run_Attack", "Idle_To_Sit", "Fall_Land", "Roll"].map(crate::setup::Role::names_an_endless_move);
    assert_eq!((endless, once), ([true; 4], [false; 4]));
}
