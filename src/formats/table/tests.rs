use super::*;

const CLEAN: &str = "tick,time,keys,state,port0_weight,x,events
0,0.000000,,Idle,1.000000,0.000000,
1,0.016667,W Shift,Move,0.750000,-0.125000,step@Walk
2,0.033333,W,Move,0.500000,-1.250000,
";

/// Without the header's own spelling.
fn table(text: &str) -> Table {
    let mut table = Table::parse(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"));
    table.columns.iter_mut().for_each(|column| column.label.clone_from(&column.name));
    table
}

fn numbers(values: &[f64]) -> Values {
    Values::Numbers(values.to_vec())
}

fn text(values: &[&str]) -> Values {
    Values::Text(values.into())
}

#[test]
fn reads_a_clean_trace() {
    let table = table(CLEAN);
    assert_eq!(table.times, [0.0, 0.016667, 0.033333]);
    let names: Vec<&str> = table.columns.iter().map(|column| column.name.as_str()).collect();
    assert_eq!(names, ["tick", "keys", "state", "port0_weight", "x", "events"]);
    assert_eq!(table.column("x"), Some(&numbers(&[0.0, -0.125, -1.25])));
    assert_eq!(table.column("keys"), Some(&text(&["", "W Shift", "W"])));
    assert_eq!(table.column("events"), Some(&text(&["", "step@Walk", ""])));
    assert!(table.warnings.is_empty());
}

#[test]
fn other_forms_give_the_same_table() {
    let (header, body) = CLEAN.split_once('\n').unwrap();
    let each_line = |change: &dyn Fn(&str) -> String| CLEAN.lines().map(|line| change(line) + "\n").collect();
    let forms: [String; 21] = [
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(",\n", "\n"),
        CLEAN.replace('\n', "\n\n  \n,,,,,,\n"),
        CLEAN.replace("Move", "MOVE").replace("W Shift", "w\u{a0}shift"),
        CLEAN.replace("\n2,", &format!("\n{header}\n# paused, 2 s\n2,")),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("sep=:\n{}", CLEAN.replace(',', ":")),
        format!("Run 3,,,\nTime,2024-01-02\n# time, in seconds\nRate,60\n\n{CLEAN}"),
        format!("```csv\n{CLEAN}```\n"),
        format!("# {CLEAN}"),
        format!("{header}\n-,seconds,,,-,m,\n{body}"),
        format!("TICK,Time (s),Keys,State,Port 0 Weight,X [m],Events\n{body}"),
        format!("tick,t,keys,state,port0Weight,x,events\n{body}"),
        each_line(&|line| format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))),
        each_line(&|line| format!("\"{}\"", line.replace(',', "\", \""))),
    ];
    for form in forms {
        assert_eq!(table(&form), table(CLEAN), "{form}");
    }
}

#[test]
fn reads_utf16_and_names_the_file_in_errors() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.csv");
    std::fs::write(&path, format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    assert_eq!(Table::read(&path).unwrap(), table(CLEAN));
    std::fs::write(&path, "time,x\n0,far\n").unwrap();
    assert!(Table::read(&path).unwrap_err().to_string().contains("log.csv: line 2, column `x`: `far`"));
}

#[test]
fn converts_times_to_seconds() {
    for form in [
        "time_ms,x\n0,1\n1500,1\n",
        "x,Elapsed (µs)\n1,0\n1,1500000\n",
        "time,x\n[ms],m\n0,1\n1500,1\n",
        "timestamp,x\n00:00:00,1\n00:00:01.500,1\n",
        "timestamp,time\n1700000000,0\n1700000002,1.5\n",
        "timestamp_ms,x\n1700000000100,1\n1700000001600,1\n",
    ] {
        assert_eq!(table(form).times, [0.0, 1.5], "{form}");
    }
    assert!(table("time,x\n0,1\n17,1\n33,1\n").warnings[0].contains("`time_ms`"));
}

#[test]
fn tells_numbers_from_text() {
    let table = table("time,port0_node,events,On Ground,note,x (cm)\n0,1,,True,hi,5\n1,2,,FALSE,7,6\n2,3,,true,ho,7\n");
    assert_eq!(table.column("port0_node"), Some(&text(&["1", "2", "3"])));
    assert_eq!(table.column("events"), Some(&text(&["", "", ""])));
    assert_eq!(table.column("on_ground"), Some(&numbers(&[1.0, 0.0, 1.0])));
    assert_eq!(table.column("note"), Some(&text(&["hi", "7", "ho"])));
    assert_eq!(table.column("x_cm"), Some(&numbers(&[5.0, 6.0, 7.0])));
}

#[test]
fn empty_and_infinite_cells_are_gaps() {
    let table = table("time,x\n0,\n1,-Infinity\n2,NaN\n");
    assert!(matches!(table.column("x"), Some(Values::Numbers(x)) if x.iter().all(|x| x.is_nan())));
    assert_eq!(table.warnings, ["line 3, column `x`: `-Infinity` is not a finite number; 2 such cells read as empty"]);
}

#[test]
fn takes_off_only_the_quote_that_guards_a_formula() {
    let table = table("time,port0_node\n0,'=Run\n1,''-Walk\n2,'tis\n");
    assert_eq!(table.column("port0_node"), Some(&text(&["=Run", "'-Walk", "'tis"])));
}

#[test]
fn a_last_line_cut_at_any_byte_is_left_out_with_a_warning() {
    let numeric = "time,x\n0.0,1.250\n0.1,1.500\n0.2,1.750\n";
    for (whole, last) in [(CLEAN, "3,0.050000,W,Move,0.250000,-2.500000,step@Walk"), (numeric, "0.3,-2.125")] {
        // Cut just before its events, a row is like any that has none.
        for end in (1..last.len()).filter(|&end| !last[end..].starts_with("step")) {
            let mut cut = table(&format!("{whole}{}", &last[..end]));
            assert_eq!(cut.warnings.pop().as_deref(), Some("line 5: the last line is cut short, and was left out"));
            assert_eq!(cut, Table { is_cut_short: true, ..table(whole) });
        }
        assert_eq!(table(&format!("{whole}{last}")).times.len(), 4);
    }
}

#[test]
fn errors_name_the_line_and_the_value() {
    for (form, message) in [
        ("", "the file is empty"),
        ("time,x\n", "line 1: there are no rows"),
        ("title\nframe,x\n0,1\n", "line 2: there is no time column in `frame,x`"),
        ("time x\n0 1\n", "line 1: `time x` is not a header"),
        ("time,x,X\n0,1,2\n", "line 1: two columns are named `x`"),
        ("a title\ntime,hp\n\n\n0,n/a\n1,2\n2,3\n", "line 5, column `hp`: `n/a` is not a number"),
        ("time,hp\n0,\"1,234.5\"\n", "line 2, column `hp`: `1,234.5` is not a number"),
        ("time,x\n0,1\n#N/A,2\n2,3\n", "line 3, column `time`: `#N/A` is not a time"),
        ("time,x\n0,1\nNaN,2\n", "line 3, column `time`: `NaN` is not a time"),
        ("time,x\n,1\n1,2\n", "line 2, column `time`: the time is missing"),
        ("time,x\n1700000000000,1\n", "line 2, column `time`: `1700000000000` is too large"),
        ("time,x\n5,1\ntime,x\n0,1\n", "line 4, column `time`: the time goes back from `5` to `0`"),
        ("time,x\n0,5,1,25\n", "line 2: this row has 4 cells but the header has 2, so `1` has no column; if the"),
        ("time,x,z\n0,1,1\n1,2\n2,3,3\n", "line 3: this row has 2 cells but the header has 3"),
        ("time,x,events\n0,1,\"step\n1,2,\n", "line 2: the quote before `step` is not closed"),
        ("time,x\n0.5,\"1,234\"\n", "line 2: `1,234` could be 1.234 or 1234"),
        ("time;x\n0,5;1.234\n", "line 2: `1.234` could be 1.234 or 1234"),
    ] {
        let error = Table::parse(form).expect_err(form).to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn mirroring_negates_x_and_heading() {
    let mut mirrored = table("time,x,z,heading\n0,1,2,-90\n");
    mirrored.mirror();
    assert_eq!(mirrored, table("time,x,z,heading\n0,-1,2,90\n"));
}

proptest::proptest! {
    #[test]
    fn a_damaged_file_gives_a_sound_table_or_an_error(at in 0..CLEAN.len(), damage in "[-0-9,;.\"#\n\r\t eé]{0,6}") {
        if let Ok(table) = Table::parse(format!("{}{damage}{}", &CLEAN[..at], &CLEAN[at + 1..])) {
            assert!(!table.times.is_empty() && table.times.is_sorted());
            for column in &table.columns {
                let rows = match &column.values {
                    Values::Numbers(values) => values.len(),
                    Values::Text(values) => values.iter().count(),
                };
                assert_eq!(rows, table.times.len());
            }
        }
    }
}
