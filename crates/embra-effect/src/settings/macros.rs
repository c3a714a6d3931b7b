/// Defines a struct of keys, each with help, a default, and optionally a unit and limits. With `shorthand key`
/// before the fields, a string in place of the table sets that key.
///
/// ```
/// use embra_effect::{Particle, Value, modules::Module, settings};
///
/// settings! {
///     /// Pushes particles upward, with a force that decreases over their life.
///     pub struct Buoyancy as "buoyancy" {
///         /// The acceleration at the spawn.
///         lift: Value = 2.0, unit "m/s²", from 0.0;
///     }
/// }
///
/// impl Module for Buoyancy {
///     fn forces(&self, p: &mut Particle) {
///         let lift = p.number(&self.lift) * (1.0 - p.life());
///         p.accelerate(p.tracer().vector([0.0, 1.0, 0.0]) * lift);
///     }
/// }
///
/// let emitter = embra_effect::Emitter::new().rate(50.0).module(Buoyancy::new().lift(1.0..3.0));
/// embra_effect::Description::new().emitter(emitter).compile()?;
/// # Ok::<(), embra_effect::Error>(())
/// ```
#[macro_export]
macro_rules! settings {
    ($(#[doc = $doc:literal])+ $vis:vis struct $name:ident as $type_name:literal $(shorthand $shorthand:ident)? { $($fields:tt)* }) => {
        $crate::asset::keyed_struct! { $(#[doc = $doc])+ $vis struct $name as $type_name { $($fields)* } }
        $crate::impl_settings!($name $(, $shorthand)?);

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                $crate::settings::write_keys(self) == $crate::settings::write_keys(other)
            }
        }
    };
}

/// Implements the file syntax of a struct that `keyed_struct!` has defined.
#[doc(hidden)]
#[macro_export]
macro_rules! impl_settings {
    ($name:ident $(, $shorthand:ident)?) => {
        impl $crate::settings::Settings for $name {
            fn type_name(&self) -> &'static str {
                <Self as $crate::asset::keys::Keyed>::TYPE_NAME
            }

            fn help(&self) -> &'static str {
                <Self as $crate::asset::keys::Keyed>::DOC.trim()
            }

            fn keys(&self) -> &'static [$crate::settings::Key] {
                <Self as $crate::asset::keys::Keyed>::KEYS
            }

            fn fields(&self) -> Vec<&dyn $crate::settings::Setting> {
                let fields = $crate::asset::keys::Fields::collect_fields(self);
                fields.into_iter().map(|$crate::settings::FieldRef(field)| field).collect()
            }

            fn fields_mut(&mut self) -> Vec<&mut dyn $crate::settings::Setting> {
                let fields = $crate::asset::keys::FieldsMut::collect_fields_mut(self);
                fields.into_iter().map(|$crate::settings::FieldMut(field)| field).collect()
            }
        }

        impl $crate::settings::Setting for $name {
            fn read(&mut self, data: &$crate::settings::Data) -> Result<(), $crate::Diagnostic> {
                $(if data.is_str() {
                    return $crate::settings::Setting::read(&mut self.$shorthand, data);
                })?
                $crate::settings::read_keys(&mut [self], $crate::settings::read_table(data)?, &[])
            }

            fn write(&self) -> Option<$crate::settings::Data> {
                Some($crate::settings::write_keys(self).into())
            }

            fn check(&self, _: &$crate::settings::Key) -> Result<(), $crate::Diagnostic> {
                $crate::settings::check_keys(self)
            }

            fn schema(&self, _: &$crate::settings::Key) -> $crate::settings::Schema {
                let schema = $crate::settings::table_schema(self);
                $(let schema = $crate::settings::allow_shorthand(schema, stringify!($shorthand));)?
                schema
            }

            fn field_type(&self) -> $crate::settings::FieldType {
                let info = $crate::settings::StructInfo::from_defaults(&Self::new());
                $crate::settings::FieldType::Table(info$(.with_shorthand(stringify!($shorthand)))?)
            }

            fn format_type_name(&self) -> String {
                <Self as $crate::asset::keys::Keyed>::TYPE_NAME.into()
            }
        }
    };
}

/// Defines an enum that a file writes as one of a set of strings.
#[macro_export]
macro_rules! choice {
    ($(#[doc = $doc:literal])+ $vis:vis enum $name:ident $variants:tt) => {
        $crate::asset::string_enum! { $(#[doc = $doc])+ $vis enum $name $variants }
        $crate::impl_choice!($name);
    };
}

/// Implements the file syntax of an enum that `string_enum!` has defined.
#[doc(hidden)]
#[macro_export]
macro_rules! impl_choice {
    ($name:ident) => {
        impl $crate::settings::Setting for $name {
            fn read(&mut self, data: &$crate::settings::Data) -> Result<(), $crate::Diagnostic> {
                let strings: Vec<_> = Self::ALL.iter().map(|variant| variant.as_str()).collect();
                *self = Self::ALL[$crate::settings::read_choice("choice", data, &strings)?];
                Ok(())
            }

            fn write(&self) -> Option<$crate::settings::Data> {
                Some(self.as_str().into())
            }

            fn schema(&self, _: &$crate::settings::Key) -> $crate::settings::Schema {
                let strings: Vec<_> = Self::ALL.iter().map(|variant| variant.as_str()).collect();
                [("enum", strings)].into_iter().collect()
            }

            fn field_type(&self) -> $crate::settings::FieldType {
                $crate::settings::FieldType::StringEnum(
                    <Self as $crate::asset::keys::StringEnum>::VARIANTS,
                )
            }

            fn format_type_name(&self) -> String {
                let quoted = Self::ALL.iter().map(|variant| format!("`{}`", variant.as_str()));
                quoted.collect::<Vec<_>>().join(", ")
            }
        }
    };
}
