//! Half the walk and half the run, from the mixer's step to each node's place in the world.

use std::collections::BTreeSet;
use std::hint::black_box;
use std::iter::once;
use std::sync::Arc;

use glam::Affine3A;

use super::figures::{self, Unit};
use super::options::Options;
use crate::character::motion::Body;
use crate::controller::{Fade, Mixer, NodeStart};
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::player::Controls;
use crate::posing::Poser;
use crate::rig::pose::reference::PlainPose;
use crate::rig::pose::{Pose, blend};
use crate::setup::{Edit, Key, Role};
use crate::sim::{FrameWriter, Root, Tick, player_legend};
use crate::trace::{StateId, Trace};

/// The peers use the same three. At this weight their slerp and our normalized lerp give the same pose.
const WEIGHT: f32 = 0.5;
const TICK: f64 = 1.0 / 60.0;
const CHECKED_TICK: usize = 10;

const TICKS_A_RUN: usize = 1000;
const TOLERANCE: f64 = 1e-5;

/// The pose code alone, to hold against the reference.
struct Work<'a> {
    body: &'a Body,
    clips: [usize; 2],
    times: [f64; 2],
    poses: [Pose; 2],
    model_from_node: Vec<Affine3A>,
}

impl<'a> Work<'a> {
    fn new(plan: &'a Plan) -> Result<Self> {
        let clip = |role: Role| {
            let span = plan.bound(role).and_then(|id| plan.character.clips[id.index()].motion.spans.first());
            span.map(|span| span.clip).ok_or_else(|| Error::new(format!("no clip has the role `{}`", role.name())))
        };
        let (body, clips) = (&plan.character.body, [clip(Role::Walk)?, clip(Role::Run)?]);
        let times = clips.map(|clip| body.rig.clips[clip].start);
        Ok(Self { body, clips, times, poses: [body.rest_pose(), body.rest_pose()], model_from_node: body.matrices() })
    }

    fn tick(&mut self, weight: f32) {
        for ((&index, time), pose) in self.clips.iter().zip(&mut self.times).zip(&mut self.poses) {
            let clip = &self.body.rig.clips[index];
            *time += TICK;
            if *time >= clip.end {
                *time -= clip.end - clip.start;
            }
            self.body.sample(index, *time, pose);
        }
        let [pose, other] = &mut self.poses;
        blend(pose, other, weight);
        self.body.hierarchy.place(pose, Affine3A::IDENTITY, &mut self.model_from_node);
    }

    /// The largest difference from the reference, in any element of any matrix, over many times and weights.
    fn disagreement(&mut self) -> f64 {
        let rig = &self.body.rig;
        let differences = (0..TICKS_A_RUN).map(|tick| {
            let weight = (tick % 101) as f32 / 100.0;
            self.tick(weight);
            let [mut plain, other] =
                [0, 1].map(|layer| PlainPose::sample(&rig.skeleton, &rig.clips[self.clips[layer]], self.times[layer]));
            plain.blend(&other, weight);
            let pairs = self.model_from_node.iter().zip(plain.model_from_nodes(&rig.skeleton));
            let elements = pairs.flat_map(|(fast, plain)| fast.to_cols_array().into_iter().zip(plain.to_cols_array()));
            elements.map(|(fast, plain)| (fast - plain).abs()).fold(0.0, f32::max)
        });
        differences.fold(0.0, f32::max).into()
    }
}

/// The two clips at their own pace, as the mixer steps them into a trace. The plan's blend is out of sync.
fn play(plan: &Arc<Plan>) -> Trace {
    let (mut mixer, share) = (Mixer::new(plan.clips.clone(), TICK), f64::from(WEIGHT));
    let (node, leaves) =
        (plan.move_source().node(&plan.clips), [(plan.roles.walk, 1.0 - share), (plan.roles.run, share)]);
    mixer.play(&NodeStart { node, leaves: &leaves, synced: false, speed: 1.0 }, Fade::default());
    let legend = Arc::new(player_legend(&plan.clips, &plan.roles, &plan.settings().player));
    let (root, controls, state) = (Root::default(), &Controls::default(), StateId::new(0));
    let initial = Tick { root, controls, params: &[], layers: once((state, &mixer)), is_reshaped: true };
    let (mut writer, mut trace) = FrameWriter::begin(legend, 1.0 / TICK, initial);
    for _ in 0..TICKS_A_RUN {
        mixer.step();
        writer
            .push(&mut trace, Tick { root, controls, params: &[], layers: once((state, &mixer)), is_reshaped: false });
    }
    trace
}

/// Plays, and then poses each tick as the 3D view does.
fn play_and_pose(plan: &Arc<Plan>) {
    let trace = play(plan);
    let mut poser = Poser::new(&plan.character, &trace);
    let (mut pose, mut world_from_node) = (poser.blank(), plan.character.body.matrices());
    for tick in 0..trace.len() {
        poser.output(tick, &mut pose);
        poser.place(&pose, trace.frame(tick).world_from_character(), &mut world_from_node);
        black_box(&world_from_node);
    }
}

/// The joints' summed distance from the origin, which shows that a peer has done the same work.
fn checksum(plan: &Arc<Plan>) -> f32 {
    let (body, trace) = (&plan.character.body, play(plan));
    let (mut pose, mut model_from_node) = (body.rest_pose(), body.matrices());
    Poser::new(&plan.character, &trace).before(CHECKED_TICK, &mut pose);
    body.hierarchy.place(&pose, Affine3A::IDENTITY, &mut model_from_node);
    let joints: BTreeSet<usize> = body.rig.skins.iter().flat_map(|skin| skin.joints.iter().copied()).collect();
    joints.into_iter().map(|joint| model_from_node[joint].translation.length()).sum()
}

pub(super) fn measure(options: &Options) -> Result<()> {
    let guessed = options.plan()?;
    // A peer starts both clips at 0.
    let plan = guessed.edited(&[
        Edit::set(Key::new(&["clips", guessed.clip(guessed.roles.run).name(), "phase"]), 0.0),
        Edit::set(Key::new(&["player", "blend_sync"]), false),
    ])?;
    let (mut work, checksum) = (Work::new(&plan)?, checksum(&plan));
    let seconds = figures::least(|| Ok(figures::time(|| play_and_pose(&plan))))? / TICKS_A_RUN as f64;
    if options.bare {
        println!("{:.3} {checksum:.4}", seconds * 1e6);
        return Ok(());
    }
    let [walk, run] = work.clips.map(|clip| &work.body.rig.clips[clip].name);
    let nodes = work.model_from_node.len();
    figures::figure(&format!("pose: {walk} and {run}, {nodes} nodes"), seconds, Unit::Microseconds);
    figures::against("pose: difference from the reference", work.disagreement(), TOLERANCE, Unit::Distance);
    Ok(())
}
