//! Checks that the golden effects use every registered module, shape, collider and renderer.

use std::fs;

use embra::effect::Description;
use embra::effect::draw::Draw;
use embra::effect::modules::Module;
use embra::effect::settings::{Data, Family, write_keys};
use embra::effect::shapes::Shape;
use embra::effect::solids::Solid;

use crate::files::{FILES, get_effect_path, list_effect_names};
use crate::get_golden_path;

/// Returns the value of `key` in each of `tables`. A list contributes each of its items.
fn collect_values(tables: &[Data], key: &str) -> Vec<Data> {
    let values = tables.iter().filter_map(|table| table.get(key));
    values.flat_map(|value| value.as_array().cloned().unwrap_or(vec![value.clone()])).collect()
}

fn has_type(table: &Data, type_name: &str) -> bool {
    table["type"].as_str() == Some(type_name)
}

#[track_caller]
fn assert_types_are_covered<T: Family + ?Sized>(tables: &[Data]) {
    for member in T::members() {
        let type_name = member.settings().type_name();
        assert!(
            tables.iter().any(|table| has_type(table, type_name)),
            "no file in tests/golden/effects uses the {} `{type_name}`",
            T::NOUN
        );
    }
}

#[test]
fn golden_effects_cover_every_registered_type() {
    let parse_effect = |name| {
        let path = get_golden_path("effects").join(get_effect_path(name));
        Data::from(write_keys(&Description::parse(&fs::read_to_string(path).unwrap()).unwrap()))
    };
    let effects: Vec<_> = list_effect_names().map(parse_effect).collect();
    let emitters = collect_values(&effects, "emitter");
    assert_types_are_covered::<dyn Shape>(&collect_values(&emitters, "shape"));
    assert_types_are_covered::<dyn Draw>(&collect_values(&emitters, "draw"));

    let mut modules = collect_values(&emitters, "module");
    assert_types_are_covered::<dyn Module>(&modules);
    modules.retain(|module| has_type(module, "collision"));
    assert_types_are_covered::<dyn Solid>(&collect_values(&modules, "solids"));
}

#[test]
fn every_golden_file_is_embedded() {
    let entries = fs::read_dir(get_golden_path("effects")).unwrap();
    let mut file_names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    file_names.sort();
    let embedded_names: Vec<_> = FILES.iter().map(|&(file_name, _)| file_name).collect();
    assert_eq!(file_names, embedded_names, "`FILES` must list every file in tests/golden/effects");
}
