//! Property tests of undo and of format preservation.

mod cue_edits;
mod graph_edits;

use std::path::Path;

use embra_editor::model::{Document, ItemPath, commands, tree};
use embra_effect::assets::{AssetPath, LIBRARY};
use embra_effect::settings::Data;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use toml::Table;

use crate::harness::list_changed_lines;

/// Has table headers, dotted keys, comments and irregular spacing.
const IRREGULAR_TEXT: &str = "# Fire\nVersion=1\n\n[[emitter]]\nname='a'\nshape.type = 'cone'\nrate   = 1_0 # ten\nshape.angle = 5\n\n\
    # Falls\n[[emitter.module]]\ntype = 'gravity'\n\n[[emitter.module]]\ntype = 'drag'\n[emitter.draw]\nblend = 'alpha'\n\n\
    [params]\npower = 1\n\n[[emitter]]\nname = 'b'\nmodule = [\n  'drag', # slows\n  { type = 'noise', strength = 2 },\n]";

fn generate_text() -> impl Strategy<Value = String> {
    let base_text = prop_oneof![
        Just(IRREGULAR_TEXT),
        prop::sample::select(LIBRARY).prop_map(|(_, source)| source)
    ];
    (base_text, any::<[bool; 2]>()).prop_map(|(text, [has_byte_order_mark, has_crlf])| {
        let prefix = if has_byte_order_mark { "\u{feff}" } else { "" };
        format!("{prefix}{}", text.replace('\n', if has_crlf { "\r\n" } else { "\n" }))
    })
}

fn generate_item_path() -> impl Strategy<Value = ItemPath> {
    (0..4_usize, prop::option::of(0..3_usize)).prop_map(|(index, module)| ItemPath {
        list: "emitter",
        index,
        module,
    })
}

fn collect_numbers<'a>(data: &'a mut Data, numbers: &mut Vec<&'a mut Data>) {
    match data {
        Data::Array(items) => items.iter_mut().for_each(|item| collect_numbers(item, numbers)),
        Data::Table(table) => table.iter_mut().for_each(|(_, item)| collect_numbers(item, numbers)),
        Data::Integer(_) | Data::Float(_) => numbers.push(data),
        _ => {}
    }
}

fn set_number(data: &mut Table, number_index: usize, value: Data) {
    let mut numbers = Vec::new();
    data.iter_mut().for_each(|(_, item)| collect_numbers(item, &mut numbers));
    *numbers.swap_remove(number_index % numbers.len()) = value;
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Insert,
    Remove,
    Duplicate,
    Move,
    SetEnabled,
    Rename,
    SetKey,
    RemoveKey,
    SetNumber,
    CopyAndPaste,
}

#[derive(Clone, Copy, Debug)]
struct Edit {
    operation: Operation,
    path: ItemPath,
    destination: ItemPath,
    /// Selects the key and the value.
    seed: u16,
    undo_group: Option<u64>,
}

prop_compose! {
    fn generate_edit()(
        operation in prop::sample::select(&[
            Operation::Insert,
            Operation::Remove,
            Operation::Duplicate,
            Operation::Move,
            Operation::SetEnabled,
            Operation::Rename,
            Operation::SetKey,
            Operation::RemoveKey,
            Operation::SetNumber,
            // Listed twice for a higher weight.
            Operation::CopyAndPaste,
            Operation::CopyAndPaste,
        ][..]),
        path in generate_item_path(),
        destination in generate_item_path(),
        seed in any::<u16>(),
        undo_group in prop::option::of(0..2_u64),
    ) -> Edit {
        Edit { operation, path, destination, seed, undo_group }
    }
}

fn apply_edit(data: &mut Table, Edit { operation, path, destination, seed, .. }: Edit) {
    let create_value = || {
        [
            "0.25",
            "{ min = 1, max = 2 }",
            "{ curve = [[0, 1], [1, 0]] }",
            "\"a \\\" b\"",
            "[1, 2, 3]",
        ][usize::from(seed) % 5]
            .parse::<Data>()
            .unwrap()
    };
    let key = ["shape", "draw", "size", "rate", "light"][usize::from(seed) / 5 % 5];
    match operation {
        Operation::Insert => drop(commands::insert_item(
            data,
            path,
            if path.module.is_some() { "drag".into() } else { commands::create_default_emitter() },
        )),
        Operation::Remove => drop(commands::remove_item(data, path)),
        Operation::Duplicate => drop(commands::duplicate_item(data, path)),
        Operation::Move => drop(commands::move_item(data, path, destination)),
        Operation::SetEnabled => commands::set_enabled(data, path, seed % 2 == 0),
        Operation::Rename => commands::rename_item(data, path, "火 \"x\"\n"),
        Operation::SetKey => {
            _ = path.modify_item(data, |item| tree::set(item, key, create_value()))
        }
        Operation::RemoveKey => _ = path.modify_item(data, |item| tree::remove(item, key)),
        Operation::SetNumber => set_number(data, seed.into(), create_value()),
        Operation::CopyAndPaste => {
            let text = commands::copy_items(data, &[path], &AssetPath::ROOT).unwrap_or_default();
            commands::paste_items(data, &text, Some(destination), &["emitter"], &AssetPath::ROOT);
        }
    }
}

/// Applies `edits`, each in its undo group, to the document `file_name` with `text`. Checks that the text
/// has the data of each edit, and that undo and redo restore the bytes.
fn check_history(
    file_name: &str,
    text: &str,
    edits: impl Iterator<Item = (Option<u64>, impl FnOnce(&mut Table))>,
) -> Result<(), TestCaseError> {
    let mut document = Document::new_untitled(Path::new(file_name), text);
    for (undo_group, apply) in edits {
        let mut data = document.data().unwrap().clone();
        apply(&mut data);
        document.set_data(&data, undo_group);
        let is_equivalent =
            document.data().is_some_and(|written| tree::are_tables_equivalent(written, &data));
        prop_assert!(is_equivalent, "{}", document.text());
        // An edit within an item parses only that item again.
        let reopened = Document::new_untitled(Path::new(file_name), document.text());
        prop_assert_eq!(format!("{:?}", document.data()), format!("{:?}", reopened.data()));
    }
    let edited_text = document.text().clone();
    let mut step_count = 0;
    while document.can_undo() {
        document.undo();
        step_count += 1;
    }
    prop_assert_eq!(&**document.text(), text);
    (0..step_count).for_each(|_| document.redo());
    prop_assert_eq!(document.text(), &edited_text);
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn undo_restores_original_bytes(
        text in generate_text(),
        edits in prop::collection::vec(generate_edit(), 1..10),
    ) {
        let edits = edits.into_iter().map(|edit| {
            (edit.undo_group, move |data: &mut Table| apply_edit(data, edit))
        });
        check_history("a.fx.toml", &text, edits)?;
    }

    #[test]
    fn number_edit_changes_one_line(text in generate_text(), number_index in 0..1000_usize) {
        let mut document = Document::new_untitled(Path::new("a.fx.toml"), &text);
        document.modify_data(|data| set_number(data, number_index, 123.5.into()));
        prop_assert_eq!(list_changed_lines(&text, document.text()).len(), 1);
    }
}

#[test]
fn moved_items_keep_comments() {
    let mut document = Document::new_untitled(Path::new("a.fx.toml"), IRREGULAR_TEXT);
    document.modify_data(|data| {
        commands::move_item(data, ItemPath::for_module(0, 0), ItemPath::for_module(0, 2))
    });
    document.modify_data(|data| {
        commands::move_item(data, ItemPath::for_module(1, 0), ItemPath::for_module(1, 2))
    });
    let text = document.text();
    assert!(text.contains("# Falls\n[[emitter.module]]\ntype = 'gravity'"), "{text}");
    assert!(text.contains("'drag', # slows"), "{text}");
}

#[test]
fn save_as_rebases_relative_paths() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::create_dir(directory.path().join("new")).unwrap();
    let text = "version = 1\n[[emitter]]\ndraw = { texture = 'art\\\\a.png', mask = { texture = 'builtin:glow' } }\n";
    let mut document = Document::new_untitled(&directory.path().join("a.fx.toml"), text);
    document.save_as(&directory.path().join("new/a.fx.toml")).unwrap();
    assert_eq!(**document.text(), text.replace("'art\\\\a.png'", "\"../art/a.png\""));
}
