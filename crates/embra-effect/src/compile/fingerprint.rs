//! The hash that identifies the settings from which baked paths were recorded.
//!
//! Stored files contain the hash, so it must be equal on every platform and in every release. The
//! hash covers the description rather than the compiled programs, and skips keys that have their
//! default value.

use std::any::Any;
use std::collections::BTreeMap;
use std::hash::Hasher;

use fnv::FnvHasher;

use crate::files::Files;
use crate::modules::{Module, ModuleEntry, Script};
use crate::settings::{
    Data, Family, FieldInfo, FieldType, Setting, StructInfo, fold_name, write_keys,
};
use crate::{Diagnostic, Emitter, Named, Params};

/// The emitter keys that always affect paths.
const MOTION_KEYS: [&str; 6] = ["offset", "orientation", "shape", "speed", "lifetime", "module"];
/// The emitter keys that affect paths only through the expression variable of the same name.
const APPEARANCE_KEYS: [&str; 5] = ["size", "size_3d", "rotation", "rotation_3d", "color"];
/// The built-in modules that change only color, size and rotation.
const APPEARANCE_MODULES: [&str; 4] = ["color_over_life", "size_over_life", "spin", "by_speed"];

/// Hashes the settings of `emitter` that affect its paths, the parameters and other definitions
/// that the settings reference, and the contents of the referenced files.
pub(crate) fn fingerprint_motion(emitter: &Emitter, params: &Params, files: Files) -> u64 {
    let enabled = emitter.modules.iter().filter(|module| module.common.enabled);
    let (appearance_modules, motion_modules): (Vec<_>, Vec<_>) = enabled
        .filter_map(strip_module)
        .partition(|module| APPEARANCE_MODULES.contains(&module.member.settings().type_name()));
    let keys = write_changed_keys(&emitter.clone().modules(motion_modules.clone()));

    let mut hasher =
        MotionHasher { files, state: FnvHasher::default(), definitions: BTreeMap::new() };
    for (name, param) in &params.0 {
        hasher.define(name, param.value.write());
    }
    let tables = ["tracks", "attributes"].map(|key| keys.get(key).and_then(Data::as_table));
    for (name, value) in tables.into_iter().flatten().flatten() {
        hasher.define(name, Some(value.clone()));
    }
    for name in APPEARANCE_KEYS {
        hasher.define(name, keys.get(name).cloned());
    }
    for name in ["time", "progress"] {
        hasher.define(name, keys.get("duration").cloned());
    }
    let appearance_keys = write_changed_keys(&Emitter::new().modules(appearance_modules));
    for name in ["rotation", "rotation_3d"] {
        hasher.define(name, appearance_keys.get("module").cloned());
    }

    for name in MOTION_KEYS {
        if let Some(data) = keys.get(name) {
            hasher.hash_entry(name, data);
        }
    }
    let built_in = <dyn Module>::built_in();
    for module in &motion_modules {
        let settings = module.member.settings();
        if built_in.iter().all(|other| other.settings().type_name() != settings.type_name()) {
            // A custom module's code can read any attribute.
            APPEARANCE_KEYS.into_iter().for_each(|name| hasher.hash_definitions(name));
        } else if settings.type_name() == "collision"
            && write_keys(settings).get("radius") != crate::Value::Constant(0.0).write().as_ref()
        {
            hasher.hash_definitions("size");
        }
    }
    hasher.state.finish()
}

/// Returns `module` without its name and without a script's `draw` stage. Returns `None` for a
/// script that has no other stage.
fn strip_module(module: &ModuleEntry) -> Option<ModuleEntry> {
    let Some(script) = (&*module.member as &dyn Any).downcast_ref::<Script>() else {
        return Some(ModuleEntry { common: Default::default(), member: module.member.clone() });
    };
    let stages = [&script.spawn, &script.forces, &script.update];
    let has_other_stage = stages.iter().any(|stage| !stage.0.is_empty());
    has_other_stage.then(|| script.clone().draw(Named::default()).into())
}

/// The keys of `emitter` that differ from their defaults, at any depth.
fn write_changed_keys(emitter: &Emitter) -> toml::Table {
    let mut keys = write_keys(emitter);
    remove_default_keys(&mut keys, &StructInfo::from_defaults(&Emitter::new()).fields);
    keys
}

fn remove_default_keys(table: &mut toml::Table, fields: &[FieldInfo]) {
    for field in fields {
        if table.get(field.key.name) == field.default.as_ref() {
            table.remove(field.key.name);
        } else if let Some(data) = table.get_mut(field.key.name) {
            remove_nested_defaults(data, &field.field_type);
        }
    }
}

fn remove_nested_defaults(data: &mut Data, field_type: &FieldType) {
    match (field_type, data) {
        (FieldType::Optional(field_type, _), data) => remove_nested_defaults(data, field_type),
        (FieldType::List(field_type, _), Data::Array(items)) => {
            items.iter_mut().for_each(|item| remove_nested_defaults(item, field_type))
        }
        (FieldType::Table(group), Data::Table(table)) => remove_default_keys(table, &group.fields),
        (FieldType::Member(types, common), Data::Table(table)) => {
            let type_name = table.get("type").and_then(Data::as_str);
            if let Some(group) = types.iter().find(|group| Some(group.name) == type_name) {
                remove_default_keys(table, &group.fields);
            }
            remove_default_keys(table, common);
        }
        _ => {}
    }
}

/// Hashes the length of `bytes` and then `bytes`, so that consecutive calls are unambiguous.
fn write_with_length(state: &mut FnvHasher, bytes: &[u8]) {
    state.write(&(bytes.len() as u64).to_le_bytes());
    state.write(bytes);
}

struct MotionHasher<'a> {
    files: Files<'a>,
    state: FnvHasher,
    /// The definitions of each case-folded name that an expression can use. A name is removed once
    /// hashed.
    definitions: BTreeMap<String, Vec<Data>>,
}

impl MotionHasher<'_> {
    fn add_bytes(&mut self, bytes: &[u8]) {
        write_with_length(&mut self.state, bytes);
    }

    fn define(&mut self, name: &str, data: Option<Data>) {
        self.definitions.entry(fold_name(name).collect()).or_default().extend(data);
    }

    fn hash_definitions(&mut self, name: &str) {
        let name: String = fold_name(name).collect();
        for data in self.definitions.remove(&name).unwrap_or_default() {
            self.hash_entry(&name, &data);
        }
    }

    fn hash_entry(&mut self, key: &str, data: &Data) {
        self.add_bytes(key.as_bytes());
        match data {
            Data::String(text) => {
                // The file's contents are hashed instead of its path, so that the file can be
                // moved.
                if key == "file"
                    && let Ok(file_hash) = hash_file(self.files, text)
                {
                    return self.add_bytes(&file_hash.to_le_bytes());
                }
                self.add_bytes(text.as_bytes());
                let is_separator = |c: char| c.is_ascii() && !c.is_alphanumeric() && c != '_';
                if key != "type" {
                    text.split(is_separator).for_each(|name| self.hash_definitions(name));
                }
            }
            Data::Integer(number) => self.add_bytes(&(*number as f32).to_le_bytes()),
            Data::Float(number) => self.add_bytes(&(*number as f32).to_le_bytes()),
            Data::Boolean(is_set) => self.add_bytes(&[u8::from(*is_set)]),
            Data::Datetime(_) => {}
            Data::Array(items) => items.iter().for_each(|item| self.hash_entry("[", item)),
            Data::Table(table) => {
                for (key, data) in BTreeMap::from_iter(table) {
                    self.hash_entry(key, data);
                }
            }
        }
        self.add_bytes(&[]);
    }
}

fn hash_file(files: Files, path: &str) -> Result<u64, Diagnostic> {
    files.get_or_build(path, "fingerprint", || {
        let mut state = FnvHasher::default();
        if path.to_lowercase().ends_with(".gltf") {
            // The geometry of a `.gltf` file can be in other files.
            let model = files.read_model(path)?;
            write_with_length(&mut state, bytemuck::cast_slice(&model.vertices));
            write_with_length(&mut state, bytemuck::cast_slice(&model.triangles));
        } else {
            let mut bytes = files.read(path)?;
            // Version control converts the line endings of text files.
            bytes.retain(|&byte| byte != b'\r');
            write_with_length(&mut state, &bytes);
        }
        Ok(state.finish())
    })
}
