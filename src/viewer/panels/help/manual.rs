//! The manual, which the program carries so that an installed copy needs neither the checkout nor a network.

use eframe::egui::{Align2, Context, Id, Panel, ScrollArea, Window, vec2};

use super::markdown;

macro_rules! pages {
    ($($file:literal: $title:literal,)*) => {
        &[$(Page { file: $file, title: $title, text: include_str!(concat!("../../../../docs/", $file)) },)*]
    };
}

struct Page {
    file: &'static str,
    title: &'static str,
    text: &'static str,
}

static PAGES: &[Page] = pages![
    "guide.md": "Guide",
    "guide.zh.md": "Guide in Chinese",
    "controls.md": "The viewer",
    "machines.md": "States and the mixer",
    "findings.md": "Findings",
    "cures.md": "Cures",
    "your-game.md": "Your game",
    "models.md": "Models",
    "unity.md": "Unity projects",
    "formats.md": "Reference",
    "performance.md": "Performance",
    "architecture.md": "Architecture",
];

#[derive(Clone, Default)]
struct Bookmark {
    page: usize,
    /// The heading that is still to be scrolled to. An empty one is the top.
    anchor: Option<String>,
}

fn id() -> Id {
    Id::unique("manual")
}

/// Where a link such as `cures.md#interrupted-fades` leads from a page, if that is in the manual.
fn follow(link: &str, from: usize) -> Option<Bookmark> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let page = if file.is_empty() { from } else { PAGES.iter().position(|page| page.file == file)? };
    Some(Bookmark { page, anchor: Some(anchor.to_owned()) })
}

pub(in crate::viewer) fn open(ctx: &Context, link: &str) {
    ctx.data_mut(|data| data.insert_temp(id(), follow(link, 0)));
}

pub(super) fn show(ctx: &Context) {
    let Some(Bookmark { page, anchor }) = ctx.data(|data| data.get_temp(id())).flatten() else { return };
    let (mut is_open, mut next, screen) = (true, None, ctx.content_rect());
    let window = Window::new("Manual").collapsible(false).open(&mut is_open).pivot(Align2::CENTER_CENTER);
    window.default_pos(screen.center()).default_size(vec2(860.0, screen.height() * 0.75)).show(ctx, |ui| {
        Panel::left("pages").resizable(false).exact_size(150.0).show(ui, |ui| {
            for (index, Page { file, title, .. }) in PAGES.iter().enumerate() {
                if ui.selectable_label(index == page, *title).on_hover_text(format!("docs/{file}")).clicked() {
                    next = follow(file, page);
                }
            }
        });
        let area = ScrollArea::vertical().id_salt(page).auto_shrink(false).content_margin(10);
        area.show(ui, |ui| {
            let mut reader =
                markdown::Reader { anchor, can_follow: &|link| follow(link, page).is_some(), clicked: None };
            reader.show(ui, PAGES[page].text);
            next = next.take().or(reader.clicked.and_then(|link| follow(&link, page)));
        });
    });
    let bookmark = is_open.then(|| next.unwrap_or(Bookmark { page, anchor: None }));
    ctx.data_mut(|data| data.insert_temp(id(), bookmark));
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_has_every_page_of_the_docs() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap() {
            let name = entry.unwrap().file_name();
            assert!(super::PAGES.iter().any(|page| name == page.file), "add {name:?} to PAGES");
        }
    }
}
