//! The file syntax of the types that `embra-asset` defines.

use embra_asset::material::{Across, Blend, Facing, Sort, StripProfile, Wrap};
use embra_asset::{
    Axis, Backend, Cull, Diagnostic, Lod, LodRates, Movement, Param, ParticleEventKind, Preview,
    Priority, Quality, QualityRates, Scalability, SkinPart, Space,
};

use super::{
    Data, FieldType, Key, Schema, Setting, check_number, create_type_error, number_schema,
    number_to_toml, read_list, read_number,
};

crate::impl_settings!(Lod);
crate::impl_settings!(Param);
crate::impl_settings!(Preview);
crate::impl_settings!(QualityRates);
crate::impl_settings!(Scalability);

crate::impl_choice!(Across);
crate::impl_choice!(Axis);
crate::impl_choice!(Backend);
crate::impl_choice!(Blend);
crate::impl_choice!(Cull);
crate::impl_choice!(Facing);
crate::impl_choice!(ParticleEventKind);
crate::impl_choice!(Movement);
crate::impl_choice!(Priority);
crate::impl_choice!(Quality);
crate::impl_choice!(SkinPart);
crate::impl_choice!(Sort);
crate::impl_choice!(Space);
crate::impl_choice!(Wrap);
crate::impl_choice!(StripProfile);

impl Setting for LodRates {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        let rates = data
            .as_array()
            .ok_or_else(|| create_type_error("a list of numbers", data, "write `[1, 0.5, 0]`"))?;
        read_list(rates, read_number).map(|rates| self.0 = rates)
    }

    fn write(&self) -> Option<Data> {
        (!self.0.is_empty())
            .then(|| Data::Array(self.0.iter().copied().map(number_to_toml).collect()))
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        let mut rates = self.0.iter().enumerate();
        rates.try_for_each(|(index, &rate)| {
            check_number(rate, key).map_err(|diagnostic| diagnostic.with_parent_key(index))
        })
    }

    fn schema(&self, key: &Key) -> Schema {
        serde_json::json!({ "type": "array", "items": number_schema(key) })
    }

    fn field_type(&self) -> FieldType {
        FieldType::List(FieldType::Number.into(), 1.into())
    }

    fn format_type_name(&self) -> String {
        "list of constant number".into()
    }
}
