//! Each cure that is offered is applied, and must shrink or remove its finding.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::sizes::blocks;
use super::{findings, of_kind, script};
use crate::analysis::{Finding, Kind, tour, vet_all};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::sim::Input;
use crate::testing::bundled;

/// Returns the kinds that had a cure.
fn try_every_cure(plan: &Arc<Plan>, input: &Input) -> BTreeSet<Kind> {
    let helps = |finding: Finding| {
        let cured = plan.edited(&finding.cure.as_ref()?.edits).unwrap();
        let is_same = |other: &&Finding| match finding.kind {
            Kind::FootSlide => other.joint == finding.joint && finding.ticks.contains(&other.tick),
            _ => other.tick == finding.tick,
        };
        let after = of_kind(&cured, input, finding.kind);
        let left = after.iter().filter(is_same).find(|other| other.value >= 0.8 * finding.value);
        assert!(left.is_none(), "{}\n{finding:#?}\nbecame {left:#?}", plan.setup.text());
        Some(finding.kind)
    };
    let mut found = findings(plan, input);
    vet_all(&Origin::simulated(plan), input, 1, &mut found);
    found.into_iter().filter_map(helps).collect()
}

#[test]
fn the_cures_on_the_tour_help() {
    let mut kinds = BTreeSet::new();
    for setup in [
        "",
        "fade.duration = 0",
        "fade = { duration = 0.4, curve = 'ease-out', interrupt = 'freeze' }",
        "transitions.any.walk.interrupt = 'restart'\ntransitions.walk.idle.interrupt = 'restart'",
        "events.min_weight = 0.9\nplayer.stop_interruptible = true",
    ] {
        let plan = bundled(setup);
        kinds.extend(try_every_cure(&plan, &tour(&plan)));
    }
    let plan = blocks("");
    kinds.extend(try_every_cure(&plan, &script(&plan, "0 play Drift; 3 end")));
    // Only a game's weights can miss 1, only a machine has triggers, these clips have no flaw, and all is measured.
    // What the player cannot get wrong has no cure.
    let absent = ["weights", "clip", "trigger", "unmeasured", "judder", "stuck", "stray", "heading", "sinking"];
    assert_eq!(kinds, Kind::ALL.into_iter().filter(|kind| !absent.contains(&kind.name())).collect());
}

#[test]
fn the_cures_for_a_stop_help_from_every_phase() {
    let plan = bundled("");
    let cured = (0..60).filter(|step| {
        let input = script(&plan, &format!("0 W Shift; {} -", 0.6 + f64::from(*step) / 30.0));
        try_every_cure(&plan, &input).contains(&Kind::FootSlide)
    });
    assert!(cured.count() > 30);
}

#[test]
fn gaits_out_of_sync_slide_until_they_are_synced() {
    let plan = bundled("player = { blend_sync = false, walk_to_run_rate = 0.2 }");
    assert!(try_every_cure(&plan, &script(&plan, "0 W Shift; 5 end")).contains(&Kind::FootSlide));
}

#[test]
fn a_run_on_the_wrong_foot_slides_in_the_blend() {
    let plan = bundled("clips.Run.phase = 0.5");
    assert!(!of_kind(&plan, &script(&plan, "0 W; 2.15 W Shift; 4 end"), Kind::FootSlide).is_empty());
}

#[test]
fn a_cut_that_the_script_asks_for_has_no_cure() {
    let plan = blocks("");
    assert!(of_kind(&plan, &script(&plan, "1 play Reach fade=0"), Kind::Pop)[0].cure.is_none());
}

#[test]
fn a_cure_that_was_not_tried_is_not_offered() {
    let plan = crate::testing::bundled("");
    let input = crate::sim::Input::parse_script("0.5 W Shift\n2.85 -\n5.5 end", &plan).unwrap();
    let origin = crate::origin::Origin::Simulated(plan);
    let (trace, _) = origin.play(&input);
    let offers = |ticks: usize| {
        let mut findings = crate::analysis::findings(&origin, &trace);
        crate::analysis::vet_all(&origin, &input, ticks, &mut findings);
        findings
            .iter()
            .filter(|finding| finding.kind == crate::analysis::Kind::FootSlide && finding.cure.is_some())
            .count()
    };
    assert!(offers(trace.len()) > 0 && offers(crate::sim::MAX_TICKS) == 0);
}
