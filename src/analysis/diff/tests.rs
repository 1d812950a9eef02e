use super::*;

fn parse(text: &str) -> Table {
    Table::parse(text).unwrap()
}

fn compare_text(a: &str, b: &str) -> Diff {
    diff(&parse(a), &parse(b), None, DEFAULT_TOLERANCE).unwrap()
}

/// A made-up run with a curve, a corner, a jump, a wrapping heading and an event.
#[derive(Clone, Copy)]
struct Run {
    switch: f64,
    fade: f64,
    event: f64,
    x_offset: f64,
}

const RUN: Run = Run { switch: 0.705, fade: 0.25, event: 1.21, x_offset: 0.0 };

impl Run {
    fn log(self, times: &[f64], time_decimals: usize) -> Table {
        let mut text = "tick,time,state,current_port,port0_weight,port0_time,port1_time,x,heading,events\n".to_owned();
        for (tick, &time) in times.iter().enumerate() {
            let since = time - self.switch;
            let (state, port, port0_time, port1_time) =
                if since < 0.0 { ("Idle", 0, time, String::new()) } else { ("Move", 1, since, format!("{since:.6}")) };
            let weight = 1.0 - (since / self.fade).clamp(0.0, 1.0);
            let x = 2.0 * time + 0.2 * (5.0 * time).sin() + self.x_offset;
            let heading = (300.0 + 70.0 * time) % 360.0 - 180.0;
            let event = if tick > 0 && times[tick - 1] < self.event && self.event <= time { "step@Walk" } else { "" };
            text += &format!(
                "{tick},{time:.time_decimals$},{state},{port},{weight:.6},{port0_time:.6},{port1_time},{x:.6},\
                 {heading:.6},{event}\n"
            );
        }
        parse(&text)
    }
}

fn even(rate: u32) -> Vec<f64> {
    (0..2 * rate).map(|tick| f64::from(tick) / f64::from(rate)).collect()
}

fn uneven(rate: u32) -> Vec<f64> {
    let jitter = |tick: usize| 0.4 * (tick as f64 * 2.4).sin() / f64::from(rate);
    even(rate).iter().enumerate().map(|(tick, time)| time + jitter(tick)).collect()
}

fn samplings() -> Vec<Vec<f64>> {
    let hitch = even(60).into_iter().filter(|time| !(0.6..1.3).contains(time)).collect();
    vec![even(24), even(30), even(50), even(60), even(144), uneven(30), uneven(60), uneven(90), hitch]
}

fn columns_that_differ(diff: &Diff) -> Vec<&str> {
    diff.columns.iter().filter(|column| column.outcome.first.is_some()).map(|column| column.name.as_str()).collect()
}

#[test]
fn reports_the_first_and_the_largest_differences() {
    let diff = compare_text(
        "tick,time,state,x,z,speed\n0,0,Idle,0,0,1\n1,0.1,Move,1,0,1\n2,0.2,Move,2,0,1\n",
        "time,state,x,z,hp\n0,Idle,0,0,9\n0.1,Stop,1.25,0,9\n0.2,Move,2.5,0.0001,9\n",
    );
    assert!(diff.differs());
    assert_eq!(
        diff.to_string(),
        "The traces differ, first at 0.100000 s (tick 1):
  state: A has `Move`, B has `Stop`
  x: A has 1, B has 1.25

Largest difference in each column (* marks those that differ):
* state  differs 1 time from 0.100000 s (A `Move`, B `Stop`)
* x      0.5 at 0.200000 s (A 2, B 2.5); differs 2 times from 0.100000 s
  z      0.0001 at 0.200000 s (A 0, B 0.0001)

A has 3 rows from 0.000000 to 0.200000 s.
B has 3 rows from 0.000000 to 0.200000 s.
Compared 3 rows, row for row, in 3 columns: state, x, z
Not compared, only in A: tick, speed
Not compared, only in B: hp"
    );
}

#[test]
fn the_same_run_is_the_same_at_any_frame_rate() {
    for (a, b) in samplings().iter().flat_map(|a| samplings().into_iter().map(move |b| (a, b))) {
        for decimals in [6, 4, 3] {
            let diff = diff(&RUN.log(a, 6), &RUN.log(&b, decimals), None, DEFAULT_TOLERANCE).unwrap();
            assert!(!diff.differs(), "{decimals} decimals: {diff}");
        }
    }
}

#[test]
fn a_changed_run_differs_at_any_frame_rate() {
    let original = RUN.log(&even(60), 6);
    for times in [even(30), even(50), even(60), even(144), uneven(30), uneven(60), uneven(90)] {
        for (run, column) in [
            (Run { fade: 0.26, ..RUN }, "port0_weight"),
            (Run { x_offset: 0.005, ..RUN }, "x"),
            (Run { event: 1.3, ..RUN }, "events"),
            (Run { switch: 0.76, ..RUN }, "state"),
        ] {
            let changed = run.log(&times, 6);
            for (a, b) in [(&original, &changed), (&changed, &original)] {
                let diff = diff(a, b, None, DEFAULT_TOLERANCE).unwrap();
                assert!(columns_that_differ(&diff).contains(&column), "{column}: {diff}");
            }
        }
    }
}

#[test]
fn with_the_same_frames_one_tick_late_differs_however_times_are_rounded() {
    let original = RUN.log(&even(60), 6);
    for decimals in [6, 3, 2] {
        assert!(!diff(&original, &RUN.log(&even(60), decimals), None, 0.0).unwrap().differs());
        let late = Run { event: RUN.event + 1.0 / 60.0, ..RUN }.log(&even(60), decimals);
        let report = diff(&original, &late, None, DEFAULT_TOLERANCE).unwrap().to_string();
        assert!(report.contains("1.216667 s (tick 73):\n  events: A has `step@Walk`, B has nothing"), "{report}");
    }
}

#[test]
fn a_log_that_ends_just_before_a_tick_is_not_held_against_it() {
    let ticks = "time,state\n0,Idle\n0.016667,Idle\n0.033333,Move\n";
    assert!(!compare_text(ticks, "time,state\n0,Idle\n0.009,Idle\n0.021,Idle\n0.033,Idle\n").differs());
}

#[test]
fn headings_wrap_and_keys_are_sets() {
    let a = "time,heading,keys,events\n0,180,W Shift,a@X|b@X\n1,-90,,\n";
    assert!(!compare_text(a, "time,heading,keys,events\n0,-179.9999,shift+w,b@X|a@X\n1,270,-,\n").differs());
    let diff = compare_text(a, "time,heading,keys,events\n0,-179,W,a@X|b@X|b@X\n1,270,,\n");
    assert_eq!(columns_that_differ(&diff), ["heading", "keys", "events"]);
    assert_eq!(diff.columns[0].outcome.largest.unwrap().size, 1.0);
}

#[test]
fn an_empty_cell_matches_only_an_empty_cell() {
    assert!(!compare_text("time,x\n0,\n1,2\n", "time,x\n0,\n1,2\n").differs());
    assert!(compare_text("time,x\n0,\n", "time,x\n0,0\n").to_string().contains("x: A has nothing, B has 0"));
    assert!(compare_text("time,note\n0,\n", "time,note\n0,hi\n").differs());
}

#[test]
fn the_tolerance_is_the_largest_difference_allowed() {
    let (a, b) = (parse("time,x\n0,1.0\n"), parse("time,x\n0,1.1\n"));
    assert!(!diff(&a, &b, None, 0.1).unwrap().differs());
    assert!(diff(&a, &b, None, 0.099).unwrap().differs());
    assert!(diff(&a, &b, None, f64::NAN).is_err());
}

#[test]
fn a_clearly_shorter_trace_differs() {
    let times = even(60);
    let against = |times: &[f64]| diff(&RUN.log(&even(60), 6), &RUN.log(times, 6), None, DEFAULT_TOLERANCE).unwrap();
    assert!(!against(&times[..119]).differs());
    let short = against(&times[..60]);
    assert!(short.differs() && columns_that_differ(&short).is_empty());
    assert!(short.to_string().contains("B is shorter: it ends 1 s earlier, at 0.983333 s."), "{short}");
    assert!(against(&times[30..]).to_string().contains("B starts 0.5 s later, at 0.500000 s."));
}

#[test]
fn traces_with_nothing_in_common_are_an_error() {
    let error = |b: &str| diff(&parse("time,x\n0,1\n1,1\n"), &parse(b), None, 0.0).unwrap_err().to_string();
    assert!(error("time,y\n0,1\n").contains("share no column to compare (A has x; B has y)"));
    assert!(error("time,x\n5,1\n6,1\n").contains("share no time"));
}

#[test]
fn frame_counters_and_empty_columns_are_nothing_to_compare() {
    for text in ["time,tick\n0,0\n", "time,x,state,frame\n0,,,0\n"] {
        assert!(
            diff(&parse(text), &parse(text), None, 0.0)
                .unwrap_err()
                .to_string()
                .contains("frame counters and empty ones")
        );
    }
}

#[test]
fn a_number_that_is_not_finite_matches_nothing() {
    for other in ["NaN", "Infinity", "", "1"] {
        let report = compare_text("time,x\n0,1\n1,NaN\n", &format!("time,x\n0,1\n1,{other}\n"));
        assert!(report.differs() && report.to_string().contains("A has no finite number"), "{report}");
    }
}

#[test]
fn a_hole_differs_if_it_is_long_or_hides_a_state() {
    let log = |column: &str, hole: std::ops::Range<u32>| {
        let value =
            |tick| if column == "state" { ["Idle", "Jump"][usize::from((60..70).contains(&tick))] } else { "1" };
        let rows = (0..300).filter(|tick| !hole.contains(tick));
        let rows = rows.map(|tick| format!("{:.6},{}\n", f64::from(tick) / 60.0, value(tick)));
        format!("time,{column}\n{}", rows.collect::<String>())
    };
    for (column, hole, differs) in
        [("x", 50..80, false), ("x", 50..200, true), ("state", 50..80, true), ("state", 100..130, false)]
    {
        let report = compare_text(&log(column, 0..0), &log(column, hole.clone()));
        assert_eq!(report.differs(), differs, "{report}");
        assert!(report.to_string().contains(&format!("so {} rows of A went unchecked", hole.len())), "{report}");
    }
}

#[test]
fn unitys_fixed_step_is_compared_row_for_row() {
    let log = |step: f64, late: u32| {
        let row = |tick: u32| {
            format!("{:.6},{}\n", f64::from(tick) * step, ["Idle", "Move"][((tick + 1 - late) / 5000 % 2) as usize])
        };
        format!("time,state\n{}", (0..56_000).map(row).collect::<String>())
    };
    let unity = 2_822_399.0 / 141_120_000.0;
    assert!(!compare_text(&log(0.02, 0), &log(unity, 0)).differs());
    let report = compare_text(&log(0.02, 0), &log(unity, 1)).to_string();
    assert!(report.contains("differs 11 times") && report.contains("56000 rows, row for row"), "{report}");
    assert!(!compare_text(&log(1.0 / 60.0, 0), &log(1.0 / 59.94, 0)).is_row_for_row);
}
