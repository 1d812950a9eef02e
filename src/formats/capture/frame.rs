//! A capture's lines after the first.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Header;
use super::assets::AssetLine;
use super::mistakes::{self, wrong_count};
use super::told::Told;
use crate::error::{Error, Result};
use crate::formats::script::key_names;
use crate::game::{ClipReport, LayerReport, Report};
use crate::text::quoted;

/// For times, weights and params. Beyond it, a number is a mistake, and sums of them would overflow.
const LARGEST: f64 = 1e15;

#[derive(Deserialize)]
#[serde(expecting = "a frame, which is an object with a `time`")]
struct Fields {
    time: Option<f64>,
    root: Option<Vec<f64>>,
    pose: Option<Vec<f64>>,
    keys: Option<String>,
    yaw: Option<f64>,
    params: Option<Map<String, Value>>,
    layers: Option<Vec<LayerFields>>,
    events: Option<Vec<Value>>,
    teleport: Option<bool>,
    format: Option<Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `state` or `clips`")]
struct LayerFields {
    name: Option<String>,
    state: Option<String>,
    weight: Option<f64>,
    clips: Option<Vec<ClipFields>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `name`, a `weight` and a `time`")]
struct ClipFields {
    name: String,
    weight: f64,
    time: f64,
    id: Option<Value>,
    speed: Option<f64>,
}

pub(crate) enum Entry {
    Frame(Box<Report>),
    Asset(Box<AssetLine>),
}

impl Header {
    pub fn entry(&self, line: &[u8]) -> Result<Entry> {
        let fields: Fields = mistakes::parse(line)?;
        if self.version == 1 {
            return self.frame(fields).map(|report| Entry::Frame(report.into()));
        }
        let asset = fields.time.is_none().then(|| mistakes::parse::<AssetLine>(line)).transpose()?;
        if let Some(asset) = asset.filter(|asset| !asset.is_empty()) {
            return Ok(Entry::Asset(asset.into()));
        }
        let mut report = self.frame(fields)?;
        mistakes::parse::<Told>(line)?.add_to(&mut report, self.space)?;
        Ok(Entry::Frame(report.into()))
    }

    fn frame(&self, fields: Fields) -> Result<Report> {
        let Fields { time, root, pose, keys, yaw, params, layers, events, teleport, format } = fields;
        let time = time.ok_or_else(|| match format {
            Some(_) => Error::new("this is a second header; each run needs a file or a connection of its own"),
            None => Error::new("it is missing; each frame needs the seconds on the game's clock").at("`time`"),
        })?;
        let root = root.map(|root| match root.len() {
            7 => self.space.transform(&root).map_err(Error::new),
            _ => Err(wrong_count(&root, 7, "")),
        });
        let mut pose = pose.filter(|pose| !pose.is_empty() || !self.about.joints.is_empty());
        pose.as_mut().map(|pose| self.convert(pose)).transpose().map_err(|error| error.at("`pose`"))?;
        let params = params.into_iter().flatten().filter(|(_, value)| !value.is_null()).map(param);
        let layers = layers.map(|layers| layers.into_iter().enumerate().map(layer).collect());
        Ok(Report {
            time: bounded(time).map_err(|error| error.at("`time`"))?,
            root: root.transpose().map_err(|error| error.at("`root`"))?,
            pose,
            keys: keys.map(|keys| key_names(&keys)),
            yaw: yaw.map(|yaw| bounded(self.space.angle(yaw))).transpose().map_err(|error| error.at("`yaw`"))?,
            params: params.collect::<Result<_>>()?,
            layers: layers.transpose()?,
            events: events.into_iter().flatten().enumerate().map(event).collect::<Result<_>>()?,
            teleport: teleport.unwrap_or(false),
            ..Report::default()
        })
    }
}

fn bounded(number: f64) -> Result<f64> {
    if number.abs() <= LARGEST { Ok(number) } else { Err(Error::new(format!("{number:e} is too large"))) }
}

fn param((name, value): (String, Value)) -> Result<(String, f64)> {
    let number = value.as_f64().or(value.as_bool().map(f64::from));
    let number = number
        .ok_or_else(|| Error::new(format!("expected a number, true or false, found {}", quoted(&value.to_string()))));
    match number.and_then(bounded) {
        Ok(number) => Ok((name, number)),
        Err(error) => Err(error.at(quoted(&format!("params.{name}")))),
    }
}

fn layer((index, LayerFields { name, state, weight, clips }): (usize, LayerFields)) -> Result<LayerReport> {
    let clip = |(place, ClipFields { name, weight, time, id, speed }): (usize, ClipFields)| {
        for (field, number) in [("weight", weight), ("time", time), ("speed", speed.unwrap_or(1.0))] {
            bounded(number).map_err(|error| error.at(format_args!("`layers[{index}].clips[{place}].{field}`")))?;
        }
        Ok(ClipReport {
            name,
            id: id.map_or(String::new(), |id| id.to_string()),
            weight,
            time,
            speed,
            ..ClipReport::default()
        })
    };
    let weight = bounded(weight.unwrap_or(1.0)).map_err(|error| error.at(format_args!("`layers[{index}].weight`")))?;
    let clips = clips.map(|clips| clips.into_iter().enumerate().map(clip).collect::<Result<_>>()).transpose()?;
    Ok(LayerReport { name, state, weight, clips, ..LayerReport::default() })
}

fn event((index, event): (usize, Value)) -> Result<(String, Option<String>)> {
    let text = |field: &str| event.get(field).and_then(Value::as_str).map(str::to_owned);
    let name = event.as_str().map(str::to_owned).or_else(|| text("name"));
    let missing = || Error::new("expected a name, or an object with a `name`").at(format_args!("`events[{index}]`"));
    Ok((name.ok_or_else(missing)?, text("clip")))
}
