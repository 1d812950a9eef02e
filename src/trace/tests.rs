//! A trace that the built-in player could not have written: two layers, a blend of four clips, and uneven times.

use super::*;
use crate::character::{Character, MeasuredClip};
use crate::formats::Exportable;
use crate::formats::export::owned::saved;
use crate::origin::Origin;
use crate::posing::Poser;
use crate::sim::Input;
use crate::testing::bundled;

/// A strafing blend fades in over Idle, while an upper layer waves.
pub(crate) fn layered(character: &Character) -> Trace {
    let mut legend = Legend::default();
    let name_of =
        |index: usize| character.body.rig.clips.get(index).map_or("Rest".to_owned(), |clip| clip.name.clone());
    let entry = |(index, clip): (usize, &MeasuredClip)| ClipEntry {
        name: name_of(index),
        duration: Some(clip.motion.duration()),
        looping: true,
        measured: Some(index),
        events: Vec::new(),
    };
    legend.clips = character.clips.iter().enumerate().map(entry).collect();
    legend.params = ["forward", "sideways"].map(|name| Param { name: name.to_owned(), ..Param::default() }).into();
    legend.layers = ["Base", "Arms"].map(|name| LayerEntry { name: name.to_owned(), ..LayerEntry::default() }).into();
    let states = [("Stand", 0), ("Strafe", 0), ("Greet", 1)];
    legend.states =
        states.map(|(name, layer)| StateEntry { name: name.to_owned(), layer, ..StateEntry::default() }).into();
    let mut node = |name: &str, clips: &[&str]| {
        let id = |name: &&str| {
            (ClipId((0..character.clips.len()).position(|clip| name_of(clip) == *name).unwrap() as u16), 0.0)
        };
        Some(legend.add_node(Node {
            name: name.to_owned(),
            kind: NodeKind::Synced,
            leaves: clips.iter().map(id).collect(),
        }))
    };
    let base = vec![node("Idle", &["Idle"]), node("Strafing", &["Walk", "Run", "Jump", "RunStop"])];
    let arms = LayerLayout {
        seats: Vec::new(),
        state: Some(StateId::new(2)),
        has_weight: true,
        current: 0,
        slots: vec![node("Wave", &["Wave"])],
    };
    let layers = vec![
        LayerLayout { seats: Vec::new(), state: Some(StateId::new(1)), has_weight: false, current: 1, slots: base },
        arms,
    ];
    let head = Head { layout: legend.add_layout(Layout { params: 2, layers }), ..Head::default() };
    let numbers = |progress: f64| {
        let mut numbers = Numbers::default();
        numbers.begin(&[progress, -2.0 * progress]);
        numbers.slot(1.0 - progress, progress, 1.0);
        numbers.slot(progress, progress / 2.0, 1.0);
        numbers.leaves(&[0.5, 0.25, 0.125, 0.125]);
        numbers.layer(0.75);
        numbers.slot(1.0, progress, 1.0);
        numbers
    };
    let mut trace = Trace::new(legend.into(), Clock::Stamped(Chunks::default()), head, numbers(0.0));
    for tick in 0..=100 {
        let progress = f64::from(tick) / 100.0;
        trace.clock.stamp(5.0 + progress + progress * progress);
        trace.push(&head, &numbers(progress));
    }
    trace
}

#[test]
fn every_writer_shows_further_layers_leaves_and_params() {
    let plan = bundled("");
    let (origin, trace) = (Origin::simulated(&plan), layered(&plan.character));
    let take = Exportable { origin: &origin, input: &Input::default(), trace: &trace, markers: &[] };
    let csv = saved(take, "csv", 50..51);
    assert!(
        csv.contains(
            ",events,param_forward,param_sideways,mix,state_Arms,weight_Arms,mix_Arms,root_y,teleport,inertial_blend,half_life\n50,5.750000,,Strafe,1,"
        ),
        "{csv}"
    );
    let mix = "Idle=0.500000|Jump=0.062500|Run=0.125000|RunStop=0.062500|Walk=0.250000";
    assert!(csv.ends_with(&format!(",0.500000,-1.000000,{mix},Greet,0.750000,Wave=1.000000,0,0,,\n")), "{csv}");
    for (format, parts) in [
        ("svg", [">Strafing<", ">Greet<", ">sideways<"]),
        ("json", ["\"Arms: Port 0\"", "\"Arms port 0 weight\"", "\"sideways\""]),
        (
            "capture",
            [
                "\"name\":\"Arms\",\"state\":\"Greet\",\"weight\":0.75",
                "\"name\":\"Jump\",\"weight\":0.125",
                "\"sideways\":-2",
            ],
        ),
    ] {
        let text = saved(take, format, 0..101);
        assert_eq!(parts.map(|part| text.contains(part)), [true; 3], "{format}");
    }
}

#[test]
fn a_blend_of_four_clips_is_their_weighted_mean() {
    let plan = bundled("");
    let (character, trace) = (&plan.character, layered(&plan.character));
    let (mut poser, mut pose) = (Poser::new(character, &trace), character.body.rest_pose());
    let hips = character.body.rig.skeleton.nodes.iter().position(|node| node.name == "hips").unwrap();
    let mut mean = glam::Vec3::ZERO;
    for slot in trace.frame(50).base().slots() {
        for leaf in slot.leaves() {
            leaf.measured(character).motion.sample(&character.body, leaf.phase(), &mut pose);
            mean += pose.local(hips).translation * leaf.share * slot.weight as f32;
        }
    }
    poser.output(50, &mut pose);
    assert!(pose.local(hips).translation.distance(mean) < 1e-6);
}

#[test]
fn a_stamped_clock_finds_frames_through_pauses_and_hitches() {
    let mut clock = Clock::Stamped(Chunks::default());
    [1.0, 1.1, 1.1, 1.2, 2.0].into_iter().for_each(|time| clock.stamp(time));
    assert_eq!([0.0, 1.1, 1.15, 2.0, 9.0].map(|time| clock.first_at(time)), [0, 1, 3, 4, 5]);
    assert_eq!((clock.nearest(1.5), clock.after(0, 0.25), clock.before(4, 0.85)), (3, 3, 3));
    assert_eq!((clock.per_second(2), clock.per_second(4), clock.time(5)), (0.0, 1.25, 2.25));
}
