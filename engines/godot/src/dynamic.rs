//! Calls by name, for the classes that the `godot` crate's minimal API lacks.

use godot::prelude::*;

/// Access to the methods and properties of any engine class. A wrong name or type is a bug, and panics.
pub(crate) trait DynamicObject {
    fn to_object(&self) -> Gd<Object>;

    fn invoke<R: FromGodot>(&self, method: &str, arguments: &[Variant]) -> R {
        self.to_object().call(method, arguments).to()
    }

    fn read<R: FromGodot>(&self, property: &str) -> R {
        self.to_object().get(property).to()
    }

    fn read_float(&self, property: &str) -> f32 {
        self.read::<f64>(property) as f32
    }

    /// Calls `method`, which has no parameters and returns an object or null.
    fn find_object(&self, method: &str) -> Option<Gd<Object>> {
        self.invoke(method, &[])
    }

    fn is_instance_of(&self, class_name: &str) -> bool {
        self.to_object().is_class(class_name)
    }
}

impl<T: Inherits<Object>> DynamicObject for Gd<T> {
    fn to_object(&self) -> Gd<Object> {
        self.clone().upcast()
    }
}

/// Returns the engine singleton `name`.
pub(crate) fn get_singleton(name: &str) -> Gd<Object> {
    godot::classes::Engine::singleton().get_singleton(name).expect("the engine has this singleton")
}

/// Returns the node `id` if it exists and is inside the scene tree.
pub(crate) fn find_node_in_tree(id: InstanceId) -> Option<Gd<Node>> {
    Gd::<Node>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree())
}
