//! Any run as a capture.

use std::io::{
    Write, {self},
};
use std::ops::Range;

use glam::{Affine3A, DQuat};
use serde_json::{Value, json};

use crate::character::Character;
use crate::formats::{Exportable, decimal};
use crate::pose::orientation;
use crate::text::six_decimals;
use crate::trace::{Event, Layer, Poser, Trace};

pub(crate) fn write(take: Exportable, ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    let source = concat!("fadescope ", env!("CARGO_PKG_VERSION"));
    let mut header =
        json!({ "format": "fadescope capture", "version": 1, "source": source, "character": take.origin.name() });
    if let Some(character) = take.origin.character() {
        let (nodes, order) = (&character.body.rig.skeleton.nodes, file_order(character));
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
        let joint = |&node: &usize| match nodes[node].parent {
            Some(parent) => json!({ "name": nodes[node].name, "parent": places[parent] }),
            None => json!({ "name": nodes[node].name }),
        };
        let mut rest = character.body.matrices();
        Poser::new(character, take.trace).place(&character.body.rest_pose, Affine3A::IDENTITY, &mut rest);
        header["joints"] = order.iter().map(joint).collect();
        header["rest"] = order.iter().flat_map(|&node| transform(&rest[node]).map(six_decimals)).collect();
    }
    writeln!(out, "{header}")?;
    write_frames(take, ticks, out)
}

/// Without the header, for a file that is appended to.
pub(crate) fn write_frames(take: Exportable, ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    let (trace, mut line) = (take.trace, Vec::new());
    let mut posing = take.origin.character().map(|character| {
        (Poser::new(character, trace), character.body.rest_pose(), character.body.matrices(), file_order(character))
    });
    for tick in ticks {
        let frame = trace.frame(tick);
        line.clear();
        write!(line, "{{\"time\":{}", trace.time(tick))?;
        let turn = DQuat::from_rotation_y(frame.heading.to_radians());
        numbers(&mut line, "root", [frame.x, frame.y.into(), frame.z].into_iter().chain(turn.to_array()));
        if let Some((poser, pose, matrices, order)) = &mut posing {
            poser.output(tick, pose);
            // The position is added last, in double precision, so that a long walk blurs no joint.
            poser.place(pose, Affine3A::from_quat(turn.as_quat()), matrices);
            let in_world = |&node: &usize| {
                let [x, y, z, qx, qy, qz, qw] = transform(&matrices[node]);
                [x + frame.x, y + f64::from(frame.y), z + frame.z, qx, qy, qz, qw]
            };
            numbers(&mut line, "pose", order.iter().flat_map(in_world));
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
    fields
}

fn layer(trace: &Trace, tick: usize, index: usize, layer: Layer) -> Value {
    let mut clips = Vec::new();
    for slot in
        layer.slots().filter(|slot| slot.node.is_some() && (slot.weight != 0.0 || slot.index == layer.current().index))
    {
        // Each node has an id of its own, so that a new play of a clip is not taken for a jump in the old one.
        let entered =
            trace.transitions_on(index, 0..tick + 1).rev().take(LOOK_BACK).find(|fade| fade.port == slot.index);
        let id = format!("{}.{}", slot.index, entered.map_or(0, |fade| fade.index + 1));
        let clip = |name: &str, share: f32, time: f64| json!({ "name": name, "weight": six_decimals(slot.weight * f64::from(share)), "time": six_decimals(time), "id": id });
        clips.extend(slot.is_held().then(|| clip(slot.name(), 1.0, 0.0)));
        clips.extend(slot.leaves().map(|leaf| clip(&leaf.entry.name, leaf.share, leaf.seconds())));
    }
    let state = layer.state().map(|_| layer.state_name());
    json!({ "name": trace.legend.layers[index].name, "state": state, "weight": six_decimals(layer.weight()), "clips": clips })
}

/// How many switches back to look for the one that filled a slot.
const LOOK_BACK: usize = 16;
