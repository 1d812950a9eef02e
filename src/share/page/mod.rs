//! One web page with every finding of some runs. Its words and plots need no script, and the 3D no network.

mod packing;
mod plot;
mod puppet;

use std::fmt::Write;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use puppet::Puppet;
use rayon::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::account::{COLUMNS, stretches};
use super::{Account, Moment, SLOWED};
use crate::analysis::{Finding, Judgement, Kind, Row};
use crate::error::{Error, Result};
use crate::files::{check_writable, extension, write_whole};
use crate::origin::Origin;
use crate::plotting::{SLOTS_ON_DARK, SLOTS_ON_LIGHT};
use crate::sim::Input;
use crate::text::{count, xml_text};
use crate::trace::Trace;

const GENERATOR: &str = r#"<meta name="generator" content="fadescope">"#;
const PLAYER: &str = include_str!("player.js");
const STYLE: &str = include_str!("style.css");
/// So many findings get their moment, which keeps a page of many runs small enough to attach.
const MOST_MOMENTS: usize = 48;
/// So many of a row's other transitions or clips are named.
const NAMED: usize = 6;

pub(crate) struct Page<'a> {
    pub runs: Vec<Run<'a>>,
    /// Why other runs could not be checked.
    pub errors: Vec<String>,
    /// Without it, the character is a stick figure.
    pub holds_mesh: bool,
}

pub(crate) struct Run<'a> {
    pub name: String,
    pub origin: &'a Origin,
    pub input: &'a Input,
    pub trace: &'a Trace,
    pub judgement: &'a Judgement,
    /// For each of its rows, how it stands against the accepted faults. Empty where there are none.
    pub standings: Vec<Option<&'static str>>,
}

/// A row, with the finding that stands for it.
struct Entry<'a> {
    run: usize,
    rank: usize,
    row: Row<'a>,
    finding: Finding,
    moment: Option<Moment>,
}

/// A game's own `index.html` must not be lost to a slip.
pub(crate) fn check_output(path: &Path) -> Result<()> {
    if !["html", "htm"].contains(&extension(path).as_str()) {
        return Err(Error::new("a page's name ends in .html").in_file(path));
    }
    check_writable(path)?;
    let mut start = Vec::new();
    if path.is_file() {
        let read = std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
        read.map_err(|error| Error::io("read it", path, &error))?;
    }
    match start.is_empty() || String::from_utf8_lossy(&start).contains(GENERATOR) {
        true => Ok(()),
        false => Err(Error::new("fadescope did not write it; give the page another name").in_file(path)),
    }
}

impl Page<'_> {
    pub fn save(&self, path: &Path) -> Result<()> {
        let html = self.html();
        write_whole(path, |out| out.write_all(html.as_bytes()))
    }

    pub(super) fn html(&self) -> String {
        let entries = self.entries();
        let (mut body, mut stage) = (String::new(), Stage { holds_mesh: self.holds_mesh, ..Stage::default() });
        self.errors
            .iter()
            .for_each(|error| _ = writeln!(body, r#"<p class="error">Not checked: {}</p>"#, prose(error)));
        for (index, run) in self.runs.iter().enumerate() {
            let own: Vec<&Entry> = entries.iter().filter(|entry| entry.run == index).collect();
            body += &section(run, &own, &mut stage);
        }
        let faults = count(entries.iter().filter(|entry| entry.finding.is_fault()).count(), "fault");
        let title = match &self.runs[..] {
            [] => "Nothing was checked".to_owned(),
            [only] => format!("{faults} in {}", xml_text(&only.origin.name())),
            all => format!("{faults} in {}", count(all.len(), "run")),
        };
        let contents = match &stage.puppets[..] {
            [] => "This page holds no mesh and no poses.",
            all if all.iter().any(Puppet::has_mesh) => {
                "This page holds the character's mesh, and its poses around each finding. Anyone who has the page can extract them."
            }
            _ => "This page holds no mesh: only the places of the joints around each finding.",
        };
        // It has numbers and Base64 alone, so no name can end the element.
        let puppets: Value = stage.puppets.iter().map(Puppet::json).collect();
        let data = json!({ "speed": SLOWED, "puppets": puppets, "moments": stage.moments });
        // A browser reads every line end as a line feed before it hashes the script.
        let player = PLAYER.replace("\r\n", "\n");
        let (hash, ports, version) =
            (packing::base64(Sha256::digest(&player)), port_colors(), env!("CARGO_PKG_VERSION"));
        format!(
            r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">{GENERATOR}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{hash}'">
<title>{title}</title><style>{STYLE}{ports}</style></head>
<body><h1>{title}</h1><p class="weak">{contents}</p>
{body}<footer class="weak">Made by fadescope {version}.</footer>
<script type="application/json" id="data">{data}</script>
<script type="module">{player}</script></body></html>
"#
        )
    }

    /// In order of runs and of ranks. Faults get their moments before notes do.
    fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        for (index, run) in self.runs.iter().enumerate() {
            entries.extend(run.judgement.groups.rows().into_iter().enumerate().map(|(rank, row)| {
                let finding = Finding { cure: row.cure().cloned(), ..row.worst().clone() };
                Entry { run: index, rank, row, finding, moment: None }
            }));
        }
        let mut shown: Vec<&mut Entry> =
            entries.iter_mut().filter(|entry| entry.finding.kind != Kind::Unmeasured).collect();
        shown.sort_by_key(|entry| (!entry.finding.is_fault(), entry.rank));
        shown.into_par_iter().take(MOST_MOMENTS).for_each(|entry| {
            let Run { origin, input, trace, .. } = self.runs[entry.run];
            entry.moment = Some(Moment::new(origin, input, trace, &entry.finding));
        });
        entries
    }
}

/// What the page's script draws from.
#[derive(Default)]
struct Stage {
    holds_mesh: bool,
    puppets: Vec<Puppet>,
    moments: Vec<Value>,
}

impl Stage {
    /// Returns the moment's number.
    fn add(&mut self, moment: &Moment) -> usize {
        let mut reel = |reel: &super::Reel| {
            let character = reel.character.as_ref()?;
            let known = self.puppets.iter().position(|puppet| Arc::ptr_eq(&puppet.character, character));
            // Each run reads the models for itself, so equal puppets are found by what they hold.
            let index = known.unwrap_or_else(|| {
                let new = Puppet::new(character.clone(), self.holds_mesh);
                self.puppets.iter().position(|puppet| puppet.json() == new.json()).unwrap_or_else(|| {
                    self.puppets.push(new);
                    self.puppets.len() - 1
                })
            });
            let mark = reel.mark.as_ref().and_then(|mark| Some((mark.span[0], mark.place?.map(|at| at.to_array()))));
            Some(json!({
                "puppet": index,
                "poses": self.puppets[index].poses(&reel.shots),
                "times": reel.times.iter().copied().map(crate::text::six_decimals).collect::<Value>(),
                "mark": mark.map(|(since, place)| json!({ "since": since, "place": place })),
            }))
        };
        let reels: Value = moment.reels.iter().filter_map(&mut reel).collect();
        let Moment { span, climax, yaw, reach, .. } = moment;
        self.moments.push(json!({ "span": span, "climax": climax, "yaw": yaw, "reach": reach, "reels": reels }));
        self.moments.len() - 1
    }
}

fn section(run: &Run, entries: &[&Entry], stage: &mut Stage) -> String {
    let (faults, notes) = entries.split_at(entries.partition_point(|entry| entry.finding.is_fault()));
    let mut articles = |entries: &[&Entry]| entries.iter().map(|entry| article(run, entry, stage)).collect::<String>();
    let (name, coverage) = (xml_text(&run.name), xml_text(&run.judgement.coverage.to_string()));
    let (fault_count, note_count) = (count(faults.len(), "fault"), count(notes.len(), "note"));
    let mut html =
        format!("<section><h2>{name}</h2><p>{coverage} {fault_count}, {note_count}.</p>\n{}", articles(faults));
    if !notes.is_empty() {
        let _ = write!(
            html,
            "<details><summary>{note_count}. A note fails no check.</summary>\n{}</details>",
            articles(notes)
        );
    }
    html + "</section>\n"
}

fn article(run: &Run, Entry { rank, row, finding, moment, .. }: &Entry, stage: &mut Stage) -> String {
    let account = Account::new(run.origin, run.trace, finding);
    let standing =
        run.standings.get(*rank).copied().flatten().map(|word| format!(r#" <span class="{word}">{word}</span>"#));
    let mut html = format!(
        "<article class=\"{}\"><h3>{}. {}{}</h3>\n<p>{}</p><p class=\"weak\">{}</p>\n",
        finding.severity(),
        rank + 1,
        xml_text(&account.title),
        standing.unwrap_or_default(),
        prose(&finding.message),
        xml_text(&how_often(&account, row)),
    );
    match moment {
        Some(moment) => html += &figures(moment, stage.add(moment)),
        None if finding.kind == Kind::Unmeasured => {}
        None => _ = write!(html, r#"<p class="weak">Only the page's first {MOST_MOMENTS} findings play.</p>"#),
    }
    if !account.clips.is_empty() {
        let cells =
            |tag: &str, cells: [&str; 4]| cells.map(|cell| format!("<{tag}>{}</{tag}>", xml_text(cell))).concat();
        let rows =
            account.clips.iter().map(|clip| format!("<tr>{}</tr>", cells("td", clip.each_ref().map(String::as_str))));
        let _ = writeln!(html, "<table><tr>{}</tr>{}</table>", cells("th", COLUMNS), rows.collect::<String>());
    }
    if let Some(cure) = &finding.cure {
        let settings: Vec<String> = cure.settings().lines().map(xml_text).collect();
        let _ = writeln!(html, "<p><b>Change:</b> {}.</p><pre>{}</pre>", prose(&cure.label), settings.join("\n"));
    }
    finding.advice.iter().for_each(|advice| _ = writeln!(html, "<p><b>Advice:</b> {}</p>", prose(advice)));
    html + "</article>\n"
}

fn how_often(account: &Account, row: &Row) -> String {
    let (place, others) = (&account.place, &row.subjects()[1..]);
    let named = others[..others.len().min(NAMED)].join(", ");
    match (row.count(), others.len()) {
        (1, _) => format!("{place}."),
        (times, 0) => format!("{place}, the worst of {times}."),
        (times, ..=NAMED) => format!("{place}, the worst of {times}. Also in {named}."),
        (times, more) => format!("{place}, the worst of {times}. Also in {named} and {} more.", more - NAMED),
    }
}

/// The script shows the canvases and the controls, which are of no use without it.
fn figures(moment: &Moment, number: usize) -> String {
    let figure = |reel: &super::Reel| {
        let canvas = if reel.character.is_some() {
            r#"<canvas hidden role="img" aria-label="The moment in 3D"></canvas>"#
        } else {
            ""
        };
        format!(
            "<figure><figcaption>{}</figcaption>{canvas}{}</figure>",
            xml_text(&reel.caption),
            plot::draw(moment, reel)
        )
    };
    let [from, to] = moment.span;
    format!(
        r#"<div class="moment" data-moment="{number}"><div class="reels">{}</div>
<div class="controls" hidden><button>Pause</button><input type="range" min="{from}" max="{to}" step="any" aria-label="Time"><output></output></div></div>
"#,
        moment.reels.iter().map(figure).collect::<String>()
    )
}

fn prose(message: &str) -> String {
    let stretch = |(text, is_code)| if is_code { format!("<code>{}</code>", xml_text(text)) } else { xml_text(text) };
    stretches(message).map(stretch).collect()
}

/// The window's colours of the ports.
fn port_colors() -> String {
    let rules = |colors: [u32; 6]| -> String {
        colors.iter().enumerate().map(|(port, color)| format!(".port{port}{{color:#{color:06x}}}")).collect()
    };
    format!("{}@media (prefers-color-scheme:dark){{{}}}", rules(SLOTS_ON_LIGHT), rules(SLOTS_ON_DARK))
}
