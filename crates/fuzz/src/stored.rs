//! Links and saved work, from their bytes to their charts.

use asktab_analyst::Answer;
use asktab_chart::Frame;
use asktab_workspace::{
    Archive, Mapping, Permalink, Workspace, index_range, read_answer, write_answer,
};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;

const LINKS: [&str; 2] = [
    include_str!("../../workspace/tests/fixtures/link-v1.txt"),
    include_str!("../../workspace/tests/fixtures/link-v1-analysis.txt"),
];
const ARCHIVE: &str = include_str!("../../workspace/tests/fixtures/workspace-v1.asktab");
const KINDS: &str = "bar line area pie scatter histogram box heatmap pivot waterfall";

/// The text is a fragment, or the JSON inside one: no mutation gets past zlib's checksum.
pub fn check_link(text: &str) -> bool {
    let data = URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(text.as_bytes(), 0));
    let packed = || Permalink::from_fragment(&format!("share=1.{}.{data}", data.len()));
    let Some(Ok(link)) = Permalink::from_fragment(text).or_else(packed) else { return false };
    Mapping::guess(&link.needs, &crate::guard::CATALOG).recipe(&link);
    link.senders_answer().iter().for_each(show);
    true
}

/// The text is an exported file, or one of the files that a browser keeps.
pub fn check_workspace(text: &str) -> bool {
    if let Ok(answer) = read_answer(text) {
        show(&answer);
        return true;
    }
    let size = text.len() as u64;
    let imported = index_range(text, size).ok().and_then(|index| {
        let json = text.get(index.start as usize..index.end as usize)?;
        let (workspace, places) = Archive::read(json, index.end..size).ok()?;
        assert!(places.iter().all(|(_, place)| place.start >= index.end && place.end <= size));
        Some(workspace)
    });
    let Some(workspace) = imported.or_else(|| Workspace::from_json(text).ok()) else {
        return false;
    };
    assert_eq!(Workspace::from_json(&workspace.to_json()), Ok(workspace));
    true
}

fn show(answer: &Answer) {
    assert!(read_answer(&write_answer(answer)).is_ok());
    answer.steps.iter().for_each(|step| show(&step.answer));
    let Some(rows) = answer.drawn() else { return };
    let frame = Frame {
        height: None,
        width: 700,
        blank: "-",
        other: "+",
        write: &|value, _| value.to_string(),
    };
    let others =
        asktab_chart::kinds_that_fit(rows).into_iter().filter_map(|it| answer.chart_as(it));
    for spec in others.chain(answer.chart.clone()) {
        asktab_chart::draw(&spec, rows, &frame);
        asktab_chart::pivot(&spec, rows, &frame);
    }
}

/// `json` with each kind of chart in place of its bar chart.
fn with_each_kind(json: &str) -> impl Iterator<Item = String> {
    KINDS.split(' ').map(move |kind| json.replace(r#""bar""#, &format!(r#""{kind}""#)))
}

pub fn link_seeds() -> Vec<String> {
    let links = LINKS.iter().filter_map(|link| Permalink::from_fragment(link)?.ok());
    let jsons: Vec<_> = links.filter_map(|link| serde_json::to_string(&link).ok()).collect();
    jsons.iter().flat_map(|json| with_each_kind(json)).chain(LINKS.map(String::from)).collect()
}

pub fn workspace_seeds() -> Vec<String> {
    let index = index_range(ARCHIVE, ARCHIVE.len() as u64).expect("the fixture is whole");
    let json = &ARCHIVE[index.start as usize..index.end as usize];
    let (workspace, places) =
        Archive::read(json, index.end..ARCHIVE.len() as u64).expect("the fixture is whole");
    let (_, answer) = places.last().expect("the fixture ends in an answer");
    let answer = &ARCHIVE[answer.start as usize..];
    with_each_kind(answer).chain([ARCHIVE.to_owned(), workspace.to_json()]).collect()
}
