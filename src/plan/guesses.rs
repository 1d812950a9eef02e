//! What a plan settles for the whole character before any one clip: its cuts, feet, roles and placement.

use std::sync::Arc;

use super::binding::Bindings;
use super::cuts::{self, Cut};
use super::names::ClipNames;
use crate::character::motion::{Examined, Feet, phase_shift};
use crate::character::{Models, Placement};
use crate::controller::ClipId;
use crate::error::Result;
use crate::player::Roles;
use crate::setup::{Key, Setup};
use crate::text::suggestion;

/// Each is what the setup says or, where it says nothing, a guess.
pub(super) struct Guesses {
    pub models: Arc<Models>,
    /// The clips that `names` lists, and then `Rest`.
    pub cuts: Vec<Cut>,
    pub names: ClipNames,
    /// The measured motion of each cut.
    pub motions: Vec<Arc<Examined>>,
    pub feet: Arc<Feet>,
    /// The nodes whose meshes are not drawn.
    pub hidden: Vec<usize>,
    pub bindings: Bindings,
    pub roles: Roles,
    pub placement: Placement,
    /// The share of a lap by which the run is shifted, to put it on the same foot as the walk.
    pub run_phase: f64,
}

impl Guesses {
    pub fn new(models: Arc<Models>, setup: &Setup) -> Result<Self> {
        check_humanoid_bones(&models, setup)?;
        let (settings, models) = (setup.settings(), models.under(&setup.settings().humanoid)?);
        let (mut cuts, names) = cuts::all(&models.body.rig, setup)?;
        cuts.push(Cut { name: "Rest".to_owned(), ..Cut::default() });

        let foot_nodes = match &settings.feet {
            Some(names) => find_nodes(&models, setup, "feet", names)?,
            None => models.guessed_feet.clone(),
        };
        let hidden = find_nodes(&models, setup, "hide", &settings.hidden)?;
        let spans: Vec<_> = cuts.iter().map(|cut| &cut.spans[..]).collect();
        let (feet, motions) = models.measure(&foot_nodes, &spans);

        let bindings = Bindings::new(&names, &motions, setup)?;
        let roles = bindings.with_stand_ins(ClipId(names.all().len() as u16));
        let (walk, run) = (&*motions[roles.walk.index()], &*motions[roles.run.index()]);
        let scale = settings.scale.unwrap_or_else(|| Placement::guess_scale(&models.body));
        let facing = settings.facing.or(models.declared_facing());
        let facing = facing.unwrap_or_else(|| Placement::guess_facing([&**walk, &**run].into_iter()));
        let placement = Placement::new(&models.body, scale, facing);
        let set_phase = |id: ClipId| settings.clips.get(&cuts[id.index()].name).and_then(|clip| clip.phase);
        let run_phase = set_phase(roles.run).unwrap_or_else(|| match set_phase(roles.walk) {
            // The user has lined them up by shifting the walk.
            Some(_) => 0.0,
            None => phase_shift(&walk.track, &run.track, placement.forward()),
        });
        Ok(Self { models, cuts, names, motions, feet, hidden, bindings, roles, placement, run_phase })
    }
}

/// The nodes that a key of `[character]` lists.
fn find_nodes(models: &Models, setup: &Setup, key: &str, names: &[String]) -> Result<Vec<usize>> {
    let error = |cause| setup.error(&Key::new(&["character", key]), cause);
    names.iter().map(|name| models.find_node(name).map_err(error)).collect()
}

/// Each name that the setup gives for a humanoid bone must be a joint of some file.
fn check_humanoid_bones(models: &Models, setup: &Setup) -> Result<()> {
    for (bone, names) in &setup.settings().humanoid {
        if let Some(name) = names.iter().find(|name| models.all_node_names().all(|known| known != *name)) {
            let cause = format!("no file has a node named `{name}`{}", suggestion(name, models.all_node_names()));
            return Err(setup.error(&Key::new(&["humanoid", bone]), cause));
        }
    }
    Ok(())
}
