use glam::Vec3;

use super::{Account, Moment};
use crate::analysis::{Cure, Finding, Kind, findings};
use crate::formats::export::owned::OwnedTake;
use crate::testing::{TestGame, bundled};

/// A take that lets go of T in mid-fade, and its pop.
fn popping() -> (OwnedTake, Finding) {
    let take = OwnedTake::play(bundled(""), "0.5 T;0.6 -;2 end");
    let pop = findings(&take.origin, &take.trace).into_iter().find(|one| one.kind == Kind::Pop).unwrap();
    (take, pop)
}

/// The furthest that any joint moves, into the frame at a time.
fn step_into(reel: &super::Reel, time: f64) -> f32 {
    let [before, after] = [1, 0].map(|back| &reel.shots[reel.frame_at(time) - back].world_from_node);
    before.iter().zip(after).map(|(a, b)| Vec3::from(a.translation - b.translation).length()).fold(0.0, f32::max)
}

#[test]
fn a_moment_shows_the_pop_beside_poses_that_lack_it() {
    let (take, pop) = popping();
    let moment = Moment::new(&take.origin, &take.input, &take.trace, &pop);
    let [before, after] = &moment.reels[..] else { panic!("there is a cure") };
    assert_eq!(before.caption, format!("Before: pop of {}", Kind::Pop.format(pop.value)));
    assert_eq!((&*after.caption, after.mark.is_none()), ("After: no pop", true));
    assert!((moment.climax - 0.6).abs() < 1e-6 && moment.span[0] < 0.3 && moment.span[1] > 0.9);
    let [popped, cured] = [before, after].map(|reel| f64::from(step_into(reel, 0.6)));
    assert!(popped > 0.6 * pop.value && cured < 0.3 * pop.value, "{popped} {cured} {}", pop.value);
}

#[test]
fn a_cure_that_does_not_help_is_not_shown_as_helping() {
    let (take, mut pop) = popping();
    let edits = vec![crate::setup::Edit::set(crate::setup::Key::new(&["fade", "duration"]), 0.26)];
    pop.cure = Some(Cure { label: "Lengthen it".to_owned(), edits });
    let moment = Moment::new(&take.origin, &take.input, &take.trace, &pop);
    assert!(moment.reels[1].caption.starts_with("After: pop of") && moment.reels[1].mark.is_some());
}

#[test]
fn a_games_fault_that_no_remix_has_gets_no_after() {
    let (_, cured) = popping();
    let game = TestGame::walking(60.0).run(1.0).pose().glitch(45, 0.3).with_model("");
    let pop = Finding { cure: cured.cure, is_beyond_the_remix: false, ..game.findings(Kind::Pop).remove(0) };
    assert_eq!(Moment::new(&game.origin, &Default::default(), &game.trace, &pop).reels.len(), 1);
}

#[test]
fn markdown_has_the_cause_the_clips_their_frames_and_the_change() {
    let (take, pop) = popping();
    let text = Account::new(&take.origin, &take.trace, &pop).markdown();
    // Walk has played for six ticks, at 60 frames a second.
    for part in
        ["### Pop of ", "was interrupted", "| Walk | 0.40 → 0.93 | 6 → 7 |", "\n    fade.interrupt = \"extrapolate\"\n"]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn names_stay_text_in_markdown() {
    let (take, pop) = popping();
    let (subject, message) = ("<b>|_a_b\n# [x](y)".to_owned(), "`*j*` jumps in *k*".to_owned());
    let text = Account::new(&take.origin, &take.trace, &Finding { subject, message, ..pop.clone() }).markdown();
    assert!(text.contains(r"in \<b\>\|\_a_b \# \[x\](y)") && text.contains(r"`*j*` jumps in \*k\*"), "{text}");
    let text = Account::new(&take.origin, &take.trace, &Finding { message: "`a`<i>` b".to_owned(), ..pop }).markdown();
    assert!(text.contains(r"\`a\`\<i\>\` b"), "{text}");
}

#[test]
fn a_blends_clips_are_plotted_and_add_up_to_it() {
    let (take, (_, pop)) = (OwnedTake::play(bundled(""), "0 W Shift;2 end"), popping());
    let moment = Moment::new(&take.origin, &take.input, &take.trace, &Finding { cure: None, ..pop });
    let at_the_end = |name: &str| {
        let weights = moment.reels[0].weights.iter().find(|weights| weights.name == name).unwrap();
        weights.points.last().unwrap()[1]
    };
    assert!(at_the_end("Run") > 0.5 && (at_the_end("Walk") + at_the_end("Run") - at_the_end("Move")).abs() < 1e-6);
}
