//! The values and objects of a Godot text file.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{Vec2, Vec3, Vec4};

/// An index into the resources of a [`Project`](super::project::Project).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ResourceId(pub(super) usize);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Value {
    #[default]
    Null,
    /// A number, or a boolean as 0 or 1.
    Number(f64),
    /// A string, a `StringName` or a `NodePath`.
    Text(String),
    /// An array, or the arguments of a constructor such as `Vector3` or `PackedColorArray`.
    List(Vec<Value>),
    /// A `PackedByteArray`.
    Bytes(Vec<u8>),
    /// The entries whose keys are strings.
    Dictionary(BTreeMap<String, Value>),
    Resource(ResourceId),
}

impl Value {
    pub(super) fn to_f64(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// Returns a finite number, within the limits of an effect file.
    pub(super) fn to_f32(&self) -> Option<f32> {
        self.to_f64().filter(|number| !number.is_nan()).map(|number| number.clamp(-1e9, 1e9) as f32)
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(super) fn as_list(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        if let Self::Bytes(bytes) = self { bytes } else { &[] }
    }

    /// Returns the items of a list as numbers.
    pub(super) fn to_numbers(&self) -> Vec<f32> {
        self.as_list().iter().map(|item| item.to_f32().unwrap_or(0.0)).collect()
    }

    /// Returns the entry `key` of a dictionary, or null.
    pub(super) fn get(&self, key: &str) -> &Value {
        match self {
            Self::Dictionary(entries) => entries.get(key).unwrap_or(&Value::Null),
            _ => &Value::Null,
        }
    }
}

#[derive(Clone, Debug)]
struct Property {
    /// Shared by all instances of a scene.
    value: Rc<Value>,
    is_read: Cell<bool>,
}

/// A node or a resource. A file omits each property that has its default value, so the getters take the default.
/// The object records which properties were read, so that the report can list the others.
#[derive(Clone, Debug, Default)]
pub(super) struct Object {
    pub(super) class: String,
    properties: BTreeMap<String, Property>,
}

impl Object {
    pub(super) fn new(class: &str) -> Self {
        Self { class: class.into(), properties: BTreeMap::new() }
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        self.properties
            .insert(name.into(), Property { value: value.into(), is_read: Cell::new(false) });
    }

    /// Sets each property that `overrides` has.
    pub(super) fn apply_overrides(&mut self, overrides: &Object) {
        self.properties.extend(overrides.properties.clone());
    }

    /// Returns the property `name`, or null.
    pub(super) fn get(&self, name: &str) -> &Value {
        self.properties.get(name).map_or(&Value::Null, |property| {
            property.is_read.set(true);
            &property.value
        })
    }

    pub(super) fn iter_properties(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.properties.iter().map(|(name, property)| (name.as_str(), &*property.value))
    }

    /// Iterates over the names of the properties that are not null and that no getter has read.
    pub(super) fn iter_unread_names(&self) -> impl Iterator<Item = &str> {
        let properties = self.properties.iter();
        properties
            .filter(|(_, property)| !property.is_read.get() && *property.value != Value::Null)
            .map(|(name, _)| name.as_str())
    }

    /// Marks `names` as read, for properties that have no effect with the object's other settings.
    pub(super) fn ignore(&self, names: &[&str]) {
        names.iter().for_each(|name| _ = self.get(name));
    }

    pub(super) fn get_f32(&self, name: &str, default: f32) -> f32 {
        self.get(name).to_f32().unwrap_or(default)
    }

    /// Returns an integer or the index of an enum's variant.
    pub(super) fn get_integer(&self, name: &str, default: i64) -> i64 {
        self.get(name).to_f64().map_or(default, |number| number as i64)
    }

    pub(super) fn get_bool(&self, name: &str, default: bool) -> bool {
        self.get(name).to_f64().map_or(default, |number| number != 0.0)
    }

    fn get_array<const N: usize>(&self, name: &str, mut components: [f32; N]) -> [f32; N] {
        for (component, item) in components.iter_mut().zip(self.get(name).as_list()) {
            *component = item.to_f32().unwrap_or(0.0);
        }
        components
    }

    pub(super) fn get_vec2(&self, name: &str, default: Vec2) -> Vec2 {
        self.get_array(name, default.into()).into()
    }

    /// Returns a `Vector3`, or a `Vector2` with the Z of `default`.
    pub(super) fn get_vec3(&self, name: &str, default: Vec3) -> Vec3 {
        self.get_array(name, default.into()).into()
    }

    /// Returns a color or a `Rect2`.
    pub(super) fn get_vec4(&self, name: &str, default: Vec4) -> Vec4 {
        self.get_array(name, default.into()).into()
    }
}
