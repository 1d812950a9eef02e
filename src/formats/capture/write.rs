//! Any run as a capture. Its joints are a game's own, or else all the model's nodes in the file's order.

use std::io::{self, Write};
use std::ops::Range;

use glam::{Affine3A, DQuat, DVec3, Vec3};
use serde_json::{Value, json};

use super::asset_lines;
use super::header::{joint, plain_header, reported_header};
use crate::character::{Character, joint_transform};
use crate::formats::{Exportable, decimal};
use crate::posing::Poser;
use crate::rig::pose::orientation;
use crate::text::six_decimals;
use crate::trace::{Event, Ground, Layer, Seat, Trace};

pub(crate) fn write(take: Exportable, ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    let game = take.origin.game();
    let Some(character) = modelled(take).filter(|character| character.engine.is_none()) else {
        let mut header = reported_header(game.map(|game| &game.feed.about), &take.origin.name());
        if game.is_some_and(|game| game.is_remixed) {
            header["source"] = plain_header(None, "")["source"].take();
        }
        writeln!(out, "{header}")?;
        game.iter().try_for_each(|game| asset_lines(&game.assets).try_for_each(|line| writeln!(out, "{line}")))?;
        return write_frames(take, ticks, out);
    };
    let mut header = plain_header(
        take.origin.game().filter(|game| !game.is_remixed).map(|game| &game.feed.about),
        &take.origin.name(),
    );
    let (nodes, order) = (&character.body.rig.skeleton.nodes, file_order(character));
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
    let mut rest = character.body.matrices();
    Poser::new(character, take.trace).place(&character.body.rest_pose, Affine3A::IDENTITY, &mut rest);
    header["joints"] =
        order.iter().map(|&node| joint(&nodes[node].name, nodes[node].parent.map(|parent| places[parent]))).collect();
    header["rest"] = order.iter().flat_map(|&node| transform(&rest[node]).map(six_decimals)).collect();
    writeln!(out, "{header}")?;
    write_frames(take, ticks, out)
}

/// The character, unless the game's own poses are those of its nodes.
fn modelled(take: Exportable<'_>) -> Option<&Character> {
    take.origin
        .character()
        .filter(|_| {
            take.origin.game().is_none_or(|game| game.plan.is_some() && (game.is_rebuilt() || !game.is_complete()))
        })
        .map(|character| &**character)
}

/// Without the header, for a file that is appended to.
pub(crate) fn write_frames(take: Exportable, ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    frames(modelled(take), take.trace, ticks, out)
}

fn frames(character: Option<&Character>, trace: &Trace, ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    let mut line = Vec::new();
    let mut posing = character.map(|character| {
        (Poser::new(character, trace), character.body.rest_pose(), character.body.matrices(), file_order(character))
    });
    for tick in ticks {
        let frame = trace.frame(tick);
        line.clear();
        write!(line, "{{\"time\":{}", trace.time(tick))?;
        let turn = DQuat::from_rotation_y(frame.heading.to_radians());
        let root = DVec3::new(frame.x, frame.y.into(), frame.z);
        if !trace.legend.lacks_root {
            numbers(&mut line, "root", root.to_array().into_iter().chain(turn.to_array()));
        }
        if let Some((poser, pose, matrices, order)) = &mut posing {
            poser.output(tick, pose);
            // The position is added last, in double precision, so that a long walk blurs no joint.
            poser.place(pose, Affine3A::from_quat(turn.as_quat()), matrices);
            let in_world = |&node: &usize| {
                let [x, y, z, qx, qy, qz, qw] = transform(&matrices[node]);
                [x + frame.x, y + f64::from(frame.y), z + frame.z, qx, qy, qz, qw]
            };
            numbers(&mut line, "pose", order.iter().flat_map(in_world));
        } else if let Some(pose) = trace.poses.get(tick) {
            let in_world = |joint: usize| {
                let (at, own) = joint_transform(pose, joint);
                (root + turn * at.as_dvec3()).to_array().into_iter().chain((turn * own.as_dquat()).to_array())
            };
            numbers(&mut line, "pose", (0..pose.len() / 7).flat_map(in_world));
        }
        // The other fields are an object of their own, whose opening brace gives way to a comma.
        let brace = line.len();
        writeln!(line, "{}", description(trace, tick))?;
        line[brace] = b',';
        out.write_all(&line)?;
    }
    Ok(())
}

fn file_order(character: &Character) -> Vec<usize> {
    let nodes = &character.body.rig.skeleton.nodes;
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.sort_by_key(|&node| nodes[node].file_index);
    order
}

fn transform(matrix: &Affine3A) -> [f64; 7] {
    let (at, turn) = (matrix.translation, orientation(matrix));
    [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w].map(f64::from)
}

fn numbers(line: &mut Vec<u8>, name: &str, values: impl Iterator<Item = f64>) {
    let _ = write!(line, ",\"{name}\":[");
    for value in values {
        decimal::short(line, value);
        line.push(b',');
    }
    line.pop_if(|last| *last == b',');
    line.push(b']');
}

/// All of a frame but its time, root and pose.
fn description(trace: &Trace, tick: usize) -> Value {
    let (frame, legend) = (trace.frame(tick), &trace.legend);
    let params = legend.params.iter().enumerate().filter(|(index, _)| !frame.param(*index).is_nan());
    let mut fields = json!({
        "keys": legend.keys_text(frame.keys),
        "yaw": six_decimals(frame.camera_yaw.into()),
        "params": params.map(|(index, param)| (param.name.clone(), json!(six_decimals(frame.param(index))))).collect::<Value>(),
        "layers": frame.layers().enumerate().map(|(index, own)| layer(trace, tick, index, own)).collect::<Value>(),
    });
    let fired = trace.events_in(tick..tick + 1).filter(|event| event.1.fired);
    let event = |(_, event): &(usize, Event)| json!({ "name": legend.event_name(event), "clip": event.clip.map(|id| &legend.clip(id).name) });
    if fired.clone().next().is_some() {
        fields["events"] = fired.map(event).collect();
    }
    if frame.teleport {
        fields["teleport"] = true.into();
    }
    if let Some(&Ground { is_grounded, height, slope, velocity }) = trace.grounds.get(tick) {
        let rounded = |way: Vec3| way.as_dvec3().to_array().map(six_decimals);
        fields["ground"] = json!({
            "grounded": is_grounded,
            "height": height.map(|height| six_decimals(f64::from(frame.y) + f64::from(height))),
            "normal": rounded(Vec3::new(-slope.x, 1.0, -slope.y).normalize()),
            "velocity": rounded(velocity),
        });
    }
    fields
}

fn layer(trace: &Trace, tick: usize, index: usize, layer: Layer) -> Value {
    let (mut clips, mut current) = (Vec::new(), None);
    for slot in layer.slots().filter(|slot| {
        slot.node.is_some() && (slot.weight != 0.0 || slot.index == layer.current().index || trace.legend.has_snapshots)
    }) {
        // Each node has an id of its own, so that a new play of a clip is not taken for a jump in the old one.
        // In a game's trace, a slot rests between two plays, and that is enough.
        let look_back = if trace.legend.has_snapshots { 0 } else { LOOK_BACK };
        let entered =
            trace.transitions_on(index, 0..tick + 1).rev().take(look_back).find(|fade| fade.port == slot.index);
        let (id, seat) =
            (format!("{}.{}", slot.index, entered.map_or(0, |fade| fade.index + 1)), layer.seat(slot.index));
        current = current.or((seat.is_some() && slot.index == layer.current().index).then(|| id.clone()));
        let clip = |name: &str, share: f32, time: f64| {
            let (weight, time) = (six_decimals(slot.weight * f64::from(share)), six_decimals(time));
            let mut clip = json!({ "name": name, "weight": weight, "time": time, "id": id });
            if slot.speed != 1.0 {
                clip["speed"] = six_decimals(slot.speed).into();
            }
            if let Some(Seat { order, spared_by }) = seat {
                (clip["node"], clip["held"], clip["order"]) = (slot.name().into(), slot.is_held().into(), order.into());
                clip["spared_by"] = (0..u32::BITS).filter(|layer| spared_by >> layer & 1 == 1).collect();
            }
            clip
        };
        clips.extend(slot.is_held().then(|| clip(slot.name(), 1.0, 0.0)));
        let leaves = slot.leaves().filter(|leaf| leaf.share != 0.0 || !slot.has_own_seconds());
        clips.extend(leaves.map(|leaf| clip(&leaf.entry.name, leaf.share, leaf.seconds())));
    }
    let (state, clips) = (layer.state().map(|_| layer.state_name()), layer.slots().next().map(|_| clips));
    let (name, weight) = (&trace.legend.layers[index].name, six_decimals(layer.weight()));
    let mut fields = json!({ "name": name, "state": state, "weight": weight, "clips": clips });
    if let Some(current) = current {
        fields["current"] = current.into();
        let mut changes = trace.changes.range(trace.changes_in(tick..tick + 1)).map(|(_, change)| change);
        if let Some((change, switch)) =
            changes.find_map(|one| Some((one, one.switch.filter(|_| usize::from(one.layer) == index)?)))
        {
            let named = trace.legend.named_switch(change);
            let [name, setting] = [named.map(|named| &named.name), named.map(|named| &named.setting)];
            fields["switch"] = json!({ "name": name, "setting": setting, "duration": switch.fade.duration });
        }
    }
    fields
}

/// How many switches back to look for the one that filled a slot.
const LOOK_BACK: usize = 16;
