//! The reflected types of a material, and a visitor of the strings in its data.

use std::sync::LazyLock;

use embra_effect::draw::nodes::{MaterialNode, Variable, list_variables};
use embra_effect::draw::{GraphOutput, MaterialFile, MaterialKeys};
use embra_effect::settings::{Data, Family, FieldType, StructInfo, is_same_name};
use toml::Table;

use crate::model::tree;

/// The material keys that transform the texture's coordinates and its color.
pub(super) const BASE_COLOR_KEYS: [&str; 12] = [
    "tiling",
    "scroll",
    "uv_offset",
    "uv_rotation",
    "polar",
    "wrap_u",
    "wrap_v",
    "channel",
    "alpha_from",
    "overlay",
    "overlay_blend",
    "ramp",
];

pub(super) static NODE_TYPES: LazyLock<Vec<StructInfo>> = LazyLock::new(<dyn MaterialNode>::groups);
pub(super) static OUTPUT_TYPE: LazyLock<StructInfo> =
    LazyLock::new(|| StructInfo::from_defaults(&GraphOutput::new()));
pub(super) static MATERIAL_KEYS: LazyLock<StructInfo> =
    LazyLock::new(|| StructInfo::from_defaults(&MaterialKeys::new()));
pub(super) static MATERIAL_FILE: LazyLock<StructInfo> =
    LazyLock::new(|| StructInfo::from_defaults(&MaterialFile::new()));
pub(super) static EMITTER: LazyLock<StructInfo> =
    LazyLock::new(|| StructInfo::from_defaults(&embra_effect::Emitter::new()));
pub(super) static VARIABLES: LazyLock<Vec<Variable>> = LazyLock::new(list_variables);

pub(super) fn find_node_type(node: &Data) -> Option<&'static StructInfo> {
    NODE_TYPES.iter().find(|node_type| is_same_name(node_type.name, tree::get_type_name(node)))
}

pub(super) fn is_variable(name: &str) -> bool {
    VARIABLES.iter().any(|variable| is_same_name(variable.name, name))
}

/// What a string in a material means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StringKind {
    /// A file path, or the name of a texture parameter.
    Path,
    /// An expression that is evaluated for each particle, and can read the material's parameters.
    ParticleExpression,
    /// An expression that is evaluated for each pixel or vertex.
    GraphExpression,
}

/// Calls `visit` with the paths and the expressions in `table`, a table of `schema`. Skips the values of
/// `params`, which cannot read other parameters.
pub(super) fn visit_strings(
    table: &mut Table,
    schema: &StructInfo,
    visit: &mut dyn FnMut(StringKind, &mut String),
) {
    let has_nodes = schema.field("node").is_some();
    for field in schema.fields.iter().filter(|field| !has_nodes || field.key.name != "params") {
        if let Some(data) = tree::get_mut(table, field.key.name) {
            visit_value(field.key.name, data, &field.field_type, visit);
        }
    }
}

fn visit_value(
    key: &str,
    data: &mut Data,
    field_type: &FieldType,
    visit: &mut dyn FnMut(StringKind, &mut String),
) {
    if let FieldType::Member(..) = field_type {
        if let Some((node_type, table)) = find_node_type(data).zip(data.as_table_mut()) {
            visit_strings(table, node_type, visit);
        }
        return;
    }
    match (field_type, data) {
        (FieldType::Optional(inner, _), data) => visit_value(key, data, inner, visit),
        (FieldType::Named(inner, _), Data::Table(table)) => {
            table.iter_mut().for_each(|(_, entry)| visit_value(key, entry, inner, visit))
        }
        (FieldType::Table(schema), data) => {
            tree::modify_expanded(data, schema.shorthand.unwrap_or_default(), |table| {
                visit_strings(table, schema, visit)
            })
        }
        (FieldType::String, Data::String(text)) => match key {
            "value" => visit(StringKind::ParticleExpression, text),
            "texture" | "textures" | "positive" | "negative" | "file" => {
                visit(StringKind::Path, text)
            }
            _ => {}
        },
        (FieldType::StringEnum(_), _) => {}
        (FieldType::NodeInput, data) => {
            tree::visit_strings(key, data, &mut |_, text| visit(StringKind::GraphExpression, text))
        }
        (_, data) => tree::visit_strings(key, data, &mut |_, text| {
            visit(StringKind::ParticleExpression, text)
        }),
    }
}

/// Returns the strings of `kind` in `renderer`.
pub(super) fn list_strings(renderer: &Table, kind: StringKind) -> Vec<String> {
    let mut strings = Vec::new();
    visit_strings(&mut renderer.clone(), &MATERIAL_KEYS, &mut |string_kind, text| {
        strings.extend((string_kind == kind).then(|| text.clone()))
    });
    strings
}

/// Returns the names that the expressions of `kind` in `renderer` read.
pub(super) fn list_read_names(renderer: &Table, kind: StringKind) -> Vec<String> {
    let texts: Data = list_strings(renderer, kind).into();
    super::expression::list_names(&texts).into_iter().map(Into::into).collect()
}
