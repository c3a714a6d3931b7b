//! Reads the files of a Godot project, and stores their resources.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use embra_effect::Diagnostic;
use embra_effect::asset::error::quote_text;
use embra_effect::asset::source;
use embra_effect::assets::{AssetPath, Directory};

use super::syntax::{Parser, Section, format_id};
use super::value::{Object, ResourceId, Value};
use crate::files::{MAX_FILE_BYTES, decode_text, read_file};

const PROJECT_FILE_NAME: &str = "project.godot";
/// The lowest `format` that Godot 4 writes.
const MIN_FORMAT: i64 = 3;

#[derive(Clone)]
pub(super) enum Resource {
    Embedded(Rc<Object>),
    /// The path of a file, or the reason that the path is invalid.
    External(Result<AssetPath, Diagnostic>),
}

/// A parsed `.tscn` or `.tres` file.
#[derive(Default)]
pub(super) struct Document {
    pub(super) nodes: Vec<Section>,
    /// The main resource of a `.tres` file.
    pub(super) resource: Option<ResourceId>,
}

pub(super) struct Project {
    directory: Directory,
    /// The entries of `project.godot`, each under `section/key`.
    pub(super) settings: Object,
    /// Objects refer to each other by index, so that a long chain is not dropped recursively.
    resources: RefCell<Vec<Resource>>,
    documents: RefCell<HashMap<AssetPath, Result<Rc<Document>, Diagnostic>>>,
}

fn read_settings(path: &Path) -> Result<Object, Diagnostic> {
    let bytes = read_file(path)?;
    let text = decode_text(&bytes);
    let mut parser = Parser::new(&text);
    let mut settings = Object::default();
    while let Some(Section { heading, properties }) = parser.parse_section(&|_, _| None)? {
        for (key, value) in properties.iter_properties() {
            settings.set(&format!("{}/{key}", heading.class), value.clone());
        }
    }
    Ok(settings)
}

fn check_header(header: Option<&Section>) -> Result<(), Diagnostic> {
    let header = header
        .map(|section| &section.heading)
        .filter(|heading| matches!(heading.class.as_str(), "gd_scene" | "gd_resource"))
        .ok_or_else(|| {
            Diagnostic::new("the file does not start with `[gd_scene` or `[gd_resource`")
        })?;
    if header.get_integer("format", MIN_FORMAT) < MIN_FORMAT {
        return Err(Diagnostic::new(
            "the file is from Godot 3 or earlier, whose particles have other settings",
        )
        .help("convert the project in Godot 4's Project Manager, open the scene and save it"));
    }
    Ok(())
}

impl Project {
    /// Opens the project that contains the file `source`, and parses that file. The root of `res://` is the
    /// nearest directory with a `project.godot`, or else the directory of `source`.
    pub(super) fn open(source: &Path) -> Result<(Self, Rc<Document>), Diagnostic> {
        let bytes = read_file(source)?;
        let source = source.canonicalize().map_err(|error| Diagnostic::new(error.to_string()))?;
        let directory = source.parent().unwrap_or(&source);
        let project_root =
            directory.ancestors().find(|root| root.join(PROJECT_FILE_NAME).is_file());
        let settings =
            project_root.map(|root| read_settings(&root.join(PROJECT_FILE_NAME))).transpose();
        let root = project_root.unwrap_or(directory);
        let project = Self {
            directory: Directory::new(root),
            settings: settings
                .map_err(|error| name_file(PROJECT_FILE_NAME, error))?
                .unwrap_or_default(),
            resources: RefCell::default(),
            documents: RefCell::default(),
        };
        let path = AssetPath::new(&source.strip_prefix(root).unwrap_or(&source).to_string_lossy())?;
        let document = project.parse_document(&path, &bytes)?;
        Ok((project, document))
    }

    fn add_resource(&self, resource: Resource) -> ResourceId {
        let mut resources = self.resources.borrow_mut();
        resources.push(resource);
        ResourceId(resources.len() - 1)
    }

    fn parse_document(&self, path: &AssetPath, bytes: &[u8]) -> Result<Rc<Document>, Diagnostic> {
        if bytes.starts_with(b"RSRC") || bytes.starts_with(b"RSCC") {
            return Err(Diagnostic::new("the file is in Godot's binary format")
                .help("in Godot, save a scene as a .tscn file, or a resource as a .tres file"));
        }
        let text = decode_text(bytes);
        let mut parser = Parser::new(&text);
        let header = parser.parse_section(&|_, _| None)?;
        check_header(header.as_ref())?;
        let mut document = Document::default();
        let mut ids = HashMap::new();
        while let Some(mut section) =
            parser.parse_section(&|kind, id| ids.get(&format!("{kind} {id}")).copied())?
        {
            let id = format_id(section.heading.get("id"));
            match section.heading.class.as_str() {
                "node" => document.nodes.push(section),
                "sub_resource" => {
                    let resource = Resource::Embedded(section.properties.into());
                    ids.insert(format!("SubResource {id}"), self.add_resource(resource));
                }
                "ext_resource" => {
                    let target = section.heading.get("path").as_str().unwrap_or_default();
                    let target = match target.strip_prefix("res://") {
                        Some(absolute) => AssetPath::new(absolute),
                        None => path.parent().join(target),
                    };
                    ids.insert(
                        format!("ExtResource {id}"),
                        self.add_resource(Resource::External(target)),
                    );
                }
                "resource" => {
                    section.properties.class =
                        header.iter().map(|header| header.properties.class.as_str()).collect();
                    document.resource =
                        Some(self.add_resource(Resource::Embedded(section.properties.into())));
                }
                _ => {}
            }
        }
        Ok(document.into())
    }

    pub(super) fn read_file(&self, path: &AssetPath) -> Result<Vec<u8>, Diagnostic> {
        source::read_file(&self.directory, path, MAX_FILE_BYTES)
    }

    pub(super) fn load_document(&self, path: &AssetPath) -> Result<Rc<Document>, Diagnostic> {
        let mut documents = self.documents.borrow_mut();
        let load = || {
            self.parse_document(path, &self.read_file(path)?)
                .map_err(|error| name_file(path.as_str(), error))
        };
        documents.entry(path.clone()).or_insert_with(load).clone()
    }

    /// Returns the resource that `value` refers to, or `None` if `value` is no reference.
    pub(super) fn get_resource(&self, value: &Value) -> Option<Resource> {
        let Value::Resource(ResourceId(index)) = value else { return None };
        Some(self.resources.borrow()[*index].clone())
    }

    /// Returns the object that `value` refers to, which is embedded or in a `.tres` file.
    pub(super) fn load_object(&self, value: &Value) -> Result<Option<Rc<Object>>, Diagnostic> {
        match self.get_resource(value) {
            None => Ok(None),
            Some(Resource::Embedded(object)) => Ok(Some(object)),
            Some(Resource::External(path)) => {
                let main_resource = self.load_document(&path?)?.resource;
                self.load_object(&main_resource.map_or(Value::Null, Value::Resource))
            }
        }
    }
}

/// Prefixes the message of `error` with the `path` of the file that caused it.
fn name_file(path: &str, error: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("{}: {}", quote_text(path), error.message), ..error }
}
