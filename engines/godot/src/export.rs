//! Replaces the effect files and cue files of an export by one pack, in which they share their textures.

use embra::{AssetPath, Cooker};
use foldhash::HashMap;
use godot::classes::{EditorExportPlugin, EditorPlugin, IEditorExportPlugin, IEditorPlugin};
use godot::prelude::*;

use crate::assets::{PACK_PATH, ProjectSource, to_asset_path};
use crate::dynamic::{DynamicObject, get_singleton};
use crate::resources::find_resource_class;

/// `EditorExportPlatform.EXPORT_MESSAGE_ERROR`.
const EXPORT_MESSAGE_ERROR: i32 = 3;
const PLACEHOLDER: &str = "# Cooked\n";

fn check_shaders(effect: &embra::Effect) -> Result<(), embra::asset::Error> {
    embra_shader::check_shaders(effect).into_iter().next().map_or(Ok(()), Err)
}

/// Appends the effect files and cue files below `directory`, which is an `EditorFileSystemDirectory`.
fn list_files(directory: &Gd<Object>, paths: &mut Vec<GString>) {
    for index in 0..directory.invoke::<i32>("get_file_count", &[]) {
        let path: GString = directory.invoke("get_file_path", vslice![index]);
        paths.extend(find_resource_class(&path).map(|_| path));
    }
    for index in 0..directory.invoke::<i32>("get_subdir_count", &[]) {
        list_files(&directory.invoke("get_subdir", vslice![index]), paths);
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
struct EmbraExportPlugin {
    /// The error of each file that could not be cooked, by its path.
    errors: HashMap<String, String>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for EmbraExportPlugin {
    fn get_name(&self) -> GString {
        "Embra".into()
    }

    // Godot does not tell in advance which files it will export, so all are cooked.
    fn export_begin(
        &mut self,
        _features: PackedStringArray,
        _is_debug: bool,
        _path: GString,
        _flags: u32,
    ) {
        let file_system: Gd<Object> =
            get_singleton("EditorInterface").invoke("get_resource_filesystem", &[]);
        let mut paths = Vec::new();
        list_files(&file_system.invoke("get_filesystem", &[]), &mut paths);
        let mut cooker = Cooker::new(ProjectSource::new()).with_check(check_shaders);
        self.errors.clear();
        for path in paths.iter().map(GString::to_string) {
            let asset_path = AssetPath::new(to_asset_path(&path)).map_err(Into::into);
            if let Err(error) = asset_path.and_then(|asset_path| cooker.add_file(&asset_path)) {
                self.errors.insert(path, error.to_string());
            }
        }
        self.base_mut().add_file(PACK_PATH, &cooker.finish().bytes.into(), false);
    }

    fn export_file(&mut self, path: GString, _type: GString, _features: PackedStringArray) {
        if find_resource_class(&path).is_none() {
            return;
        }
        self.base_mut().skip();
        // The resource loader only needs the file to exist.
        self.base_mut().add_file(&path, &PLACEHOLDER.as_bytes().into(), false);
        if let Some(error) = self.errors.remove(&path.to_string()) {
            let mut platform: Gd<Object> = self.base_mut().call("get_export_platform", &[]).to();
            platform.call("add_message", vslice![EXPORT_MESSAGE_ERROR, "Embra", error]);
        }
    }

    // The API requires these. Godot calls them only for a plugin that asks to customize.
    fn customize_resource(
        &mut self,
        _resource: Gd<Resource>,
        _path: GString,
    ) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct EmbraEditorPlugin {
    export_plugin: Option<Gd<EmbraExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for EmbraEditorPlugin {
    fn enter_tree(&mut self) {
        let export_plugin = EmbraExportPlugin::new_gd();
        self.base_mut().add_export_plugin(&export_plugin);
        self.export_plugin = Some(export_plugin);
    }

    fn exit_tree(&mut self) {
        if let Some(export_plugin) = self.export_plugin.take() {
            self.base_mut().remove_export_plugin(&export_plugin);
        }
    }
}
