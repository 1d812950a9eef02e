//! Flaws that are put into the bundled character's clips, one at a time.

use std::sync::Arc;

use super::{findings, script};
use crate::character::Models;
use crate::character::motion::FlawKind;
use crate::import;
use crate::plan::Plan;
use crate::rig::{Channel, Clip, Property, Skeleton};
use crate::setup::{Edit, Key, Setup};
use crate::testing::bundled;

fn with_walk(change: impl Fn(&Skeleton, &mut Clip)) -> Arc<Plan> {
    let mut model = import::from_files(Models::bundled_files()).unwrap();
    change(&model.rig.skeleton, model.rig.clips.iter_mut().find(|clip| clip.name == "Walk").unwrap());
    Plan::new(Models::new(vec![model]).unwrap(), Setup::default()).unwrap()
}

fn flaws(plan: &Arc<Plan>) -> Vec<FlawKind> {
    let found = findings(plan, &script(plan, "0 W; 3 W Shift; 5 W; 9 end"));
    found.into_iter().filter_map(|one| Some(one.flaw?.kind)).collect()
}

fn edit(channel: &mut Channel, change: impl FnOnce(&mut [f32])) {
    change(Arc::make_mut(&mut channel.values));
}

#[test]
fn the_bundled_clips_are_sound() {
    let plan = bundled("");
    assert!(plan.clip_ids().all(|id| plan.flaws(id).is_empty()));
}

#[test]
fn a_root_that_outruns_its_feet() {
    let root = bundled("").character.clips.iter().find_map(|clip| clip.motion.root()).unwrap();
    let plan = with_walk(|_, clip| {
        let travel = clip.channels.iter_mut().find(|one| one.node == root && one.property == Property::Translation);
        edit(travel.unwrap(), |values| values.iter_mut().skip(2).step_by(3).for_each(|ahead| *ahead *= 1.6));
    });
    assert_eq!(flaws(&plan), [FlawKind::WrongSpeed]);
}

#[test]
fn a_loop_that_is_one_frame_short() {
    let plan = with_walk(|_, clip| {
        let times = &clip.channels.iter().max_by_key(|channel| channel.times.len()).unwrap().times;
        clip.end = times[times.len() - 2].into();
    });
    assert_eq!(flaws(&plan), [FlawKind::FrameShort]);
}

#[test]
fn a_held_first_frame_is_mended_by_either_repair_and_the_loop_keeps_its_length() {
    let root = bundled("").character.clips.iter().find_map(|clip| clip.motion.root()).unwrap();
    // As Mixamo exports a walk on the spot: its first key is a frame late.
    let plan = with_walk(|_, clip| {
        clip.channels.retain(|one| (one.node, one.property) != (root, Property::Translation));
        clip.channels.iter_mut().for_each(|one| one.times = one.times.iter().map(|time| time + 1.0 / 30.0).collect());
        clip.end += 1.0 / 30.0;
    });
    assert_eq!(flaws(&plan), [FlawKind::HeldFrame]);
    for repair in ["close_seam", "plant_feet"] {
        let mended = plan.edited(&[Edit::set(Key::new(&["clips", "Walk", repair]), true)]).unwrap();
        let [held, mended] = [&plan, &mended].map(|plan| {
            let (body, walk) = (&plan.character.body, &plan.character.clips[plan.roles.walk.index()].motion);
            let [mut first, mut second] = [body.rest_pose(), body.rest_pose()];
            walk.sample(body, 0.0, &mut first);
            walk.sample(body, 0.03, &mut second);
            (walk.length, 2.0 * first.least_agreement(&second).min(1.0).acos())
        });
        assert!(held.0 == mended.0 && held.1 < 0.005 && mended.1 > 0.05, "{repair}: {held:?}, {mended:?}");
    }
}

#[test]
fn a_bind_pose_on_the_first_frame() {
    let plan = with_walk(|skeleton, clip| {
        for channel in clip.channels.iter_mut().filter(|channel| channel.property == Property::Rotation) {
            let rest = skeleton.nodes[channel.node].rest.rotation;
            edit(channel, |values| rest.write_to_slice(values));
        }
    });
    assert_eq!(flaws(&plan), [FlawKind::StrayEnd { is_bind_pose: true }]);
}

#[test]
fn a_walk_of_two_strides_blended_with_a_run_of_one() {
    let plan = bundled("roles.walk = 'Twice'\nclips.Twice.source = ['Walk', 'Walk']");
    assert_eq!(flaws(&plan), [FlawKind::Strides { strides: 2, partner_strides: 1 }]);
}
