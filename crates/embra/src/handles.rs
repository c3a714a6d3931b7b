//! Generational handles. A handle whose object was removed is stale, and is never reused.

slotmap::new_key_type! {
    /// Identifies an instance: one playback of an effect. Commands to a stale handle have no effect.
    /// The default handle is stale.
    pub struct Handle;

    /// Identifies a game object that instances can be attached to.
    pub struct Owner;

    /// Identifies a running skill or buff, which limits the lifetime of the instances bound to it.
    pub struct Scope;

    /// Identifies a force field.
    pub struct FieldId;
}
